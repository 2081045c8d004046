"""Bring in a tree that scikit-learn fitted. Only its arrays are read, so scikit-learn is not imported."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.decision_tree import DecisionTree
from penjing.errors import Error, counted, quoted, warn
from penjing.kernels.records import AT_MOST, BLANK_SPLIT, PRESENCE, TOLERANCE
from penjing.tables.raw import default_names, plain
from penjing.tree.loss import Floats, Indices, Objective
from penjing.tree.schema import Column, Schema
from penjing.tree.splits import N_RIVALS, Splits
from penjing.tree.tree import Origin, Tree


def from_sklearn(fitted_tree: Any, features: Sequence[str] | None = None, target: str = "target") -> DecisionTree:
    """A fitted scikit-learn decision tree as a `DecisionTree` with the same predictions and node ids.

    scikit-learn rounds a value to float32 before it compares. Each threshold is moved to where that rounding turns,
    so the printed rule is the one that runs. `features` and `target` name the columns.
    """
    arrays = _arrays(fitted_tree)
    schema = _schema(fitted_tree, features, target)
    order = [0]
    for node in order:
        if arrays.children_left[node] >= 0:
            order += [arrays.children_left[node], arrays.children_right[node]]
    ids = np.array(order, np.intp)
    is_split = arrays.children_left[ids] >= 0
    if schema.regression:
        objective, sums = Objective("squared_error", 0), _regression_sums(arrays, ids, fitted_tree.criterion)
    else:
        objective = Objective("gini" if fitted_tree.criterion == "gini" else "entropy", len(schema.target.levels))
        sums = _class_sums(arrays, objective)
    splits = _splits(arrays, ids[is_split], objective.weigh(sums)[1])
    split_of = np.where(is_split, is_split.cumsum() - 1, -1)
    origin = Origin({"algorithm": "scikit-learn", "criterion": objective.criterion})
    return DecisionTree(Tree(schema, objective, splits, split_of, sums[ids], ids, origin))


def _arrays(fitted_tree: Any) -> Any:
    arrays: Any = getattr(fitted_tree, "tree_", None)
    if isinstance(arrays, DecisionTree):
        raise Error("This estimator is penjing's own. Its tree is `.tree_`.")
    if not hasattr(arrays, "children_left"):
        raise Error(
            f"from_sklearn takes a fitted scikit-learn decision tree, and this {type(fitted_tree).__name__} has no "
            "tree. Fit it first; or pass `pipeline[-1]`, `search.best_estimator_` or `forest.estimators_[0]`."
        )
    if arrays.n_outputs != 1:
        raise Error(f"This tree predicts {arrays.n_outputs} targets, and penjing's predict one. Fit a tree for each.")
    if (arrays.weighted_n_node_samples <= 0).any() or (hasattr(fitted_tree, "classes_") and (arrays.value < 0).any()):
        raise Error("This tree was fitted with negative weights, which penjing does not take. Fit it without them.")
    return arrays


def _schema(fitted_tree: Any, features: Sequence[str] | None, target: str) -> Schema:
    count = fitted_tree.tree_.n_features
    given = getattr(fitted_tree, "feature_names_in_", None) if features is None else features
    names = default_names(count) if given is None else [str(name) for name in np.atleast_1d(np.array(given, object))]
    if len(names) != count or len(set(names)) != count:
        raise Error(
            f"`features` must give {counted(count, 'different name')}, one for each column, not {quoted(names)}."
        )
    if not isinstance(target, str):
        raise Error(f"`target` is the name to show for what the tree predicts, not {quoted(target)}.")
    classes = tuple(map(plain, getattr(fitted_tree, "classes_", ())))
    predicted = Column(target, "category" if classes else "number", classes)
    return Schema(tuple(Column(name, "number") for name in names), predicted, tuple(names), named=given is not None)


def _class_sums(arrays: Any, objective: Objective) -> Floats:
    shares = arrays.value[:, 0] / arrays.value[:, 0].sum(axis=1, keepdims=True)
    sums = shares * arrays.weighted_n_node_samples[:, None]
    sums = np.where(np.isclose(sums, sums.round(), rtol=1e-14, atol=0), sums.round(), sums)
    # scikit-learn lets rounding settle what penjing calls a tie, so its winner is put just clear of one.
    winners = arrays.value[:, 0].argmax(axis=1)
    tied = np.flatnonzero(objective.labels(sums) != winners)
    sums[tied, winners[tied]] *= 1 + 2 * TOLERANCE
    return sums


def _regression_sums(arrays: Any, order: Indices, criterion: object) -> Floats:
    weights, means = arrays.weighted_n_node_samples, arrays.value[:, 0, 0]
    if criterion in ("squared_error", "friedman_mse"):
        return np.stack([weights, means, np.maximum(arrays.impurity, 0) * weights], axis=1)
    warn(
        f"A tree fitted by {quoted(criterion)} does not keep its squared errors. Its predictions are the same here, "
        "but training errors leave out the spread within leaves. Use `evaluate` for the true ones."
    )
    squares = np.zeros(len(order))
    for node in order[arrays.children_left[order] >= 0][::-1]:
        children = [arrays.children_left[node], arrays.children_right[node]]
        squares[node] = np.sum(squares[children] + weights[children] * (means[children] - means[node]) ** 2)
    return np.stack([weights, means, squares], axis=1)


def _last_before_rounding_up(thresholds: Floats) -> Floats:
    """For each threshold, the greatest double whose float32 is at most that."""
    below: NDArray[Any] = thresholds.astype(np.float32)
    below = np.where(below > thresholds, np.nextafter(below, -np.inf), below)
    halfway = (below.astype(float) + np.nextafter(below, np.inf).astype(float)) / 2
    return np.where(halfway.astype(np.float32) == below, halfway, np.nextafter(halfway, -np.inf))


def _splits(arrays: Any, nodes: Indices, impurities: Floats) -> Splits:
    left, right, weights = arrays.children_left[nodes], arrays.children_right[nodes], arrays.weighted_n_node_samples
    # An infinite threshold is scikit-learn's way to part missing values from all others.
    presence, missing_left = np.isinf(arrays.threshold[nodes]), arrays.missing_go_to_left[nodes].astype(bool)
    rules = np.full(len(nodes), BLANK_SPLIT)
    rules["kind"] = np.where(presence, PRESENCE, AT_MOST)
    rules["threshold"][~presence] = _last_before_rounding_up(arrays.threshold[nodes[~presence]])
    rules["column"], rules["branches"], rules["missing"] = arrays.feature[nodes], 2, ~missing_left
    # Where training saw no missing values, they go with the greater number of rows.
    rules["learned"] = presence | (missing_left != (arrays.n_node_samples[left] > arrays.n_node_samples[right]))
    after = (weights[left] * impurities[left] + weights[right] * impurities[right]) / weights[nodes]
    rules["gain"] = np.maximum(impurities[nodes] - after, 0)
    return replace(Splits.join([]), rules=rules[:, None], rivals=np.full((len(nodes), N_RIVALS), BLANK_SPLIT))
