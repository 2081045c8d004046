"""Draw rows to hold out, with every class in its due share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.errors import Error
from penjing.tables.examples import Examples
from penjing.tree.loss import Indices

Mask = NDArray[np.bool_]
Fold = tuple[Mask, Mask]


def _dealing_order(examples: Examples, seed: int) -> Indices:
    """The rows shuffled, and then grouped by class."""
    order = np.random.default_rng(seed).permutation(len(examples))
    return order if examples.schema.regression else order[np.argsort(examples.targets[order], kind="stable")]


def held_out(examples: Examples, share: float, seed: int) -> Mask:
    """Mark a share of the rows, taken evenly along the dealing order."""
    n_rows = len(examples)
    count = round(share * n_rows)
    if not 0 < count < n_rows:
        raise Error(f"validation={share:g} of {n_rows:,} rows leaves no rows to {'train' if count else 'validate'} on.")
    held = np.zeros(n_rows, bool)
    held[_dealing_order(examples, seed)[((np.arange(count) + 0.5) * n_rows / count).astype(np.intp)]] = True
    return held


def folds(examples: Examples, cv: Any, seed: int) -> list[Fold]:
    """(training, test) masks from a number of folds, a splitter, or pairs of indices into the user's table."""
    n_rows = len(examples)
    if isinstance(cv, int):
        count = min(cv, n_rows)
        fold_of = np.empty(n_rows, np.intp)
        fold_of[_dealing_order(examples, seed)] = np.arange(n_rows) % count
        return [(fold_of != fold, fold_of == fold) for fold in range(count if count > 1 else 0)]

    kept = examples.kept if examples.kept is not None and not hasattr(cv, "split") else np.ones(n_rows, bool)
    found = []
    try:
        for pair in cv.split(examples.values, examples.targets) if hasattr(cv, "split") else cv:
            train, test = np.zeros((2, len(kept)), bool)
            train_rows, test_rows = (np.asarray(rows, dtype=None if len(rows) else np.intp) for rows in pair)
            train[train_rows] = test[test_rows] = True
            found.append((train[kept], test[kept]))
    except (TypeError, ValueError, IndexError) as error:
        raise Error(f"cv must give (train, test) pairs of row indices below {len(kept):,}: {error}") from None
    if any((train & test).any() for train, test in found):
        raise Error("cv has a fold that tests on rows that it trains on.")
    usable = [(train, test) for train, test in found if train.any() and test.any()]
    if not usable:
        raise Error("cv gives no fold with rows both to train on and to test on.")
    return usable
