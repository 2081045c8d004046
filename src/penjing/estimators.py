"""scikit-learn estimators that wrap `penjing.fit`.

Where the two have different conventions, these follow scikit-learn's. Pickled estimators name this module.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np
from numpy.typing import NDArray

from penjing.analysis.importances import gain_importances
from penjing.api.decision_tree import DecisionTree
from penjing.api.fit import fit
from penjing.errors import Error, quoted
from penjing.messages import tr
from penjing.options import ClassOptions, Options, ReadingOptions, TreeOptions, resolution
from penjing.options.keywords import ClassifierKeywords, RegressorKeywords
from penjing.readers.frames import from_python
from penjing.readers.raw import RawTable
from penjing.readers.series import index_of, warn_if_misaligned
from penjing.tree import routing

try:
    from scipy.sparse import csr_matrix
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data
except ImportError as error:
    raise ImportError(tr("TreeClassifier and TreeRegressor need scikit-learn: pip install scikit-learn")) from error


@dataclass(frozen=True)
class _NamedTarget:
    """A validated target array, with the name that the tree prints for it."""

    cells: NDArray[Any]
    name: object
    index: Any

    def __array__(self, dtype: None = None, copy: None = None) -> NDArray[Any]:
        return self.cells


class _TreeEstimator(BaseEstimator):  # type: ignore[misc]
    """What the classifier and the regressor share."""

    tree_: DecisionTree

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _table(self, X: Any, *, reset: bool) -> RawTable:
        """Validate the rows as scikit-learn does. `reset` records their columns, and is for `fit`."""
        if not hasattr(X, "columns"):
            # A list is kept as objects, because NumPy would turn the numbers in a list that also has text into text.
            X = check_array(X, dtype=object if isinstance(X, list) else None, ensure_all_finite=False, estimator=self)
        validate_data(self, X, reset=reset, skip_check_array=True)
        table = from_python(X, ReadingOptions(header_row=0))
        # After fitting, scikit-learn has checked the names, and columns are matched by position.
        table.named &= reset
        table.in_training_order = True
        return table

    def _target(self, y: Any, dtype: Any) -> _NamedTarget:
        if y is None:
            raise Error(
                tr("{estimator} requires y to be passed, but the target y is None.", estimator=type(self).__name__)
            )
        # scikit-learn would turn pandas' nullable integers and booleans into floats.
        labels = y.to_numpy() if hasattr(y, "hasnans") and not y.hasnans else y
        cells = column_or_1d(check_array(labels, ensure_2d=False, dtype=dtype, input_name="y"), warn=True)
        return _NamedTarget(cells, getattr(y, "name", None), index_of(y))

    def _fit(self, table: RawTable, y: _NamedTarget, sample_weight: Any, **fixed: Any) -> Self:
        options = Options.checked(self.get_params(deep=False) | fixed)
        options = options.without(resolution.unused(options))
        if isinstance(sample_weight, str):
            raise Error(
                tr(
                    "An estimator takes {option.sample_weight} as a number per row, not the name {name}.",
                    name=quoted(sample_weight),
                )
            )
        if sample_weight is not None:
            warn_if_misaligned(table, "sample_weight", sample_weight)
            sample_weight = np.asarray(sample_weight, dtype=float)
            if sample_weight.ndim == 0:
                sample_weight = np.full(table.n_rows, sample_weight)
            elif np.isclose(sample_weight.sum(), 1) and sample_weight.max() < 1:
                # Boosting passes weights that sum to 1, but limits such as min_samples_leaf treat a weight as a count.
                sample_weight = sample_weight * table.n_rows
        self.tree_ = fit(table, y, **(vars(options) | {"sample_weight": sample_weight}))
        return self

    def _rows(self, X: Any) -> RawTable:
        check_is_fitted(self)
        return self._table(X, reset=False)

    def apply(self, X: Any) -> NDArray[np.intp]:
        """The id of each row's leaf in `tree_`."""
        rows = self._rows(X)
        return self.tree_.apply(rows, n_jobs=self.n_jobs)

    def decision_path(self, X: Any) -> csr_matrix:
        """A sparse matrix with a 1 at (i, j) if row i passes through the node of `tree_` whose id is j.

        Pruning leaves gaps in the ids, and their columns are all 0. A row that goes down several branches at a missing
        value has a 1 at every node that it reaches, so it marks the leaf from `apply` and some other leaves too.
        """
        rows = self._rows(X)
        tree, values = self.tree_._tree, self.tree_._encoder({}).values(rows)
        visits = routing.visits(tree, values, leaves_only=False)
        row_numbers, nodes, _ = map(np.concatenate, zip(*visits, strict=True))
        ones = np.ones(len(nodes), np.intp)
        return csr_matrix((ones, (row_numbers, tree.ids[nodes])), shape=(len(values), tree.ids.max() + 1))

    def get_depth(self) -> int:
        """The largest number of splits from the root to a leaf."""
        check_is_fitted(self)
        return self.tree_.depth

    def get_n_leaves(self) -> int:
        """The number of leaves, including those that no training row reached."""
        check_is_fitted(self)
        return self.tree_.n_leaves

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each input column's share of the tree's total impurity decrease."""
        check_is_fitted(self)
        tree = self.tree_._tree
        by_name = dict(zip(self.tree_.features, gain_importances(tree), strict=True))
        return np.array([by_name.get(name, 0.0) for name in tree.schema.inputs])


@dataclass(kw_only=True, eq=False, repr=False)
class TreeClassifier(ClassifierMixin, _TreeEstimator, ClassOptions, TreeOptions):  # type: ignore[misc]
    """A classification tree for scikit-learn, which takes text and missing values as they come.

    The parameters are the options of `penjing.fit`, and the fitted `DecisionTree` is `tree_`.
    """

    # The dataclass makes the real constructor. A type checker would let that one take any keyword, because
    # scikit-learn's base classes have no types.
    if TYPE_CHECKING:

        def __init__(self, **options: Unpack[ClassifierKeywords]) -> None: ...

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the tree."""
        table, y = self._table(X, reset=True), self._target(y, dtype=None)
        check_classification_targets(y.cells)
        self.classes_ = np.unique(y.cells)
        factors: Any = self.class_weight
        if isinstance(factors, dict) and factors.keys() >= set(self.classes_):
            # A fold may lack a rare class. As in scikit-learn, a weight for it is allowed if all the others have one.
            factors = {label: factors[label] for label in self.classes_.tolist()}
        fixed = {"task": "classification", "classes": self.classes_, "class_weight": factors}
        if self.monotonic_cst is not None and self.event is None and len(self.classes_) == 2:
            fixed["event"] = self.classes_[1]  # In scikit-learn, constraints are on the later class's probability.
        return self._fit(table, y, sample_weight, **fixed)

    def predict(self, X: Any) -> NDArray[Any]:
        """Predict each row's class."""
        rows = self._rows(X)
        return self.tree_.predict(rows, n_jobs=self.n_jobs).astype(self.classes_.dtype)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Predict each row's probability of each of `classes_`."""
        rows = self._rows(X)
        return self.tree_.predict_proba(rows, n_jobs=self.n_jobs)

    def predict_log_proba(self, X: Any) -> NDArray[np.float64]:
        """The natural logarithm of `predict_proba`, which is -inf where a probability is 0."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))


@dataclass(kw_only=True, eq=False, repr=False)
class TreeRegressor(RegressorMixin, _TreeEstimator, TreeOptions):  # type: ignore[misc]
    """A regression tree for scikit-learn, which takes text and missing values as they come.

    The parameters are the options of `penjing.fit`, and the fitted `DecisionTree` is `tree_`.
    """

    if TYPE_CHECKING:

        def __init__(self, **options: Unpack[RegressorKeywords]) -> None: ...

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the tree."""
        return self._fit(self._table(X, reset=True), self._target(y, dtype=float), sample_weight, task="regression")

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Predict each row's number."""
        rows = self._rows(X)
        return self.tree_.predict(rows, n_jobs=self.n_jobs)
