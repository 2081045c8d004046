"""Score each level of a category against the rest, for the worked steps. The search itself keeps only the best."""

from functools import partial
from itertools import accumulate

import numpy as np

from penjing.arrays import Floats
from penjing.grow.source import Batch
from penjing.tasks import Task
from penjing.tree.splits import Splits
from penjing.tree.trace import LevelScores


def _pooled(task: Task, first: Floats, second: Floats) -> Floats:
    """The sums of two groups of rows taken together, either of which may be empty."""
    return task.pooled(first, second) if first.any() and second.any() else first + second


def _sums_of_the_rest(task: Task, sums: Floats) -> Floats:
    """For each group, the sums of all the others. A regression's sums cannot be subtracted without losing digits."""
    pool, empty = partial(_pooled, task), np.zeros(sums.shape[1])
    before = list(accumulate(sums[:-1], pool, initial=empty))
    after = list(accumulate(sums[:0:-1], pool, initial=empty))
    return np.array(list(map(pool, before, reversed(after))))


def level_scores(
    task: Task, batch: Batch, node: int, column: int, n_levels: int, *, places_missing: bool
) -> LevelScores | None:
    """The scores of the levels that a node's rows have, or None unless they have at least two.

    With `places_missing`, the rows with no value join whichever side scores better. Otherwise they are left out, and
    the gain is lowered in proportion.
    """
    each_level = Splits.grouping(column, {code: code for code in range(n_levels)}).sending_missing_to(n_levels)
    sums = batch.branch_sums(node, each_level)[1]
    codes = np.flatnonzero(task.weight_and_impurity(sums[:-1])[0])
    if len(codes) < 2:
        return None
    own, missing = sums[codes], sums[-1] if places_missing else np.zeros(sums.shape[1])
    rest = _sums_of_the_rest(task, own)

    def with_missing(sides: Floats) -> Floats:
        return np.array([_pooled(task, side, missing) for side in sides]) if missing.any() else sides

    after = np.minimum(
        task.total_impurity(with_missing(own)) + task.total_impurity(rest),
        task.total_impurity(own) + task.total_impurity(with_missing(rest)),
    )
    known = with_missing(_pooled(task, own[0], rest[0])[None])
    known_weight, node_weight = task.effective_weight(known)[0], task.effective_weight(batch.nodes.sums[[node]])[0]
    gains = (task.total_impurity(known)[0] - after).clip(0) / (node_weight or 1)
    return LevelScores(codes, after / (known_weight or 1), gains, placed_missing=bool(missing.any()))
