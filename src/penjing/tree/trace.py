"""What the grower and the pruners saw and decided. They fill it in only on request, for the worked steps."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from penjing.arrays import Floats, Indices
from penjing.tree.significance import Significance
from penjing.tree.splits import Splits
from penjing.tree.tree import Tree

StopReason = Literal[
    "empty", "pure", "max_depth", "light", "cp", "no_split", "min_gain", "no_gain", "pre", "max_leaf_nodes",
    "alpha_split",
]  # fmt: skip
Outcome = Literal["kept", "cut", "raised"]


@dataclass(frozen=True)
class Merge:
    """Two groups that CHAID merged, each as the list of its bins, and the test between them.

    They were merged for being alike, unless `too_small` says that one of them had too few rows.
    """

    first: list[int]
    second: list[int]
    significance: Significance
    too_small: bool


@dataclass(frozen=True, eq=False)
class Merging:
    """How CHAID made a candidate. The bins are the branches of the single split `bins`, and `sums` has each one's.

    `groups` are those that were left, and `unadjusted` is their test, whose p-value was multiplied by the number of
    such groupings. `log_groupings` is the logarithm of that number.
    """

    bins: Splits
    sums: Floats
    merges: list[Merge]
    groups: list[list[int]]
    unadjusted: Significance
    log_groupings: float

    @property
    def adjusted(self) -> Significance:
        """The test of the groups that were left, with Bonferroni's adjustment."""
        return self.unadjusted.adjusted(self.log_groupings)


@dataclass(frozen=True, eq=False)
class LevelScores:
    """For each level that a node's rows have, the impurity after parting it from the rest, and the gain.

    `placed_missing` says that there are rows with no value, and that they joined whichever side scored better.
    """

    codes: Indices
    impurities_after: Floats
    gains: Floats
    placed_missing: bool


@dataclass(frozen=True, eq=False)
class Candidate:
    """One column's best split at a node. `score` is what columns compete by: the gain, gain ratio or logworth.

    The worked steps also have `known`, the sums of the rows that the split gives a branch; `branches`, the same for
    each branch; and what else was tried: `cuts`, the thresholds and their gains, or `levels`, or for CHAID `merging`.
    """

    split: Any  # A split record.
    score: float
    eligible: bool = True  # Under the gain ratio, whether its gain reaches the average.
    known: Floats | None = None
    branches: Floats | None = None
    cuts: tuple[Floats, Floats] | None = None
    levels: LevelScores | None = None
    merging: Merging | None = None


@dataclass(frozen=True, eq=False)
class NodeCandidates:
    """The candidates at one node, best first, and the values that their splits list. Scores within `tie` are equal."""

    candidates: list[Candidate]
    listed: Floats
    tie: float
    average_gain: float | None = None
    by_significance: bool = False  # The scores are logworths.
    # If a fitted tree splits the node: the test of that split on the same rows, before and after adjustment.
    own_tests: tuple[Significance, Significance] | None = None

    def split_of(self, candidate: Candidate) -> Splits:
        """One candidate as a single split, with no rivals."""
        record = np.array([[candidate.split]])
        return Splits(record, record[:, :0], self.listed)

    def leaders(self) -> list[Candidate]:
        """The best candidate and those that tie with it."""
        if not self.candidates:
            return []
        best = self.candidates[0]
        return [
            candidate
            for candidate in self.candidates
            if candidate.eligible == best.eligible and abs(candidate.score - best.score) <= self.tie
        ]


@dataclass(frozen=True)
class PruneDecision:
    """A pruner's decision on the node with this id, and the figures that it compared.

    Those are the losses with the split, as a leaf, and with the heaviest branch raised. In cost-complexity pruning
    they are what the split saves per leaf, and the price of a leaf.
    """

    node: int
    outcome: Outcome
    as_split: float
    as_leaf: float
    as_raised: float | None = None


@dataclass(frozen=True, eq=False)
class PruningPass:
    """One pruner's decisions, in order. With validation rows, also their weight and the unpruned tree's loss."""

    method: Literal["pre", "post", "collapse", "cp", "ccp_alpha", "pessimistic"]
    decisions: list[PruneDecision]
    weight: float = 0
    loss: float = 0


@dataclass(eq=False)
class Trace:
    """The record of one fit. Nodes go by their ids, which are their positions in `grown`, the tree before pruning.

    `every_cut` asks for each numeric column's thresholds, and for each level that is tried against the rest.
    `mdl_correction` says that the gain of a threshold has been lowered by the bits needed to name it, and
    `by_significance` that the splits are CHAID's.
    """

    every_cut: bool = False
    mdl_correction: bool = False
    by_significance: bool = False
    grown: Tree | None = None
    candidates: dict[int, NodeCandidates] = field(default_factory=dict)
    stops: dict[int, StopReason] = field(default_factory=dict)
    prunings: list[PruningPass] = field(default_factory=list)
