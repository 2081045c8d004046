"""A candidate split with the figures that its gain is worked out from."""

from dataclasses import dataclass
from typing import NamedTuple

from penjing.arrays import Floats
from penjing.column import Column, Label
from penjing.kernels.records import EACH_LEVEL, ONE_LEVEL, TOLERANCE
from penjing.tasks import Task
from penjing.tree.conditions import NodeRouting
from penjing.tree.trace import Candidate
from penjing.views.condition_text import SHORT_PLAIN, branch_text, split_text


class WorkedLevel(NamedTuple):
    """The split of one level from the rest."""

    level: Label
    impurity_after: float
    gain: float
    is_best: bool


@dataclass(frozen=True, eq=False)
class WorkedSplit:
    """The "known" rows are those that the split sends down a branch, which the book calls D~.

    `has_missing` says that they are not all the node's rows. The arrays have one row per branch.
    """

    candidate: Candidate
    routing: NodeRouting
    sums: Floats
    weights: Floats
    impurities: Floats
    known_weight: float
    known_impurity: float
    impurity_after: float
    has_missing: bool

    @staticmethod
    def of(task: Task, candidate: Candidate, routing: NodeRouting, node_weight: float) -> "WorkedSplit":
        """Work out the figures from the sums in a trace."""
        assert candidate.known is not None and candidate.branches is not None
        weights, impurities = task.weight_and_impurity(candidate.branches)
        known_weights, known_impurities = task.weight_and_impurity(candidate.known[None])
        effective = task.effective_weight(candidate.branches)
        return WorkedSplit(
            candidate=candidate,
            routing=routing,
            sums=candidate.branches,
            weights=weights,
            impurities=impurities,
            known_weight=float(known_weights[0]),
            known_impurity=float(known_impurities[0]),
            impurity_after=float(impurities @ (effective / (effective.sum() or 1))),
            has_missing=bool(known_weights[0] < node_weight * (1 - TOLERANCE)),
        )

    @property
    def column(self) -> Column:
        """The column that it tests."""
        return self.routing.tests[0].column

    @property
    def text(self) -> str:
        """The split in a few words."""
        return split_text(self.candidate.split, self.routing, SHORT_PLAIN)

    @property
    def name(self) -> str:
        """What stands for it in an equation: its column if it has a branch for each level, and else its words."""
        split = self.candidate.split
        return self.column.name if split["kind"] == EACH_LEVEL or split["branches"] > 2 else self.text

    @property
    def levels(self) -> list[WorkedLevel]:
        """Each level that was tried against the rest, if the trace has them."""
        if (tried := self.candidate.levels) is None:
            return []
        split, decode = self.candidate.split, self.column.decode
        best = split["threshold"] if split["kind"] == ONE_LEVEL else None
        # The best has the search's own figures, since a limit may have sent the missing values to the other side.
        own = self.impurity_after, float(split["gain"])
        return [
            WorkedLevel(decode(code), *(own if code == best else (float(after), float(gain))), bool(code == best))
            for code, after, gain in zip(tried.codes, tried.impurities_after, tried.gains, strict=True)
        ]

    def branch_text(self, branch: int) -> str:
        """The condition of one branch."""
        return branch_text(self.routing, branch, wording=SHORT_PLAIN)
