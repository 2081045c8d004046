"""scikit-learn estimators, thin over `penjing.fit`.

Where the two have different conventions, these keep scikit-learn's.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from penjing.errors import Error, quoted
from penjing.explain.importance import gain_importances
from penjing.fitting import fit
from penjing.grow import recipes
from penjing.options import ClassOptions, Options, TreeOptions
from penjing.tables.frames import from_python
from penjing.tables.raw import RawTable

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data
except ImportError as error:
    raise ImportError("TreeClassifier and TreeRegressor need scikit-learn: pip install scikit-learn") from error


@dataclass(frozen=True)
class _Target:
    """A checked target, which keeps its name for the tree to print."""

    cells: NDArray[Any]
    name: object

    def __array__(self, dtype: None = None, copy: None = None) -> NDArray[Any]:
        return self.cells


class _TreeEstimator(BaseEstimator):  # type: ignore[misc]
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _table(self, X: Any, reset: bool) -> RawTable:
        if not hasattr(X, "columns"):
            # As objects, or NumPy would turn a list's numbers into text beside its words.
            X = check_array(X, dtype=object if isinstance(X, list) else None, ensure_all_finite=False, estimator=self)
        validate_data(self, X, reset=reset, skip_check_array=True)
        table = from_python(X)
        table.named &= reset
        return table

    def _target(self, y: Any, dtype: Any) -> _Target:
        if y is None:
            raise Error(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        # scikit-learn would turn pandas' nullable integers and booleans into floats.
        labels = y.to_numpy() if hasattr(y, "hasnans") and not y.hasnans else y
        cells = column_or_1d(check_array(labels, ensure_2d=False, dtype=dtype, input_name="y"), warn=True)
        return _Target(cells, getattr(y, "name", None))

    def _fit(self, table: RawTable, y: _Target, sample_weight: Any, **fixed: Any) -> Self:
        options = Options.checked(self.get_params(deep=False) | fixed)
        options = options.without(recipes.unused(options))
        if isinstance(sample_weight, str):
            raise Error(f"An estimator takes sample_weight as a number per row, not the name {quoted(sample_weight)}.")
        if sample_weight is not None:
            sample_weight = np.asarray(sample_weight, dtype=float)
            if sample_weight.ndim == 0:
                sample_weight = np.full(table.n_rows, sample_weight)
            elif np.isclose(sample_weight.sum(), 1) and sample_weight.max() < 1:
                # Boosting passes shares, and the size limits count rows.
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

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each input column's share of the tree's fall in impurity."""
        check_is_fitted(self)
        tree = self.tree_._tree
        by_name = dict(zip((column.name for column in tree.schema.columns), gain_importances(tree), strict=True))
        return np.array([by_name.get(name, 0.0) for name in tree.schema.inputs])


@dataclass(kw_only=True, eq=False, repr=False)
class TreeClassifier(ClassifierMixin, _TreeEstimator, ClassOptions, TreeOptions):  # type: ignore[misc]
    """A classification tree for scikit-learn, which takes text and missing values as they come.

    The parameters are the options of `penjing.fit`, and the fitted `DecisionTree` is `tree_`.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the tree."""
        table, y = self._table(X, reset=True), self._target(y, dtype=None)
        check_classification_targets(y.cells)
        self.classes_ = np.unique(y.cells)
        factors: Any = self.class_weight
        if isinstance(factors, dict) and factors.keys() >= set(self.classes_):
            # A fold may lack a rare class. As in scikit-learn, its weight is no typo if all the others have one.
            factors = {label: factors[label] for label in self.classes_.tolist()}
        return self._fit(table, y, sample_weight, task="classification", classes=self.classes_, class_weight=factors)

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's class."""
        rows = self._rows(X)
        return self.tree_.predict(rows, n_jobs=self.n_jobs).astype(self.classes_.dtype)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each row's probability of each of `classes_`."""
        rows = self._rows(X)
        return self.tree_.predict_proba(rows, n_jobs=self.n_jobs)


@dataclass(kw_only=True, eq=False, repr=False)
class TreeRegressor(RegressorMixin, _TreeEstimator, TreeOptions):  # type: ignore[misc]
    """A regression tree for scikit-learn, which takes text and missing values as they come.

    The parameters are the options of `penjing.fit`, and the fitted `DecisionTree` is `tree_`.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the tree."""
        return self._fit(self._table(X, reset=True), self._target(y, dtype=float), sample_weight, task="regression")

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Each row's number."""
        rows = self._rows(X)
        return self.tree_.predict(rows, n_jobs=self.n_jobs)
