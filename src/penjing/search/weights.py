"""Turn class weights and costs, given by class name, into arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from penjing import limits
from penjing.errors import Error, quoted, suggestion
from penjing.grow.source import Sample
from penjing.options import ClassOptions
from penjing.tables.levels import Matcher
from penjing.tables.raw import plain
from penjing.tree.loss import Floats
from penjing.tree.schema import Schema


def _by_position(named: Mapping[Any, Any], schema: Schema, option: str) -> dict[int, Any]:
    classes, found = Matcher(schema.target.levels), {}
    for label, value in named.items():
        position = classes.code(label if isinstance(label, tuple) else plain(label))
        if position is None:
            raise Error(f"{option} names {quoted(label)}, which is not a class. {suggestion(label, classes.levels)}")
        if not isinstance(value, Mapping) and value and not limits.SMALLEST_WEIGHT <= value <= limits.LARGEST_WEIGHT:
            raise Error(f"A number in {option} is 0, or from {limits.SMALLEST_WEIGHT:g} to {limits.LARGEST_WEIGHT:g}.")
        found[position] = value
    return found


def _require_classes(schema: Schema, option: str) -> None:
    if schema.regression:
        raise Error(
            f"{option} is for classes, and this is a regression target. "
            "If its numbers are classes, set task='classification'."
        )


def class_factors(sample: Sample, options: ClassOptions) -> Floats | None:
    """Each class's factor on its rows' weights. 'balanced' gives every class that has rows the same total."""
    if options.class_weight is None:
        return None
    _require_classes(sample.schema, "class_weight")
    totals = sample.totals()
    factors = np.ones(len(totals))
    if isinstance(options.class_weight, str):
        return np.divide(totals.sum() / np.count_nonzero(totals), totals, out=factors, where=totals > 0)
    for position, factor in _by_position(options.class_weight, sample.schema, "class_weight").items():
        factors[position] = factor
    if not (factors * totals).any():
        raise Error("class_weight is zero for every class, which leaves no rows.")
    return factors


def cost_matrix(schema: Schema, options: ClassOptions) -> Floats | None:
    """The cost of each prediction, by actual and then predicted class."""
    if options.costs is None:
        return None
    _require_classes(schema, "costs")
    costs = 1 - np.eye(len(schema.target.levels))
    for actual, row in _by_position(options.costs, schema, "costs").items():
        for predicted, cost in _by_position(row, schema, "costs").items():
            costs[actual, predicted] = cost
    for position in np.flatnonzero(costs.diagonal())[:1]:
        raise Error(
            f"costs charges for rightly predicting {quoted(schema.target.levels[position])}. "
            "Subtract that from each cost of that actual class, which changes no decision."
        )
    if len(costs) > 1 and not costs.any():
        raise Error("costs is zero for every mistake, so no prediction is better than another.")
    return costs if costs.any() else None
