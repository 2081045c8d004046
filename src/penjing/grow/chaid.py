"""CHAID's selector, which merges each column's bins into groups and takes the split with the lowest adjusted p-value.

It gets the bins' sums by partitioning a batch with a split that has a branch for every bin, so it works in any engine.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from penjing.arrays import Floats, Indices
from penjing.column import Column
from penjing.grow.merging import Groups
from penjing.grow.selection import NO_SCORE, BestScore, Selection, rank
from penjing.grow.source import Batch, Candidates
from penjing.grow.stopping import below_min_gain, min_branch_weight
from penjing.kernels.records import AT_MOST, BLANK_SPLIT, NO_SPLIT, UP_TO_LEVEL
from penjing.options.recipes import Recipe
from penjing.score.p_values import GroupTester, log_groupings
from penjing.tasks import Task
from penjing.tree.fit_info import ChosenBy
from penjing.tree.schema import Schema
from penjing.tree.split_scores import impurity_decreases, logworth_ties
from penjing.tree.splits import N_RIVALS, Splits, concatenate_records
from penjing.tree.trace import Candidate, Merge, Merging, NodeCandidates

MAX_SUMS_AT_ONCE = 1 << 22


def _finest_split(position: int, column: Column, cuts: tuple[float, ...]) -> Splits:
    """The split that has a branch for each of a column's bins, and a last one for missing values."""
    if cuts:
        split = Splits.cut(position, AT_MOST, cuts)
    elif len(column.levels) > 1:
        split = Splits.grouping(position, {code: code for code in range(len(column.levels))})
    else:
        return Splits.presence(position)
    return split.sending_missing_to(int(split.chosen["branches"][0]))


def _merged_split(position: int, column: Column, cuts: tuple[float, ...], groups: list[list[int]], gap: int) -> Splits:
    """The split that has a branch for each group of bins. `gap` is the bin of the missing values."""
    known = [bins for group in groups if (bins := [code for code in group if code != gap])]
    if len(known) == 1:
        return Splits.presence(position)
    if not column.has_order:
        split = Splits.grouping(position, {code: branch for branch, bins in enumerate(known) for code in bins})
    elif column.ordered:
        split = Splits.cut(position, UP_TO_LEVEL, [bins[-1] for bins in known[:-1]])
    else:
        split = Splits.cut(position, AT_MOST, [cuts[bins[-1]] for bins in known[:-1]])
    with_gap = [branch for branch, group in enumerate(groups) if gap in group]
    return split.sending_missing_to(with_gap[0]) if with_gap else split


@dataclass(frozen=True)
class MergedCandidates:
    """Every column's split at every node of a batch. `found` has them, with their bins' sums, by (node, column)."""

    gain: Floats
    intrinsic_value: Floats
    logworth: Floats
    found: dict[tuple[int, int], tuple[Splits, Floats]]

    def splits(self, nodes: Indices, ranking: Indices) -> Splits:
        """For some nodes, the splits on the ranked columns."""
        blank = Splits(np.full((1, 1), BLANK_SPLIT), np.full((1, N_RIVALS), BLANK_SPLIT), np.empty((0, 2)))
        places = [(node, column) for node in nodes.tolist() for column in ranking[node].tolist()]
        joined = Splits.join([self.found[place][0] if place in self.found else blank for place in places])
        ranked = joined.tests.reshape(len(nodes), ranking.shape[1])
        return Splits(concatenate_records(ranked[:, :1]), concatenate_records(ranked[:, 1:]), joined.listed)


