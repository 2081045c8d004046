"""The record of how a tree was made. Views read it, and never infer it from the tree's figures."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

Settings = Mapping[str, str | float | bool]
# Why a fit gave a single leaf: the rule that kept the root from being split, or the pruning that removed its split.
OneLeafReason = Literal[
    "pure", "max_depth", "max_leaf_nodes", "light", "min_samples_leaf", "no_split", "no_gain", "min_gain",
    "collapse", "ccp_alpha", "cp", "cv", "validation", "pessimistic", "max_leaves", "costs", "split_rules", "few_rows",
    "alpha_split",
]  # fmt: skip


class ChosenBy(IntEnum):
    """Why a node has its split and not a rival. Each split record stores one of these as `chosen_by`."""

    UNKNOWN = 0  # The tree was imported, or saved in format version 1.
    SCORE = 1  # It had the best score on the rows that it was grown on.
    PENALTY = 2  # It had the best score once columns with many levels were penalised.
    LOOKAHEAD = 3  # It led to a better subtree than the split with the best score did.
    DISTILLATION = 4  # It had the best score on the real rows together with synthetic rows that a forest labelled.
    HAND = 5  # A person chose it.
    SIGNIFICANCE = 6  # It had the lowest adjusted p-value on the rows that it was grown on.


@dataclass(frozen=True)
class PathStep:
    """One tree on the cost-complexity path. It is the best for every price from `cp` up to that of the step before.

    An error is the mean loss under the tree's scoring, such as the error rate, the log loss or the squared error.
    """

    cp: float
    leaves: int
    training_error: float
    cv_error: float | None = None
    cv_standard_error: float | None = None


@dataclass(frozen=True)
class FitInfo:
    """What a tree records of its fit as a whole.

    `settings` are the resolved options that had an effect, so one that is absent was off. `path` is the pruning path
    that cross-validation chose from. `class_factors` are what `class_weight` multiplied each class's rows by.
    `one_leaf` is set if the fit gave a single leaf. `row_weight` is as for `Rows.row_weight`: it is set if the sample
    weights were not counts of rows. `weighted` says that any sample weight was other than 1.
    """

    settings: Settings = field(default_factory=dict)
    path: tuple[PathStep, ...] = ()
    validation_score: float | None = None
    validation_weight: float | None = None
    class_factors: tuple[float, ...] | None = None
    one_leaf: OneLeafReason | None = None
    row_weight: float | None = None
    weighted: bool = False
