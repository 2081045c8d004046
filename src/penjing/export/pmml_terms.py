"""Fields and conditions in PMML, which has predicates for a tree's nodes and expressions for everything else."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from xml.sax.saxutils import escape, quoteattr

from penjing.export.inputs import UNITS, encoded, inputs_of, unused_name
from penjing.tree.conditions import And, Bound, Condition, Interval, IsMissing, Not, OneOf, Or
from penjing.tree.schema import Column, Label, text_of
from penjing.tree.tree import Tree

# Evaluators disagree on these inside an Array.
_AWKWARD = re.compile(r'["\\\t\n\r]|^\s|\s$')


def opening(tag: str, **attributes: object) -> str:
    """An element's start tag."""
    return "<" + " ".join([tag, *(f"{key}={quoteattr(value_text(value))}" for key, value in attributes.items())]) + ">"


def element(tag: str, *content: str, **attributes: object) -> str:
    """An element on one line."""
    start = opening(tag, **attributes)
    return f"{start}{''.join(content)}</{tag}>" if content else f"{start[:-1]}/>"


def value_text(value: object) -> str:
    """A value as XML Schema spells it."""
    if isinstance(value, float):
        return text_of(float(value)) if math.isfinite(value) else "INF" if value > 0 else "-INF"
    return str(value).lower() if isinstance(value, bool) else str(value)


def data_type(value: object) -> str:
    """PMML's type for a value."""
    return {bool: "boolean", int: "integer", float: "double"}.get(type(value), "string")


def constant(value: float) -> str:
    """A number or a boolean, as an expression."""
    return element("Constant", value_text(value), dataType=data_type(value))


def field(name: str) -> str:
    """A field, as an expression."""
    return element("FieldRef", field=name)


def apply(function: str, *arguments: str) -> str:
    """A built-in function's result."""
    return element("Apply", *arguments, function=function)


def of_all(function: str, values: Sequence[str]) -> str:
    """The sum, least or greatest of any number of values."""
    return apply(function, *values) if len(values) > 1 else values[0] if values else constant(0.0)


def _among(name: str, values: Iterable[Label]) -> str:
    # Not isIn: evaluators misread text with entities in a Constant, and read it rightly in an attribute.
    matches = [element("NormDiscrete", field=name, value=value) for value in values]
    return apply("notEqual", of_all("sum", matches), constant(0.0))


def _unless_missing(name: str, expression: str) -> str:
    # An `if` with no third argument gives a missing value.
    return apply("if", apply("isNotMissing", field(name)), expression)


def derived(name: str, expression: str, kind: str = "double") -> str:
    """A field that is worked out from others."""
    optype = "continuous" if kind == "double" else "categorical"
    return element("DerivedField", expression, name=name, optype=optype, dataType=kind)


def _ends(interval: Interval) -> list[tuple[str, Bound]]:
    ends = ("greater", interval.low), ("less", interval.high)
    return [(side + ("OrEqual" if end.included else "Than"), end) for side, end in ends if end]


def _compound(operator: str, parts: Sequence[str]) -> str:
    if len(parts) > 1:
        return element("CompoundPredicate", *parts, booleanOperator=operator)
    return parts[0] if parts else element("True" if operator == "and" else "False")


