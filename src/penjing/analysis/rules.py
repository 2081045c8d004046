"""The rule that leads to each node, with the tests on each column merged."""

from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import numpy as np

from penjing.analysis.regions import Region, branch_or_undecided_region, branch_region
from penjing.tree.conditions import And, Condition, IsMissing, NodeRouting, Or, routing_at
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


def below_forced_split(tree: Tree) -> list[bool]:
    """Which nodes lie below a split that a person chose."""
    below = [False]
    for parent in tree.parents[1:].tolist():
        below.append(below[parent] or bool(tree.forced[parent]))
    return below
