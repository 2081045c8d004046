"""Single decision trees that a person can read, check and run anywhere.

>>> import penjing
>>> tree = penjing.fit(penjing.datasets.load("cats"), algorithm="id3")
>>> tree.root.column, tree.root.threshold
('weight', 9.0)
"""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from penjing import datasets, formulas, plot
from penjing.api.cross_validation import compare, cross_validate
from penjing.api.decision_tree import DecisionTree, load
from penjing.api.fit import fit
from penjing.api.from_sklearn import from_sklearn
from penjing.api.node import Node
from penjing.api.stability import stability
from penjing.api.steps import Steps, steps
from penjing.errors import DataWarning, Error
from penjing.score.paired_test import PairedTest
from penjing.tree.fit_info import PathStep
from penjing.views.comparison import Comparison, CrossValidation
from penjing.views.cutoffs import Cutoff, Cutoffs
from penjing.views.drift import ColumnDrift, Drift, LeafDrift
from penjing.views.explanation import Change, Explanation, ExplanationStep
from penjing.views.importances import Importances
from penjing.views.rivals import Rival, Rivals
from penjing.views.rules import Rule, Rules
from penjing.views.scores import Evaluation, Metrics, PruningPath
from penjing.views.segments import Segment, Segments
from penjing.views.stability import ColumnStability, Stability
from penjing.workbench import workbench

__version__ = "0.1.0"
__all__ = [
    "Change",
    "ColumnDrift",
    "ColumnStability",
    "Comparison",
    "CrossValidation",
    "Cutoff",
    "Cutoffs",
    "DataWarning",
    "DecisionTree",
    "Drift",
    "Error",
    "Evaluation",
    "Explanation",
    "ExplanationStep",
    "Importances",
    "LeafDrift",
    "Metrics",
    "Node",
    "PairedTest",
    "PathStep",
    "PruningPath",
    "Rival",
    "Rivals",
    "Rule",
    "Rules",
    "Segment",
    "Segments",
    "Stability",
    "Steps",
    "compare",
    "cross_validate",
    "datasets",
    "fit",
    "formulas",
    "from_sklearn",
    "load",
    "plot",
    "stability",
    "steps",
    "workbench",
]
# The estimators need scikit-learn, which is optional and slow to import. So they are imported on first use, and are
# left out of `__all__` for `from penjing import *` to work without it.
_ESTIMATORS = ("TreeClassifier", "TreeRegressor")

if TYPE_CHECKING:
    from penjing.estimators import TreeClassifier as TreeClassifier
    from penjing.estimators import TreeRegressor as TreeRegressor
else:
    # A type checker must not see this function, or it would accept any misspelt name.
    def __getattr__(name: str) -> object:
        if name in _ESTIMATORS:
            from penjing import estimators

            return getattr(estimators, name)
        raise AttributeError(f"module 'penjing' has no attribute {name!r}")


def __dir__() -> list[str]:
    # `help` fetches every listed name, so the estimators are listed only if they can be imported.
    estimators = _ESTIMATORS if find_spec("sklearn") else ()
    return [*__all__, *estimators, "__version__"]
