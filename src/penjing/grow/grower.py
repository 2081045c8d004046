"""The one grower: the textbook's TreeGenerate as a loop over batches of nodes."""

import heapq
import math
from dataclasses import dataclass, field

import numpy as np

from penjing import progress
from penjing.grow.choosing import (
    averaged_columns,
    chance_shares,
    choose,
    least_risk_to_split,
    least_weight_to_split,
    spare_levels,
    ties_at,
)
from penjing.grow.ledger import Ledger
from penjing.grow.recipes import Recipe
from penjing.grow.source import Batch, Candidates, Division, Nodes, Source
from penjing.grow.tracing import Recorder
from penjing.kernels.records import TOLERANCE
from penjing.tree.loss import Floats, Indices, Objective
from penjing.tree.splits import N_RIVALS, Splits
from penjing.tree.trace import Trace
from penjing.tree.tree import Tree

MOST_CANDIDATES = 1 << 20


@dataclass(order=True, slots=True)
class Plan:
    """The splits chosen for some nodes of a batch, waiting their turn."""

    turn: tuple[float, int]
    batch: Batch = field(compare=False)
    nodes: Indices = field(compare=False)
    splits: Splits = field(compare=False)
    numbers: Indices = field(compare=False)  # The nodes' places in the ledger.
    depth: int = field(compare=False)


def validation_losses(objective: Objective, parents: Nodes, division: Division) -> tuple[Floats, Floats]:
    """What each node loses on the validation rows that reach it: once split, and as a leaf."""
    children, branches = division.children, division.splits.chosen["branches"]
    assert parents.held_out is not None and children.held_out is not None
    before = objective.answers(parents.sums)
    after = np.where(children.weight > 0, objective.answers(children.sums), before.repeat(branches))
    split_loss = np.add.reduceat(objective.loss(children.held_out, after), branches.cumsum() - branches)
    return split_loss, objective.loss(parents.held_out, before)


class Grower:
    """Grows by one recipe. A subclass may change how a node's column is chosen, and nothing else."""

    def __init__(self, source: Source, recipe: Recipe, trace: Trace | None = None) -> None:
        self.source, self.recipe, self.trace = source, recipe, trace
        self.spare = spare_levels(source.schema, recipe)
        self.charged = bool(self.spare.any())

    def tree(self) -> Tree:
        """Grow until every node is pure, cannot be split, or is stopped by the recipe."""
        source, recipe, objective = self.source, self.recipe, self.source.objective
        start = [source.root()]
        root = start[0].children
        self.averaged = averaged_columns(source.schema, root.weight[0], recipe)
        self.least_weight = least_weight_to_split(recipe, source.lightest_row)
        self.least_risk = least_risk_to_split(root.sums, objective, recipe)
        self.recorder = self.trace and Recorder(self.trace, source.schema, objective, recipe, self.averaged)
        tree, numbers = self.below(start.pop(), 0).tree(source)
        if self.recorder:
            self.recorder.finished(tree, numbers, root, self.least_weight, self.least_risk)
        return tree

    def choose(self, batch: Batch, candidates: Candidates, ties: Floats, depth: int) -> tuple[Indices, Indices]:
        """The nodes to split, and every node's columns: the one to split on, and then its rivals."""
        charges = chance_shares(batch.nodes, self.spare) * batch.nodes.impurity[:, None] if self.charged else None
        return choose(candidates, ties, self.averaged, self.recipe, 1 + N_RIVALS, charges)

    def below(self, division: Division, depth: int) -> Ledger:
        """Grow a subtree from each child of a division."""
        recipe, objective, recorder = self.recipe, self.source.objective, self.recorder
        ledger, weight = Ledger(division.children.sums), division.children.weight.sum()
        spare_leaves = (recipe.max_leaf_nodes or math.inf) - 1
        best_first = recipe.max_leaf_nodes is not None
        most_nodes = 1 if best_first else max(1, MOST_CANDIDATES // max(len(self.averaged), objective.n_classes))

        waiting: list[Plan] = []
        alive = np.ones(ledger.n_nodes, bool)
        while True:
            children = division.children
            first_number = ledger.n_nodes - len(alive)
            if depth != recipe.max_depth and spare_leaves:
                is_open = alive & (children.impurity > 0) & (children.weight >= self.least_weight)
                if self.least_risk:
                    is_open &= objective.risks(children.sums) > self.least_risk
                for members, batch in division.open(is_open.nonzero()[0], most_nodes):
                    ties = ties_at(batch.nodes, recipe)
                    candidates = batch.search(ties)
                    nodes, ranking = self.choose(batch, candidates, ties, depth)
                    if recorder:
                        recorder.searched(first_number + members, batch, candidates, ties, nodes)
                    if len(nodes):
                        splits, numbers = candidates.splits(nodes, ranking), first_number + members[nodes]
                        # Depth first keeps few batches waiting.
                        urgency = _total_gain(objective, batch.nodes, splits) if best_first else depth
                        heapq.heappush(waiting, Plan((-urgency, numbers[0]), batch, nodes, splits, numbers, depth))
                    del candidates, batch

            while best_first and waiting and waiting[0].splits.chosen["branches"][0] - 1 > spare_leaves:
                heapq.heappop(waiting)
            if not waiting:
                return ledger
            if progress.listener.get():
                unfinished = sum(plan.batch.nodes.weight[plan.nodes].sum() for plan in waiting[:100])
                progress.report("growing", 1 - unfinished / weight)

            plan = heapq.heappop(waiting)
            del division
            division, depth = plan.batch.divide(plan.nodes, plan.splits), plan.depth + 1
            made = np.ones(len(plan.nodes), bool)
            if recipe.prune == "pre":
                as_split, as_leaf = validation_losses(objective, plan.batch.nodes.take(plan.nodes), division)
                made = as_split < as_leaf * (1 - TOLERANCE)
                if recorder:
                    recorder.validated(plan.numbers, made, as_split, as_leaf)
            ledger.record(np.where(made, plan.numbers, -1), division)
            del plan  # Frees the parents' rows before the children's cells are made.
            alive = made.repeat(division.splits.chosen["branches"])
            if best_first and made[0]:
                spare_leaves -= len(alive) - 1


def grow(source: Source, recipe: Recipe, trace: Trace | None = None) -> Tree:
    """Grow a tree by a recipe."""
    return Grower(source, recipe, trace).tree()


def _total_gain(objective: Objective, node: Nodes, splits: Splits) -> float:
    """One split's fall in the whole tree's impurity, rounded so that falls which are equal on paper tie."""
    gain = splits.chosen["gain"][0]
    return float(f"{gain * objective.mass(node.sums)[0]:.9g}") if gain > TOLERANCE * node.impurity[0] else 0
