"""A category's levels: finding them in training, and matching cells to them later."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time
from functools import cached_property
from typing import Any

import numpy as np

from penjing.errors import quoted, warn
from penjing.tables.spellings import as_numbers, number_from
from penjing.tree.loss import Floats
from penjing.tree.schema import Label, text_of


def sorted_levels(cells: Sequence[Any], keep_floats: bool) -> list[Label]:
    """Distinct cells, of one type, in order. Text that is all numbers sorts as numbers."""
    types = set(map(type, cells))
    if types <= {int, float}:
        whole = not (keep_floats and float in types) and all(type(cell) is int or cell.is_integer() for cell in cells)
        return sorted({int(cell) if whole else cell * 1.0 for cell in cells})
    if types in ({bool}, {date}) or (types in ({datetime}, {time}) and len({c.tzinfo is None for c in cells}) == 1):
        return sorted(set(cells))
    texts = sorted(set(map(text_of, cells)))
    if math.isnan(number_from(texts[0], ".")) or np.isnan(numbers := as_numbers(texts, ".")).any():
        return list(texts)
    return [texts[i] for i in np.argsort(numbers, kind="stable")]


def case_variants(levels: Sequence[Label]) -> list[list[str]]:
    """The groups of levels that differ only in case."""
    groups: dict[str, list[str]] = {}
    for level in levels:
        if isinstance(level, str):
            groups.setdefault(level.casefold(), []).append(level)
    return [group for group in groups.values() if len(group) > 1]


def commonest_case(levels: Sequence[Label], rows_by_text: Counter[str]) -> list[Label]:
    """The levels, with only the commonest of each group that differs in case."""
    rarer = {
        level for group in case_variants(levels) for level in set(group) - {max(group, key=rows_by_text.__getitem__)}
    }
    return [level for level in levels if level not in rarer]


def _as_number(value: Any) -> float | None:
    """What a cell or level equals if it is a number or a boolean, or text that spells one."""
    if not isinstance(value, str):
        return value if isinstance(value, int | float) else None
    if value.lower() in ("true", "false"):
        return value.lower() == "true"
    if value.isascii() and value.isdigit() and len(value) < 100:
        return int(value)
    return None if math.isnan(number := number_from(value, ".")) else number


class Matcher:
    """Finds the level that a cell stands for.

    Text must match text. But a frame or a workbook may have turned '007' into 7 or 'TRUE' into True, and a file turns
    them back, so a number or a boolean matches the one level that is equal to it, and the reverse.
    """

    def __init__(self, levels: Sequence[Label], ignore_case: bool = False) -> None:
        self.levels = levels
        self.by_text = {text_of(level): code for code, level in enumerate(levels)}
        self.ignore_case = ignore_case

    @cached_property
    def _by_folded(self) -> dict[str, int]:
        return {text.casefold(): code for text, code in self.by_text.items()}

    @cached_property
    def _by_number(self) -> dict[float, int | None]:
        found: dict[float, int | None] = {}
        for code, level in enumerate(self.levels):
            if (number := _as_number(level)) is not None:
                found[number] = None if number in found else code
        return found

    def code(self, cell: Any) -> int | None:
        """The position of a cell's level, if it has one."""
        text = text_of(cell)
        code = self.by_text.get(text)
        if code is None and self.ignore_case:
            code = self._by_folded.get(text.casefold())
        if code is not None or (number := _as_number(cell)) is None or (code := self._by_number.get(number)) is None:
            return code
        level = self.levels[code]
        both_text = isinstance(cell, str) and isinstance(level, str) and not isinstance(number, bool)
        # pandas writes 7 as 7.0 once its column has a gap.
        return None if both_text and cell != f"{level}.0" else code

    def warn_if_near(self, name: str, unmatched: Iterable[Any]) -> None:
        """Say if a cell that has no level misses one only by its case or its zeros."""
        for cell in unmatched:
            code, way_out = self._by_folded.get(text_of(cell).casefold()), "Set ignore_case if they are the same."
            if code is None and (number := _as_number(cell)) is not None:
                code, way_out = self._by_number.get(number), "If they are the same, write them the same way."
            if code is not None:
                warn(
                    f"Column {quoted(name)} holds {quoted(cell)}, which is taken as new, though training had "
                    f"{quoted(self.levels[code])}. {way_out}"
                )
                return

    def codes(self, cells: Sequence[Any], otherwise: float) -> Floats:
        """Each cell's position as a float: NaN for None, and `otherwise` for a cell with no level."""
        found = (math.nan if cell is None else self.code(cell) for cell in cells)
        return np.array([otherwise if code is None else code for code in found], float)
