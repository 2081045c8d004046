"""The one grower: the textbook's TreeGenerate as a loop over batches of nodes."""

import heapq
import math
from dataclasses import dataclass, field

import numpy as np

from penjing import limits, progress
from penjing.errors import Error
from penjing.grow.choosing import averaged_columns, choose, least_weight_to_split, ties_at
from penjing.grow.recipes import Recipe
from penjing.grow.source import Batch, Division, Nodes, Source
from penjing.grow.tracing import Recorder
from penjing.kernels.records import TOLERANCE
from penjing.tree.loss import Floats, Indices, Objective
from penjing.tree.splits import N_RIVALS, Splits
from penjing.tree.trace import Trace
from penjing.tree.tree import Tree, breadth_first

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


class Ledger:
    """The nodes and splits made so far, in the order that they were made."""

    def __init__(self, root: Floats) -> None:
        self.sums, self.n_nodes = [root], 1
        self.splits: list[Splits] = []
        self.parents: list[Indices] = []

    def record(self, parents: Indices, division: Division) -> None:
        """Add a division's splits and children. A parent of -1 is a split that was turned down."""
        self.parents.append(parents)
        self.splits.append(division.splits)
        self.sums.append(division.children.sums)
        self.n_nodes += len(division.children.sums)
        if self.n_nodes * self.sums[0].size > limits.SUMS:
            raise Error(
                f"The tree has passed the limit of {limits.SUMS:,} for its nodes times its classes. "
                "Set max_leaf_nodes, max_depth or min_samples_leaf."
            )

    def tree(self, source: Source) -> tuple[Tree, Indices]:
        """The finished tree, whose ids count breadth first whatever order it grew in, and its nodes' places here."""
        splits = Splits.join(self.splits)
        # One place more, for the splits that were turned down.
        split_of = np.full(self.n_nodes + 1, -1, np.intp)
        first_child, n_children = np.zeros((2, self.n_nodes + 1), np.intp)
        if self.parents:
            parents, branches = np.concatenate(self.parents), splits.chosen["branches"]
            split_of[parents], n_children[parents] = np.arange(len(parents)), branches
            first_child[parents] = branches.cumsum() - branches + 1
        order, _, _ = breadth_first(first_child, n_children)
        ids = np.arange(len(order))
        # Piece by piece, since with many classes the sums are most of the memory in use.
        place, sums = np.full(self.n_nodes, -1), np.empty((len(order) + 1, self.sums[0].shape[1]))
        place[order] = ids
        while self.sums:
            piece = self.sums.pop()
            sums[place[-len(piece) :]], place = piece, place[: -len(piece)]
        return Tree(source.schema, source.objective, splits, split_of[order], sums[:-1], ids), order


def validation_losses(objective: Objective, parents: Nodes, division: Division) -> tuple[Floats, Floats]:
    """What each node loses on the validation rows that reach it: once split, and as a leaf."""
    children, branches = division.children, division.splits.chosen["branches"]
    assert parents.held_out is not None and children.held_out is not None
    before = objective.answers(parents.sums)
    after = np.where(children.weight > 0, objective.answers(children.sums), before.repeat(branches))
    split_loss = np.add.reduceat(objective.loss(children.held_out, after), branches.cumsum() - branches)
    return split_loss, objective.loss(parents.held_out, before)


def grow(source: Source, recipe: Recipe, trace: Trace | None = None) -> Tree:
    """Grow a tree until every node is pure, cannot be split, or is stopped by the recipe."""
    objective = source.objective
    division = source.root()
    root = division.children
    ledger = Ledger(root.sums)
    averaged = averaged_columns(source.schema, root.weight[0], recipe)
    least_weight = least_weight_to_split(recipe, source.lightest_row)
    # A node that loses no more than the price of a leaf would be pruned back to one.
    least_risk = recipe.cp and recipe.cp * objective.loss(root.sums, objective.answers(root.sums))[0]
    spare_leaves = (recipe.max_leaf_nodes or math.inf) - 1
    best_first = recipe.max_leaf_nodes is not None
    most_nodes = 1 if best_first else max(1, MOST_CANDIDATES // max(len(averaged), objective.n_classes))
    recorder = trace and Recorder(trace, source.schema, objective, recipe, averaged)

    waiting: list[Plan] = []
    depth, alive = 0, np.ones(1, bool)
    while True:
        children = division.children
        first_number = ledger.n_nodes - len(alive)
        if depth != recipe.max_depth and spare_leaves:
            is_open = alive & (children.impurity > 0) & (children.weight >= least_weight)
            if least_risk:
                is_open &= objective.loss(children.sums, objective.answers(children.sums)) > least_risk
            for members, batch in division.open(is_open.nonzero()[0], most_nodes):
                ties = ties_at(batch.nodes, recipe)
                candidates = batch.search(ties)
                nodes, ranking = choose(candidates, ties, averaged, recipe, 1 + N_RIVALS)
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
            tree, numbers = ledger.tree(source)
            if recorder:
                recorder.finished(tree, numbers, root, least_weight, least_risk or 0)
            return tree
        if progress.listener.get():
            unfinished = sum(plan.batch.nodes.weight[plan.nodes].sum() for plan in waiting[:100])
            progress.report("growing", 1 - unfinished / root.weight[0])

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


def _total_gain(objective: Objective, node: Nodes, splits: Splits) -> float:
    """One split's fall in the whole tree's impurity, rounded so that falls which are equal on paper tie."""
    gain = splits.chosen["gain"][0]
    return float(f"{gain * objective.mass(node.sums)[0]:.9g}") if gain > TOLERANCE * node.impurity[0] else 0
