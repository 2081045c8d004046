"""Decide what each column of a training table is, and encode it. Every format goes through this one step."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any

import numpy as np

from penjing import limits
from penjing.errors import Error, counted, listed, quoted, warn
from penjing.options import ReadingOptions
from penjing.tables.cells import (
    EXACT_INTEGERS,
    Blanks,
    encode_moments,
    is_blank_among_numbers,
    moments_kind,
    warn_of_rounding,
)
from penjing.tables.doubts import FEW_NUMBERS, doubt_category, doubt_units, doubt_years
from penjing.tables.levels import Matcher, case_variants, commonest_case, sorted_levels
from penjing.tables.raw import Codes, RawColumn, RawTable, plain
from penjing.tables.readings import CELLS_TO_SAMPLE, Reading, spellings_for
from penjing.tables.spellings import CODE, as_moments, read_as
from penjing.tree.loss import Floats
from penjing.tree.schema import Column, Kind, text_of

FEW_WORDS = 0.1

Typed = tuple[Column, Floats]


@dataclass(frozen=True)
class Unsettled:
    """Text that reads as numbers or dates. Its spelling may wait on the table's other columns."""

    reading: Reading
    codes: Codes  # Positions in the reading's cells; one past the end for no value.


class Typist:
    """Types the columns of one table."""

    def __init__(self, table: RawTable, options: ReadingOptions) -> None:
        self.table, self.options = table, options
        self.blanks = Blanks(tuple(text_of(plain(cell)) for cell in options.missing_values or ()))
        self.evidence: set[str | None] = set()

    def guess(self, name: str, raw: RawColumn) -> Typed | Unsettled:
        """A column as what its cells show it to be."""
        if raw.declared or raw.data.dtype == bool:
            return self.category(name, raw)
        if raw.distinct is None and raw.data.dtype.kind == "M":
            kind = moments_kind(raw.data)
            return Column(name, kind), encode_moments(raw.data, kind)
        if raw.distinct is None:
            if raw.data.dtype.kind != "f" and len(raw.data):
                self._check_exact(name, [int(raw.data.min()), int(raw.data.max())])
            return Column(name, "number"), self.blanks.without(raw.data.astype(float, copy=False))

        cleaned = self.blanks.cleaned(raw.distinct, markers=True)
        has_value = np.array([cell is not None for cell in cleaned], bool)
        cells = cleaned if has_value.all() else [cell for cell in cleaned if cell is not None]
        codes = np.where(has_value, has_value.cumsum() - 1, len(cells))[raw.data]
        marked = len(cells) < len(raw.distinct) - raw.distinct.count(None)
        # In a frame, NA with no number beside it may well be North America.
        reading = self._reading(name, cells, codes, marked) if cells or not marked or self.table.from_file else None
        if reading is None:
            column, values = self.category(name, raw)
            doubt_category(column, self.table, self.options)
            return column, values
        self.evidence.add(reading.proof)
        return Unsettled(reading, codes)

    def settle(self, guessed: Typed | Unsettled) -> Typed:
        """Finish a guess, with what the columns guessed so far prove about spelling."""
        if not isinstance(guessed, Unsettled):
            return guessed
        reading = guessed.reading
        spelling = reading.settle(self.evidence, self.table.separator)
        values = reading.under(spelling)
        if reading.kind == "number":
            self._check_exact(
                reading.name, [reading.cells[i] for i in np.flatnonzero(np.abs(values) >= EXACT_INTEGERS).tolist()]
            )
            values = self.blanks.without(values)
            doubt_units(reading.name, reading.cells, values)
        elif reading.kind != "time":
            doubt_years(reading, values, self.options.date_order)
        return Column(reading.name, reading.kind, spelling=spelling), np.append(values, np.nan)[guessed.codes]

    def _check_exact(self, name: str, cells: Sequence[Any]) -> None:
        for cell in cells:
            if re.fullmatch(r"-?\d+", str(cell)) and abs(int(cell)) > EXACT_INTEGERS:
                warn_of_rounding(name, cell)
                return

    def _reading(self, name: str, cells: list[Any], codes: Codes, marked: bool) -> Reading | None:
        """The cells as numbers or dates, or None if they are a category."""
        texts = [cell for cell in cells if isinstance(cell, str)]
        if CODE.search("\n".join(texts)) or any(isinstance(cell, bool) for cell in cells[:CELLS_TO_SAMPLE]):
            return None
        if self.table.typed and not marked and cells and len(texts) == len(cells) and all(map(str.isdigit, texts)):
            if len(cells) > 2 * FEW_NUMBERS:
                warn(
                    f"Column {quoted(name)} holds digits as text, such as {quoted(cells[0])}, and is taken as a "
                    "category. Convert it to numbers, or name it in `categorical` to confirm."
                )
            return None
        rows = np.bincount(codes, minlength=len(cells) + 1)[:-1]
        # The commonest cells may be words, so sample evenly.
        sample = cells[:: 1 + len(cells) // CELLS_TO_SAMPLE]
        for kind in self._kinds(cells, sample):
            reading = Reading.of(name, kind, cells, spellings_for(kind, self.options))
            if not len(reading.misfits):
                # Text such as 1.1 and 1.10 in a frame is versions or codes, which numbers would merge.
                merges = self.table.typed and len(np.unique(reading.under(None))) < len(cells) == len(texts)
                return None if merges and kind == "number" and not marked else reading
            if self._fits_but_for_words(reading, rows):
                return reading
        return None

    def _kinds(self, cells: list[Any], sample: list[Any]) -> list[Kind]:
        """The kinds that some of the cells are."""
        marks, orders = spellings_for("number", self.options), spellings_for("date", self.options)
        if not cells:
            return ["number"]
        numbers = any(not np.isnan(read_as(sample, "number", mark)).all() for mark in marks)
        kinds: list[Kind] = ["number"] if numbers else []
        if not any(any(as_moments(sample, order)) for order in orders):
            return kinds
        moments = [moment for order in orders for moment in as_moments(cells, order) if moment]
        if all(isinstance(moment, time) for moment in moments):
            return [*kinds, "time"]
        return [*kinds, "datetime" if any(isinstance(m, datetime) and m.time() != time() for m in moments) else "date"]

    def _fits_but_for_words(self, reading: Reading, rows: Codes) -> bool:
        """Whether the cells that do not fit all mean 'no value'. If they are other words, and few, say so."""
        name, what = quoted(reading.name), f"{reading.kind}s"
        many = len(reading.cells) - len(reading.misfits) > FEW_NUMBERS or reading.kind != "number"
        words = [i for i in reading.misfits.tolist() if not is_blank_among_numbers(reading.cells[i], few=not many)]
        if not words:
            return True
        odd = [reading.cells[i] for i in words]
        share = rows[words].sum() / max(1, rows.sum() - rows[reading.misfits].sum() + rows[words].sum())
        other_spellings = [read_as(odd, reading.kind, s) for s in spellings_for(reading.kind, self.options)]
        if many and not np.isnan(other_spellings).all(axis=0).any():
            fitting = reading.cells[
                int(np.flatnonzero(np.isnan(read_as(reading.cells, reading.kind, _other(reading))))[0])
            ]
            raise Error(
                f"Column {name} spells its {what} in two ways, such as {quoted(fitting)} and {quoted(odd[0])}. "
                "Write them one way, or name the column in `categorical`."
            )
        ways_out = "Name such cells in `missing_values`, or the column in `categorical`."
        how_many = counted(int(rows[words].sum()), "cell is", "cells are")
        found = f"Column {name} holds {what}, but {how_many} not: {listed(odd, 5)}."
        if many and (share <= FEW_WORDS or (len(words) <= 3 and share < 0.5)) and len(reading.cells) > FEW_NUMBERS:
            raise Error(f"{found} {ways_out}")
        if share <= 2 * FEW_WORDS or (many and (share < 0.5 or len(words) <= 3)):
            warn(f"{found} It is taken as a category. {ways_out}")
        return False

    def category(
        self,
        name: str,
        raw: RawColumn,
        levels: Sequence[Any] | None = None,
        ordered: bool = False,
        option: str = "levels",
    ) -> Typed:
        """A column as a category. `levels` comes from the option of that name, or from `classes`."""
        codes, distinct = raw.factored()
        ignore_case = bool(self.options.ignore_case)
        if levels is not None:
            levels = _declared(name, levels, option)
        elif raw.declared:
            levels = [level for level in self.blanks.cleaned(distinct, markers=False) if level is not None]
            levels = list({text_of(level): level for level in levels}.values())
        cells = self.blanks.cleaned(distinct, self.table.from_file, {text_of(level) for level in levels or ()})
        rows = np.bincount(codes, minlength=len(cells))
        if levels is None:
            levels = sorted_levels([cell for cell in cells if cell is not None], keep_floats=option == "classes")
            if ordered and len(levels) > 2 and all(isinstance(level, str) and level[:1].isalpha() for level in levels):
                warn(f"Column {quoted(name)} is ordered by spelling: {listed(levels, 5)}. Give its order in `levels`.")
            if ignore_case:
                rows_by_text: Counter[str] = Counter()
                for cell, count in zip(cells, rows.tolist(), strict=True):
                    rows_by_text[text_of(cell)] += count
                levels = commonest_case(levels, rows_by_text)
            elif self.options.ignore_case is None and (variants := case_variants(levels)):
                warn(
                    f"Column {quoted(name)} has levels that differ only in case, such as {listed(variants[0], 3)}, and "
                    "they are kept apart. Set ignore_case to merge them, or to False to confirm."
                )
        if len(levels) > limits.LEVELS:
            raise Error(
                f"Column {quoted(name)} has {len(levels):,} levels, and the limit is {limits.LEVELS:,}. "
                "Leave it out with `ignore`."
            )
        found = Matcher(levels, ignore_case).codes(cells, otherwise=-1)
        if strays := [cells[i] for i in np.flatnonzero((found < 0) & (rows > 0))]:
            raise Error(
                f"Column {quoted(name)} holds {listed(strays, 5)}, which `{option}` does not list: {listed(levels)}."
            )
        return Column(name, "category", tuple(levels), ordered or raw.ordered), found[codes]


def _other(reading: Reading) -> str:
    """The spelling that a reading did not start with."""
    return {".": ",", ",": ".", "dmy": "mdy"}.get(next(iter(reading.values)), "dmy")


def _declared(name: str, levels: Sequence[Any], option: str) -> list[Any]:
    try:
        declared = [plain(level) for level in levels]
    except TypeError:
        declared = [None]
    if None in declared or len(set(map(text_of, declared))) < len(declared):
        raise Error(
            f"`{option}` for {quoted(name)} must list single values, each once and none missing: {listed(levels)}."
        )
    return declared