class MostSignificant(BestScore):
    """Finds splits by Kass's merging, and ranks them by their p-values with Bonferroni's adjustment."""

    def __init__(self, schema: Schema, task: Task, recipe: Recipe, table_weight: float) -> None:
        super().__init__(schema, recipe, table_weight)
        assert recipe.survey is not None
        self.schema, self.task, self.cuts = schema, task, recipe.survey.cuts
        self.tester = GroupTester(task, recipe.survey.class_factors, recipe.survey.row_weight)
        self._bins = {
            position: _finest_split(position, column, self.cuts[position])
            for position, column in enumerate(schema.columns)
            if position not in recipe.survey.skipped
        }

    def _bin_sums(self, batch: Batch, bins: Splits) -> Iterator[Floats]:
        """Each node's sums for the branches of a split."""
        n_nodes, shape = len(batch.nodes.sums), (int(bins.chosen["branches"][0]), self.task.n_sums)
        at_once = max(1, MAX_SUMS_AT_ONCE // math.prod(shape))
        for first in range(0, n_nodes, at_once):
            nodes = np.arange(first, min(first + at_once, n_nodes))
            yield from batch.partition(nodes, bins.take(np.zeros_like(nodes))).children.sums.reshape(-1, *shape)

    def _merging(self, position: int, sums: Floats, *, recorded: bool = False) -> tuple[Merging, Floats]:
        """Merge a column's bins at one node, and give the groups' sums too. The merges are listed if `recorded`."""
        present = np.flatnonzero(self.task.weight_and_impurity(sums)[0])
        ordered, missing = self.schema.columns[position].has_order, bool(present[-1] == len(sums) - 1)
        groups, merges = Groups(sums[present], self.tester, ordered=ordered, floating=missing), []
        for first, second, too_small in groups.merges(self.recipe.alpha_merge, min_branch_weight(self.recipe)):
            if recorded:
                one, other = (present[groups.members[group]].tolist() for group in (first, second))
                merges.append(Merge(one, other, self.tester.test(groups.sums[[first, second]]), too_small))
        left = [present[members].tolist() for members in groups.members.values()]
        merged = groups.sums[list(groups.members)]
        ways = log_groupings(len(present) - missing, len(left), ordered=ordered, missing=missing)
        return Merging(self._bins[position], sums, merges, left, self.tester.test(merged), ways), merged

    def search(self, batch: Batch, ties: Floats, n_ranked: int | None = None) -> MergedCandidates:
        """Merge every column's bins at every node."""
        shape, node_sums = (len(ties), len(self.schema.columns)), batch.nodes.sums
        candidates = MergedCandidates(np.full(shape, NO_SCORE), np.zeros(shape), np.full(shape, NO_SCORE), {})
        for position, bins in self._bins.items():
            for node, sums in enumerate(self._bin_sums(batch, bins)):
                merging, merged = self._merging(position, sums)
                if len(merged) < 2:
                    continue
                column, cuts = self.schema.columns[position], self.cuts[position]
                split = _merged_split(position, column, cuts, merging.groups, gap=len(sums) - 1)
                decrease = impurity_decreases(self.task, node_sums[[node]], merged, np.zeros(len(merged), np.intp))
                gain = decrease[0] / (self.task.effective_weight(node_sums[[node]])[0] or 1)
                significance = merging.adjusted
                significance.store_in(split.tests)
                split.tests["gain"] = candidates.gain[node, position] = gain
                candidates.logworth[node, position] = significance.logworth
                candidates.found[node, position] = split, sums
        return candidates

    def ranked(
        self, candidates: Candidates, ties: Floats, n_ranked: int, penalties: Floats | None = None
    ) -> tuple[Indices, Indices]:
        """The nodes whose best split is significant, and every node's ranking of the columns."""
        assert isinstance(candidates, MergedCandidates)
        ranking = rank(candidates.logworth, logworth_ties(candidates.logworth), n_ranked)
        best = np.arange(len(ties)), ranking[:, 0]
        is_significant = candidates.logworth[best] >= -math.log10(self.recipe.alpha_split)
        return np.flatnonzero(is_significant & ~below_min_gain(self.recipe, candidates.gain[best], ties)), ranking

    def select(self, batch: Batch, candidates: Candidates, ties: Floats, depth: int) -> Selection:
        """Select each node's most significant split."""
        nodes, ranking = self.ranked(candidates, ties, 1 + N_RIVALS)
        return Selection(nodes, ranking, np.full(len(ties), ChosenBy.SIGNIFICANCE.value, np.int16))

    def listed(self, candidates: Candidates, ties: Floats) -> list[NodeCandidates]:
        """For each node of a batch, every column that can split it, with how its bins were merged."""
        assert isinstance(candidates, MergedCandidates)
        splits = candidates.splits(np.arange(len(ties)), self.ranked(candidates, ties, 1 + len(self.cuts))[1])
        listed, node_ties = [], logworth_ties(candidates.logworth).tolist()
        for node, records in enumerate(concatenate_records(splits.tests, splits.rivals)):
            in_order = []
            for split in records[records["kind"] != NO_SPLIT]:
                position = int(split["column"])
                merging, _ = self._merging(position, candidates.found[node, position][1], recorded=True)
                in_order.append(Candidate(split, float(candidates.logworth[node, position]), merging=merging))
            listed.append(NodeCandidates(in_order, splits.listed, node_ties[node], by_significance=True))
        return listed


def greedy_selector(schema: Schema, task: Task, recipe: Recipe, table_weight: float) -> BestScore:
    """The selector that finds and ranks a recipe's splits."""
    if recipe.survey is None:
        return BestScore(schema, recipe, table_weight)
    return MostSignificant(schema, task, recipe, table_weight)