class Terms:
    """Spells the used columns, and conditions on them."""

    def __init__(self, tree: Tree) -> None:
        self.inputs = inputs_of(tree.schema, tree.used_columns)
        # Conditions read text through a field that has stripped it and dropped its blanks.
        self.fields = {
            name: unused_name(f"{name} (cleaned)", tree.schema) if source.holds == "text" else name
            for name, source in self.inputs.items()
        }
        for source in self.inputs.values():
            source.check_lower_case_suffices("PMML")

    def data_fields(self) -> Iterator[str]:
        """The columns, as they come."""
        for name, source in self.inputs.items():
            if source.holds in ("text", "boolean"):
                kind, levels = ("string", source.texts) if source.holds == "text" else ("boolean", [False, True])
                values = [element("Value", value=level) for level in levels]
                yield element("DataField", *values, name=name, optype="categorical", dataType=kind)
                continue
            # A category of numbers is continuous too: with its levels listed, pypmml finds none of them equal.
            source.check_levels_fit_doubles("PMML")
            blanks = [element("Value", value=blank, property="missing") for blank in ("NaN", *source.blank_numbers)]
            unit = {} if source.holds == "number" else {"displayName": f"{name}, in {UNITS[source.holds]}"}
            yield element("DataField", *blanks, name=name, optype="continuous", dataType="double", **unit)

    def cleaned_fields(self) -> Iterator[str]:
        """The text columns, as `predict` reads them."""
        for name, source in self.inputs.items():
            if source.holds != "text":
                continue
            stripped, text = unused_name(f"{name} (stripped)", source.schema), apply("trimBlanks", field(name))
            if source.padded:
                text = apply("if", _among(name, source.padded), field(name), text)
            yield derived(stripped, _unless_missing(name, text), "string")
            text = apply("lowercase", field(stripped)) if source.folded else field(stripped)
            text = apply("if", apply("not", _among(stripped, source.blank_texts)), text)
            yield derived(self.fields[name], _unless_missing(stripped, text), "string")

    def _values(self, column: Column, levels: Sequence[Label]) -> list[Label]:
        source = self.inputs[column.name]
        if source.holds == "text":
            return [text for level in levels for text in source.spellings(level)]
        return [level if source.holds == "boolean" else encoded(level, source.holds) for level in levels]

    def _simple(self, column: Column, operator: str, **value: object) -> str:
        return element("SimplePredicate", field=self.fields[column.name], operator=operator, **value)

    def _membership(self, condition: OneOf, negated: bool) -> str:
        column, values = condition.column, self._values(condition.column, condition.levels)
        if len(values) > 1 and all(isinstance(value, str) and not _AWKWARD.search(value) for value in values):
            array = element("Array", escape(" ".join(f'"{value}"' for value in values)), n=len(values), type="string")
            operator = "isNotIn" if negated else "isIn"
            return element("SimpleSetPredicate", array, field=self.fields[column.name], booleanOperator=operator)
        each = [self._simple(column, "notEqual" if negated else "equal", value=value) for value in values]
        return _compound("and" if negated else "or", each)

    def predicate(self, condition: Condition) -> str:
        """A condition for a node. Under the strategy 'none', a comparison with a missing value is false."""
        match condition:
            case Interval(column):
                return _compound("and", [self._simple(column, sign, value=end.value) for sign, end in _ends(condition)])
            case OneOf():
                return self._membership(condition, negated=False)
            case IsMissing(column):
                return self._simple(column, "isMissing")
            case Not(IsMissing(column)):
                return self._simple(column, "isNotMissing")
            case Not(OneOf(column) as levels):
                return _compound("or", [self._simple(column, "isMissing"), self._membership(levels, negated=True)])
            case And((Not(OneOf() as levels), Not(IsMissing(column)) as present)) if levels.column is column:
                return _compound("and", [self.predicate(present), self._membership(levels, negated=True)])
            case Not(part):
                return _compound("xor", [_compound("surrogate", [self.predicate(part), "<False/>"]), "<True/>"])
            case And(parts) | Or(parts):
                return _compound("and" if isinstance(condition, And) else "or", list(map(self.predicate, parts)))

    def expression(self, condition: Condition) -> str:
        """A condition whose result is true or false, and never missing."""
        match condition:
            case Interval(column) | OneOf(column):
                value = field(self.fields[column.name])
                if isinstance(condition, Interval):
                    tests = [apply(sign, value, constant(end.value)) for sign, end in _ends(condition)]
                    holds = apply("and", *tests) if len(tests) > 1 else tests[0]
                else:
                    holds = _among(self.fields[column.name], self._values(column, condition.levels))
                return apply("if", apply("isMissing", value), constant(False), holds)
            case IsMissing(column):
                return apply("isMissing", field(self.fields[column.name]))
            case Not(part):
                return apply("not", self.expression(part))
            case And(parts) | Or(parts):
                return apply("and" if isinstance(condition, And) else "or", *map(self.expression, parts))
