"""How a fitted tree reads a cell. This docstring is the specification, and `CellRules` holds its data for one column.

`predict` follows the rules through the methods of `CellRules`. The SQL engine, the exports and the report spell the
same fields in their own languages, and can be tested against those methods.

Missing cells
-------------
None (SQL's NULL) and NaN are always missing. A number is also missing if it is one of `missing_numbers`, and a boolean
counts as 0 or 1 for that. A text cell goes through these steps in order:

1. If it is exactly one of `level_texts`, it is that level, even if it has padding or is a marker such as `NA`.
2. It is trimmed: the characters in `padding` are stripped from both ends, and then `="007"`, which is how spreadsheets
   keep a code from becoming a number, is unwrapped to `007`. The later steps see the trimmed text.
3. It is missing if it is one of `missing_texts`, and here case always matters, even with `ignore_case`. Those are the
   empty text, the built-in markers and the user's `missing_values`, less any that is one of `level_texts`.
4. It is missing if it is a placeholder: in lower case it is one of `placeholders`, or all its characters come from one
   of the strings in `placeholder_runs`, as in `--` and `...`. A category has no placeholders, because there `None` and
   `-` are ordinary levels.
5. In a column of numbers, dates or times, it is parsed by `tables.parsers`, and text that does not parse is an error.
   A parsed number is missing if it is one of `missing_numbers`, so `-999.0` is missing if `-999` is. In a category,
   text is never compared with `missing_numbers`.

Levels
------
A category's cell that is not missing takes the first of these that applies. A cell that is not text is compared as
`column.text_of` writes it, so 7.0 is `7`.

1. The level whose entry in `level_texts` it equals; or else the last that it equals once both are in Unicode's
   composed form (NFC). That form is also the one that is case-folded next.
2. With `ignore_case`, the last level that it equals once both are case-folded (`str.casefold`).
3. The level that `codes_by_number` gives for the number it stands for. A boolean, or `true` or `false` in any case,
   stands for 1 or 0, and other text for the number that it spells with a decimal point. But if the cell and the level
   are both text, the cell must be `true` or `false`, or be the level followed by `.0`. So the number 7 finds the level
   `007`, and the text `7.0` finds the level `7`, but the text `7` does not find `007`.
4. No level: it is an unseen category, which is not the same as missing.

Training
--------
Training follows the same rules, with two exceptions. The categories of a frame are taken `verbatim`, with no trimming
and no built-in markers, because the frame's maker chose them. And while a column's kind is being inferred, `None` is
a placeholder only among many distinct numbers (see `tables.infer`).
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from penjing.arrays import Floats, Indices
from penjing.column import Column, Label, text_of
from penjing.readers.cell_list import Cells
from penjing.readers.cells import PADDING, trimmed
from penjing.readers.markers import MARKERS, PLACEHOLDER_RUNS, PLACEHOLDERS
from penjing.readers.raw import RawColumn
from penjing.tables.levels import Matcher
from penjing.tables.missing_values import MissingValues
from penjing.tree.schema import Schema


@dataclass(frozen=True)
class CellRules:
    """The rules for one column's cells. The module's docstring says how the fields apply, and in what order.

    `levels` and `level_texts` are in the order of the levels' codes, and are empty unless the column is a category.
    `missing_texts` is a set, so sort it before writing it out. `missing_numbers` may hold an infinity, but never NaN.
    """

    levels: tuple[Label, ...]
    level_texts: tuple[str, ...]
    ignore_case: bool
    padding: str
    missing_texts: frozenset[str]
    missing_numbers: tuple[float, ...]
    placeholders: tuple[str, ...]
    placeholder_runs: tuple[str, ...]

    @staticmethod
    def for_category(
        levels: Collection[Label], missing_values: MissingValues, *, ignore_case: bool = False, verbatim: bool = False
    ) -> "CellRules":
        """The rules for a category. With `verbatim`, text is not trimmed and the built-in markers are not missing."""
        level_texts = tuple(map(text_of, levels))
        markers = frozenset([""]) if verbatim else MARKERS
        return CellRules(
            levels=tuple(levels),
            level_texts=level_texts,
            ignore_case=ignore_case,
            padding="" if verbatim else PADDING,
            missing_texts=markers.union(missing_values.texts).difference(level_texts),
            missing_numbers=missing_values.numbers,
            placeholders=(),
            placeholder_runs=(),
        )

    @staticmethod
    def for_numbers_and_dates(missing_values: MissingValues) -> "CellRules":
        """The rules for any column that is not a category."""
        return CellRules(
            levels=(),
            level_texts=(),
            ignore_case=False,
            padding=PADDING,
            missing_texts=MARKERS.union(missing_values.texts),
            missing_numbers=missing_values.numbers,
            placeholders=PLACEHOLDERS,
            placeholder_runs=PLACEHOLDER_RUNS,
        )

    @staticmethod
    def for_column(column: Column, missing_values: MissingValues, *, ignore_case: bool) -> "CellRules":
        """The rules for a column of any kind."""
        if column.kind == "category":
            return CellRules.for_category(column.levels, missing_values, ignore_case=ignore_case)
        return CellRules.for_numbers_and_dates(missing_values)

    @cached_property
    def matcher(self) -> Matcher:
        """Finds the level of a cell that has been through `clean`."""
        return Matcher(self.levels, ignore_case=self.ignore_case)

    @property
    def codes_by_number(self) -> Mapping[float, int]:
        """The code of the level that stands for each number. A number that two levels stand for is left out."""
        return self.matcher.codes_by_number

    @property
    def padded_levels(self) -> list[str]:
        """The level texts that trimming would change, which must be looked for before a cell is trimmed."""
        return [text for text in self.level_texts if self.padding and trimmed(text) != text]

    @property
    def _missing_cells(self) -> frozenset[Any]:
        return self.missing_texts.union(self.missing_numbers) if self.missing_numbers else self.missing_texts

    def clean(self, cells: Sequence[Any]) -> list[Any]:
        """Apply steps 1 to 3: trim the text, and put None for each cell that is missing by then."""
        if self.padding:
            levels = self.matcher.by_text if self.levels else ()
            cells = [trimmed(cell) if type(cell) is str and cell not in levels else cell for cell in cells]
        missing = self._missing_cells
        return list(cells) if missing.isdisjoint(cells) else [None if cell in missing else cell for cell in cells]

    def present(self, raw: RawColumn) -> tuple[Cells, Indices]:
        """Apply `clean` to a whole column, and drop the missing cells. A row that held one gets a code past the end."""
        codes, cells = raw.as_cells()
        if self.padding:
            cells = Cells.of(self.clean(cells)) if self.padded_levels else cells.trimmed()
        is_present = ~cells.are_in([None, *self._missing_cells])
        if is_present.all():
            return cells, codes
        positions = np.flatnonzero(is_present)
        recoded = np.full(len(cells), len(positions), np.int32)
        recoded[positions] = np.arange(len(positions), dtype=np.int32)
        return cells.take(positions), recoded[codes].astype(np.intp)

    def is_placeholder(self, cell: Any) -> bool:
        """Apply step 4 to a cell that has been through `clean`."""
        if not isinstance(cell, str) or not cell:
            return False
        return cell.lower() in self.placeholders or any(not cell.strip(run) for run in self.placeholder_runs)

    def mask_missing(self, numbers: Floats) -> Floats:
        """Put NaN for each of `missing_numbers`. If there are none, the array is returned without a copy."""
        return np.where(np.isin(numbers, self.missing_numbers), np.nan, numbers) if self.missing_numbers else numbers


def cell_rules(schema: Schema, column: Column) -> CellRules:
    """The rules by which a tree with this schema reads a column's cells."""
    return CellRules.for_column(column, MissingValues(schema.missing_values), ignore_case=schema.ignore_case)
