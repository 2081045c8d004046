"""Warn of a feature that is the target again, which makes a tree perfect in training and useless afterwards."""

from collections.abc import Sequence

import numpy as np

from penjing.arrays import Floats
from penjing.column import Column, text_of
from penjing.errors import quoted, warn
from penjing.messages import tr
from penjing.readers.cells import folded
from penjing.tables.levels import truth_of

# Fewer rows may agree by chance.
MIN_ROWS = 10
MIN_NAME_LENGTH = 2


def _meaning(column: Column, value: float) -> str | bool:
    label = column.decode(value)
    return folded(text_of(label)) if (truth := truth_of(label)) is None else truth


def _is_copy(column: Column, values: Floats, target: Column, targets: Floats) -> bool:
    """Whether a column says the same as the target wherever it has a value, or stands for it under a like name."""
    known = ~np.isnan(values)
    values, targets = values[known], targets[known]
    if len(targets) < max(MIN_ROWS, len(known) / 2) or targets.min() == targets.max():
        return False
    if target.kind == "number":
        return column.kind == "number" and bool((values == targets).all())
    # If they go one to one, any row of a class shows the value of all its rows.
    classes = targets.astype(np.intp)
    by_class = np.full(len(target.levels), np.nan)
    by_class[classes] = values
    pairs = [(code, value) for code, value in enumerate(by_class.tolist()) if value == value]
    if (by_class[classes] != values).any() or len({value for _, value in pairs}) < len(pairs):
        return False
    shorter, longer = sorted([folded(column.name), folded(target.name)], key=len)
    has_like_name = len(shorter) >= MIN_NAME_LENGTH and shorter in longer
    return has_like_name or all(_meaning(target, code) == _meaning(column, value) for code, value in pairs)


def _candidates(values: Floats, target: Column, targets: Floats) -> list[int]:
    """The columns whose first rows equal a numeric target's, or repeat where the classes do. This rules out most."""
    first, first_targets = values[: 10 * MIN_ROWS], targets[: 10 * MIN_ROWS, None]
    if target.kind == "number":
        return np.flatnonzero(((first == first_targets) | np.isnan(first)).all(axis=0)).tolist()
    agrees = (first[1:] == first[:-1]) == (first_targets[1:] == first_targets[:-1])
    return np.flatnonzero((agrees | np.isnan(first[1:]) | np.isnan(first[:-1])).all(axis=0)).tolist()


def warn_of_target_copies(columns: Sequence[Column], values: Floats, target: Column, targets: Floats) -> None:
    """Warn of each feature that is a copy of the target. No target may be missing."""
    for j in _candidates(values, target, targets):
        column = columns[j]
        if _is_copy(column, values[:, j], target, targets):
            warn(
                tr(
                    "Column {name} is a copy of the target {target}, which gives the answer away. "
                    "Leave it out with {option.ignore}, or name it in {option.features} to confirm.",
                    name=quoted(column.name),
                    target=quoted(target.name),
                )
            )


def warn_of_target_among_features(target: str, features: list[str]) -> bool:
    """Warn if a target that was given as a named series is also among the features, and say whether it is."""
    if target in features:
        warn(
            tr(
                "The target {name} is also a column to learn from, which gives the answer away. "
                "Leave it out with {option.ignore}, or name it in {option.features} to confirm.",
                name=quoted(target),
            )
        )
    return target in features
