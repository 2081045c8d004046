"""The pruners that compare each split with the leaves below it."""

import numpy as np

from penjing.kernels import pruning
from penjing.kernels.records import TOLERANCE
from penjing.tree.loss import Floats
from penjing.tree.trace import Pruning, Trace, Verdict
from penjing.tree.tree import Tree


def _cut(tree: Tree, as_leaf: Floats, margins: Floats, greedy: bool, verdicts: list[Verdict] | None) -> Tree:
    to_leaf, below = np.empty(len(tree), np.uint8), np.full(len(tree), np.nan)
    pruning.prune_upwards(tree.parents, as_leaf, margins, greedy, below, to_leaf)
    if verdicts is not None:
        as_split, splits = np.bincount(tree.parents[1:], below[1:], len(tree)), np.flatnonzero(~tree.is_leaf)
        verdicts += [
            Verdict(
                int(tree.ids[node]), "cut" if to_leaf[node] else "kept", float(as_split[node]), float(as_leaf[node])
            )
            for node in splits[np.argsort(-tree.depths[splits], kind="stable")]
        ]
    return tree.cut(to_leaf.view(bool))


def post_prune(tree: Tree, losses: Floats, weight: float, prune_ties: bool, trace: Trace | None = None) -> Tree:
    """From the bottom up, make a node a leaf if that lowers the validation loss, or with `prune_ties` keeps it.

    `losses` is what each node loses as a leaf on the validation rows, and `weight` is theirs in all.
    """
    draw = TOLERANCE * losses + np.finfo(float).tiny
    if trace:
        trace.prunings.append(Pruning("post", [], weight, float(losses[tree.is_leaf].sum())))
    return _cut(tree, losses, draw if prune_ties else -draw, True, trace.prunings[-1].verdicts if trace else None)


def collapse(tree: Tree, margin: float, trace: Trace | None = None) -> Tree:
    """Make a leaf of every node whose subtree saves no more than `margin` in training loss."""
    if trace:
        trace.prunings.append(Pruning("collapse", []))
    return _cut(tree, tree.risks, np.full(len(tree), margin), False, trace.prunings[-1].verdicts if trace else None)
