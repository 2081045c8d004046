"""What the grower and the pruners saw and decided. They fill it only on request, and `explain/` renders it."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from penjing.tree.loss import Floats
from penjing.tree.tree import Tree

Stop = Literal[
    "empty", "pure", "max_depth", "light", "cp", "no_split", "min_gain", "no_gain", "pre", "max_leaf_nodes"
]  # fmt: skip
Outcome = Literal["kept", "cut", "raised"]


@dataclass(frozen=True, eq=False)
class Candidate:
    """One column's best split at a node. `score` is what columns compete by: the gain, or the gain ratio.

    The worked steps also have `known`, the sums of the rows that the split places; `branches`, the same by branch; and
    `cuts`, the thresholds that were tried and their gains.
    """

    split: Any  # A split record.
    score: float
    eligible: bool = True  # Under the gain ratio, whether its gain reaches the average.
    known: Floats | None = None
    branches: Floats | None = None
    cuts: tuple[Floats, Floats] | None = None


@dataclass(frozen=True, eq=False)
class Contest:
    """The candidates at one node, best first, and the levels that their splits list. Scores within `tie` are equal."""

    candidates: list[Candidate]
    levels: NDArray[np.int32]
    tie: float
    average_gain: float | None = None

    def leaders(self) -> list[Candidate]:
        """The best candidate and those that tie with it."""
        return [
            candidate
            for best in self.candidates[:1]
            for candidate in self.candidates
            if candidate.eligible == best.eligible and abs(candidate.score - best.score) <= self.tie
        ]


@dataclass(frozen=True)
class Verdict:
    """A pruner's decision on the node with this id, and the figures that it compared.

    Those are losses: with the split, as a leaf, and with the heaviest branch raised. Where a leaf has a price, they are
    what the split saves per leaf, and that price.
    """

    node: int
    outcome: Outcome
    as_split: float
    as_leaf: float
    as_raised: float | None = None


@dataclass(frozen=True, eq=False)
class Pruning:
    """One pruner's verdicts, in order. For validation rows, also their weight and the tree's loss on them at first."""

    way: Literal["pre", "post", "collapse", "cp", "ccp_alpha", "pessimistic"]
    verdicts: list[Verdict]
    weight: float = 0
    loss: float = 0


@dataclass(eq=False)
class Trace:
    """The record of one fit. Nodes go by their ids, which are their positions in `grown`, the tree before pruning."""

    every_cut: bool = False
    grown: Tree | None = None
    contests: dict[int, Contest] = field(default_factory=dict)
    stops: dict[int, Stop] = field(default_factory=dict)
    prunings: list[Pruning] = field(default_factory=list)
