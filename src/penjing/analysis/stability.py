"""Compare a tree with others that were grown on resampled rows: their columns, thresholds and answers."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from penjing.arrays import Floats
from penjing.kernels.records import AT_MOST, BELOW
from penjing.tables.examples import Examples
from penjing.tree import routing
from penjing.tree.tree import Tree


@dataclass(frozen=True)
class Refits:
    """How some refitted trees differ from one tree.

    Attributes
    ----------
    root_shares, used_shares
        For each column, the share of the refits that split on it at the root, and that split on it anywhere.
    thresholds
        Each refit's `top_thresholds`.
    n_leaves
        Each refit's number of leaves.
    row_changes
        For each row, the share of the refits that give it another class. It is None for regression.
    mean_change
        The mean of those over the rows.
    mean_move
        The mean distance of a row's predicted number, or probability of the event, from that which the one tree gives.
        It is None for classes with no event.
    """

    root_shares: Floats
    used_shares: Floats
    thresholds: Floats
    n_leaves: list[int]
    row_changes: Floats | None
    mean_change: float | None
    mean_move: float | None


def top_thresholds(tree: Tree) -> Floats:
    """Each column's threshold at its shallowest split, or the heaviest of several. NaN stands for none.

    A column of 0 and 1 has none, because it can be split in only one way.
    """
    nodes = np.flatnonzero(~tree.is_leaf)
    nodes = nodes[np.lexsort((-tree.weights[nodes], tree.depths[nodes]))]
    splits = tree.splits.chosen[tree.split_of[nodes]]
    splits = splits[np.isin(splits["kind"], (AT_MOST, BELOW))]
    splits = splits[~np.array([column.zero_one for column in tree.schema.columns])[splits["column"]]]
    columns, firsts = np.unique(splits["column"], return_index=True)
    thresholds = np.full(len(tree.schema.columns), np.nan)
    thresholds[columns] = splits["threshold"][firsts]
    return thresholds


def compare_refits(tree: Tree, refits: Iterable[Tree], examples: Examples) -> Refits:
    """Compare trees of the same schema and event on some rows. Only one refit is held at a time."""
    task, n_columns = tree.task, len(tree.schema.columns)
    has_move, output = task.has_event or not task.n_classes, task.event or 0
    own = routing.answers(tree, examples.values, probabilities=has_move)
    roots, used = np.zeros((2, n_columns))
    changes, moves = np.zeros((2, len(examples)))
    thresholds, n_leaves = [], []
    for refit in refits:
        columns = refit.splits.chosen["column"][refit.split_of[~refit.is_leaf]]
        roots[columns[:1]] += 1
        used[np.unique(columns)] += 1
        thresholds.append(top_thresholds(refit))
        n_leaves.append(int(refit.is_leaf.sum()))
        answers = routing.answers(refit, examples.values, probabilities=has_move)
        changes += answers.predictions != own.predictions
        if has_move:
            moves += np.abs(answers.outputs[:, output] - own.outputs[:, output])
    count = len(n_leaves)
    return Refits(
        root_shares=roots / count,
        used_shares=used / count,
        thresholds=np.array(thresholds),
        n_leaves=n_leaves,
        row_changes=changes / count if task.n_classes else None,
        mean_change=float(np.average(changes, weights=examples.weights)) / count if task.n_classes else None,
        mean_move=float(np.average(moves, weights=examples.weights)) / count if has_move else None,
    )
