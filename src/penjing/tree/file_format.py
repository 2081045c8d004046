"""The keys of a saved tree and the type of each. docs/reference/model-format.md describes them.

Version 2 only adds to version 1, so one set of types reads both.
"""

import sys
from typing import Annotated, Literal

from msgspec import Meta, Struct

from penjing import limits
from penjing.column import ColumnKind, Sign
from penjing.kernels.records import AT_MOST, BELOW, EACH_LEVEL, GROUPS, ONE_LEVEL, PRESENCE, UP_TO_LEVEL
from penjing.tree.fit_info import ChosenBy, OneLeafReason
from penjing.tree.splits import N_RIVALS, N_SURROGATES

FORMAT = "penjing-tree"
VERSION = 2
TESTS = {
    AT_MOST: "<=",
    BELOW: "<",
    UP_TO_LEVEL: "up to",
    ONE_LEVEL: "is",
    GROUPS: "groups",
    EACH_LEVEL: "each level",
    PRESENCE: "present",
}
CHOSEN_BY = {
    ChosenBy.SCORE: "score",
    ChosenBy.PENALTY: "penalty",
    ChosenBy.LOOKAHEAD: "look-ahead",
    ChosenBy.DISTILLATION: "distillation",
    ChosenBy.HAND: "hand",
    ChosenBy.SIGNIFICANCE: "significance",
}
EVERY_BRANCH = "every branch"

_Finite = Annotated[float, Meta(ge=-sys.float_info.max, le=sys.float_info.max)]
_NotNegative = Annotated[float, Meta(ge=0, le=sys.float_info.max)]
_Weight = Annotated[float, Meta(ge=0, le=limits.LARGEST_WEIGHT**2 * limits.ROWS)]
_Amount = Annotated[float, Meta(ge=0, le=limits.LARGEST_TARGET**2)]
_Share = Annotated[float, Meta(ge=0, le=1)]
_Target = Annotated[float, Meta(ge=-limits.LARGEST_TARGET, le=limits.LARGEST_TARGET)]
_Id = Annotated[int, Meta(ge=0, lt=2**31)]
SavedLevel = str | bool | int | _Finite | dict[str, str]


class SavedColumn(Struct):
    """A feature column or the target."""

    name: str
    kind: ColumnKind
    levels: list[SavedLevel] = []
    ordered: bool = False
    spelling: str | None = None
    row_number: bool = False
    zero_one: bool = False
    signs: tuple[Sign, ...] | None = ()
    missing_share: _Share | None = None
    level_rows: tuple[_Weight, ...] = ()


class SavedSplit(Struct):
    """A split, a surrogate or a rival."""

    column: str
    test: str
    gain: _Finite
    intrinsic_value: _Finite = 0.0
    statistic: _NotNegative = 0.0
    log_p_value: Annotated[float, Meta(ge=-sys.float_info.max, le=0)] = 0.0
    error_df: _NotNegative = 0.0
    df: _Id = 0
    threshold: _Finite | str | None = None
    thresholds: tuple[_Finite | str, ...] = ()
    level: str | None = None
    groups: tuple[list[str], ...] = ()
    rest: bool = False
    flipped: bool = False
    missing: _Id | Literal["every branch"] = "every branch"
    learned: bool = False


class SavedNode(Struct):
    """A node. It has `counts` in a classification tree, and `weight`, `mean` and `squares` in a regression tree.

    In a tree of rates it has `weight`, `events`, `deviance` and `exposure`.
    """

    id: _Id
    counts: dict[str, _Weight] | None = None
    weight: _Weight | None = None
    mean: _Target | None = None
    squares: _NotNegative | None = None
    events: _Amount | None = None
    deviance: _Amount | None = None
    exposure: _Weight | None = None
    estimate: list[_Target] | None = None
    quantiles: tuple[_Target, _Target, _Target] | None = None
    row_weight: _Weight = 0
    label: Annotated[str, Meta(min_length=1)] | None = None
    forced: bool = False
    chosen_by: str | None = None
    split: SavedSplit | None = None
    children: tuple[_Id, ...] = ()
    surrogates: Annotated[tuple[SavedSplit, ...], Meta(max_length=N_SURROGATES)] = ()
    rivals: Annotated[tuple[SavedSplit, ...], Meta(max_length=N_RIVALS)] = ()


class SavedPathStep(Struct):
    """One step of the pruning path."""

    cp: _Finite
    leaves: int
    training_error: _Finite
    cv_error: _Finite | None = None
    cv_standard_error: _Finite | None = None


class SavedTree(Struct):
    """The whole file."""

    version: Annotated[int, Meta(ge=1)]
    target: SavedColumn
    columns: Annotated[list[SavedColumn], Meta(min_length=1, max_length=limits.COLUMNS)]
    inputs: tuple[str, ...]
    named: bool
    missing_values: tuple[str, ...]
    ignore_case: bool
    criterion: str
    slack: _Share
    settings: dict[str, str | bool | int | _Finite]
    path: list[SavedPathStep]
    nodes: Annotated[list[SavedNode], Meta(min_length=1)]
    scoring: str | None = None
    event: str | None = None
    exposure: str | None = None
    overall_rate: Annotated[float, Meta(ge=sys.float_info.min, le=sys.float_info.max)] | None = None
    costs: list[list[Annotated[float, Meta(ge=0, le=limits.LARGEST_WEIGHT)]]] | None = None
    directions: dict[str, Literal[-1, 1]] = {}
    class_factors: tuple[_NotNegative, ...] | None = None
    validation_score: _Finite | None = None
    validation_weight: _Finite | None = None
    one_leaf: OneLeafReason | None = None
    row_weight: Annotated[float, Meta(gt=0, le=sys.float_info.max)] | None = None
    weighted: bool = False
    cutoff: _Share | None = None
