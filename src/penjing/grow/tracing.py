"""Write down what the grower sees, for the worked steps. None of this runs unless a trace is asked for."""

from dataclasses import replace

import numpy as np

from penjing.grow.choosing import Mask, average_gains, choose, gain_ratios
from penjing.grow.recipes import Recipe
from penjing.grow.source import Batch, Candidates, Nodes
from penjing.kernels.records import NO_SPLIT
from penjing.tree.loss import Floats, Indices, Objective
from penjing.tree.schema import Schema
from penjing.tree.splits import Splits, side_by_side
from penjing.tree.trace import Candidate, Contest, Pruning, Stop, Trace, Verdict
from penjing.tree.tree import Tree


def contests(candidates: Candidates, ties: Floats, averaged: Mask, recipe: Recipe) -> list[Contest]:
    """For each node of a batch, every column that can split it, in the grower's order of merit."""
    _, ranking = choose(candidates, ties, averaged, recipe, 1 + len(averaged))
    scores, eligible, averages = candidates.gain, candidates.gain >= 0, None
    if recipe.criterion == "gain_ratio":
        scores, eligible = gain_ratios(candidates, averaged, np.maximum(ties, recipe.manner.average_slack))
        averages = average_gains(candidates, averaged)
    splits = candidates.splits(np.arange(len(ties)), ranking)
    found = []
    for node, records in enumerate(side_by_side(splits.rules, splits.rivals)):
        ranked = [
            Candidate(split, float(scores[node, split["column"]]), bool(eligible[node, split["column"]]))
            for split in records[records["kind"] != NO_SPLIT]
        ]
        average = None if averages is None or np.isnan(averages[node]) else float(averages[node])
        found.append(Contest(ranked, splits.levels, float(ties[node]), average))
    return found


class Recorder:
    """Follows one run of the grower. Until the tree is finished, nodes go by their numbers in the ledger."""

    def __init__(self, trace: Trace, schema: Schema, objective: Objective, recipe: Recipe, averaged: Mask) -> None:
        self.trace, self.schema, self.objective, self.recipe, self.averaged = trace, schema, objective, recipe, averaged
        self.contests: dict[int, Contest] = {}
        self.stops: dict[int, Stop] = {}
        self.verdicts: dict[int, Verdict] = {}

    def searched(self, numbers: Indices, batch: Batch, candidates: Candidates, ties: Floats, chosen: Indices) -> None:
        """Note a batch's candidates. `chosen` are the nodes that have a split worth making."""
        worth = set(chosen.tolist())
        for node, contest in enumerate(contests(candidates, ties, self.averaged, self.recipe)):
            worked = [self._worked(batch, node, contest, candidate) for candidate in contest.candidates]
            self.contests[int(numbers[node])] = replace(contest, candidates=worked)
            if node not in worth:
                self.stops[int(numbers[node])] = self._refusal(contest)

    def _worked(self, batch: Batch, node: int, contest: Contest, candidate: Candidate) -> Candidate:
        record = np.array([[candidate.split]])
        known, branches = batch.branch_sums(node, Splits(record, record[:, :0], contest.levels))
        column = int(candidate.split["column"])
        has_cuts = self.trace.every_cut and self.schema.columns[column].kind != "category"
        cuts = batch.every_cut(node, column, contest.tie) if has_cuts else None
        return replace(candidate, known=known, branches=branches, cuts=cuts)

    def _refusal(self, contest: Contest) -> Stop:
        if not contest.candidates:
            return "no_split"
        return "min_gain" if contest.candidates[0].split["gain"] < self.recipe.min_gain - contest.tie else "no_gain"

    def validated(self, numbers: Indices, made: Mask, as_split: Floats, as_leaf: Floats) -> None:
        """Note pre-pruning's verdicts."""
        for number, kept, split, leaf in zip(numbers.tolist(), made, as_split.tolist(), as_leaf.tolist(), strict=True):
            self.verdicts[number] = Verdict(number, "kept" if kept else "cut", split, leaf)
            if not kept:
                self.stops[number] = "pre"

    def finished(self, tree: Tree, numbers: Indices, root: Nodes, least_weight: float, least_risk: float) -> None:
        """Fill the trace. `numbers` are the tree's nodes in the ledger, and the limits are those that close a node."""
        trace, ledger = self.trace, numbers.tolist()
        trace.grown = tree
        trace.contests = {node: self.contests[number] for node, number in enumerate(ledger) if number in self.contests}
        closed: dict[Stop, Mask] = {
            "empty": tree.weights == 0,
            "pure": tree.objective.weigh(tree.sums)[1] == 0,
            "max_depth": tree.depths == self.recipe.max_depth,
            "light": tree.weights < least_weight,
            "cp": (tree.risks <= least_risk) & (least_risk > 0),
        }
        for node in np.flatnonzero(tree.is_leaf).tolist():
            # A leaf that no rule closed had its turn after the leaves ran out.
            unsearched: Stop = next((stop for stop, nodes in closed.items() if nodes[node]), "max_leaf_nodes")
            trace.stops[node] = self.stops.get(ledger[node], unsearched)
        if root.held_out is not None:
            verdicts = [
                replace(self.verdicts[ledger[n]], node=n) for n in tree.preorder() if ledger[n] in self.verdicts
            ]
            weight, loss = self.objective.weigh(root.held_out)[0], self.objective.loss(root.held_out, tree.answers[:1])
            trace.prunings.append(Pruning("pre", verdicts, float(weight[0]), float(loss[0])))
