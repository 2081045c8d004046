"""Import a tree that scikit-learn fitted. Only its arrays are read, so scikit-learn is not imported."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.api.decision_tree import DecisionTree
from penjing.arrays import Floats, Indices
from penjing.column import Column
from penjing.errors import Error, quoted, warn
from penjing.kernels.records import AT_MOST, BLANK_SPLIT, PRESENCE, TOLERANCE
from penjing.messages import tr, trn
from penjing.readers.cells import plain
from penjing.readers.column_names import default_names
from penjing.tasks import Task, task_for
from penjing.tree.fit_info import FitInfo
from penjing.tree.operations import with_default_event
from penjing.tree.schema import Schema
from penjing.tree.splits import N_RIVALS, Splits
from penjing.tree.tree import Tree


def from_sklearn(fitted_tree: Any, features: Sequence[str] | None = None, target: str = "target") -> DecisionTree:
    """Convert a fitted scikit-learn decision tree to a `DecisionTree` with the same predictions and node ids.

    scikit-learn rounds a value to float32 before comparing it with a threshold. Each threshold is adjusted to allow
    for that, so the printed rule is the one that runs. `features` and `target` name the columns.
    """
    arrays = _arrays(fitted_tree)
    schema = _schema(fitted_tree, features, target)
    ids = _breadth_first_ids(arrays)
    is_split = arrays.children_left[ids] >= 0
    task, sums = _NODE_STATISTICS[schema.task.name](arrays, schema.target, fitted_tree.criterion)
    split_of = np.where(is_split, is_split.cumsum() - 1, -1)
    # scikit-learn does not keep its sample weights or class weights, so they cannot be told from counts, or undone.
    is_weighted = bool((arrays.weighted_n_node_samples != arrays.n_node_samples).any())
    row_weight = float(arrays.weighted_n_node_samples[0] / arrays.n_node_samples[0]) if is_weighted else None
    info = FitInfo(
        {"algorithm": "scikit-learn", "criterion": task.criterion}, row_weight=row_weight, weighted=is_weighted
    )
    tree = Tree(schema, task, _splits(arrays, ids[is_split]), split_of, sums[ids], ids, info)
    if getattr(fitted_tree, "class_weight", None) is not None:
        tree = tree.with_task(
            replace(task, event=task.default_event(_unweighted_totals(tree, arrays.n_node_samples[ids])))
        )
    return DecisionTree(with_default_event(_with_gains(tree)))


def _breadth_first_ids(arrays: Any) -> Indices:
    order = [0]
    for node in order:
        if arrays.children_left[node] >= 0:
            order += [arrays.children_left[node], arrays.children_right[node]]
    return np.array(order, np.intp)


def _unweighted_totals(tree: Tree, n_rows: Indices) -> Floats:
    """Each class's number of rows, which class weights hide. A leaf's rows are a weighted sum of its counts."""
    reciprocals = np.linalg.lstsq(tree.sums[tree.is_leaf], n_rows[tree.is_leaf], rcond=None)[0]
    return np.asarray(tree.sums[0] * reciprocals).round()


def _with_gains(tree: Tree) -> Tree:
    """Fill in each split's gain, which scikit-learn does not store."""
    tests = tree.splits.tests.copy()
    tests["gain"][:, 0] = (tree.impurity_decreases / tree.task.effective_weight(tree.sums))[~tree.is_leaf]
    return replace(tree, splits=replace(tree.splits, tests=tests))


def _arrays(fitted_tree: Any) -> Any:
    """The estimator's `tree_`, if it is one that can be imported."""
    arrays: Any = getattr(fitted_tree, "tree_", None)
    if isinstance(arrays, DecisionTree):
        raise Error(tr("This estimator is penjing's own. Its tree is `.tree_`."))
    if not hasattr(arrays, "children_left"):
        raise Error(
            tr(
                "from_sklearn takes a fitted scikit-learn decision tree, and this {type} has no tree. "
                "Fit it first; or pass `pipeline[-1]`, `search.best_estimator_` or `forest.estimators_[0]`.",
                type=type(fitted_tree).__name__,
            )
        )
    if arrays.n_outputs != 1:
        raise Error(
            tr(
                "This tree predicts {count} targets, and penjing's predict one. Fit a tree for each.",
                count=arrays.n_outputs,
            )
        )
    if (arrays.weighted_n_node_samples <= 0).any() or (hasattr(fitted_tree, "classes_") and (arrays.value < 0).any()):
        raise Error(tr("This tree was fitted with negative weights, which penjing does not take. Fit it without them."))
    return arrays


