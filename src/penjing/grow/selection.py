"""Select the column to split on, from every column's best split at a node."""

from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from penjing.arrays import Floats, Indices, Mask
from penjing.grow.source import Batch, Candidates, NodeStats
from penjing.grow.stopping import below_min_gain
from penjing.kernels import ranking as ranking_kernels
from penjing.kernels.records import NO_SPLIT, TOLERANCE
from penjing.options.recipes import Recipe
from penjing.tree.fit_info import ChosenBy
from penjing.tree.schema import Schema
from penjing.tree.split_scores import split_scores
from penjing.tree.splits import N_RIVALS, concatenate_records
from penjing.tree.trace import Candidate, NodeCandidates

NO_SCORE = -1.0
# Grouping this many levels finds about as much chance gain as a numeric column's thresholds do, so they are free.
FREE_LEVELS = 6
# A column whose penalty exceeds its gain keeps this share of the gain. It ranks last, and still beats no split.
PENALISED_FLOOR = 1e-3


def rank(scores: Floats, ties: Floats, n_ranked: int) -> Indices:
    """Per node, the best columns in order, padded with -1. A tie goes to the earliest column."""
    ranking = np.empty((len(scores), n_ranked), np.intp)
    ranking_kernels.rank(scores, ties, ranking)
    return ranking


@dataclass(frozen=True, slots=True)
class Selection:
    """The nodes of a batch that are to be split.

    For every node of the batch, `ranking` has the selected column and then its rivals, and `chosen_by` says why.
    """

    nodes: Indices
    ranking: Indices
    chosen_by: NDArray[np.int16]


class Selector(Protocol):
    """A way to select splits. This is the one part of the grower that a learner may replace."""

    # How many of the best columns it looks at, or None if it needs the candidates of them all.
    n_ranked: ClassVar[int | None]

    def select(self, batch: Batch, candidates: Candidates, ties: Floats, depth: int) -> Selection:
        """Select among the candidates of a batch whose nodes are at this depth."""


