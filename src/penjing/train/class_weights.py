"""Resolve the options that name classes: class weights, costs and the event. Apply the weights to rows."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from penjing import limits
from penjing.arrays import Floats
from penjing.errors import Error, quoted
from penjing.grow.source import LabelledData
from penjing.messages import Option, tr
from penjing.options import ClassOptions
from penjing.tables.levels import Matcher, class_position
from penjing.tasks import Task

Labelled = TypeVar("Labelled", bound=LabelledData)


def _by_position(named: Mapping[Any, Any], task: Task, option: str) -> dict[int, Any]:
    """A mapping whose keys are classes, with each key replaced by that class's position."""
    classes, by_position = Matcher(task.classes), {}
    for label, value in named.items():
        position = class_position(classes, label, option)
        if not isinstance(value, Mapping) and value and not limits.SMALLEST_WEIGHT <= value <= limits.LARGEST_WEIGHT:
            raise Error(
                tr(
                    "A number in {name} is 0, or from {low:g} to {high:g}.",
                    name=Option(option),
                    low=limits.SMALLEST_WEIGHT,
                    high=limits.LARGEST_WEIGHT,
                )
            )
        by_position[position] = value
    return by_position


def _require_classes(task: Task, option: str) -> None:
    task.require_classes(
        tr(
            "{name} is for classes, and this is a regression target. "
            "If its numbers are classes, set {option.task:classification}.",
            name=Option(option),
        )
    )


def named_event(task: Task, options: ClassOptions) -> int | None:
    """The position of the class that `event` names."""
    if options.event is None:
        return None
    _require_classes(task, "event")
    return class_position(Matcher(task.classes), options.event, "event")


def class_factors(data: LabelledData, options: ClassOptions) -> tuple[float, ...] | None:
    """Each class's factor on its rows' weights. 'balanced' gives every class that has rows the same total."""
    if options.class_weight is None:
        return None
    _require_classes(data.schema.task, "class_weight")
    totals = data.totals()
    factors = np.ones(len(totals))
    if isinstance(options.class_weight, str):
        np.divide(totals.sum() / np.count_nonzero(totals), totals, out=factors, where=totals > 0)
    else:
        for position, factor in _by_position(options.class_weight, data.schema.task, "class_weight").items():
            factors[position] = factor
    if not (factors * totals).any():
        raise Error(tr("{option.class_weight} is zero for every class, which leaves no rows."))
    return tuple(factors.tolist())


def with_class_weights(data: Labelled, task: Task, factors: tuple[float, ...] | None) -> Labelled:
    """The rows as a tree weighs them. A class that the task does not know is always wrong, so its rows are dropped."""
    n_unknown = data.schema.task.n_classes - task.n_classes
    if factors is None and not n_unknown:
        return data
    return data.weighted(np.pad(np.ones(task.n_classes) if factors is None else np.array(factors), (0, n_unknown)))


def cost_matrix(task: Task, options: ClassOptions) -> Floats | None:
    """The cost of each prediction, by actual and then predicted class."""
    if options.costs is None:
        return None
    _require_classes(task, "costs")
    costs = 1 - np.eye(task.n_classes)
    for actual, row in _by_position(options.costs, task, "costs").items():
        for predicted, cost in _by_position(row, task, "costs").items():
            costs[actual, predicted] = cost
    if costs.diagonal().any():
        raise Error(
            tr(
                "{option.costs} charges for rightly predicting {label}. "
                "Subtract that from each cost of that actual class, which changes no decision.",
                label=quoted(task.classes[np.flatnonzero(costs.diagonal())[0]]),
            )
        )
    if len(costs) > 1 and not costs.any():
        raise Error(tr("{option.costs} is zero for every mistake, so no prediction is better than another."))
    return costs if costs.any() else None