def _schema(fitted_tree: Any, features: Sequence[str] | None, target: str) -> Schema:
    count = fitted_tree.tree_.n_features
    given = getattr(fitted_tree, "feature_names_in_", None) if features is None else features
    names = default_names(count) if given is None else [str(name) for name in np.atleast_1d(np.array(given, object))]
    if len(names) != count or len(set(names)) != count:
        raise Error(
            trn(
                "{option.features} must give {count:,} different name, one for each column, not {names}.",
                "{option.features} must give {count:,} different names, one for each column, not {names}.",
                count,
                names=quoted(names),
            )
        )
    if not isinstance(target, str):
        raise Error(
            tr("{option.target} is the name to show for what the tree predicts, not {value}.", value=quoted(target))
        )
    classes = tuple(map(plain, getattr(fitted_tree, "classes_", ())))
    predicted = Column(target, "category" if classes else "number", classes)
    return Schema(tuple(Column(name, "number") for name in names), predicted, tuple(names), named=given is not None)


def _class_statistics(arrays: Any, target: Column, criterion: object) -> tuple[Task, Floats]:
    task = task_for(target, "gini" if criterion == "gini" else "entropy")
    shares = arrays.value[:, 0] / arrays.value[:, 0].sum(axis=1, keepdims=True)
    sums = shares * arrays.weighted_n_node_samples[:, None]
    sums = np.where(np.isclose(sums, sums.round(), rtol=1e-14, atol=0), sums.round(), sums)
    # scikit-learn lets rounding error break what penjing treats as a tie, so its winner gets just enough extra weight.
    winners = arrays.value[:, 0].argmax(axis=1)
    tied = np.flatnonzero(task.predict_from_outputs(sums) != winners)
    sums[tied, winners[tied]] *= 1 + 2 * TOLERANCE
    return task, sums


def _regression_statistics(arrays: Any, target: Column, criterion: object) -> tuple[Task, Floats]:
    weights, means = arrays.weighted_n_node_samples, arrays.value[:, 0, 0]
    if criterion in ("squared_error", "friedman_mse"):
        return task_for(target), np.stack([weights, means, np.maximum(arrays.impurity, 0) * weights], axis=1)
    warn(
        tr(
            "A tree fitted by {criterion} does not keep its squared errors. Its predictions are the same here, "
            "but training errors leave out the spread within leaves. Use `evaluate` for the true ones.",
            criterion=quoted(criterion),
        )
    )
    order = _breadth_first_ids(arrays)
    squares = np.zeros(len(order))
    for node in order[arrays.children_left[order] >= 0][::-1]:
        children = [arrays.children_left[node], arrays.children_right[node]]
        squares[node] = np.sum(squares[children] + weights[children] * (means[children] - means[node]) ** 2)
    return task_for(target), np.stack([weights, means, squares], axis=1)


# For each task's name, the function that gives the task and each node's sums, in the order of scikit-learn's ids.
_NODE_STATISTICS: dict[str, Callable[[Any, Column, object], tuple[Task, Floats]]] = {
    "classification": _class_statistics,
    "regression": _regression_statistics,
}


def _float64_thresholds(thresholds: Floats) -> Floats:
    """For each threshold, the largest float64 that is still at most the threshold when rounded to float32."""
    below: NDArray[Any] = thresholds.astype(np.float32)
    below = np.where(below > thresholds, np.nextafter(below, -np.inf), below)
    halfway = (below.astype(float) + np.nextafter(below, np.inf).astype(float)) / 2
    return np.where(halfway.astype(np.float32) == below, halfway, np.nextafter(halfway, -np.inf))


def _splits(arrays: Any, nodes: Indices) -> Splits:
    left, right = arrays.children_left[nodes], arrays.children_right[nodes]
    # An infinite threshold is how scikit-learn separates missing values from all others.
    presence, missing_left = np.isinf(arrays.threshold[nodes]), arrays.missing_go_to_left[nodes].astype(bool)
    tests = np.full(len(nodes), BLANK_SPLIT)
    tests["kind"] = np.where(presence, PRESENCE, AT_MOST)
    tests["threshold"][~presence] = _float64_thresholds(arrays.threshold[nodes[~presence]])
    tests["column"], tests["branches"], tests["missing"] = arrays.feature[nodes], 2, ~missing_left
    # Where training saw no missing values, they go with the greater number of rows.
    tests["learned"] = presence | (missing_left != (arrays.n_node_samples[left] > arrays.n_node_samples[right]))
    return replace(Splits.join([]), tests=tests[:, None], rivals=np.full((len(nodes), N_RIVALS), BLANK_SPLIT))
