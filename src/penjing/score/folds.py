"""Draw stratified folds and hold-outs of rows in memory."""

from typing import Any

import numpy as np

from penjing.arrays import Indices, Mask
from penjing.errors import Error, warn
from penjing.messages import Option, tr
from penjing.score.trial import MIN_ROWS_TO_SCORE
from penjing.tables.examples import Examples

# The training rows and the test rows: masks, or in a table of counts, how much of each row's count they get.
Fold = tuple[Mask, Mask] | tuple[Indices, Indices]

# Counts that add up to more than this are not dealt out one by one. Each is divided at random, which is then as even.
MAX_DEALT = 1 << 20
# Whole weights may not be counts if they have this mean, and this share of the first rows have distinct features.
DOUBTFUL_MEAN_COUNT, DOUBTFUL_DISTINCT_SHARE, ROWS_TO_CHECK = 10, 0.95, 20_000


def warn_if_not_counts(examples: Examples) -> None:
    """Warn if large whole weights look like survey weights or exposures, which folds must not divide.

    A table of counts lists the same features once for each outcome. If hardly any are repeated, it is another kind.
    """
    if examples.n_counted < DOUBTFUL_MEAN_COUNT * len(examples):
        return
    rows = examples.values[:ROWS_TO_CHECK]
    if len(rows) >= MIN_ROWS_TO_SCORE and len({row.tobytes() for row in rows}) >= DOUBTFUL_DISTINCT_SHARE * len(rows):
        warn(
            tr(
                "The weights in {option.sample_weight} are whole numbers, so each is taken as a count of separate "
                "cases, and is shared between training and testing. If they are survey weights, exposures or amounts, "
                "that gives too large a tree and too good a score: divide them by their mean."
            )
        )


def _stratified_order(examples: Examples, seed: int) -> Indices:
    """The rows shuffled, and then grouped by stratum. A row comes as often as it counts."""
    order = np.random.default_rng(seed).permutation(examples.n_counted)
    if examples.counts is not None:
        order = np.arange(len(examples)).repeat(examples.counts)[order]
    return order[np.argsort(examples.schema.task.strata(examples.targets)[order], kind="stable")]


def _fold_testing(examples: Examples, tested: Indices) -> Fold:
    """The fold that tests on so much of each row's count."""
    if examples.counts is None:
        return tested == 0, tested > 0
    return examples.counts - tested, tested


def check_holdout(share: float, n_held: int, n_rows: int) -> None:
    """Refuse a hold-out that has no rows, or that leaves none."""
    parts = {"share": Option("validation", share), "count": n_rows}
    if n_held == 0:
        raise Error(tr("{share} of {count:,} rows leaves no rows to validate on.", **parts))
    if n_held == n_rows:
        raise Error(tr("{share} of {count:,} rows leaves no rows to train on.", **parts))


def hold_out(examples: Examples, share: float, seed: int) -> Fold:
    """Hold out a share of the rows, with the same share of every class."""
    n_rows = examples.n_counted
    count = round(share * n_rows)
    check_holdout(share, count, n_rows)
    warn_if_not_counts(examples)
    if examples.counts is not None and n_rows > MAX_DEALT:
        return _fold_testing(examples, np.random.default_rng(seed).binomial(examples.counts, share))
    held = _stratified_order(examples, seed)[((np.arange(count) + 0.5) * n_rows / count).astype(np.intp)]
    return _fold_testing(examples, np.bincount(held, minlength=len(examples)))


def _given_folds(examples: Examples, cv: Any) -> list[Fold]:
    """The folds of a splitter, or of pairs of indices into the user's table, which may have had more rows."""
    is_splitter = hasattr(cv, "split")
    kept = np.ones(len(examples), bool) if examples.kept is None or is_splitter else examples.kept
    given = []
    try:
        for pair in cv.split(examples.values, examples.targets) if is_splitter else cv:
            train, test = np.zeros((2, len(kept)), bool)
            train_rows, test_rows = (np.asarray(rows, dtype=None if len(rows) else np.intp) for rows in pair)
            train[train_rows] = test[test_rows] = True
            given.append((train[kept], test[kept]))
    except (TypeError, ValueError, IndexError) as error:
        raise Error(
            tr(
                "{option.cv} must give (train, test) pairs of row indices below {count:,}: {cause}",
                count=len(kept),
                cause=str(error),
            )
        ) from None
    if any((train & test).any() for train, test in given):
        raise Error(tr("{option.cv} has a fold that tests on rows that it trains on."))
    usable: list[Fold] = [(train, test) for train, test in given if train.any() and test.any()]
    if not usable:
        raise Error(tr("{option.cv} gives no fold with rows both to train on and to test on."))
    return usable


def folds(examples: Examples, cv: Any, seed: int) -> list[Fold]:
    """The folds that `cv` gives: a number of stratified folds, a splitter, or pairs of indices. One row has none."""
    if not isinstance(cv, int):
        return _given_folds(examples, cv)
    if (count := min(cv, examples.n_counted)) < 2:
        return []
    warn_if_not_counts(examples)
    if examples.counts is not None and examples.n_counted > MAX_DEALT:
        tested = np.random.default_rng(seed).multinomial(examples.counts, np.full(count, 1 / count))
        return [_fold_testing(examples, counts) for counts in tested.T if counts.any()]
    order = _stratified_order(examples, seed)
    return [_fold_testing(examples, np.bincount(order[fold::count], minlength=len(examples))) for fold in range(count)]
