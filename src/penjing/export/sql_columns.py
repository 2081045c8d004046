"""Read a column in SQL as `predict` reads it, and write the tests on its value.

Where a test is false its SQL may be NULL, which WHEN treats as false.
"""

import math
import re
from collections.abc import Sequence

from penjing.column import Label, text_of
from penjing.export.dialects import SqlDialect
from penjing.export.inputs import InputColumn
from penjing.messages import tr
from penjing.tree.conditions import Interval

# A text level that a database may have stored as a number or a boolean.
_CODE = re.compile(r"true|false|yes|no|t|f|-?[0-9]+(\.[0-9]+)?", re.IGNORECASE)


def is_in(value: str, literals: Sequence[str], *, negated: bool = False) -> str:
    """Test whether an expression equals one of some literals, or if `negated`, none of them."""
    if len(literals) == 1:
        return f"{value} {'<>' if negated else '='} {literals[0]}"
    return f"{value} {'NOT IN' if negated else 'IN'} ({', '.join(literals)})"


class SqlColumn:
    """One column in a statically typed engine, where only a text column can hold text.

    `value` is the expression that is compared with levels and thresholds. The cell is missing if the expression
    `cell` is NULL or one of `missing_literals`.
    """

    value: str
    cell: str

    def __init__(self, source: InputColumn, dialect: SqlDialect) -> None:
        self.source, self.dialect = source, dialect
        self.name = dialect.identifier(source.column.name)
        self.missing_literals: list[str] = []
        self._levels_are_codes = False
        self._has_ieee_nan = False
        if source.value_type == "text":
            self._read_text()
        else:
            self._read_typed()

    # Reading the cell.

    def _read_typed(self) -> None:
        """Read a column of numbers, booleans, dates or times."""
        source, dialect = self.source, self.dialect
        value = dialect.column_value(self.name, source.value_type)
        self.value = self.cell = self._null_if(value, source.missing_numbers)
        if source.value_type == "number":
            self._has_ieee_nan = not dialect.nan_is_largest
            self.missing_literals = [dialect.number(math.nan)] if dialect.nan_is_largest else []

    def _read_text(self) -> None:
        source, dialect = self.source, self.dialect
        format_name = tr("SQL for {dialect}", dialect=dialect.name)
        source.check_lower_case_suffices(format_name, ascii_only=dialect.lowers_only_ascii)
        self.missing_literals = [dialect.text(text) for text in source.missing_texts]
        self.value = self.cell = self._trimmed_text()
        if source.ignores_case:
            # Case always matters in a missing marker, so `NA` must not become the level `na`.
            self.value = f"CASE WHEN {self.is_present()} THEN LOWER({self.cell}) END"
        else:
            self._levels_are_codes = all(map(_CODE.fullmatch, source.rules.level_texts))

    def _stored(self) -> str:
        """The cell of a category before it is converted to text."""
        return self.name

    def _trimmed_text(self) -> str:
        """The cell of a category as text. It is trimmed, unless it is a level that has padding of its own."""
        text = self.dialect.cast(self._stored(), "TEXT")
        padded = [self.dialect.text(level) for level in self.source.whitespace_padded_levels]
        return f"CASE WHEN {is_in(text, padded)} THEN {text} ELSE TRIM({text}) END" if padded else f"TRIM({text})"

    def _null_if(self, value: str, numbers: Sequence[float]) -> str:
        for number in numbers:
            value = f"NULLIF({value}, {self.dialect.number(number)})"
        return value

    # Testing it.

    def _literals(self, levels: Sequence[Label]) -> list[str]:
        if self.source.value_type == "text":
            return [self.dialect.text(text) for level in levels for text in self.source.spellings(level)]
        return [self.dialect.comparand(level, self.source.value_type) for level in levels]

    @property
    def _one_list_suffices(self) -> bool:
        """Whether levels and missing markers can be tested together, in one IN list."""
        return self.source.value_type == "text" and not (self.source.ignores_case or self._levels_are_codes)

    def is_one_of(self, levels: Sequence[Label], *, negated: bool = False) -> str:
        """Test whether the value is one of some levels, or if `negated`, none of them."""
        test = is_in(self.value, self._literals(levels), negated=negated)
        if not self._levels_are_codes:
            return test
        # A database may store '007' as 7. If such a column is not cast, the literal is converted to its type.
        codes = [code for level in levels if (code := self.dialect.code_literal(text_of(level)))]
        return f"({test} {'AND' if negated else 'OR'} {is_in(self.name, codes, negated=negated)})" if codes else test

    def is_missing_or_one_of(self, levels: Sequence[Label]) -> str:
        """Test whether the value is missing or is one of some levels."""
        if self._one_list_suffices:
            return f"{is_in(self.value, self._literals(levels) + self.missing_literals)} OR {self._stored()} IS NULL"
        return f"{self.is_one_of(levels)} OR {self.is_missing()}"

    def is_present_and_none_of(self, levels: Sequence[Label]) -> str:
        """Test whether there is a value, and it is not one of some levels."""
        if self._one_list_suffices:
            return is_in(self.value, self._literals(levels) + self.missing_literals, negated=True)
        return f"{self.is_one_of(levels, negated=True)} AND {self.is_present()}"

    def is_missing(self) -> str:
        """Test whether the cell is NULL, NaN or a missing marker."""
        if self.missing_literals:
            return f"{self.cell} IS NULL OR {is_in(self.cell, self.missing_literals)}"
        return f"{self.cell} IS NULL OR {self.cell} <> {self.cell}" if self._has_ieee_nan else f"{self.cell} IS NULL"

    def is_present(self) -> str:
        """Test whether the cell has a value."""
        if self.missing_literals:
            return is_in(self.cell, self.missing_literals, negated=True)
        return f"{self.cell} = {self.cell}" if self._has_ieee_nan else f"{self.cell} IS NOT NULL"

    def is_within(self, interval: Interval) -> str:
        """Test whether the value lies in an interval."""
        tests = []
        for sign, bound in ((">", interval.low), ("<", interval.high)):
            if bound:
                threshold = self.dialect.comparand(interval.column.decode(bound.value), self.source.value_type)
                tests.append(f"{self.value} {f'{sign}=' if bound.included else sign} {threshold}")
        # Where NaN is the largest number, it passes a lower bound.
        if self.missing_literals and not interval.high:
            tests.append(self.is_present())
        return " AND ".join(tests)
