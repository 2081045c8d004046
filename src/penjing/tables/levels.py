"""A category's levels: put them in order in training, and match cells to them afterwards."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time
from functools import cached_property
from typing import Any

import numpy as np

from penjing.arrays import Floats
from penjing.column import Label, text_of
from penjing.errors import Error, quoted, suggestion, warn
from penjing.messages import Option, tr
from penjing.readers.cells import plain
from penjing.tables.parsers import parse_number, parse_numbers


def sorted_levels(cells: Sequence[Any], *, keep_floats: bool) -> list[Label]:
    """The distinct cells in sorted order, all of one type. Mixed types become text, which sorts as numbers if it can.

    Floats that are all whole become integers, unless `keep_floats`.
    """
    types = set(map(type, cells))
    if types <= {int, float}:
        whole = not (keep_floats and float in types) and all(type(cell) is int or cell.is_integer() for cell in cells)
        return sorted({int(cell) if whole else float(cell) for cell in cells})
    # Python cannot compare a time that has a zone with one that has none.
    if types in ({bool}, {date}) or (types in ({datetime}, {time}) and len({c.tzinfo is None for c in cells}) == 1):
        return sorted(set(cells))
    texts = sorted(set(map(text_of, cells)))
    if math.isnan(parse_number(texts[0], ".")) or np.isnan(numbers := parse_numbers(texts, ".")).any():
        return list(texts)
    return [texts[i] for i in np.argsort(numbers, kind="stable")]


def case_variants(levels: Sequence[Label]) -> list[list[str]]:
    """The groups of levels that differ only in case."""
    groups: dict[str, list[str]] = {}
    for level in levels:
        if isinstance(level, str):
            groups.setdefault(level.casefold(), []).append(level)
    return [group for group in groups.values() if len(group) > 1]


def merge_case_variants(levels: Sequence[Label], rows_by_text: Counter[str]) -> list[Label]:
    """Keep only the most frequent level of each group that differs only in case."""
    rarer = {
        level for group in case_variants(levels) for level in set(group) - {max(group, key=rows_by_text.__getitem__)}
    }
    return [level for level in levels if level not in rarer]


def _as_number(value: Any) -> float | None:
    """The number or boolean that a cell or a level is or spells, if any. Digits give an exact integer."""
    if not isinstance(value, str):
        return value if isinstance(value, int | float) else None
    if value.lower() in ("true", "false"):
        return value.lower() == "true"
    if value.isascii() and value.isdigit() and len(value) < 100:
        return int(value)
    return None if math.isnan(number := parse_number(value, ".")) else number


class Matcher:
    """Finds the level that a cell stands for, by the rules under "Levels" in `tables.cell_rules`.

    Text must match text. But a frame or a workbook may have turned '007' into 7 or 'TRUE' into True, and a file turns
    them back into text. So a number or a boolean matches the one level that is equal to it, and the reverse.
    """

    def __init__(self, levels: Sequence[Label], ignore_case: bool = False) -> None:
        self.levels = levels
        self.by_text = {text_of(level): code for code, level in enumerate(levels)}
        self.ignore_case = ignore_case

    @cached_property
    def _by_folded_text(self) -> dict[str, int]:
        return {text.casefold(): code for text, code in self.by_text.items()}

    @cached_property
    def codes_by_number(self) -> dict[float, int]:
        """The code of the level that stands for each number. A number that two levels stand for is left out."""
        found: dict[float, int | None] = {}
        for code, level in enumerate(self.levels):
            if (number := _as_number(level)) is not None:
                found[number] = None if number in found else code
        return {number: code for number, code in found.items() if code is not None}

    def code(self, cell: Any) -> int | None:
        """The position of a cell's level, or None if it has none."""
        text = text_of(cell)
        code = self.by_text.get(text)
        if code is None and self.ignore_case:
            code = self._by_folded_text.get(text.casefold())
        return self._code_by_number(cell) if code is None else code

    def code_of_argument(self, value: Any) -> int | None:
        """The same, for a value that a user passed, which may be of any type."""
        try:
            return self.code(plain(value))
        except TypeError:  # No cell could hold such a value.
            return None

    def _code_by_number(self, cell: Any) -> int | None:
        number = _as_number(cell)
        if number is None or (code := self.codes_by_number.get(number)) is None:
            return None
        level = self.levels[code]
        both_text = isinstance(cell, str) and isinstance(level, str) and not isinstance(number, bool)
        # pandas writes 7 as 7.0 once its column has a missing value.
        return None if both_text and cell != f"{level}.0" else code

    def codes(self, cells: Sequence[Any], otherwise: float) -> Floats:
        """Each cell's code as a float: NaN for None, and `otherwise` for a cell that has no level."""
        found = (math.nan if cell is None else self.code(cell) for cell in cells)
        return np.array([otherwise if code is None else code for code in found], float)

    def warn_of_near_miss(self, name: str, unmatched: Iterable[Any]) -> None:
        """Warn of the first of these cells that differs from a level only in its case or in its zeros."""
        for cell in unmatched:
            if (code := self._by_folded_text.get(text_of(cell).casefold())) is not None:
                way_out = tr("Set {option.ignore_case} if they are the same.")
            elif (number := _as_number(cell)) is not None and (code := self.codes_by_number.get(number)) is not None:
                way_out = tr("If they are the same, write them the same way.")
            else:
                continue
            warn(
                tr(
                    "Column {name} holds {cell}, which is taken as new, though training had {level}. {way_out}",
                    name=quoted(name),
                    cell=quoted(cell),
                    level=quoted(self.levels[code]),
                    way_out=way_out,
                )
            )
            return


def class_position(classes: Matcher, label: Any, option: str) -> int:
    """The position of a class that an option names."""
    position = classes.code_of_argument(label)
    if position is None:
        raise Error(
            tr(
                "{name} names {label}, which is not a class. {hint}",
                name=Option(option),
                label=quoted(label),
                hint=suggestion(label, classes.levels),
            )
        )
    return position
