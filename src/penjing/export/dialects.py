"""The smallest pieces of SQL: names, literals, and a column's value. All that differs between engines is here."""

import math
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, time
from fractions import Fraction
from typing import Any

from sqlglot import exp
from sqlglot.dialects import DIALECT_MODULE_NAMES
from sqlglot.dialects.dialect import Dialect as Glot

from penjing.errors import Error, quoted, suggestion
from penjing.export.inputs import Holds
from penjing.tree.schema import Label, text_of

# SQLGlot also reads three languages that are not SQL.
DIALECTS = sorted(set(DIALECT_MODULE_NAMES) - {"dax", "prql", "tableau"})
_LIKE_POSTGRES = {"duckdb", "materialize", "postgres", "redshift", "risingwave", "snowflake"}
_NAN_IS_LARGEST = _LIKE_POSTGRES | {"databricks", "hive", "spark", "spark2"}
_MOMENT_TYPES = {"date": "DATE", "datetime": "TIMESTAMP", "time": "TIME"}


class Dialect:
    """Any dialect, as SQLGlot writes it. The subclasses are those that the tests run."""

    ignores_case_of_names = False
    lowers_only_ascii = False
    _fence = ""

    def __init__(self, name: str) -> None:
        self.name = name
        self._generator = Glot.get_or_raise(name).generator()
        self.nan_is_largest = name in _NAN_IS_LARGEST

    def write(self, expression: Any) -> str:
        """A SQLGlot expression in this dialect."""
        return self._generator.generate(expression)

    def identifier(self, name: str) -> str:
        """A quoted name."""
        return self.write(exp.to_identifier(name, quoted=True))

    def text(self, text: str) -> str:
        """A text literal."""
        return self.write(exp.Literal.string(text))

    def cast(self, value: str, kind: str) -> str:
        """A value as one of SQLGlot's types."""
        return self.write(exp.Cast(this=exp.Var(this=value), to=exp.DataType(this=exp.DataType.Type[kind])))

    def call(self, function: str, *arguments: str) -> str:
        """One of SQLGlot's functions."""
        return self.write(exp.func(function, *(exp.Var(this=argument) for argument in arguments)))

    def number(self, value: float) -> str:
        """A double. Without an exponent it would be a decimal, which engines round to the other side's type."""
        if not math.isfinite(value):
            return self.cast(self.text("NaN" if value != value else "Infinity" if value > 0 else "-Infinity"), "DOUBLE")
        return self._finite(value)

    def _finite(self, value: float) -> str:
        return text_of(value) + ("" if "e" in repr(value) else "e0")

    def literal(self, value: Label, kind: Holds) -> str:
        """A level, class or threshold."""
        if kind == "text":
            return self.text(text_of(value))
        if isinstance(value, date | time):
            return self.moment(_iso(value), kind)
        return self.number(value) if isinstance(value, float) else self.write(exp.convert(value))

    def code(self, text: str) -> str | None:
        """A literal that equals a column of numbers or booleans where it holds what this text spells."""
        # Not a fraction, which DuckDB would round to compare with whole numbers.
        return self.text(text) if text.lstrip("-").isdigit() else None

    def moment(self, iso: str, kind: Holds) -> str:
        """A date, datetime or time."""
        return self.cast(self.text(iso), _MOMENT_TYPES[kind])

    def bound(self, value: Label, kind: Holds) -> str:
        """A literal to compare with `value`."""
        return self.literal(value, kind)

    def value(self, name: str, kind: Holds) -> str:
        """A quoted column that is not text, ready to compare."""
        return self.cast(name, _MOMENT_TYPES[kind]) if kind in _MOMENT_TYPES else name

    def let(self, values: Sequence[str], body: Callable[[list[str]], str]) -> str:
        """An expression that uses some values many times, with each written and worked out once."""
        names = [f"penjing_{k}" for k in range(len(values))]
        columns = ",\n".join(f"{value} AS {name}" for value, name in zip(values, names, strict=True))
        return f"(SELECT {body(names)}\nFROM (SELECT\n{columns}{self._fence}) penjing_blend)"


def _iso(value: date | time) -> str:
    """A moment in UTC, with every digit."""
    if isinstance(value, datetime) and value.tzinfo:
        value = value.astimezone(UTC)
    if isinstance(value, datetime | time):
        return value.replace(tzinfo=None).isoformat(timespec="microseconds").replace("T", " ")
    return value.isoformat()


class _Zoned(Dialect):
    """An engine with timestamps both with and without a zone."""

    def bound(self, value: Label, kind: Holds) -> str:
        # An untyped literal takes its column's type, so neither kind of column is moved by the session's zone.
        if kind == "datetime" and isinstance(value, date):
            return self.text(_iso(value) + "+00:00")
        return super().bound(value, kind)

    def value(self, name: str, kind: Holds) -> str:
        return name if kind == "datetime" else super().value(name, kind)


