"""Parse a column in each spelling (decimal mark or date order) that it may have, and choose the one that is meant."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from penjing.arrays import Floats, Indices
from penjing.column import Column, ColumnKind, text_of
from penjing.errors import Error, quoted, warn
from penjing.messages import Option, tr, trc
from penjing.options import ReadingOptions
from penjing.readers.cell_list import Cells
from penjing.readers.raw import RawColumn
from penjing.tables.cell_rules import CellRules
from penjing.tables.column_parsers import parse_cells
from penjing.tables.parsers import DATE_ORDERS, DECIMAL_MARKS

CELLS_TO_SAMPLE = 50


def even_sample(cells: Sequence[Any]) -> Sequence[Any]:
    """At most `CELLS_TO_SAMPLE` cells, spread evenly, because the first ones may be unlike the rest."""
    return cells[:: 1 + len(cells) // CELLS_TO_SAMPLE]


def possible_spellings(kind: ColumnKind, options: ReadingOptions) -> tuple[str, ...]:
    """The spellings to try for a kind of column: the one that the options give, or else the usual ones."""
    if kind == "number":
        return (options.decimal,) if options.decimal else DECIMAL_MARKS
    return (options.date_order,) if options.date_order else DATE_ORDERS


def kind_in_plural(kind: ColumnKind) -> str:
    """What messages call the values of a column that is not a category."""
    return {
        "number": trc("what a column holds", "numbers"),
        "date": trc("what a column holds", "dates"),
        "datetime": trc("what a column holds", "datetimes"),
        "time": trc("what a column holds", "times"),
    }[kind]


@dataclass(frozen=True)
class ParsedCells:
    """A column's cells, as `RawColumn.as_cells` lists them, parsed as one kind of value.

    `by_spelling` has the encoded values in each of the spellings that parse the most cells. `unparsed` has the
    positions of the cells that the first of those spellings could not parse.
    """

    name: str
    kind: ColumnKind
    cells: Cells
    by_spelling: dict[str, Floats]
    unparsed: Indices

    @staticmethod
    def parse(name: str, kind: ColumnKind, cells: Cells, options: ReadingOptions) -> "ParsedCells":
        """Parse cells, none of which is None, in each spelling that the options allow."""
        best: dict[str, Floats] = {}
        fewest = np.empty(0, np.intp)
        for spelling in possible_spellings(kind, options):
            # Once a spelling parses every cell, a few cells are usually enough to rule out the next.
            if best and not len(fewest) and np.isnan(parse_cells(cells[:CELLS_TO_SAMPLE], kind, spelling)).any():
                continue
            values = parse_cells(cells, kind, spelling)
            unparsed = np.flatnonzero(np.isnan(values))
            if not best or len(unparsed) < len(fewest):
                best, fewest = {spelling: values}, unparsed
            elif len(unparsed) == len(fewest):
                best[spelling] = values
        return ParsedCells(name, kind, cells, best, fewest)

    @cached_property
    def unparsed_cells(self) -> list[Any]:
        """The distinct cells that did not parse."""
        return self.cells.take(self.unparsed).factored()[1]

    @cached_property
    def ambiguous_cell(self) -> int | None:
        """The position of a cell whose value depends on which spelling is meant, if there is one."""
        first, *others = self.by_spelling.values()
        for other in others:
            # Unlike `!=`, this is false where either value is NaN.
            if len(differing := np.flatnonzero((first < other) | (first > other))):
                return int(differing[0])
        return None

    @property
    def proven_spelling(self) -> str | None:
        """The spelling, if the cells allow only one."""
        return next(iter(self.by_spelling)) if len(self.by_spelling) == 1 else None

    def values(self, spelling: str | None) -> Floats:
        """The encoded values in a spelling, or in the first one for None."""
        return self.by_spelling[spelling or next(iter(self.by_spelling))]

    def choose_spelling(self, evidence: Collection[str | None], separator: str) -> str | None:
        """The spelling that is meant, or None if it makes no difference.

        `evidence` holds the spellings that other columns prove. If that does not settle it, a decimal mark is guessed
        and a date order is asked for.
        """
        if (ambiguous := self.ambiguous_cell) is None:
            return self.proven_spelling
        if len(supported := [spelling for spelling in self.by_spelling if spelling in evidence]) == 1:
            return supported[0]
        if self.kind == "number":
            return self._guess_decimal_mark(ambiguous, separator)
        return self._guess_date_order(ambiguous)

    def _guess_date_order(self, ambiguous: int) -> str:
        example = self.cells[ambiguous]
        # Nobody writes the month first with dots.
        if example.count(".") >= 2:
            return "dmy"
        decode = Column(self.name, self.kind).decode
        raise Error(
            tr(
                "Column {name} has dates such as {example}, which may be {day_first} or {month_first}. "
                "Set {option.date_order} to 'dmy' or 'mdy'.",
                name=quoted(self.name),
                example=quoted(example),
                day_first=decode(self.by_spelling["dmy"][ambiguous]),
                month_first=decode(self.by_spelling["mdy"][ambiguous]),
            )
        )

    def _guess_decimal_mark(self, ambiguous: int, separator: str) -> str:
        example = self.cells[ambiguous]
        mark = "," if separator == ";" and "," in example else "."
        # Three-digit numbers beside 1.234 and 12.500 hint that the dot separates thousands.
        has_hundreds = any(re.fullmatch(r"[1-9]\d\d", str(shape)) for shape in self.cells.shapes[1])
        if "," in example or separator == ";" or has_hundreds:
            self.warn_of_guessed_mark(mark)
        return mark

    def warn_of_guessed_mark(self, mark: str) -> None:
        """Say how an ambiguous number is read with this decimal mark, and how it would be with the other."""
        ambiguous, other = self.ambiguous_cell or 0, "." if mark == "," else ","
        warn(
            tr(
                "Column {name} has numbers such as {example}, read here as {value}. "
                "Set {guessed} to confirm that, or {other} for {other_value}.",
                name=quoted(self.name),
                example=quoted(self.cells[ambiguous]),
                value=text_of(float(self.by_spelling[mark][ambiguous])),
                guessed=Option("decimal", mark),
                other=Option("decimal", other),
                other_value=text_of(float(self.by_spelling[other][ambiguous])),
            )
        )


@dataclass(frozen=True)
class ParsedColumn:
    """A column of numbers or dates whose spelling is still to be chosen, perhaps with the help of other columns.

    `codes` has each row's position among the parsed cells, or one past the end if the row's cell is missing.
    `zoned` is as in `RawColumn`.
    """

    parsed: ParsedCells
    codes: Indices
    zoned: bool | None

    def by_row(self, values: Floats) -> Floats:
        """Give each row the value of its cell, and NaN if that is missing."""
        return np.append(values, np.nan)[self.codes]


def parse_as(
    column: Column, raw: RawColumn, rules: CellRules, options: ReadingOptions, refusal: Callable[[Any, int], str]
) -> ParsedColumn:
    """Parse a column whose kind is settled. A cell that is neither of that kind nor missing is an error.

    `refusal` words that error, given the cell and the first row that holds it.
    """
    cells, codes = rules.present(raw)
    parsed = ParsedCells.parse(column.name, column.kind, cells, options)
    for cell in parsed.unparsed_cells:
        if not rules.is_placeholder(cell):
            raise Error(refusal(cell, int((codes == cells.are_in([cell]).argmax()).argmax())))
    return ParsedColumn(parsed, codes, raw.zoned)
