"""Every option, defined once for `fit`, the estimators, the command line and the docs."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, Self, TypeVar

from penjing.errors import Error, quoted, suggestion
from penjing.options import kinds
from penjing.options.kinds import Kind

Function = TypeVar("Function", bound=Callable[..., Any])
Names = Sequence[str | int] | str | int


@dataclass(frozen=True)
class Definition:
    """What an option takes and means."""

    group: str
    kind: Kind
    help: str
    default: Any


def _option(group: str, kind: Kind, help: str, default: Any = None) -> Any:
    return field(default=default, metadata={"definition": Definition(group, kind, help, default)})


@cache
def definitions(options: type) -> dict[str, Definition]:
    """The options of one of the classes below, by name."""
    return {option.name: option.metadata["definition"] for option in fields(options)}


def spelled_out(options: type) -> Callable[[Function], Function]:
    """Make `help` and editors list a function's `**options` by name."""

    def decorate(function: Function) -> Function:
        own = inspect.signature(function)
        named = [parameter for parameter in own.parameters.values() if parameter.kind != parameter.VAR_KEYWORD]
        added = {name: option for name, option in definitions(options).items() if name not in own.parameters}
        named += [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=o.default) for name, o in added.items()
        ]
        function.__signature__ = own.replace(parameters=named)  # type: ignore[attr-defined]
        listing = "".join(f"\n{name}\n    {option.help}" for name, option in added.items())
        function.__doc__ = f"{inspect.cleandoc(function.__doc__ or '')}\n\nOptions\n-------{listing}"
        return function

    return decorate


class Checked:
    """A set of options that can be built from a user's arguments."""

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> Self:
        """Check each argument on its own. None stands for the default."""
        known = definitions(cls)  # type: ignore[arg-type]
        for name in given:
            if name not in known:
                raise Error(f"There is no option {quoted(name)}. {suggestion(name, known)}")
        return cls(**{name: known[name].kind.check(name, value) for name, value in given.items() if value is not None})

    def without(self, names: Iterable[str]) -> Self:
        """The same options, with some of them unset."""
        return type(self)(**(vars(self) | dict.fromkeys(names)))


@dataclass(kw_only=True, eq=False, repr=False)
class ReadingOptions(Checked):
    """How to read a file, and the text in any table."""

    encoding: str | None = _option("Reading", kinds.Encoding(), "A text file's encoding. Detected if not given.")
    separator: str | None = _option("Reading", kinds.Separator(), "The character between cells, or 'tab'.")
    sheet: str | None = _option(
        "Reading", kinds.Text(), "A workbook's sheet. By default, the first that has the columns needed."
    )
    header_row: int | None = _option(
        "Reading", kinds.Whole(0), "The row that holds the column names, counting from 1; 0 if there is none."
    )
    skip_footer: int | None = _option(
        "Reading", kinds.Whole(0), "How many rows to leave off the end. By default, totals and notes."
    )
    decimal: str | None = _option(
        "Reading", kinds.Choice(".", ","), "The decimal mark of every number. Detected if not given."
    )
    date_order: str | None = _option(
        "Reading",
        kinds.Choice("dmy", "mdy", "ymd"),
        "The order of day, month and year in every date. Detected if not given.",
    )
    missing_values: Sequence[str] | None = _option(
        "Reading", kinds.Labels(), "More cells that mean 'no value', such as 'unknown' or -999."
    )
    ignore_case: bool | None = _option(
        "Reading", kinds.Flag(), "Whether levels that differ only in case are one level."
    )


@dataclass(kw_only=True, eq=False, repr=False)
class EngineOptions(ReadingOptions):
    """How to read a table, and where to work on it."""

    engine: str | None = _option(
        "Running", kinds.Choice("memory", "duckdb", "spark"), "Where the rows are counted. By default, where they are."
    )
    memory_limit: Any = _option(
        "Running", kinds.Size(), "The memory that DuckDB may use, and that a file read into memory may need."
    )


@dataclass(kw_only=True, eq=False, repr=False)
class ColumnOptions(Checked):
    """Which columns to use, and as what."""

    features: Names | None = _option("Columns", kinds.Columns(), "The columns to use, in the order that breaks ties.")
    ignore: Names | None = _option("Columns", kinds.Columns(), "Columns to leave out.")
    categorical: Names | None = _option(
        "Columns", kinds.Columns(), "Columns to take as categories, whatever they hold."
    )
    levels: Mapping[Any, Sequence[Any]] | None = _option(
        "Columns", kinds.Levels(), "Each named column's levels, in order. Makes the column a category."
    )
    ordered: Names | None = _option(
        "Columns", kinds.Columns(), "Categories that a two-way split may cut only between neighbouring levels."
    )


