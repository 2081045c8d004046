"""The branches that one row takes, what decided each, and how much each contributes to the prediction."""

import math
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, partial
from typing import Any

from penjing.analysis.regions import branch_region
from penjing.analysis.task_analysis import task_analysis
from penjing.arrays import Floats
from penjing.kernels.records import UNSEEN
from penjing.tree.conditions import NodeRouting, Test, routing_at
from penjing.tree.routing import outputs, predictions, visits
from penjing.tree.tree import Tree


class ValueState(Enum):
    """What a row has in the column that a node splits on."""

    KNOWN = auto()
    MISSING = auto()
    UNSEEN = auto()


class RoutedBy(Enum):
    """What sent a row down a branch."""

    SPLIT = auto()
    SURROGATE = auto()
    SHARES = auto()  # The row went down every branch, each time with a share of its weight.
    LEARNED_BRANCH = auto()
    HEAVIEST_BRANCH = auto()
    HEAVIEST_AFTER_SURROGATES = auto()


@dataclass(frozen=True)
class BranchTaken:
    """One branch that a row takes, from position `parent` to position `node`, with `share` of its weight.

    `deciding_test` is the split or surrogate that picked the branch, if one did. `contribution` is that share of the
    change in the explained output from the parent to the node.
    """

    parent: int
    node: int
    routing: NodeRouting
    branch: int
    share: float
    contribution: float
    value_state: ValueState
    deciding_test: Test | None

    @property
    def routed_by(self) -> RoutedBy:
        """What sent the row this way."""
        routing = self.routing
        if self.deciding_test is not None:
            return RoutedBy.SPLIT if self.deciding_test is routing.tests[0] else RoutedBy.SURROGATE
        if routing.fallback is None:
            return RoutedBy.SHARES
        if routing.learned:
            return RoutedBy.LEARNED_BRANCH
        return RoutedBy.HEAVIEST_AFTER_SURROGATES if len(routing.tests) > 1 else RoutedBy.HEAVIEST_BRANCH


@dataclass(frozen=True)
class DecisionPath:
    """A row's encoded prediction, and the branches that lead to it.

    The explained output is the predicted class's probability, or the predicted number. `baseline` is its value at the
    root, and adding the branches' contributions gives its value for the row.
    """

    prediction: Any
    probability: float | None
    baseline: float
    branches: list[BranchTaken]


def _value_state(test: Test, value: float) -> ValueState:
    if math.isnan(value):
        return ValueState.MISSING
    return ValueState.UNSEEN if test.column.kind == "category" and value == UNSEEN else ValueState.KNOWN


def decision_path(tree: Tree, row: Floats) -> DecisionPath:
    """Follow one encoded row down the tree."""
    analysis, prediction = task_analysis(tree.task), predictions(tree, row[None])[0]
    explained = analysis.explained_output(prediction)
    node_outputs = tree.outputs[:, explained]
    values = {tree.schema.columns[column].name: float(row[column]) for column in tree.used_columns}
    # A fractional row takes several of a node's branches.
    routing_of = cache(partial(routing_at, tree))

    branches = []
    _, nodes, shares = next(visits(tree, row[None], leaves_only=False))
    for node, share in zip(nodes[1:].tolist(), shares[1:].tolist(), strict=True):
        parent = int(tree.parents[node])
        routing, branch = routing_of(parent), node - int(tree.first_child[parent])
        deciding = (test for test in routing.tests if branch_region(test, branch).contains(values[test.column.name]))
        branches.append(
            BranchTaken(
                parent=parent,
                node=node,
                routing=routing,
                branch=branch,
                share=share,
                contribution=share * float(node_outputs[node] - node_outputs[parent]),
                value_state=_value_state(routing.tests[0], values[routing.tests[0].column.name]),
                deciding_test=next(deciding, None),
            )
        )
    probability = analysis.probability(float(outputs(tree, row[None])[0, explained]))
    return DecisionPath(prediction, probability, float(node_outputs[0]), branches)
