"""Each option's name, type, default and help, in the sets that different functions take."""

# ruff: noqa: RUF009 (`option` returns a dataclass field, not a default that instances would share.)

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from penjing import limits
from penjing.options import choices, kinds
from penjing.options.definition import OptionSet, option
from penjing.options.kinds import Choice

# One column or several, each by name or by position.
ColumnRefs = Collection[str | int] | str | int
# The headings under which options are listed, in order. The first is for a command's own.
GROUPS = ("Options", "Algorithm", "Columns", "Stopping", "Pruning", "Weights", "Pictures", "Running", "Reading")


@dataclass(kw_only=True, eq=False, repr=False)
class ReadingOptions(OptionSet):
    """How to read a file, and the text in any table."""

    encoding: str | None = option("Reading", kinds.Encoding(), "A text file's encoding. Detected if not given.")
    separator: str | None = option(
        "Reading",
        kinds.Separator(),
        "The character between cells, 'tab', or 'space' for any run of spaces and tabs. Detected if not given.",
    )
    sheet: str | None = option(
        "Reading", kinds.Name(), "The sheet of a workbook to read. By default, the first that has the needed columns."
    )
    header_row: int | None = option(
        "Reading", kinds.Whole(0), "The row that holds the column names, counting from 1, or 0 if there is none."
    )
    skip_rows: int | None = option(
        "Reading", kinds.Whole(0), "Number of rows to skip under the header, such as units or a survey's questions."
    )
    skip_footer: int | None = option(
        "Reading", kinds.Whole(0), "Number of rows to skip at the end. By default, totals and notes are skipped."
    )
    decimal: choices.DecimalMark | None = option(
        "Reading", Choice.of(choices.DecimalMark), "The decimal mark of every number. Detected if not given."
    )
    date_order: choices.DateOrder | None = option(
        "Reading",
        Choice.of(choices.DateOrder),
        "The order of day, month and year in every date. Detected if not given.",
    )
    missing_values: Collection[Any] | None = option(
        "Reading", kinds.Markers(), "Extra values to read as missing, such as 'unknown' or -999."
    )
    ignore_case: bool | None = option(
        "Reading", kinds.Flag(), "Whether to treat levels that differ only in upper or lower case as one level."
    )


@dataclass(kw_only=True, eq=False, repr=False)
class EngineOptions(ReadingOptions):
    """How to read a table, and where to work on it."""

    engine: choices.EngineName | None = option(
        "Running",
        Choice.of(choices.EngineName),
        "Where the work is done. By default in memory, except for a DuckDB relation or a Spark DataFrame.",
    )
    memory_limit: Any = option(
        "Running",
        kinds.MemorySize(),
        "Maximum memory for DuckDB, such as '2GB'. The memory engine refuses a file that would need more.",
    )


@dataclass(kw_only=True, eq=False, repr=False)
class FeatureOptions(OptionSet):
    """Which columns to use."""

    features: ColumnRefs | None = option(
        "Columns", kinds.ColumnList(), "The columns to split on. If two tie, the earlier one wins."
    )
    ignore: ColumnRefs | None = option("Columns", kinds.ColumnList(), "Columns to leave out.")


@dataclass(kw_only=True, eq=False, repr=False)
class ColumnOptions(FeatureOptions):
    """Which columns to use, and as what type."""

    categorical: ColumnRefs | None = option(
        "Columns", kinds.ColumnList(), "Columns to treat as categorical, even if they hold numbers or dates."
    )
    numeric: ColumnRefs | None = option(
        "Columns", kinds.ColumnList(), "Columns to read as numbers, even if they look like codes, as 00153 does."
    )
    levels: Mapping[Any, Collection[Any]] | None = option(
        "Columns", kinds.LevelsByColumn(), "The levels of each named column, in order. The column becomes categorical."
    )
    ordered: ColumnRefs | None = option(
        "Columns", kinds.ColumnList(), "Ordinal columns. A two-way split cuts them only between neighbouring levels."
    )
    monotonic_cst: Mapping[Any, int] | Collection[int] | None = option(
        "Columns",
        kinds.Directions(),
        "Monotone constraints: 1 if the prediction, or the event's probability, may only rise with a column, and -1 if "
        "it may only fall.",
    )


