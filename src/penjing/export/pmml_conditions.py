"""Declare a tree's columns in PMML, and write conditions on them.

PMML has two syntaxes for a condition: predicates for the nodes of a tree, and expressions for derived fields.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from xml.sax.saxutils import escape

from penjing.column import Column, Label
from penjing.export.inputs import UNITS, as_double, unused_name, used_inputs
from penjing.export.pmml_xml import FALSE, TRUE, aggregate, apply, constant, derived_field, element, field_ref
from penjing.tree.conditions import And, Bound, Condition, Interval, IsMissing, Not, OneOf, Or
from penjing.tree.tree import Tree

# Evaluators disagree on how to read these characters inside an Array.
_UNSAFE_IN_ARRAY = re.compile(r'["\\\t\n\r]|^\s|\s$')


def _is_in(name: str, values: Iterable[Label]) -> str:
    """The expression that tests whether a field equals one of some values."""
    # The function isIn takes Constants, in which evaluators misread XML entities. They read attributes correctly.
    matches = [element("NormDiscrete", field=name, value=value) for value in values]
    return apply("notEqual", aggregate("sum", matches), constant(0.0))


def _unless_missing(name: str, expression: str) -> str:
    """An expression's value, or a missing value if the field is missing."""
    # An `if` with no third argument gives a missing value.
    return apply("if", apply("isNotMissing", field_ref(name)), expression)


def _comparisons(interval: Interval) -> list[tuple[str, Bound]]:
    """Each bound of an interval, with the name of the operator that tests it."""
    bounds = ("greater", interval.low), ("less", interval.high)
    return [(side + ("OrEqual" if bound.included else "Than"), bound) for side, bound in bounds if bound]


def _compound(operator: str, predicates: Sequence[str]) -> str:
    if len(predicates) > 1:
        return element("CompoundPredicate", *predicates, booleanOperator=operator)
    if predicates:
        return predicates[0]
    return TRUE if operator == "and" else FALSE


class PmmlConditions:
    """Writes the fields for a tree's used columns, and the conditions on them.

    `fields` maps each column's name to the field that conditions test. For text that is a derived field, which has
    been trimmed and has had its missing markers removed.
    """

    def __init__(self, tree: Tree) -> None:
        self.inputs = used_inputs(tree)
        self.fields = {
            name: unused_name(f"{name} (cleaned)", tree.schema) if source.value_type == "text" else name
            for name, source in self.inputs.items()
        }
        for source in self.inputs.values():
            source.check_lower_case_suffices("PMML")

    def data_fields(self) -> Iterator[str]:
        """The declarations of the columns as the evaluator receives them."""
        for name, source in self.inputs.items():
            if source.value_type == "text":
                values = [element("Value", value=text) for text in source.rules.level_texts]
                yield element("DataField", *values, name=name, optype="categorical", dataType="string")
            elif source.value_type == "boolean":
                values = [element("Value", value=value) for value in (False, True)]
                yield element("DataField", *values, name=name, optype="categorical", dataType="boolean")
            else:
                # A category of numbers is continuous too. If its levels are listed, pypmml finds none of them equal.
                source.check_levels_fit_doubles("PMML")
                values = [element("Value", value=v, property="missing") for v in ("NaN", *source.missing_numbers)]
                unit = (
                    {} if source.value_type == "number" else {"displayName": f"{name}, in {UNITS[source.value_type]}"}
                )
                yield element("DataField", *values, name=name, optype="continuous", dataType="double", **unit)

    def cleaned_fields(self) -> Iterator[str]:
        """The derived fields that read the text columns as `predict` does."""
        for name, source in self.inputs.items():
            if source.value_type != "text":
                continue
            trimmed = unused_name(f"{name} (stripped)", source.schema)
            text = apply("trimBlanks", field_ref(name))
            if source.whitespace_padded_levels:
                text = apply("if", _is_in(name, source.whitespace_padded_levels), field_ref(name), text)
            yield derived_field(trimmed, _unless_missing(name, text), "string")
            text = apply("lowercase", field_ref(trimmed)) if source.ignores_case else field_ref(trimmed)
            text = apply("if", apply("not", _is_in(trimmed, source.missing_texts)), text)
            yield derived_field(self.fields[name], _unless_missing(trimmed, text), "string")

    def _values(self, condition: OneOf) -> list[Label]:
        """The values of the field that match a condition's levels."""
        source = self.inputs[condition.column.name]
        if source.value_type == "text":
            return [text for level in condition.levels for text in source.spellings(level)]
        if source.value_type == "boolean":
            return list(condition.levels)
        return [as_double(level, source.value_type) for level in condition.levels]

    def _simple(self, column: Column, operator: str, **attributes: object) -> str:
        return element("SimplePredicate", field=self.fields[column.name], operator=operator, **attributes)

    def _membership(self, condition: OneOf, *, negated: bool) -> str:
        column, values = condition.column, self._values(condition)
        if len(values) > 1 and all(isinstance(value, str) and not _UNSAFE_IN_ARRAY.search(value) for value in values):
            array = element("Array", escape(" ".join(f'"{value}"' for value in values)), n=len(values), type="string")
            operator = "isNotIn" if negated else "isIn"
            return element("SimpleSetPredicate", array, field=self.fields[column.name], booleanOperator=operator)
        comparisons = [self._simple(column, "notEqual" if negated else "equal", value=value) for value in values]
        return _compound("and" if negated else "or", comparisons)

    def predicate(self, condition: Condition) -> str:
        """Write a condition for a node. Under the strategy `none`, a comparison with a missing value is false."""
        match condition:
            case Interval(column):
                tests = [self._simple(column, name, value=bound.value) for name, bound in _comparisons(condition)]
                return _compound("and", tests)
            case OneOf():
                return self._membership(condition, negated=False)
            case IsMissing(column):
                return self._simple(column, "isMissing")
            case Not(IsMissing(column)):
                return self._simple(column, "isNotMissing")
            case Not(OneOf(column) as one_of):
                return _compound("or", [self._simple(column, "isMissing"), self._membership(one_of, negated=True)])
            case And((Not(OneOf() as one_of), Not(IsMissing(column)) as present)) if one_of.column is column:
                return _compound("and", [self.predicate(present), self._membership(one_of, negated=True)])
            case Not(part):
                # Predicates have no `not`. `surrogate` turns an unknown result into false, and `xor` negates it.
                return _compound("xor", [_compound("surrogate", [self.predicate(part), FALSE]), TRUE])
            case And(parts) | Or(parts):
                return _compound("and" if isinstance(condition, And) else "or", list(map(self.predicate, parts)))

    def expression(self, condition: Condition) -> str:
        """Write a condition for a derived field. Its result is true or false, and is never missing."""
        match condition:
            case Interval(column) | OneOf(column):
                value = field_ref(self.fields[column.name])
                if isinstance(condition, Interval):
                    tests = [apply(name, value, constant(bound.value)) for name, bound in _comparisons(condition)]
                    test = apply("and", *tests) if len(tests) > 1 else tests[0]
                else:
                    test = _is_in(self.fields[column.name], self._values(condition))
                return apply("if", apply("isMissing", value), constant(value=False), test)
            case IsMissing(column):
                return apply("isMissing", field_ref(self.fields[column.name]))
            case Not(part):
                return apply("not", self.expression(part))
            case And(parts) | Or(parts):
                return apply("and" if isinstance(condition, And) else "or", *map(self.expression, parts))
