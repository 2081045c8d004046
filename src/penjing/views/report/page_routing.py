"""Write how a tree reads and routes a row as JSON values, which page/scoring.js follows."""

import json
import math
from typing import Any

from penjing.column import DAY
from penjing.tables.cell_rules import cell_rules
from penjing.tree.conditions import And, Condition, Interval, IsMissing, NodeRouting, Not, OneOf, Or
from penjing.tree.tree import Tree

# For each kind of column, how many microseconds one unit of its encoded values lasts.
MICROSECONDS_PER_UNIT = {"date": DAY, "datetime": 1, "time": 1}


def field_rules(tree: Tree) -> dict[int, dict[str, Any]]:
    """By column position, the parts of `CellRules` that apply to each typed field of the row form.

    The browser's inputs accept only well-formed finite numbers, dates and times, so there is never padding, a
    placeholder or an infinity to handle. A category needs no rules, because its level is chosen from a list.
    """
    fields = {}
    for position in tree.used_columns:
        column = tree.schema.columns[position]
        if column.kind != "category":
            rules = cell_rules(tree.schema, column)
            fields[position] = {
                "missingTexts": sorted(rules.missing_texts),
                "missingNumbers": [number for number in rules.missing_numbers if math.isfinite(number)],
                "microsecondsPerUnit": MICROSECONDS_PER_UNIT.get(column.kind),
            }
    return fields


class RoutingWriter:
    """Writes conditions as nested lists of an operator and its operands, with columns and levels by position."""

    def __init__(self, tree: Tree) -> None:
        columns = tree.schema.columns
        self._positions = {column.name: position for position, column in enumerate(columns)}
        self._codes = {
            position: {level: code for code, level in enumerate(columns[position].levels)}
            for position in tree.used_columns
        }

    def _condition(self, condition: Condition) -> list[Any]:
        match condition:
            case Interval(column, low, high):
                # A bound is written as text, because JSON has no infinity.
                comparisons = [
                    [f"{sign}=" if bound.included else sign, self._positions[column.name], json.dumps(bound.value)]
                    for sign, bound in ((">", low), ("<", high))
                    if bound is not None
                ]
                return ["and", *comparisons]
            case OneOf(column, levels):
                position = self._positions[column.name]
                return ["in", position, [self._codes[position][level] for level in levels]]
            case IsMissing(column):
                return ["missing", self._positions[column.name]]
            case Not(part):
                return ["not", self._condition(part)]
            case And(parts):
                return ["and", *map(self._condition, parts)]
            case Or(parts):
                return ["or", *map(self._condition, parts)]

    def write(self, routing: NodeRouting) -> dict[str, Any]:
        """One node's routing. `tests` and `columns` have an entry for the split and one for each surrogate."""
        return {
            "tests": [
                [None if condition is None else self._condition(condition) for condition in test.branches]
                for test in routing.tests
            ],
            "columns": [self._positions[test.column.name] for test in routing.tests],
            "fallback": routing.fallback,
            "shares": routing.shares,
        }