class BestScore:
    """The greedy selector, which takes the column with the best gain or gain ratio."""

    n_ranked: ClassVar[int | None] = 1 + N_RIVALS

    def __init__(self, schema: Schema, recipe: Recipe, table_weight: float) -> None:
        self.recipe, self._task = recipe, schema.task
        n_levels = np.array([len(column.levels) for column in schema.columns])
        many = recipe.selection.many_valued_share * table_weight * (1 - TOLERANCE) or np.inf
        few_valued = n_levels < many
        self._averaged = few_valued if few_valued.any() else ~few_valued
        # For each column, the weight of one row for each level that it is penalised for.
        self._penalised = np.zeros(len(n_levels))
        if recipe.selection.penalise_levels and recipe.categorical_splits == "subset":
            n_levels[[column.ordered for column in schema.columns]] = 0
            self._penalised = (n_levels - FREE_LEVELS).clip(0) * float(recipe.row_weight)
        self.has_penalties = bool(self._penalised.any())

    def search(self, batch: Batch, ties: Floats, n_ranked: int | None = None) -> Candidates:
        """Have the engine find every column's best split at every node, or at least those of the `n_ranked` best."""
        # The gain ratio depends on the average gain of all columns.
        return batch.search(ties, None if self.recipe.criterion == "gain_ratio" else n_ranked)

    def chance_shares(self, nodes: NodeStats) -> Floats:
        """Nodes by columns: about what share of a node's impurity a grouping of levels removes by chance alone."""
        return self.chance_shares_of(np.arange(len(self._penalised)), nodes.weight[:, None])

    def chance_shares_of(self, columns: Indices, weights: Floats) -> Floats:
        """The same share for single splits, given each one's column and the weight of its node."""
        return (self._penalised[columns] / weights).clip(max=1)

    def penalties(self, nodes: NodeStats) -> Floats:
        """Nodes by columns: that share as a gain. Columns with many levels would otherwise win splits by chance."""
        return self.chance_shares(nodes) * self._task.chance_impurity(nodes.impurity)[:, None]

    def _average_gains(self, candidates: Candidates) -> Floats:
        """Per node, the mean gain of the columns that can split it, or NaN if there are none."""
        counted = (candidates.gain >= 0) & self._averaged
        with np.errstate(invalid="ignore"):
            return candidates.gain.sum(axis=1, where=counted) / counted.sum(axis=1)

    def _gain_ratios(self, candidates: Candidates, ties: Floats) -> tuple[Floats, Mask]:
        """Each candidate's gain ratio, and whether its gain reaches the node's average.

        Gain alone favours columns with many levels, and the ratio alone favours those with few.
        """
        usable = candidates.gain >= 0
        ratios = split_scores(self.recipe.criterion, candidates.gain, candidates.intrinsic_value)
        needed = self._average_gains(candidates) - np.maximum(ties, self.recipe.selection.average_slack)
        return np.where(usable, ratios, NO_SCORE), usable & (candidates.gain >= needed[:, None])

    def ranked(
        self, candidates: Candidates, ties: Floats, n_ranked: int, penalties: Floats | None = None
    ) -> tuple[Indices, Indices]:
        """The nodes whose best split is worth making, and every node's ranking of the columns."""
        every, recipe = np.arange(len(ties)), self.recipe
        if recipe.criterion == "gain_ratio":
            scores, eligible = self._gain_ratios(candidates, ties)
            # Columns below the average are still ranked, as rivals, behind all that reach it.
            head_start = 1 + scores.max(axis=1, keepdims=True)
            ranking = rank(scores + eligible * head_start, ties, n_ranked)
            worthwhile = eligible[every, ranking[:, 0]]
        else:
            scores = candidates.gain
            if penalties is not None:
                scores = np.where(scores > 0, np.maximum(scores - penalties, scores * PENALISED_FLOOR), scores)
            ranking = rank(scores, ties, n_ranked)
            worthwhile = ranking[:, 0] >= 0
        if recipe.min_gain:
            worthwhile &= ~below_min_gain(recipe, candidates.gain[every, ranking[:, 0]], ties)
        if recipe.selection.needs_gain:
            worthwhile &= scores[every, ranking[:, 0]] > ties
        return worthwhile.nonzero()[0], ranking

    def select(self, batch: Batch, candidates: Candidates, ties: Floats, depth: int) -> Selection:
        """Select each node's best column, after any penalties."""
        penalties = self.penalties(batch.nodes) if self.has_penalties else None
        nodes, ranking = self.ranked(candidates, ties, 1 + N_RIVALS, penalties)
        chosen_by = np.full(len(ties), ChosenBy.SCORE.value, np.int16)
        if penalties is not None:
            chosen_by[ranking[:, 0] != self.ranked(candidates, ties, 1 + N_RIVALS)[1][:, 0]] = ChosenBy.PENALTY
        return Selection(nodes, ranking, chosen_by)

    def listed(self, candidates: Candidates, ties: Floats) -> list[NodeCandidates]:
        """For each node of a batch, every column that can split it, best first and with no penalties."""
        _, ranking = self.ranked(candidates, ties, 1 + len(self._averaged))
        scores, eligible, averages = candidates.gain, candidates.gain >= 0, np.full(len(ties), np.nan)
        if self.recipe.criterion == "gain_ratio":
            (scores, eligible), averages = self._gain_ratios(candidates, ties), self._average_gains(candidates)
        splits = candidates.splits(np.arange(len(ties)), ranking)
        listed = []
        for node, records in enumerate(concatenate_records(splits.tests, splits.rivals)):
            in_order = [
                Candidate(split, float(scores[node, split["column"]]), bool(eligible[node, split["column"]]))
                for split in records[records["kind"] != NO_SPLIT]
            ]
            average = None if np.isnan(averages[node]) else float(averages[node])
            listed.append(NodeCandidates(in_order, splits.listed, float(ties[node]), average))
        return listed
