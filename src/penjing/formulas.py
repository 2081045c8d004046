"""The split formulas of Zhou's *Machine Learning*, chapter 4, written to be read and to check calculations by hand.

Each takes a column of values and the rows' classes, as lists, arrays or series, and optional row weights.
A missing value is None or NaN. With `threshold`, a numeric column is split into the values up to it and the rest.

>>> ears = ["pointy"] * 5 + ["floppy"] * 5
>>> cat = ["yes", "yes", "yes", "yes", "no", "yes", "no", "no", "no", "no"]
>>> entropy(cat), round(gain(ears, cat), 2)
(1.0, 0.28)
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from math import inf, log2
from numbers import Real
from typing import Any

from penjing.errors import Error, quoted
from penjing.messages import tr
from penjing.readers.cells import plain

__all__ = ["entropy", "gain", "gain_ratio", "gini", "gini_index", "intrinsic_value"]

Cells = Iterable[Any]
Weights = Iterable[float] | None
Rows = list[tuple[Any, Any, float]]  # Value, class, weight.


def entropy(classes: Cells, *, weights: Weights = None) -> float:
    """Ent(D) = -Σ p_k log2 p_k, in bits, where 0 log 0 = 0."""
    return _entropy(_rows(None, classes, weights))


def gini(classes: Cells, *, weights: Weights = None) -> float:
    """Gini(D) = 1 - Σ p_k²."""
    return _gini(_rows(None, classes, weights))


def gain(values: Cells, classes: Cells, *, weights: Weights = None, threshold: float | None = None) -> float:
    """Gain(D, a) = ρ (Ent(D~) - Σ |D~v| / |D~| Ent(D~v)), where D~ is the rows with a value and ρ is their share."""
    rows = _rows(values, classes, weights)
    branches = _branches(rows, threshold)
    known = [row for branch in branches for row in branch]
    return _weight(known) / _weight(rows) * (_entropy(known) - _weighted_mean(branches, _entropy))


def intrinsic_value(values: Cells, *, weights: Weights = None, threshold: float | None = None) -> float:
    """IV(a) = -Σ |Dv| / |D| log2 (|Dv| / |D|), over the rows with a value."""
    branches = _branches(_rows(values, None, weights), threshold)
    return _entropy([(None, v, _weight(branch)) for v, branch in enumerate(branches)])


def gain_ratio(values: Cells, classes: Cells, *, weights: Weights = None, threshold: float | None = None) -> float:
    """Gain_ratio(D, a) = Gain(D, a) / IV(a); 0 if the column has one value."""
    values, weights = _cells(values), None if weights is None else _cells(weights)
    split_information = intrinsic_value(values, weights=weights, threshold=threshold)
    if not split_information:
        return 0.0
    return gain(values, classes, weights=weights, threshold=threshold) / split_information


def gini_index(values: Cells, classes: Cells, *, weights: Weights = None, threshold: float | None = None) -> float:
    """Gini_index(D, a) = Σ |Dv| / |D| Gini(Dv), over the rows with a value."""
    return _weighted_mean(_branches(_rows(values, classes, weights), threshold), _gini)


def _entropy(rows: Rows) -> float:
    return sum((p * log2(1 / p) for p in _shares(rows)), 0.0)


def _gini(rows: Rows) -> float:
    return 1 - sum(p**2 for p in _shares(rows))


def _weight(rows: Rows) -> float:
    return sum(weight for _, _, weight in rows)


def _shares(rows: Rows) -> list[float]:
    by_class: dict[Any, float] = defaultdict(float)
    for _, label, weight in rows:
        by_class[label] += weight
    total = _weight(rows)
    return [weight / total for weight in by_class.values()]


def _weighted_mean(branches: list[Rows], impurity: Callable[[Rows], float]) -> float:
    total = sum(map(_weight, branches))
    return sum((_weight(branch) / total * impurity(branch) for branch in branches), 0.0)


def _branches(rows: Rows, threshold: float | None) -> list[Rows]:
    """Group the rows that have a value, by that value or by its side of the threshold."""
    if threshold is not None and not (isinstance(threshold, Real) and threshold == threshold):
        raise Error(tr("threshold must be a number, not {value}.", value=quoted(threshold)))
    branches = defaultdict(list)
    for row in rows:
        if (value := row[0]) is None:
            continue
        if threshold is not None and not isinstance(value, Real):
            raise Error(tr("A threshold cuts numbers, and the column holds {value}.", value=quoted(value)))
        branches[value if threshold is None else value <= threshold].append(row)
    return list(branches.values())


def _cells(column: Cells) -> list[Any]:
    if isinstance(column, Mapping) or hasattr(column, "columns"):
        raise Error(
            tr(
                "A formula takes one column, with a value per row, and not a table or a dict. "
                "For counts, pass the classes with `weights`: entropy(['yes', 'no'], weights=[9, 5])."
            )
        )
    try:
        return [plain(cell) for cell in (column.to_pylist() if hasattr(column, "to_pylist") else column)]
    except TypeError:
        raise Error(tr("A formula takes a column of single values, not {value}.", value=quoted(column))) from None


def _rows(values: Cells | None, classes: Cells | None, weights: Weights) -> Rows:
    """The rows that have a class and some weight."""
    columns = [None if column is None else _cells(column) for column in (values, classes, weights)]
    lengths = {len(column) for column in columns if column is not None}
    if len(lengths) != 1:
        raise Error(
            tr(
                "The values, classes and weights must be equally long, and their lengths are {lengths}.",
                lengths=sorted(lengths),
            )
        )
    n_rows = lengths.pop()
    rows = list(zip(*(column or [1] * n_rows for column in columns), strict=True))
    if not all(isinstance(weight, Real) and 0 <= float(weight) < inf for _, _, weight in rows):
        raise Error(tr("Every weight must be a number of 0 or more."))
    if rows := [row for row in rows if row[1] is not None and row[2] > 0]:
        return rows
    raise Error(tr("There is no row with a class and some weight."))