@dataclass(kw_only=True, eq=False, repr=False)
class GrowingOptions(OptionSet):
    """How to grow and prune. None leaves the choice to the algorithm's recipe."""

    algorithm: choices.Algorithm = option(
        "Algorithm", Choice.of(choices.Algorithm), "The algorithm, which sets the other options' defaults.", "auto"
    )
    criterion: choices.Criterion | None = option(
        "Algorithm", Choice.of(choices.Criterion), "The measure of a split's quality."
    )
    categorical_splits: choices.CategoricalSplits | None = option(
        "Algorithm",
        Choice.of(choices.CategoricalSplits),
        "How to split a categorical column.",
    )
    missing: choices.MissingMethod | None = option(
        "Algorithm",
        Choice.of(choices.MissingMethod),
        "Where a row with a missing value goes.",
    )

    alpha_merge: float | None = option(
        "Algorithm",
        kinds.SignificanceLevel(),
        "`chaid` merges two groups if the p-value between them is above this. 0.05 if not given.",
    )
    n_bins: int | None = option(
        "Algorithm",
        kinds.Whole(2, limits.CHAID_LEVELS),
        "`chaid` cuts numbers and dates into this many bins of equal size before it merges them. 10 if not given.",
    )

    alpha_split: float | None = option(
        "Stopping",
        kinds.SignificanceLevel(),
        "`chaid` makes a split only if its adjusted p-value is at most this. 0.05 if not given.",
    )
    max_depth: int | None = option("Stopping", kinds.Whole(0), "Maximum number of splits from the root to a leaf.")
    min_gain: float | None = option(
        "Stopping", kinds.Number(0), "Minimum impurity decrease for a split. With `gain_ratio`, it applies to the gain."
    )
    min_samples_split: float | None = option(
        "Stopping", kinds.Number(0), "Minimum number of rows, counted by weight, that a node needs to be split."
    )
    min_samples_leaf: float | None = option(
        "Stopping", kinds.Number(0), "Minimum number of rows, counted by weight, in each branch that has any."
    )
    min_weight_fraction_leaf: float | None = option(
        "Stopping", kinds.Share(0, 0.5), "Minimum share of the table's total weight in each branch that has rows."
    )
    max_leaf_nodes: int | None = option(
        "Stopping", kinds.Whole(1), "Maximum number of leaves. The best splits are made first."
    )

    scoring: choices.Scoring | None = option(
        "Pruning",
        Choice.of(choices.Scoring),
        "The measure by which classification trees are pruned and compared. By default it is accuracy, or log loss for "
        "`auto` and `chaid` on two classes without costs.",
    )
    prune: choices.PruningMethod | None = option("Pruning", Choice.of(choices.PruningMethod), "The pruning method.")
    validation: Any = option(
        "Pruning",
        kinds.ShareOrTable(),
        "Validation rows for pruning, used instead of folds: a table, or the share of the rows to hold out.",
    )
    prune_ties: bool | None = option(
        "Pruning", kinds.Flag(), "Whether post-pruning also removes a subtree that scores the same as a leaf."
    )
    confidence: float | None = option(
        "Pruning",
        kinds.ConfidenceFactor(),
        "The confidence factor of pessimistic pruning. A smaller value prunes more. 0.25 if not given.",
    )
    ccp_alpha: float | None = option(
        "Pruning", kinds.Number(0), "Cost-complexity pruning: the penalty per leaf, in impurity, as in scikit-learn."
    )
    cp: float | None = option(
        "Pruning",
        kinds.Number(0),
        "Cost-complexity pruning: the penalty per leaf, as a share of the root's error, as in rpart.",
    )
    cv: Any = option(
        "Pruning",
        kinds.Folds(),
        "The number of folds for cross-validated pruning: by default 10, or 5 for `auto`. In Python it may also be a "
        "splitter, or a list of (train, test) indices.",
    )
    cv_rule: choices.CvRule | None = option(
        "Pruning",
        Choice.of(choices.CvRule),
        "Which tree cross-validated pruning keeps.",
    )

    effort: int | None = option(
        "Running", kinds.Whole(0, 3), "How hard `auto` searches, from 0 (one greedy tree) to 3. 2 if not given."
    )
    n_jobs: int | None = option("Running", kinds.Jobs(), "Number of threads. By default, a large table uses all cores.")
    random_state: Any = option(
        "Running", kinds.Seed(), "The random seed for folds, held-out rows and the search of `auto`.", 0
    )


