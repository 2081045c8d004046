"""Score and test one given split at a node, as the search would have."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from penjing.arrays import Floats
from penjing.engines.memory.memory_source import MemoryBatch
from penjing.kernels.records import EACH_LEVEL, GROUPS, NO_BRANCH, PRESENCE
from penjing.score.p_values import GroupTester, log_groupings
from penjing.tree.significance import Significance
from penjing.tree.split_scores import impurity_decreases, intrinsic_value
from penjing.tree.splits import CUTS, Splits


def _searched_sums(batch: MemoryBatch, node: int, split: Splits) -> tuple[Floats, Floats]:
    """The sums of the rows that the search scores a split on, in total and by branch.

    It leaves out the surrogates, and counts missing values only where a branch was chosen for them.
    """
    test = split.tests[:, :1].copy()
    test["missing"] = np.where(test["learned"], test["missing"], NO_BRANCH)
    return batch.branch_sums(node, replace(split, tests=test))


def score_split(batch: MemoryBatch, node: int, split: Splits) -> tuple[float, float]:
    """The gain and the intrinsic value of one split at one node."""
    task, recipe = batch.source.task, batch.source.recipe
    known, branches = _searched_sums(batch, node, split)
    decrease = impurity_decreases(task, known[None], branches, np.zeros(len(branches), np.intp))[0]
    gain = float(decrease / (task.effective_weight(batch.nodes.sums[[node]])[0] or 1))
    weights = task.weight_and_impurity(branches)[0]
    if task.criterion != "gain_ratio" or not weights.any():
        return gain, 0.0
    if recipe.search.missing_in_ratio:
        weights = np.append(weights, batch.nodes.weight[node] - task.weight_and_impurity(known[None])[0][0])
    return gain, intrinsic_value(weights)


def _log_alternatives(batch: MemoryBatch, node: int, split: Any, n_groups: int) -> float:
    """The logarithm of the number of splits like this one that its column has at a node."""
    source, position = batch.source, int(split["column"])
    column, recipe, kind = source.schema.columns[position], source.recipe, split["kind"]
    rows = batch.slots.rows[slice(*batch.slots.spans[node])]
    values = np.sort(source.values[:, position] if len(rows) == len(source.values) else source.values[rows, position])
    known = values[: values.searchsorted(np.nan)]
    if recipe.survey is not None and column.kind != "category":
        known = np.searchsorted(recipe.survey.cuts[position], known)
    n_values = int(np.count_nonzero(known[1:] != known[:-1])) + bool(len(known))
    missing = bool(split["learned"]) and len(known) < len(values)
    if kind == EACH_LEVEL or split["rest"] != NO_BRANCH:
        return math.log(1 + n_values * missing)
    ordered = kind in CUTS or (kind == PRESENCE and column.has_order)
    if ordered or kind == GROUPS or recipe.categorical_splits == "subset":
        return log_groupings(n_values, n_groups, ordered=ordered, missing=missing)
    # One level against the rest. With two levels, both give the same split.
    return math.log(max(1, (n_values if n_values > 2 else n_values - 1) * (1 + missing) + missing))


def significance_of(
    batch: MemoryBatch, node: int, split: Splits, tester: GroupTester
) -> tuple[Significance, Significance]:
    """The test of one split at one node, before and after Bonferroni's adjustment for its column's search."""
    _, branches = _searched_sums(batch, node, split)
    n_groups = int(np.count_nonzero(tester.task.weight_and_impurity(branches)[0]))
    if n_groups < 2:
        test, log_multiplier = tester.test(batch.nodes.sums[[node]]), 0.0
    else:
        test, log_multiplier = tester.test(branches), _log_alternatives(batch, node, split.chosen[0], n_groups)
    return test, test.adjusted(log_multiplier)
