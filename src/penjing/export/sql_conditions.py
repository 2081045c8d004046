"""Spell conditions in SQL. Where a condition is false its SQL may be NULL, which WHEN treats alike."""

import re
from collections.abc import Sequence

from penjing.errors import Error, quoted
from penjing.export.dialects import Dialect
from penjing.export.inputs import Input
from penjing.tables.levels import case_variants
from penjing.tree.conditions import And, Condition, Interval, IsMissing, Not, OneOf, Or
from penjing.tree.schema import Label, Schema, text_of

_CODE = re.compile(r"true|false|yes|no|t|f|-?[0-9]+(\.[0-9]+)?", re.IGNORECASE)


def _among(value: str, literals: Sequence[str], negated: bool = False) -> str:
    if len(literals) == 1:
        return f"{value} {'<>' if negated else '='} {literals[0]}"
    return f"{value} {'NOT IN' if negated else 'IN'} ({', '.join(literals)})"


class _SqlColumn:
    """A column's `value`, and `blanks`: what `cell` is, other than NULL, when there is no value."""

    def __init__(self, source: Input, dialect: Dialect) -> None:
        self.source, self.dialect = source, dialect
        self.name = name = dialect.identifier(source.column.name)
        self.blanks: list[str] = []
        self._coded = False
        if source.holds == "text":
            self._read_text(name)
            return
        self.value = self.cell = dialect.value(name, source.holds)
        for number in source.blank_numbers:
            self.value = self.cell = f"NULLIF({self.value}, {dialect.number(number)})"
        if source.holds == "number" and dialect.nan_is_largest:
            self.blanks = [dialect.number(float("nan"))]

    def _read_text(self, name: str) -> None:
        source, dialect = self.source, self.dialect
        source.check_lower_case_suffices(f"SQL for {dialect.name}", dialect.lowers_only_ascii)
        self.blanks = [dialect.text(text) for text in source.blank_texts]
        text = dialect.cast(name, "TEXT")
        self.value = self.cell = f"TRIM({text})"
        if source.padded:
            kept = _among(text, [dialect.text(level) for level in source.padded])
            self.value = self.cell = f"CASE WHEN {kept} THEN {text} ELSE {self.cell} END"
        if source.folded:
            self.value = f"CASE WHEN {_among(self.cell, self.blanks, negated=True)} THEN LOWER({self.cell}) END"
        self._coded = not source.folded and all(map(_CODE.fullmatch, source.texts))

    def _literals(self, levels: Sequence[Label]) -> list[str]:
        if self.source.holds == "text":
            return [self.dialect.text(text) for level in levels for text in self.source.spellings(level)]
        return [self.dialect.bound(level, self.source.holds) for level in levels]

    def among(self, levels: Sequence[Label], negated: bool = False) -> str:
        listed = _among(self.value, self._literals(levels), negated)
        # A database may hold '007' as 7. Left uncast, such a column converts what it is compared with.
        codes = [code for level in levels if self._coded and (code := self.dialect.code(text_of(level)))]
        return f"({listed} {'AND' if negated else 'OR'} {_among(self.name, codes, negated)})" if codes else listed

    @property
    def _one_list_will_do(self) -> bool:
        return self.source.holds == "text" and not (self.source.folded or self._coded)

    def missing_or(self, levels: Sequence[Label]) -> str:
        if self._one_list_will_do:
            return f"{_among(self.value, self._literals(levels) + self.blanks)} OR {self.name} IS NULL"
        return f"{self.among(levels)} OR {self.missing()}"

    def present_but_not(self, levels: Sequence[Label]) -> str:
        if self._one_list_will_do:
            return _among(self.value, self._literals(levels) + self.blanks, negated=True)
        return f"{self.among(levels, negated=True)} AND {self.present()}"

    def missing(self) -> str:
        if self.blanks:
            return f"{self.cell} IS NULL OR {_among(self.cell, self.blanks)}"
        return f"{self.cell} IS NULL" + (f" OR {self.cell} <> {self.cell}" if self._has_ieee_nan else "")

    def present(self) -> str:
        if self.blanks:
            return _among(self.cell, self.blanks, negated=True)
        return f"{self.cell} = {self.cell}" if self._has_ieee_nan else f"{self.cell} IS NOT NULL"

    @property
    def _has_ieee_nan(self) -> bool:
        return self.source.holds == "number" and self.dialect.name != "sqlite"

    def within(self, interval: Interval) -> str:
        low, high, decode = interval.low, interval.high, interval.column.decode
        ends = [(sign, end) for sign, end in ((">", low), ("<", high)) if end]
        parts = [
            f"{self.value} {sign}{'=' * end.included} {self.dialect.bound(decode(end.value), self.source.holds)}"
            for sign, end in ends
        ]
        return " AND ".join([*parts, self.present()] if self.blanks and not high else parts)


class SqlConditions:
    """Spells the conditions on some columns in one dialect."""

    def __init__(self, schema: Schema, inputs: dict[str, Input], dialect: Dialect) -> None:
        for group in case_variants(schema.inputs) if dialect.ignores_case_of_names else ():
            if inputs.keys() & group:
                raise Error(
                    f"{dialect.name} cannot tell the columns {quoted(group[0])} and {quoted(group[1])} apart. "
                    "Rename one, and fit again."
                )
        self._columns = {name: _SqlColumn(source, dialect) for name, source in inputs.items()}

    def spell(self, condition: Condition) -> str:
        """A condition, for WHEN or as a part of OR."""
        match condition:
            case Interval(column):
                return self._columns[column.name].within(condition)
            case OneOf(_, ()):
                return "1 = 0"
            case OneOf(column, levels):
                return self._columns[column.name].among(levels)
            case IsMissing(column):
                return self._columns[column.name].missing()
            case Not(IsMissing(column)):
                return self._columns[column.name].present()
            case Not(OneOf(column, levels)) if levels:
                source = self._columns[column.name]
                return f"{source.value} IS NULL OR {source.among(levels, negated=True)}"
            case And((Not(OneOf(column, levels)), Not(IsMissing(other)))) if other is column:
                return self._columns[column.name].present_but_not(levels)
            case Or((OneOf(column, levels), IsMissing(other))) if other is column and levels:
                return self._columns[column.name].missing_or(levels)
            case Not(part):
                return f"CASE WHEN {self.spell(part)} THEN 1 ELSE 0 END = 0"
            case And(parts):
                return " AND ".join(f"({self.spell(part)})" for part in parts)
            case Or(parts):
                return " OR ".join(map(self.spell, parts))
