"""The one grower: the textbook's TreeGenerate, as a loop over batches of nodes."""

import heapq
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from penjing import progress
from penjing.arrays import Floats, Indices, Mask
from penjing.grow.chaid import greedy_selector
from penjing.grow.selection import BestScore, Selector
from penjing.grow.slow_growth import GrowthWatch
from penjing.grow.source import Batch, NodeStats, Partition, Source, max_batch_nodes
from penjing.grow.stopping import StoppingRules
from penjing.grow.tracing import Recorder
from penjing.kernels.records import TOLERANCE
from penjing.messages import tr
from penjing.options.recipes import Recipe
from penjing.tasks import Task
from penjing.tree.builder import REJECTED, TreeBuilder
from penjing.tree.monotone import with_monotone_outputs
from penjing.tree.split_scores import tie_tolerances
from penjing.tree.splits import Splits
from penjing.tree.trace import Trace
from penjing.tree.tree import Tree


@dataclass(order=True, slots=True)
class PendingSplits:
    """The splits selected for some nodes of a batch, waiting in a heap to be made."""

    priority: tuple[float, int]
    batch: Batch = field(compare=False)
    nodes: Indices = field(compare=False)
    splits: Splits = field(compare=False)
    numbers: Indices = field(compare=False)  # The nodes' numbers in the builder.
    depth: int = field(compare=False)


def _validation_losses(task: Task, parents: NodeStats, partition: Partition) -> tuple[Floats, Floats]:
    """Each node's loss on the validation rows that reach it, with its split and as a leaf."""
    children, branches = partition.children, partition.splits.chosen["branches"]
    assert parents.held_out is not None and children.held_out is not None
    # A branch with no training rows gives its parent's answer.
    after = task.answers(np.where(children.weight[:, None] > 0, children.sums, parents.sums.repeat(branches, axis=0)))
    split_loss = np.add.reduceat(task.loss(children.held_out, after), branches.cumsum() - branches)
    return split_loss, task.loss(parents.held_out, task.answers(parents.sums))


def _total_gain(task: Task, node: NodeStats, splits: Splits) -> float:
    """One split's fall in the whole tree's impurity, rounded so that falls which are equal on paper tie."""
    gain = splits.chosen["gain"][0]
    return float(f"{gain * task.effective_weight(node.sums)[0]:.9g}") if gain > TOLERANCE * node.impurity[0] else 0


@dataclass(frozen=True)
class Grower:
    """Grows subtrees by one recipe. With `max_leaf_nodes` it grows best first, and otherwise depth first.

    `greedy` finds the candidates, and `selector` selects among them. They are the same unless a learner has its own.
    """

    source: Source
    recipe: Recipe
    greedy: BestScore
    selector: Selector
    stopping: StoppingRules
    recorder: Recorder | None = None

    def grow_below(self, partition: Partition, depth: int) -> TreeBuilder:
        """Grow a subtree from each child of a partition. Those children are at `depth`."""
        builder = TreeBuilder(self.source.schema, self.source.task, partition.children.sums)
        total_weight = partition.children.weight.sum()
        best_first = self.recipe.max_leaf_nodes is not None
        spare_leaves = (self.recipe.max_leaf_nodes or math.inf) - 1
        heap: list[PendingSplits] = []
        watch = GrowthWatch(self.source.schema, self.recipe, partition)
        in_tree = np.ones(builder.n_nodes, bool)
        while True:
            if spare_leaves:
                is_open = in_tree & ~self.stopping.closed(partition.children, depth)
                for selected in self._select(partition, is_open, builder.n_nodes - len(in_tree), depth):
                    heapq.heappush(heap, selected)
                    del selected
            while best_first and heap and heap[0].splits.chosen["branches"][0] - 1 > spare_leaves:
                heapq.heappop(heap)
            if not heap:
                return builder
            if progress.listener.get():
                unfinished = sum(waiting.batch.nodes.weight[waiting.nodes].sum() for waiting in heap[:100])
                progress.report(tr("growing"), 1 - unfinished / total_weight)

            # Each `del` frees the rows of one depth before those of the next are allocated.
            pending = heapq.heappop(heap)
            del partition
            partition, depth = pending.batch.partition(pending.nodes, pending.splits), pending.depth + 1
            watch.saw(partition, pending.batch.nodes.weight[pending.nodes], depth)
            accepted = self._pre_prune(pending, partition)
            builder.add_splits(np.where(accepted, pending.numbers, REJECTED), partition.splits, partition.children.sums)
            del pending
            in_tree = accepted.repeat(partition.splits.chosen["branches"])
            if best_first and accepted[0]:
                spare_leaves -= len(in_tree) - 1

    def _select(self, partition: Partition, is_open: Mask, first_number: int, depth: int) -> Iterator[PendingSplits]:
        """Search the open children of a partition, a batch at a time, and select their splits."""
        task, best_first = self.source.task, self.recipe.max_leaf_nodes is not None
        max_nodes = 1 if best_first else max_batch_nodes(self.source.schema)
        for members, batch in partition.open(is_open.nonzero()[0], max_nodes):
            ties = tie_tolerances(task, batch.nodes.impurity)
            candidates = self.greedy.search(batch, ties, None if self.recorder else self.selector.n_ranked)
            selection = self.selector.select(batch, candidates, ties, depth)
            nodes = selection.nodes
            if self.recorder:
                self.recorder.searched(first_number + members, batch, candidates, ties, nodes)
            if len(nodes):
                splits, numbers = candidates.splits(nodes, selection.ranking), first_number + members[nodes]
                splits.chosen["chosen_by"] = selection.chosen_by[nodes]
                # Going depth first keeps few batches waiting.
                urgency = _total_gain(task, batch.nodes, splits) if best_first else depth
                yield PendingSplits((-urgency, numbers[0]), batch, nodes, splits, numbers, depth)
            del candidates, batch

    def _pre_prune(self, pending: PendingSplits, partition: Partition) -> Mask:
        """Which splits are accepted. Pre-pruning accepts only those that lower the loss on the validation rows."""
        if self.recipe.prune != "pre":
            return np.ones(len(pending.nodes), bool)
        as_split, as_leaf = _validation_losses(self.source.task, pending.batch.nodes.take(pending.nodes), partition)
        accepted = as_split < as_leaf * (1 - TOLERANCE)
        if self.recorder:
            self.recorder.validated(pending.numbers, accepted, as_split, as_leaf)
        return accepted


def grow(
    source: Source,
    recipe: Recipe,
    trace: Trace | None = None,
    make_selector: Callable[[Grower, BestScore], Selector] | None = None,
) -> Tree:
    """Grow a tree until every node is pure, cannot be split, or is stopped by the recipe.

    `make_selector` replaces the greedy choice of column. It is given the greedy grower and its selector to build on.
    """
    # The list lets the grower hold the only reference to the root's rows, and so free them.
    start = [source.root()]
    root = start[0].children
    selector = greedy_selector(source.schema, source.task, recipe, root.weight[0])
    stopping = StoppingRules.of(recipe, source.task, root.sums, source.lightest_row)
    recorder = None if trace is None else Recorder(trace, source.schema, source.task, selector, stopping)
    grower = Grower(source, recipe, selector, selector, stopping, recorder)
    if make_selector:
        grower = replace(grower, selector=make_selector(grower, selector))
    tree, numbers = grower.grow_below(start.pop(), 0).build()
    tree = with_monotone_outputs(tree)
    if recorder:
        recorder.finished(tree, numbers, root)
    return tree
