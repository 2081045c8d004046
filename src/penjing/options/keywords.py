"""The options as the types of `**options`, so that editors complete them and type checkers check them.

A type checker cannot derive these from `option_sets.py`, so tests/api/test_options.py keeps the two equal. Every
option of `fit` also takes None, which stands for its default.
"""

from collections.abc import Collection, Mapping
from typing import Any, Literal, TypedDict

from penjing.options import choices
from penjing.options.option_sets import ColumnRefs


class ReadingKeywords(TypedDict, total=False):
    """The options for reading a table."""

    encoding: str | None
    separator: str | None
    sheet: str | None
    header_row: int | None
    skip_rows: int | None
    skip_footer: int | None
    decimal: choices.DecimalMark | None
    date_order: choices.DateOrder | None
    missing_values: Collection[Any] | float | None
    ignore_case: bool | None


class EngineKeywords(ReadingKeywords, total=False):
    """The options of `DecisionTree.evaluate`."""

    engine: choices.EngineName | None
    memory_limit: Any


class _AlgorithmKeyword(TypedDict, total=False):
    algorithm: choices.Algorithm | None


class _GrowingKeywords(TypedDict, total=False):
    criterion: choices.Criterion | None
    categorical_splits: choices.CategoricalSplits | None
    missing: choices.MissingMethod | None
    alpha_merge: float | None
    n_bins: int | None
    alpha_split: float | None
    max_depth: int | None
    min_gain: float | None
    min_samples_split: float | None
    min_samples_leaf: float | None
    min_weight_fraction_leaf: float | None
    max_leaf_nodes: int | None
    scoring: choices.Scoring | None
    prune: choices.PruningMethod | None
    validation: Any
    prune_ties: bool | None
    confidence: float | None
    ccp_alpha: float | None
    cp: float | None
    cv: Any
    cv_rule: choices.CvRule | None
    effort: int | None
    n_jobs: int | None
    random_state: Any


class _FeatureKeywords(TypedDict, total=False):
    features: ColumnRefs | None
    ignore: ColumnRefs | None


class _ColumnKeywords(_FeatureKeywords, total=False):
    categorical: ColumnRefs | None
    numeric: ColumnRefs | None
    levels: Mapping[Any, Collection[Any]] | None
    ordered: ColumnRefs | None
    monotonic_cst: Mapping[Any, int] | Collection[int] | None


class _ClassKeywords(TypedDict, total=False):
    class_weight: Mapping[Any, float] | Literal["balanced"] | None
    costs: Mapping[Any, Mapping[Any, float]] | None
    event: Any


class KeywordsExceptAlgorithm(EngineKeywords, _GrowingKeywords, _ColumnKeywords, _ClassKeywords, total=False):
    """The options of `steps`, which has its own argument for the algorithm."""

    classes: Collection[Any] | None
    task: choices.TaskName | None
    sample_weight: Any
    exposure: Any
    max_bins: int | None


class FitKeywords(_AlgorithmKeyword, KeywordsExceptAlgorithm):
    """The options of `fit`, `cross_validate` and `compare`."""


class RegrowKeywords(_AlgorithmKeyword, _GrowingKeywords, _FeatureKeywords, ReadingKeywords):
    """The options of `DecisionTree.regrow`."""


class RegressorKeywords(_AlgorithmKeyword, _GrowingKeywords, _ColumnKeywords):
    """The parameters of `TreeRegressor`."""


class ClassifierKeywords(RegressorKeywords, _ClassKeywords):
    """The parameters of `TreeClassifier`."""


class StyleKeywords(TypedDict, total=False):
    """The options for how a picture looks."""

    title: str | None
    colors: Collection[str] | Mapping[Any, str] | None
    show: Collection[choices.NodeFigure] | choices.NodeFigure | None


class ExportKeywords(ReadingKeywords, StyleKeywords, total=False):
    """The options of `DecisionTree.export`, which are the parameters of the formats' `to_` methods."""

    costs: Mapping[Any, Mapping[Any, float]] | None
    max_depth: int | None
    direction: choices.Direction
    row: Any
    merge: bool
    details: bool
    table: Any
    target: Any
    sample_weight: Any
    dialect: str
    leaf: bool
    proba: bool
    bare: bool
    lang: choices.Language | None
