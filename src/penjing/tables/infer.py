"""Infer the kind of each column of a training table, and encode it. Every format goes through this one step."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from penjing.arrays import Floats, Indices
from penjing.column import DAY, Column, ColumnKind
from penjing.errors import Error, listed, quoted, warn
from penjing.messages import sentences, tr, trn
from penjing.options import ReadingOptions
from penjing.readers.cell_list import Cells
from penjing.readers.raw import RawColumn, RawTable
from penjing.tables.categories import LevelsOption, encode_category
from penjing.tables.cell_rules import CellRules
from penjing.tables.column_parsers import parse_cells
from penjing.tables.datetimes import datetime64_kind, encode_datetime64
from penjing.tables.locale import (
    CELLS_TO_SAMPLE,
    ParsedCells,
    ParsedColumn,
    even_sample,
    kind_in_plural,
    parse_as,
    possible_spellings,
)
from penjing.tables.missing_values import MissingValues
from penjing.tables.parsers import EXACT_INTEGERS, LEADING_ZERO, parse_datetimes, parse_numbers
from penjing.tables.signs import signs_of, signs_of_datetime64
from penjing.tables.warnings import (
    FEW_NUMBERS,
    warn_of_doubtful_category,
    warn_of_listed_codes,
    warn_of_lost_precision,
    warn_of_mixed_units,
    warn_of_some_labels,
    warn_of_two_digit_years,
)

# Words among numbers or dates are probably mistakes if they fill at most this share of the rows,
RARE_WORDS_SHARE = 0.1
# or if there are at most this many different ones.
FEW_WORDS = 3

# A column, and its rows' encoded values.
EncodedColumn = tuple[Column, Floats]


class TypeInferrer:
    """Infers the kinds of one table's columns, and encodes them.

    It takes two steps, `infer` and `finish`, because a column such as 03/04/2021 may need a later one to show its
    spelling. `proven_spellings` gathers what the columns inferred so far have shown. `doubted` gathers the categories
    that were warned of because they may be numbers or dates.
    """

    def __init__(self, table: RawTable, options: ReadingOptions) -> None:
        self.table, self.options = table, options
        self.missing_values = MissingValues().extended(options.missing_values)
        self.number_rules = CellRules.for_numbers_and_dates(self.missing_values)
        self.proven_spellings: set[str | None] = set()
        self.doubted: set[str] = set()

    def encode(self, name: str, raw: RawColumn) -> EncodedColumn:
        """Infer a column's kind and encode it at once, without waiting for later columns."""
        return self.finish(self.infer(name, raw))

    def infer(self, name: str, raw: RawColumn) -> EncodedColumn | ParsedColumn:
        """Infer a column's kind from its cells. Cells that had to be parsed are left for `finish` to encode."""
        if raw.declared or raw.data.dtype == bool:
            return self.category(name, raw)
        if raw.distinct is None and raw.data.dtype.kind == "M":
            kind = datetime64_kind(raw.data)
            return Column(name, kind, signs=signs_of_datetime64(raw, kind)), encode_datetime64(raw.data, kind)
        if raw.distinct is None:
            column, values = self._typed_numbers(name, raw)
            warn_of_some_labels(name, raw, values)
            return column, values

        cells, codes = self.number_rules.present(raw)
        n_missing = len(raw.distinct) - len(cells)
        has_markers = n_missing > 0 and n_missing > int(Cells.of(raw.distinct).are_in([None]).sum())
        # In a frame, NA with no number beside it may well be North America.
        only_markers_in_a_frame = has_markers and not cells and not self.table.from_file
        parsed = None if only_markers_in_a_frame else self._parse(name, cells, codes, has_markers=has_markers)
        if parsed is None:
            column, values = self.category(name, raw)
            if name not in self.doubted and warn_of_doubtful_category(column, self.table, self.options):
                self.doubted.add(name)
            return column, values
        if self.options.decimal is None and parsed.proven_spelling == ",":
            warn_of_listed_codes(parsed, len(codes))
        self.proven_spellings.add(parsed.proven_spelling)
        return ParsedColumn(parsed, codes, raw.zoned)

    def numbers(self, name: str, raw: RawColumn, refusal: Callable[[Any], str]) -> EncodedColumn | ParsedColumn:
        """Read a column as numbers, whatever it looks like. `refusal` words the error for a cell that is not one."""
        raw = raw.as_numbers()
        if raw.distinct is None and raw.data.dtype.kind != "M":
            return self._typed_numbers(name, raw)
        inferred = parse_as(Column(name, "number"), raw, self.number_rules, self.options, lambda cell, _: refusal(cell))
        self.proven_spellings.add(inferred.parsed.proven_spelling)
        return inferred

    def _typed_numbers(self, name: str, raw: RawColumn) -> EncodedColumn:
        if raw.data.dtype.kind != "f" and len(raw.data):
            warn_of_lost_precision(name, [int(raw.data.min()), int(raw.data.max())])
        return Column(name, "number"), self.number_rules.mask_missing(raw.data.astype(float, copy=False))

    def finish(self, inferred: EncodedColumn | ParsedColumn) -> EncodedColumn:
        """Choose a parsed column's spelling, with the evidence of the columns inferred so far, and encode it."""
        if not isinstance(inferred, ParsedColumn):
            return inferred
        parsed = inferred.parsed
        spelling = parsed.choose_spelling(self.proven_spellings, self.table.separator)
        values = parsed.values(spelling)
        if parsed.kind == "number":
            warn_of_lost_precision(parsed.name, parsed.cells.take(np.flatnonzero(np.abs(values) >= EXACT_INTEGERS)))
            values = self.number_rules.mask_missing(values)
            warn_of_mixed_units(parsed.name, parsed.cells, values)
        elif parsed.kind != "time":
            warn_of_two_digit_years(parsed, values, self.options.date_order)
        column = Column(parsed.name, parsed.kind, spelling=spelling, signs=signs_of(inferred, spelling))
        return column, inferred.by_row(values)

    # Numbers and dates.

    def _parse(self, name: str, cells: Cells, codes: Indices, *, has_markers: bool) -> ParsedCells | None:
        """Parse the cells as numbers or dates, or give None if they are a category."""
        if not (kinds := self._candidate_kinds(cells)):
            return None
        shapes = cells.shapes[1]
        texts = [shape for shape in shapes if isinstance(shape, str)]
        if LEADING_ZERO.search("\n".join(texts)) or any(isinstance(cell, bool) for cell in cells[:CELLS_TO_SAMPLE]):
            return None
        # A frame's maker chose text for this column, and not because a marker such as NA forced it on them.
        text_by_choice = self.table.typed and not has_markers and 0 < len(texts) == len(shapes)
        if text_by_choice and all(map(str.isdigit, texts)):
            if len(cells) > 2 * FEW_NUMBERS:
                self.doubted.add(name)
                warn(
                    tr(
                        "Column {name} holds digits as text, such as {example}, and is taken as a category. "
                        "Name it in {option.numeric}, or in {option.categorical} to confirm.",
                        name=quoted(name),
                        example=quoted(cells[0]),
                    )
                )
            return None
        for kind in kinds:
            parsed = ParsedCells.parse(name, kind, cells, self.options)
            if not len(parsed.unparsed):
                # Text such as 1.1 and 1.10 is versions or codes, which would merge as numbers.
                may_merge = text_by_choice and kind == "number"
                return None if may_merge and len(np.unique(parsed.values(None))) < len(cells.factored()[1]) else parsed
            if not (words := self._words_among(parsed)):
                return parsed
            self._report_words(parsed, words, row_counts=np.bincount(codes, minlength=len(cells) + 1)[:-1])
        return None

    def _candidate_kinds(self, cells: Cells) -> list[ColumnKind]:
        """The kinds that at least one of a sample of the cells parses as. A column with no cells holds numbers."""
        if not cells:
            return ["number"]
        sample = even_sample(cells)
        marks, orders = possible_spellings("number", self.options), possible_spellings("date", self.options)
        has_number = any(not np.isnan(parse_numbers(sample, mark)).all() for mark in marks)
        kinds: list[ColumnKind] = ["number"] if has_number else []
        if not any(any(parse_datetimes(sample, order)) for order in orders):
            return kinds
        # The sample is usually enough to show that there are times of day.
        for part in (sample, cells):
            moments = np.array([parse_cells(part, "datetime", order, is_local=True) for order in orders])
            if (moments % DAY > 0).any():
                return [*kinds, "datetime"]
        return [*kinds, "time" if np.isnan(moments).all() else "date"]

    def _words_among(self, parsed: ParsedCells) -> list[Any]:
        """The distinct cells that did not parse and are not placeholders."""

        def is_word(cell: Any) -> bool:
            # Beside a few numbers, as in 1, 2 and None, it is a level.
            return not self.number_rules.is_placeholder(cell) or (
                cell.lower() == "none" and not _has_many_values(parsed)
            )

        return list(filter(is_word, parsed.unparsed_cells))

    def _report_words(self, parsed: ParsedCells, words: list[Any], row_counts: Indices) -> None:
        """Refuse words among numbers or dates if they are surely mistakes, and warn if they may be."""
        many_values = _has_many_values(parsed)
        if many_values:
            self._refuse_two_spellings(parsed, words)
        n_word_rows = int(row_counts[parsed.cells.are_in(words)].sum())
        n_value_rows = int(row_counts.sum() - row_counts[parsed.unparsed].sum())
        share = n_word_rows / max(1, n_value_rows + n_word_rows)
        few_words, minority = len(words) <= FEW_WORDS, share < 0.5
        finding = trn(
            "Column {name} holds {values}, but {count:,} cell is not: {examples}.",
            "Column {name} holds {values}, but {count:,} cells are not: {examples}.",
            n_word_rows,
            name=quoted(parsed.name),
            values=kind_in_plural(parsed.kind),
            examples=listed(words, 5),
        )
        way_out = tr("Name such cells in {option.missing_values}, or the column in {option.categorical}.")
        if in_header := self.table.header_like_cells.issuperset(words):
            way_out = tr("If they belong to the header, see {option.header_row} and {option.skip_rows}.")
        if many_values and len(parsed.cells) > FEW_NUMBERS and (share <= RARE_WORDS_SHARE or (few_words and minority)):
            raise Error(sentences([finding, way_out]))
        if not in_header and (share <= 2 * RARE_WORDS_SHARE or (many_values and (few_words or minority))):
            warn(sentences([finding, tr("It is taken as a category."), way_out]))

    def _refuse_two_spellings(self, parsed: ParsedCells, words: list[Any]) -> None:
        """Refuse a column whose words all parse in another spelling."""
        attempts = [parse_cells(words, parsed.kind, s) for s in possible_spellings(parsed.kind, self.options)]
        if np.isnan(attempts).all(axis=0).any():
            return
        other = {".": ",", ",": ".", "dmy": "mdy"}.get(next(iter(parsed.by_spelling)), "dmy")
        not_in_other = np.flatnonzero(np.isnan(parse_cells(parsed.cells, parsed.kind, other)))
        raise Error(
            tr(
                "Column {name} spells its {values} in two ways, such as {first} and {second}. "
                "Write them one way, or name the column in {option.categorical}.",
                name=quoted(parsed.name),
                values=kind_in_plural(parsed.kind),
                first=quoted(parsed.cells[int(not_in_other[0])]),
                second=quoted(words[0]),
            )
        )

    # Categories.

    def category(
        self,
        name: str,
        raw: RawColumn,
        levels: Collection[Any] | None = None,
        *,
        ordered: bool = False,
        option: LevelsOption = "levels",
    ) -> EncodedColumn:
        """Encode a column as a category. `levels`, if there are any, came from the `option` of that name."""
        from_file, ignore_case = self.table.from_file, self.options.ignore_case
        return encode_category(
            name,
            raw,
            levels,
            option,
            self.missing_values,
            ordered=ordered,
            from_file=from_file,
            ignore_case=ignore_case,
        )


def _has_many_values(parsed: ParsedCells) -> bool:
    """Whether the cells that parsed are unlikely to be levels: they are dates, or more than a few numbers."""
    if parsed.kind != "number":
        return True
    return len(parsed.cells.take(np.flatnonzero(~np.isnan(parsed.values(None)))).factored()[1]) > FEW_NUMBERS