@dataclass(kw_only=True, eq=False, repr=False)
class GrowingOptions(Checked):
    """How to grow and prune. None leaves the choice to the recipe."""

    algorithm: str = _option(
        "Recipe", kinds.Choice("auto", "id3", "c45", "cart", "j48", "rpart"), "A named set of defaults.", "auto"
    )
    criterion: str | None = _option(
        "Recipe", kinds.Choice("entropy", "gain_ratio", "gini", "squared_error"), "What a split is chosen by."
    )
    categorical_splits: str | None = _option(
        "Recipe", kinds.Choice("multiway", "one_vs_rest", "subset"), "How a category is split."
    )
    missing: str | None = _option(
        "Recipe", kinds.Choice("fractional", "learned", "surrogate"), "Where a row with no value goes."
    )

    max_depth: int | None = _option("Stopping", kinds.Whole(0), "The most splits from the root to a leaf.")
    min_gain: float | None = _option(
        "Stopping", kinds.Number(0), "The least fall in a node's own impurity that a split must bring; never the ratio."
    )
    min_samples_split: float | None = _option("Stopping", kinds.Number(0), "The least weight of a node that is split.")
    min_samples_leaf: float | None = _option("Stopping", kinds.Number(0), "The least weight of a branch that has rows.")
    min_weight_fraction_leaf: float | None = _option(
        "Stopping", kinds.Number(0, 0.5), "The same, as a share of the whole table's weight."
    )
    max_leaf_nodes: int | None = _option("Stopping", kinds.Whole(1), "The most leaves. The best splits are made first.")

    prune: str | None = _option("Pruning", kinds.Choice("none", "pre", "post", "pessimistic", "cv"), "How to prune.")
    validation: Any = _option(
        "Pruning", kinds.Validation(), "Rows to prune by, in place of any folds: a table, or the share to hold out."
    )
    prune_ties: bool | None = _option("Pruning", kinds.Flag(), "In post-pruning, also prune on a draw.")
    confidence: float | None = _option(
        "Pruning", kinds.Number(0, 0.5, above=True), "For pessimistic pruning; smaller prunes more. 0.25 if not given."
    )
    ccp_alpha: float | None = _option(
        "Pruning", kinds.Number(0), "The price of a leaf in impurity, as in scikit-learn."
    )
    cp: float | None = _option(
        "Pruning", kinds.Number(0), "The price of a leaf as a share of the root's error, as in rpart."
    )
    cv: Any = _option(
        "Pruning", kinds.Folds(), "The folds of prune='cv': a number (10, or 5 for `auto`), a splitter, or index pairs."
    )
    cv_rule: str | None = _option(
        "Pruning",
        kinds.Choice("min", "1se"),
        "Keep the size with the least cross-validated error, or the smallest within one standard error of it.",
    )

    effort: int | None = _option(
        "Running", kinds.Whole(0, 3), "How hard `auto` searches, from 0 (one greedy tree) to 3. 2 if not given."
    )
    n_jobs: int | None = _option("Running", kinds.Jobs(), "Threads. By default all cores, where the table is large.")
    random_state: Any = _option("Running", kinds.Seed(), "The seed for folds, held-out rows and `auto`.", 0)


@dataclass(kw_only=True, eq=False, repr=False)
class TreeOptions(GrowingOptions, ColumnOptions):
    """What both estimators take."""


@dataclass(kw_only=True, eq=False, repr=False)
class SteeringOptions(ReadingOptions, GrowingOptions):
    """What `regrow` takes."""


@dataclass(kw_only=True, eq=False, repr=False)
class ClassOptions(Checked):
    """What only classification has."""

    class_weight: Mapping[Any, float] | str | None = _option(
        "Weights", kinds.ClassWeight(), "A factor on the weight of each named class's rows, or 'balanced'."
    )
    costs: Mapping[Any, Mapping[Any, float]] | None = _option(
        "Weights", kinds.Costs(), "What mistakes cost, as costs[actual][predicted]. Any not named costs 1."
    )


@dataclass(kw_only=True, eq=False, repr=False)
class Options(EngineOptions, ClassOptions, TreeOptions):
    """Everything that `fit` takes."""

    classes: Sequence[Any] | None = _option("Columns", kinds.Labels(), "The classes, in the order that breaks ties.")
    task: str | None = _option(
        "Columns", kinds.Choice("classification", "regression"), "What to predict. By default the target decides."
    )
    sample_weight: Any = _option(
        "Weights", kinds.Weights(), "How many times each row counts: a column's name, or a number per row."
    )
    max_bins: int | None = _option(
        "Running", kinds.Whole(2), "In DuckDB and Spark, columns with more values are binned. 256 if not given."
    )
