"""Single decision trees that a person can read, check and run anywhere.

>>> import penjing
>>> tree = penjing.fit(penjing.datasets.load("cats"), algorithm="id3")
>>> tree.root.column, tree.root.threshold
('weight', 9.0)
"""

from typing import TYPE_CHECKING, Any

from penjing import datasets, formulas, plot
from penjing.comparing import compare, cross_validate
from penjing.decision_tree import DecisionTree, Node, load
from penjing.errors import DataWarning, Error
from penjing.fitting import fit
from penjing.importing import from_sklearn
from penjing.stepping import steps

if TYPE_CHECKING:
    from penjing.estimators import TreeClassifier as TreeClassifier
    from penjing.estimators import TreeRegressor as TreeRegressor

__version__ = "0.1.0"
__all__ = [
    "DataWarning",
    "DecisionTree",
    "Error",
    "Node",
    "compare",
    "cross_validate",
    "datasets",
    "fit",
    "formulas",
    "from_sklearn",
    "load",
    "plot",
    "steps",
]


def __getattr__(name: str) -> Any:
    # The estimators need scikit-learn, which is optional and slow to import.
    if name in ("TreeClassifier", "TreeRegressor"):
        from penjing import estimators

        return getattr(estimators, name)
    raise AttributeError(f"module 'penjing' has no attribute {name!r}")
