"""Write values and conditions as Python source."""

import math
from collections.abc import Iterable
from datetime import date, time
from typing import Any

from penjing.column import Column
from penjing.tree.conditions import And, Condition, Interval, IsMissing, Not, OneOf, Or
from penjing.tree.tree import Tree


def literal(value: Any) -> str:
    """An expression that evaluates to a label or a list of labels. Dates and times need `import datetime`."""
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, date | time) and getattr(value, "tzinfo", None):
        # The repr of a time zone may name a package that the exported module does not import.
        return f"datetime.{type(value).__name__}.fromisoformat({value.isoformat()!r})"
    return f"float('{value}')" if isinstance(value, float) and not math.isfinite(value) else repr(value)


def dict_by_leaf(name: str, tree: Tree, values: Iterable[Any]) -> str:
    """The assignment of a dict from each leaf's id to its value."""
    entries = (f"    {id_}: {literal(value)}," for id_, value in zip(tree.ids[tree.is_leaf], values, strict=True))
    return "\n".join([f"{name} = {{", *entries, "}"])


def cell(column: Column) -> str:
    """The expression for a column's cell in the dict `row`."""
    return f"row[{column.name!r}]"


def expression(condition: Condition) -> str:
    """A condition on `row`. A missing number is NaN, which fails every comparison. Any other missing value is None."""
    match condition:
        case Interval(column, low, high):
            tests = [] if column.kind == "number" else [f"{cell(column)} is not None"]
            for sign, bound in ((">", low), ("<", high)):
                if bound:
                    operator = f"{sign}=" if bound.included else sign
                    tests.append(f"{cell(column)} {operator} {literal(column.decode(bound.value))}")
            return " and ".join(tests)
        case OneOf(column, (level,)):
            return f"{cell(column)} == {literal(level)}"
        case OneOf(column, levels):
            return f"{cell(column)} in {literal(list(levels))}"
        case IsMissing(column):
            return f"math.isnan({cell(column)})" if column.kind == "number" else f"{cell(column)} is None"
        case Not(OneOf(column, (level,))):
            return f"{cell(column)} != {literal(level)}"
        case Not(OneOf(column, levels)):
            return f"{cell(column)} not in {literal(list(levels))}"
        case Not(IsMissing(column)) if column.kind != "number":
            return f"{cell(column)} is not None"
        case Not(part):
            return f"not {expression(part)}" if isinstance(part, IsMissing) else f"not ({expression(part)})"
        case And(parts):
            return " and ".join(f"({expression(part)})" if isinstance(part, Or) else expression(part) for part in parts)
        case Or(parts):
            return " or ".join(f"({expression(part)})" if isinstance(part, And) else expression(part) for part in parts)
