"""The syntax that differs between SQL engines: identifiers, literals, casts and shared subexpressions."""

import math
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, time
from fractions import Fraction
from typing import Any

from sqlglot import exp
from sqlglot.dialects import DIALECT_MODULE_NAMES
from sqlglot.dialects.dialect import Dialect as SqlglotDialect

from penjing.column import Label, text_of
from penjing.errors import Error, quoted, suggestion
from penjing.export.inputs import ValueType
from penjing.messages import tr

# SQLGlot also reads three languages that are not SQL.
DIALECTS = sorted(set(DIALECT_MODULE_NAMES) - {"dax", "prql", "tableau"})
_LIKE_POSTGRES = {"duckdb", "materialize", "postgres", "redshift", "risingwave", "snowflake"}
# In these engines NaN equals itself and is greater than every number. Elsewhere it follows IEEE 754.
_NAN_IS_LARGEST = _LIKE_POSTGRES | {"databricks", "hive", "spark", "spark2"}
_DATE_AND_TIME_TYPES = {"date": "DATE", "datetime": "TIMESTAMP", "time": "TIME"}


class SqlDialect:
    """A dialect as SQLGlot writes it. The subclasses adjust this for the engines that the tests run."""

    ignores_case_of_names = False
    lowers_only_ascii = False
    dynamically_typed = False  # Whether a column of any declared type can hold text.
    _optimisation_fence = ""

    def __init__(self, name: str) -> None:
        self.name = name
        self._generator = SqlglotDialect.get_or_raise(name).generator()
        self.nan_is_largest = name in _NAN_IS_LARGEST

    def write(self, expression: Any) -> str:
        """Write a SQLGlot expression in this dialect."""
        return self._generator.generate(expression)

    def identifier(self, name: str) -> str:
        """Quote the name of a table or a column."""
        return self.write(exp.to_identifier(name, quoted=True))

    def text(self, text: str) -> str:
        """Write a string literal."""
        return self.write(exp.Literal.string(text))

    def cast(self, value: str, sql_type: str) -> str:
        """Cast an expression to a type, which is named as in SQLGlot."""
        return self.write(exp.Cast(this=exp.Var(this=value), to=exp.DataType(this=exp.DataType.Type[sql_type])))

    def call(self, function: str, *arguments: str) -> str:
        """Call a function, which is named as in SQLGlot."""
        return self.write(exp.func(function, *(exp.Var(this=argument) for argument in arguments)))

    def number(self, value: float) -> str:
        """Write a double exactly."""
        if math.isnan(value):
            return self.cast(self.text("NaN"), "DOUBLE")
        if math.isinf(value):
            return self.cast(self.text("Infinity" if value > 0 else "-Infinity"), "DOUBLE")
        return self._finite(value)

    def _finite(self, value: float) -> str:
        # Without an exponent the literal would be a decimal, which engines round to the other operand's type.
        return text_of(value) + ("" if "e" in repr(value) else "e0")

    def literal(self, value: Label, value_type: ValueType) -> str:
        """Write a level, a class or a threshold."""
        if value_type == "text":
            return self.text(text_of(value))
        if isinstance(value, date | time):
            return self._date_or_time(_iso(value), value_type)
        return self.number(value) if isinstance(value, float) else self.write(exp.convert(value))

    def code_literal(self, text: str) -> str | None:
        """Write a literal that matches a text level, such as `007`, in a column of numbers or booleans.

        The result is None if there is no safe one.
        """
        # A fraction is not safe, because DuckDB would round it to compare it with integers.
        return self.text(text) if text.lstrip("-").isdigit() else None

    def _date_or_time(self, iso: str, value_type: ValueType) -> str:
        return self.cast(self.text(iso), _DATE_AND_TIME_TYPES[value_type])

    def comparand(self, value: Label, value_type: ValueType) -> str:
        """Write a level or a threshold that is to be compared with a `column_value`."""
        return self.literal(value, value_type)

    def column_value(self, name: str, value_type: ValueType) -> str:
        """Convert a quoted column that is not text to the type in which it is compared."""
        return self.cast(name, _DATE_AND_TIME_TYPES[value_type]) if value_type in _DATE_AND_TIME_TYPES else name

    def let(self, values: Sequence[str], body: Callable[[list[str]], str]) -> str:
        """Bind expressions to names, so that each is written and evaluated once however often it is used.

        `body` takes the names, and returns the expression that uses them.
        """
        names = [f"penjing_{k}" for k in range(len(values))]
        columns = ",\n".join(f"{value} AS {name}" for value, name in zip(values, names, strict=True))
        return f"(SELECT {body(names)}\nFROM (SELECT\n{columns}{self._optimisation_fence}) penjing_blend)"


def _iso(value: date | time) -> str:
    """A date or a time as ISO text with microseconds. A datetime that has a zone is converted to UTC."""
    if isinstance(value, datetime) and value.tzinfo:
        value = value.astimezone(UTC)
    if isinstance(value, datetime | time):
        return value.replace(tzinfo=None).isoformat(timespec="microseconds").replace("T", " ")
    return value.isoformat()


