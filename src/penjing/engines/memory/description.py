"""Record in a tree what its views need to know of its training rows, besides its sums."""

from dataclasses import replace

import numpy as np

from penjing.analysis.quantiles import node_quantiles
from penjing.analysis.tally import node_row_weights, unsorted_tally
from penjing.analysis.task_analysis import task_analysis
from penjing.arrays import Floats
from penjing.column import Column
from penjing.tables.examples import Examples
from penjing.tree.operations import with_column_counts
from penjing.tree.tree import Tree

_NO_LEVELS = np.empty(0)


def _missing_shares(examples: Examples) -> list[float]:
    values, weights = examples.values, examples.weights
    # One pass over the whole array is many times faster than one for each column, and most tables need no more.
    if not np.isnan(values.min()):
        return [0.0] * values.shape[1]
    return [float(weights[np.isnan(column)].sum() / weights.sum()) for column in values.T]


def _level_rows(column: Column, values: Floats, weights: Floats) -> Floats:
    if column.kind != "category":
        return _NO_LEVELS
    known = values >= 0
    return np.bincount(values[known].astype(np.intp), weights[known], len(column.levels)).astype(float)


def described(tree: Tree, examples: Examples) -> Tree:
    """The tree with its columns' counts, its kind of weights and any quantiles. The rows have no class weights."""
    level_rows = [_level_rows(c, examples.values[:, j], examples.weights) for j, c in enumerate(tree.schema.columns)]
    quantiles = None
    if task_analysis(tree.task).has_quantiles:
        # Where every surrogate fails, a row may take another branch now than it did in training.
        has_surrogates = tree.splits.has_surrogates
        quantiles = node_quantiles(
            tree, examples, unsorted_tally(tree, examples).rows if has_surrogates else tree.weights
        )
    tree = with_column_counts(tree, _missing_shares(examples), level_rows)
    tree = replace(tree, quantiles=quantiles, row_weights=node_row_weights(tree, examples, tree.rows))
    return tree.with_info(weighted=examples.weighted, row_weight=examples.row_weight)
