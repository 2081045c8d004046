"""What `predict` does to a cell before any condition sees it, which every format must do too."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import cached_property
from itertools import chain, count
from typing import Literal

from penjing.errors import Error, quoted
from penjing.tables.cells import EXACT_INTEGERS, MARKERS, Blanks
from penjing.tables.levels import Matcher
from penjing.tree.schema import Column, Label, Schema, encode_moment, text_of
from penjing.tree.tree import Tree

Holds = Literal["text", "number", "boolean", "date", "datetime", "time"]

_HOLDS: dict[type, Holds] = {
    bool: "boolean",
    int: "number",
    float: "number",
    date: "date",
    datetime: "datetime",
    time: "time",
}

# What the formats that take only text and doubles expect.
UNITS: dict[Holds, str] = {
    "text": "text",
    "number": "a number",
    "boolean": "1 for true and 0 for false",
    "date": "days since 1970",
    "datetime": "microseconds since 1970 in UTC",
    "time": "microseconds since midnight",
}


def holds(column: Column) -> Holds:
    """The type of a column's values. A category has that of its levels, and is text if they differ."""
    if column.kind != "category":
        return column.kind
    kinds = {_HOLDS.get(type(level), "text") for level in column.levels}
    return kinds.pop() if len(kinds) == 1 else "text"


def encoded(value: Label, kind: Holds) -> float:
    """A value that is not text as a float: days since 1970 for a date, and microseconds for a datetime or time."""
    return encode_moment(value, kind) if isinstance(value, date | time) else float(value)


@dataclass(frozen=True)
class Input:
    """One column as a format receives it.

    Text is stripped unless it is one of `padded`, is missing if it is then one of `blank_texts`, and is compared in
    lower case if `folded`. A number is missing if it is NaN or one of `blank_numbers`.
    """

    column: Column
    schema: Schema

    @cached_property
    def holds(self) -> Holds:
        """The type of its values."""
        return holds(self.column)

    @cached_property
    def texts(self) -> list[str]:
        """Its levels as text."""
        return [text_of(level) for level in self.column.levels]

    @cached_property
    def padded(self) -> list[str]:
        """The levels that stripping would change."""
        return [text for text in self.texts if text != text.strip()]

    @cached_property
    def blank_texts(self) -> list[str]:
        """The texts that mean no value."""
        return sorted({*MARKERS, *self.schema.missing_values} - set(self.texts))

    @cached_property
    def blank_numbers(self) -> list[float]:
        """The numbers that mean no value."""
        return Blanks(self.schema.missing_values).numbers if self.holds == "number" else []

    @property
    def folded(self) -> bool:
        """Whether case is ignored."""
        return self.schema.ignore_case and self.holds == "text"

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.column.levels, self.schema.ignore_case)

    def spellings(self, level: Label) -> list[str]:
        """The texts that stand for a level of a text column, once it is read. `predict`'s own matcher decides."""
        text, code = text_of(level), self._matcher.code
        likely = text, text.lower(), text.title(), text.upper(), f"{text}.0"
        return list(dict.fromkeys(t.lower() if self.folded else t for t in likely if code(t) == code(text)))

    def check_levels_fit_doubles(self, where: str) -> None:
        """Refuse whole-number levels that a format which takes them as doubles would confuse."""
        for level in self.column.levels:
            if isinstance(level, int) and abs(level) >= EXACT_INTEGERS:
                raise Error(
                    f"{where} takes {quoted(self.column.name)} as doubles, which cannot tell its level {quoted(level)} "
                    "from the next whole number. Make the column text, and fit again."
                )

    def check_lower_case_suffices(self, where: str, ascii_only: bool = False) -> None:
        """Refuse levels whose case a format that can only lower it would not ignore as `predict` does."""
        seen: set[str] = set()
        for text in self.texts if self.folded else ():
            lowered = text.upper().encode().lower().decode() if ascii_only else text.upper().lower()
            if lowered in seen or not lowered == text.lower() == text.casefold():
                raise Error(
                    f"{where} cannot ignore the case of the level {quoted(text)} of {quoted(self.column.name)} as "
                    "`predict` does. Give the column one case, and fit without `ignore_case`."
                )
            seen.add(lowered)


def inputs_of(schema: Schema, positions: Iterable[int]) -> dict[str, Input]:
    """Some of the columns, by name."""
    return {schema.columns[j].name: Input(schema.columns[j], schema) for j in positions}


def check_texts(tree: Tree, forbidden: re.Pattern[str], where: str) -> None:
    """Refuse a name, level or class with a character that a format cannot hold."""
    schema = tree.schema
    levels = (
        level for column in (schema.target, *(schema.columns[j] for j in tree.used_columns)) for level in column.levels
    )
    for text in chain(schema.inputs, [schema.target.name], schema.missing_values, map(text_of, levels)):
        if found := forbidden.search(text):
            raise Error(
                f"{where} cannot hold the character {quoted(found[0])} in {quoted(text)}. Take it out and fit again, "
                "or export to Python."
            )


def unused_name(wanted: str, schema: Schema) -> str:
    """A name for an output, numbered if the training table has a column of that name."""
    taken = {name.casefold() for name in (*schema.inputs, schema.target.name)}
    numbered = (f"{wanted}_{k}" for k in count(2))
    return next(name for name in chain([wanted], numbered) if name.casefold() not in taken)