class _DuckDB(Dialect):
    ignores_case_of_names = True

    def code(self, text: str) -> str | None:
        # Its CSV reader takes these for booleans.
        return self.text(text) if text.lower() in ("yes", "no", "t", "f") else super().code(text)

    def value(self, name: str, kind: Holds) -> str:
        # Whatever the column's unit or zone, this is UTC in microseconds.
        return f"MAKE_TIMESTAMP(EPOCH_US({name}))" if kind == "datetime" else super().value(name, kind)

    def let(self, values: Sequence[str], body: Callable[[list[str]], str]) -> str:
        # A subquery would become a join, which loses the order of the rows.
        names = [f"penjing_blend[{k + 1}]" for k in range(len(values))]
        listed = ",\n".join(values)
        return f"LIST_TRANSFORM([[\n{listed}\n]], lambda penjing_blend: {body(names)})[1]"


class _Postgres(_Zoned):
    _fence = "\nOFFSET 0"  # Or the planner copies each value to each of its uses.

    def _finite(self, value: float) -> str:
        return f"{text_of(value)}::float8"


class _Spark(_Zoned):
    """Spark replaces ${name} with a setting before it parses a query, even between quotes."""

    ignores_case_of_names = True

    def identifier(self, name: str) -> str:
        if "${" in name:
            raise Error(f"Spark would take part of the name {quoted(name)} for a variable. Rename it, without '${{'.")
        return super().identifier(name)

    def text(self, text: str) -> str:
        return super().text(text).replace("${", r"$\u007b")

    def let(self, values: Sequence[str], body: Callable[[list[str]], str]) -> str:
        names = [f"penjing_blend[{k}]" for k in range(len(values))]
        listed = ",\n".join(values)
        return f"TRANSFORM(ARRAY(ARRAY(\n{listed}\n)), penjing_blend -> {body(names)})[0]"


class _SQLite(Dialect):
    """SQLite has no NaN, and keeps dates and times as ISO text."""

    ignores_case_of_names = True
    lowers_only_ascii = True

    def identifier(self, name: str) -> str:
        # In double quotes, the name of a column that is not there would be taken for text.
        return exp.to_identifier(name, quoted=True).sql("mysql")

    def number(self, value: float) -> str:
        if math.isinf(value):
            return "9e999" if value > 0 else "-9e999"
        # SQLite may read a decimal as the wrong double if it is nearly halfway between two, or its exponent is large.
        gap = Fraction(math.ulp(math.nextafter(abs(value), 0)))
        if not value or (1e-10 < abs(value) < 1e15 and abs(Fraction(repr(value)) - Fraction(value)) < gap * 49 / 100):
            return repr(value)
        mantissa, exponent = math.frexp(value)
        whole, rest = divmod(abs(exponent - 53), 62)
        powers = [str(2**62)] * whole + [str(2**rest)]
        operator = " * " if exponent > 53 else " / "
        return f"({operator.join([self.cast(str(int(mantissa * 2**53)), 'DOUBLE'), *powers])})"

    def code(self, text: str) -> str | None:
        return {"false": "0", "true": "1"}.get(text.lower()) or super().code(text)

    def moment(self, iso: str, kind: Holds) -> str:
        return self.text(iso)

    def value(self, name: str, kind: Holds) -> str:
        # STRFTIME keeps only milliseconds, so it is given the minutes and the zone, and the seconds are added after.
        if kind == "datetime":
            minute = f"SUBSTR({name}, 1, 16) || LTRIM(SUBSTR({name}, 17), ':.0123456789')"
            return f"STRFTIME('%Y-%m-%d %H:%M', {minute}) || PRINTF(':%09.6f', SUBSTR({name}, 18))"
        if kind == "time":
            return f"STRFTIME('%H:%M', SUBSTR({name}, 1, 5)) || PRINTF(':%09.6f', SUBSTR({name}, 7))"
        if kind == "date":
            return f"DATE(SUBSTR({name}, 1, 10))"
        # An imported CSV file has numbers as text, and blanks as ''.
        return f"NULLIF({name}, '')" if kind == "boolean" else self.cast(f"NULLIF({name}, '')", "DOUBLE")


_TESTED = {"duckdb": _DuckDB, "postgres": _Postgres, "spark": _Spark, "sqlite": _SQLite}


def dialect_named(name: object) -> Dialect:
    """The dialect that SQLGlot calls so."""
    lowered = str(name).lower().replace("postgresql", "postgres")
    if lowered not in DIALECTS:
        raise Error(f"There is no SQL dialect {quoted(name)}. {suggestion(name, dict.fromkeys([*_TESTED, *DIALECTS]))}")
    return _TESTED.get("spark" if lowered == "databricks" else lowered, Dialect)(lowered)