class _ZonedTimestamps(SqlDialect):
    """An engine that has one type of timestamp with a time zone and one without."""

    def comparand(self, value: Label, value_type: ValueType) -> str:
        # An untyped literal takes its column's type, so the session's time zone shifts neither type of column.
        if value_type == "datetime" and isinstance(value, date):
            return self.text(_iso(value) + "+00:00")
        return super().comparand(value, value_type)

    def column_value(self, name: str, value_type: ValueType) -> str:
        return name if value_type == "datetime" else super().column_value(name, value_type)


class _DuckDB(SqlDialect):
    ignores_case_of_names = True

    def code_literal(self, text: str) -> str | None:
        # DuckDB's CSV reader takes these for booleans.
        return self.text(text) if text.lower() in ("yes", "no", "t", "f") else super().code_literal(text)

    def column_value(self, name: str, value_type: ValueType) -> str:
        if value_type == "datetime":
            # Whatever the column's unit or zone, this is UTC in microseconds.
            return f"MAKE_TIMESTAMP(EPOCH_US({name}))"
        return super().column_value(name, value_type)

    def let(self, values: Sequence[str], body: Callable[[list[str]], str]) -> str:
        # A subquery would become a join, which loses the order of the rows.
        names = [f"penjing_blend[{k + 1}]" for k in range(len(values))]
        listed = ",\n".join(values)
        return f"LIST_TRANSFORM([[\n{listed}\n]], lambda penjing_blend: {body(names)})[1]"


class _Postgres(_ZonedTimestamps):
    # Without this, the planner copies each value of a `let` into each of its uses.
    _optimisation_fence = "\nOFFSET 0"

    def _finite(self, value: float) -> str:
        return f"{text_of(value)}::float8"


class _Spark(_ZonedTimestamps):
    """Spark replaces ${name} with a setting before it parses a query, even between quotes."""

    ignores_case_of_names = True

    def identifier(self, name: str) -> str:
        if "${" in name:
            raise Error(
                tr(
                    "Spark would take part of the name {name} for a variable. Rename it, without {prefix}.",
                    name=quoted(name),
                    prefix=quoted("${"),
                )
            )
        return super().identifier(name)

    def text(self, text: str) -> str:
        return super().text(text).replace("${", r"$\u007b")

    def let(self, values: Sequence[str], body: Callable[[list[str]], str]) -> str:
        names = [f"penjing_blend[{k}]" for k in range(len(values))]
        listed = ",\n".join(values)
        return f"TRANSFORM(ARRAY(ARRAY(\n{listed}\n)), penjing_blend -> {body(names)})[0]"


class _SQLite(SqlDialect):
    """SQLite keeps dates and times as ISO text. `sqlite_columns.py` reads its columns."""

    ignores_case_of_names = True
    lowers_only_ascii = True
    dynamically_typed = True

    def identifier(self, name: str) -> str:
        # In double quotes, the name of a column that does not exist would be taken for a string.
        return exp.to_identifier(name, quoted=True).sql("mysql")

    def number(self, value: float) -> str:
        if math.isinf(value):
            return "9e999" if value > 0 else "-9e999"
        # SQLite may read a decimal as the wrong double if it is nearly halfway between two, or its exponent is large.
        gap = Fraction(math.ulp(math.nextafter(abs(value), 0)))
        if not value or (1e-10 < abs(value) < 1e15 and abs(Fraction(repr(value)) - Fraction(value)) < gap * 49 / 100):
            return repr(value)
        # Such a double is written as an integer times or over powers of two, which is exact.
        mantissa, exponent = math.frexp(value)
        whole, rest = divmod(abs(exponent - 53), 62)
        powers = [str(2**62)] * whole + [str(2**rest)]
        operator = " * " if exponent > 53 else " / "
        return f"({operator.join([self.cast(str(int(mantissa * 2**53)), 'DOUBLE'), *powers])})"

    def code_literal(self, text: str) -> str | None:
        return {"false": "0", "true": "1"}.get(text.lower()) or super().code_literal(text)

    def _date_or_time(self, iso: str, value_type: ValueType) -> str:
        return self.text(iso)


_TESTED_DIALECTS = {"duckdb": _DuckDB, "postgres": _Postgres, "spark": _Spark, "sqlite": _SQLite}


def dialect_named(name: object) -> SqlDialect:
    """Look up a dialect by its name in SQLGlot, in any case."""
    lowered = str(name).lower().replace("postgresql", "postgres")
    if lowered not in DIALECTS:
        hint = suggestion(name, dict.fromkeys([*_TESTED_DIALECTS, *DIALECTS]))
        raise Error(tr("There is no SQL dialect {name}. {hint}", name=quoted(name), hint=hint))
    return _TESTED_DIALECTS.get("spark" if lowered == "databricks" else lowered, SqlDialect)(lowered)
