"""Record what the grower sees, for the worked steps. None of this runs unless a trace is asked for."""

from dataclasses import replace

import numpy as np

from penjing.arrays import Floats, Indices, Mask
from penjing.grow.level_scores import level_scores
from penjing.grow.selection import BestScore
from penjing.grow.source import Batch, Candidates, NodeStats
from penjing.grow.stopping import StoppingRules, below_min_gain
from penjing.tasks import Task
from penjing.tree.schema import Schema
from penjing.tree.trace import Candidate, NodeCandidates, PruneDecision, PruningPass, StopReason, Trace
from penjing.tree.tree import Tree


class Recorder:
    """Follows one run of the grower. Until the tree is finished, nodes go by their numbers in the builder."""

    def __init__(self, trace: Trace, schema: Schema, task: Task, selector: BestScore, stopping: StoppingRules) -> None:
        self.trace, self.schema, self.task, self.selector, self.stopping = trace, schema, task, selector, stopping
        self.candidates: dict[int, NodeCandidates] = {}
        self.stops: dict[int, StopReason] = {}
        self.decisions: dict[int, PruneDecision] = {}

    def searched(self, numbers: Indices, batch: Batch, candidates: Candidates, ties: Floats, selected: Indices) -> None:
        """Record a batch's candidates. `selected` are the nodes that have a split worth making."""
        to_split = set(selected.tolist())
        for node, ranked in enumerate(self.selector.listed(candidates, ties)):
            detailed = [self._with_details(batch, node, ranked, candidate) for candidate in ranked.candidates]
            self.candidates[int(numbers[node])] = replace(ranked, candidates=detailed)
            if node not in to_split:
                self.stops[int(numbers[node])] = self._why_not_split(ranked)

    def _with_details(self, batch: Batch, node: int, ranked: NodeCandidates, candidate: Candidate) -> Candidate:
        known, branches = batch.branch_sums(node, ranked.split_of(candidate))
        candidate = replace(candidate, known=known, branches=branches)
        if not self.trace.every_cut or ranked.by_significance:
            return candidate
        position, recipe = int(candidate.split["column"]), self.selector.recipe
        column = self.schema.columns[position]
        if column.kind != "category":
            return replace(candidate, cuts=batch.every_cut(node, position, ranked.tie))
        if recipe.categorical_splits != "one_vs_rest" or column.ordered:
            return candidate
        levels = level_scores(
            self.task, batch, node, position, len(column.levels), places_missing=recipe.missing == "learned"
        )
        return replace(candidate, levels=levels)

    def _why_not_split(self, ranked: NodeCandidates) -> StopReason:
        if not ranked.candidates:
            return "no_split"
        if ranked.by_significance and 10 ** -ranked.candidates[0].score > self.selector.recipe.alpha_split:
            return "alpha_split"
        too_small = below_min_gain(self.selector.recipe, ranked.candidates[0].split["gain"], np.array(ranked.tie))
        return "min_gain" if too_small else "no_gain"

    def validated(self, numbers: Indices, accepted: Mask, as_split: Floats, as_leaf: Floats) -> None:
        """Record pre-pruning's decisions."""
        for number, kept, *losses in zip(numbers.tolist(), accepted, as_split.tolist(), as_leaf.tolist(), strict=True):
            self.decisions[number] = PruneDecision(number, "kept" if kept else "cut", *losses)
            if not kept:
                self.stops[number] = "pre"

    def finished(self, tree: Tree, numbers: Indices, root: NodeStats) -> None:
        """Fill in the trace. `numbers` are the tree's nodes in the builder."""
        trace, task, number_of = self.trace, tree.task, numbers.tolist()
        trace.grown, trace.by_significance = tree, self.selector.recipe.survey is not None
        trace.mdl_correction = self.selector.recipe.search.mdl_correction and task.criterion in (
            "entropy",
            "gain_ratio",
        )
        trace.candidates = {
            node: self.candidates[number] for node, number in enumerate(number_of) if number in self.candidates
        }
        checks = self.stopping.checks(NodeStats(tree.sums, tree.weights, tree.impurities, None), tree.depths)
        closed: list[tuple[StopReason, Mask]] = [("empty", tree.weights == 0)]
        closed += [(reason, np.asarray(nodes)) for reason, nodes in checks]
        for node in np.flatnonzero(tree.is_leaf).tolist():
            # A leaf that no rule closed was still waiting when the leaves ran out.
            unsearched: StopReason = next((reason for reason, nodes in closed if nodes[node]), "max_leaf_nodes")
            trace.stops[node] = self.stops.get(number_of[node], unsearched)
        if root.held_out is not None:
            tried = [node for node in tree.preorder() if number_of[node] in self.decisions]
            decisions = [replace(self.decisions[number_of[node]], node=node) for node in tried]
            weight, loss = task.weight_and_impurity(root.held_out)[0], task.loss(root.held_out, task.answers(root.sums))
            trace.prunings.append(PruningPass("pre", decisions, float(weight[0]), float(loss[0])))
