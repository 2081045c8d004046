"""The rule that leads to each node, with the tests on each column merged, and how well each leaf's rule fits."""

from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import numpy as np

from penjing.analysis.regions import Region, branch_or_undecided_region, branch_region
from penjing.arrays import Floats
from penjing.tables.examples import Examples
from penjing.tasks import LeafSummary
from penjing.tree.conditions import And, Condition, IsMissing, NodeRouting, Or, routing_at
from penjing.tree.routing import visits
from penjing.tree.tree import Tree


@dataclass(frozen=True)
class Clause:
    """What a rule requires of one column.

    A row with no value must also meet the `surrogates`' tests, or is fractional and keeps `share` of its weight.
    `unmerged` has the tests that cannot be folded into `region`, because they leave some levels to surrogates too.
    """

    region: Region
    surrogates: tuple[Condition, ...] = ()
    unmerged: tuple[Condition, ...] = ()
    share: float | None = None

    def conditions(self) -> list[Condition]:
        """The conditions that a row must meet to pass with its whole weight."""
        merged = self.region.condition()
        if self.surrogates and self.region.missing:
            known = replace(self.region, missing=False).condition()
            assert known is not None
            merged = Or((known, And((IsMissing(self.region.column), *self.surrogates))))
        return [*self.unmerged] if merged is None else [merged, *self.unmerged]


@dataclass(frozen=True)
class NodeRule:
    """The tests from the root to a node, as one clause for each column, by name."""

    clauses: dict[str, Clause] = field(default_factory=dict)

    def extended(self, routing: NodeRouting, branch: int, *, exact: bool) -> "NodeRule":
        """The rule of one of the node's children.

        An `exact` rule accounts for every missing and unseen value. Otherwise it includes missing values only where
        training learned a branch for them.
        """
        test = routing.tests[0]
        clause = self.clauses.get(test.column.name) or Clause(Region(test.column, missing=True))
        region = branch_region(test, branch)
        if not exact:
            region = replace(region, missing=routing.learned and routing.fallback == branch)
        elif len(routing.tests) > 1:
            if isinstance(test.undecided, IsMissing):
                region = branch_or_undecided_region(test, branch)
                by_surrogates = replace(routing, tests=routing.tests[1:]).condition(branch)
                clause = replace(clause, surrogates=(*clause.surrogates, by_surrogates))
            else:
                region = clause.region
                clause = replace(clause, unmerged=(*clause.unmerged, routing.condition(branch)))
        elif routing.fallback == branch:
            region = branch_or_undecided_region(test, branch)
        elif routing.fallback is None:
            clause = replace(clause, share=(1 if clause.share is None else clause.share) * routing.shares[branch])
        return NodeRule(self.clauses | {test.column.name: replace(clause, region=clause.region & region)})

    def condition(self) -> Condition | None:
        """The whole rule as one condition, or None if every row meets it."""
        parts = [part for clause in self.clauses.values() for part in clause.conditions()]
        if not parts:
            return None
        return parts[0] if len(parts) == 1 else And(tuple(parts))


def node_rules(tree: Tree, *, exact: bool = False) -> list[NodeRule]:
    """Each node's rule. See `NodeRule.extended` for `exact`."""
    rules = [NodeRule()]
    for node in np.flatnonzero(~tree.is_leaf).tolist():
        routing = routing_at(tree, node)
        rules += [rules[node].extended(routing, branch, exact=exact) for branch in range(len(routing.shares))]
    return rules


# Views ask for one node after another, and walking up from each would be quadratic in the depth of the tree.
_CACHED_RULES: WeakKeyDictionary[Tree, list[NodeRule]] = WeakKeyDictionary()


def node_rule(tree: Tree, node: int) -> NodeRule:
    """One node's rule."""
    if tree not in _CACHED_RULES:
        _CACHED_RULES[tree] = node_rules(tree)
    return _CACHED_RULES[tree][node]


def leaf_totals(tree: Tree, examples: Examples | None) -> tuple[Floats, Floats]:
    """The weight that reaches each leaf, and its `Task.fit_totals`, on some rows or else on the training rows.

    Both arrays have a position for every node, but only those of the leaves are meaningful.
    """
    if examples is None:
        return tree.weights, tree.task.fit_totals(tree.sums, tree.predictions)
    weights, fit_totals = np.zeros((2, len(tree)))
    for rows, leaves, shares in visits(tree, examples.values):
        arriving = shares * examples.weights[rows]
        fits = tree.task.row_fit(examples.targets[rows], tree.predictions[leaves])
        weights += np.bincount(leaves, arriving, len(tree))
        fit_totals += np.bincount(leaves, arriving * fits, len(tree))
    return weights, fit_totals


@dataclass(frozen=True)
class LeafRule:
    """A leaf's rule, and how well the leaf fits the rows that meet it. `forced` marks a leaf below a forced split."""

    leaf: int
    rule: NodeRule
    summary: LeafSummary
    forced: bool


def leaf_rules(tree: Tree, examples: Examples | None = None, *, exact: bool = False) -> list[LeafRule]:
    """Each leaf's rule in the order that the tree prints, counted on some rows or else on the training rows."""
    rules, (weights, fit_totals) = node_rules(tree, exact=exact), leaf_totals(tree, examples)
    below_forced = [False]
    for parent in tree.parents[1:].tolist():
        below_forced.append(below_forced[parent] or bool(tree.forced[parent]))
    return [
        LeafRule(
            leaf, rules[leaf], tree.task.summary(float(weights[leaf]), float(fit_totals[leaf])), below_forced[leaf]
        )
        for leaf in tree.preorder()
        if tree.is_leaf[leaf]
    ]