@dataclass(kw_only=True, eq=False, repr=False)
class TreeOptions(GrowingOptions, ColumnOptions):
    """The options that both estimators take."""


@dataclass(kw_only=True, eq=False, repr=False)
class RegrowOptions(ReadingOptions, GrowingOptions, FeatureOptions):
    """The options that `DecisionTree.regrow` takes."""


@dataclass(kw_only=True, eq=False, repr=False)
class ClassOptions(OptionSet):
    """The options that only classification has."""

    class_weight: Mapping[Any, float] | Literal["balanced"] | None = option(
        "Weights",
        kinds.ClassWeight(),
        "A multiplier for the weight of each named class's rows, or 'balanced' to give all classes equal weight.",
    )
    costs: Mapping[Any, Mapping[Any, float]] | None = option(
        "Weights", kinds.Costs(), "Misclassification costs, as costs[actual][predicted]. Any other mistake costs 1."
    )
    event: Any = option("Columns", kinds.OneLabel(), "The class whose rate matters. By default, the rarer of two.")


@dataclass(kw_only=True, eq=False, repr=False)
class Options(EngineOptions, ClassOptions, TreeOptions):
    """Every option that `fit` takes."""

    classes: Collection[Any] | None = option(
        "Columns", kinds.Labels(), "The classes, in order. If two tie in a leaf, the earlier one wins."
    )
    task: choices.TaskName | None = option(
        "Columns", Choice.of(choices.TaskName), "The kind of prediction. By default it is inferred from the target."
    )
    sample_weight: Any = option(
        "Weights", kinds.SampleWeight(), "How many times each row counts: a column's name, or a number per row."
    )
    exposure: Any = option(
        "Weights",
        kinds.SampleWeight(),
        "For a target that counts events, each row's time or amount at risk: a column's name, or a number per row. "
        "The tree then predicts a rate, by the criterion 'poisson'.",
    )
    max_bins: int | None = option(
        "Running", kinds.Whole(2), "In DuckDB and Spark, a column with more values is binned. 256 if not given."
    )

    @property
    def is_rate(self) -> bool:
        """Whether the tree is to predict a rate."""
        return self.criterion == "poisson" or self.exposure is not None


@dataclass(kw_only=True, eq=False, repr=False)
class CrossValidationOptions(Options):
    """The options as `cross_validate` and `compare` describe them. There, the folds are for scoring."""

    cv: Any = option(
        "Options",
        kinds.Folds(),
        "The number of folds to score on: by default 10. If it is given, cross-validated pruning uses as many inside "
        "each fold. In Python it may also be a splitter, or a list of (train, test) indices.",
    )


@dataclass(kw_only=True, eq=False, repr=False)
class StyleOptions(OptionSet):
    """How a picture looks."""

    title: str | None = option(
        "Pictures", kinds.Text(), "Picture or report: the heading. By default, the target's name."
    )
    colors: list[str] | dict[Any, str] | None = option(
        "Pictures", kinds.Colours(), "Picture or report: a scale from low to high, or CLASS=#RRGGBB for each class."
    )
    show: list[str] | None = option(
        "Pictures",
        kinds.SomeOf.of(choices.NodeFigure),
        "Picture: more figures for each node, with commas between them.",
    )
