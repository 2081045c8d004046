"""The rule that leads to a node, with the tests on each column merged; and a tree as a view of labels shows it."""

from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import numpy as np

from penjing.explain.regions import Region, picked, picked_or_undecided
from penjing.explain.wording import LEVELS_TO_LIST, spell
from penjing.kernels.records import EACH_LEVEL, GROUPS, NO_BRANCH
from penjing.tree.conditions import And, Condition, Fork, IsMissing, Or, fork_at
from penjing.tree.splits import Splits, side_by_side
from penjing.tree.tree import Tree


@dataclass(frozen=True)
class Clause:
    """What a path asks of one column.

    A row with no value must also meet `stand_ins`, which are the surrogates' tests, or is fractional and keeps `share`
    of its weight. `apart` has the tests that cannot be merged: those that hand some known levels to surrogates too.
    """

    region: Region
    stand_ins: tuple[Condition, ...] = ()
    apart: tuple[Condition, ...] = ()
    share: float | None = None

    def conditions(self) -> list[Condition]:
        """What a row must meet to pass whole."""
        merged = self.region.condition()
        if self.stand_ins and self.region.missing:
            known = replace(self.region, missing=False).condition()
            assert known is not None
            merged = Or((known, And((IsMissing(self.region.column), *self.stand_ins))))
        return [*([merged] if merged else []), *self.apart]


@dataclass(frozen=True)
class Path:
    """The way from the root to a node, as a clause for each column that it tests."""

    clauses: dict[str, Clause] = field(default_factory=dict)

    def through(self, fork: Fork, branch: int, exact: bool) -> "Path":
        """The path one branch further. Unless `exact`, missing values count only where training learned their way."""
        test = fork.tests[0]
        clause = self.clauses.get(test.column.name) or Clause(Region(test.column, missing=True))
        region = picked(test, branch)
        if not exact:
            region = replace(region, missing=fork.learned and fork.fallback == branch)
        elif len(fork.tests) > 1:
            region = picked_or_undecided(test, branch)
            if isinstance(test.undecided, IsMissing):
                otherwise = replace(fork, tests=fork.tests[1:]).condition(branch)
                clause = replace(clause, stand_ins=(*clause.stand_ins, otherwise))
            else:
                region, clause = clause.region, replace(clause, apart=(*clause.apart, fork.condition(branch)))
        elif fork.fallback == branch:
            region = picked_or_undecided(test, branch)
        elif fork.fallback is None:
            clause = replace(clause, share=(1 if clause.share is None else clause.share) * fork.shares[branch])
        return Path(self.clauses | {test.column.name: replace(clause, region=clause.region & region)})

    def text(self, most_levels: int | None = None, lang: str = "en") -> str:
        """The path's conditions in words; nothing for the root."""
        parts = [part for clause in self.clauses.values() for part in clause.conditions()]
        return spell(parts[0] if len(parts) == 1 else And(tuple(parts)), most_levels, lang)


def paths(tree: Tree, exact: bool = False) -> list[Path]:
    """Each node's path."""
    found = [Path()]
    for node in np.flatnonzero(~tree.is_leaf).tolist():
        fork = fork_at(tree, node)
        found += [found[node].through(fork, branch, exact) for branch in range(len(fork.shares))]
    return found


# Views ask for node after node, and walking up from each would take the square of a long chain's length.
_PATHS: WeakKeyDictionary[Tree, list[Path]] = WeakKeyDictionary()


def rule_text(tree: Tree, node: int) -> str:
    """The merged conditions from the root to the node at this position."""
    if tree not in _PATHS:
        _PATHS[tree] = paths(tree)
    return _PATHS[tree][node].text(LEVELS_TO_LIST) or "all rows"


def merged(tree: Tree) -> Tree:
    """The tree with sibling leaves that agree made one leaf, which keeps their parent's id or the first of theirs.

    It is for views of labels alone: its probabilities are not the model's. A split that a person chose stays.
    """
    settled, answers = tree.is_leaf.copy(), tree.answers.copy()
    estimates = None if tree.estimates is None else tree.estimates.copy()
    for node in np.flatnonzero(~tree.is_leaf & ~tree.forced)[::-1].tolist():
        children = tree.children(node)
        # Smoothed leaves may all differ from their parent, which then takes the first one's estimate.
        speaker = node if estimates is None else children[0]
        settled[node] = (settled[children] & (answers[children] == answers[speaker])).all()
        if settled[node] and estimates is not None:
            answers[node], estimates[node] = answers[speaker], estimates[speaker]
    tree = replace(tree, estimates=estimates).cut(settled)
    return tree if tree.schema.regression else _regrouped(tree)


def _regrouped(tree: Tree) -> Tree:
    """The tree with the levels of each multiway split sharing a branch where their leaves agree."""
    rules, levels = side_by_side(tree.splits.rules), [tree.splits.levels]
    first_child, split_of, sums, ids = tree.first_child.copy(), tree.split_of.copy(), tree.sums.copy(), tree.ids.copy()
    n_levels, estimates = len(levels[0]), None if tree.estimates is None else tree.estimates.copy()
    for node in np.flatnonzero((tree.n_children > 2) & ~tree.forced).tolist():
        children, split = np.array(tree.children(node)), rules[tree.split_of[node], 0]
        groups: dict[int, int] = {}
        keys = np.where(tree.is_leaf[children], -1 - tree.answers[children], children).tolist()
        group_of = np.array([groups.setdefault(key, len(groups)) for key in keys], np.int32)
        if not 1 < len(groups) < len(children):
            continue
        codes = np.arange(len(children), dtype=np.int32)
        if split["kind"] == EACH_LEVEL:
            placed = np.stack([codes, group_of], axis=1)
        else:
            placed = tree.splits.levels[split["first"] : split["last"]].copy()
            placed[:, 1] = group_of[placed[:, 1]]
        levels.append(placed)
        for way in ("rest", "missing"):
            split[way] = NO_BRANCH if split[way] == NO_BRANCH else group_of[split[way]]
        split["kind"], split["branches"] = GROUPS, len(groups)
        split["first"], split["last"] = n_levels, n_levels + len(placed)
        n_levels += len(placed)
        # Each group's first child stands for it, at the front of the siblings' places.
        firsts, front = children[np.unique(group_of, return_index=True)[1]], children[: len(groups)]
        first_child[front], split_of[front], ids[front] = first_child[firsts], split_of[firsts], ids[firsts]
        if estimates is not None:
            estimates[front] = estimates[firsts]
        sums[front] = 0
        np.add.at(sums, front[group_of], tree.sums[children])
    splits = Splits(rules, tree.splits.rivals, np.concatenate(levels))
    return replace(tree, splits=splits, ids=ids, estimates=estimates).relinked(first_child, split_of, sums)
