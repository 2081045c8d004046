"""The parts of the analyses that differ between tasks."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from penjing.tasks import Task


class TaskAnalysis(ABC):
    """What the analyses need to know of one task."""

    # Whether adding two nodes' sums gives the sums of all their rows, so that sibling leaves can be pooled.
    has_additive_sums: ClassVar[bool]

    @abstractmethod
    def explained_output(self, prediction: Any) -> int:
        """The column of the outputs that an explanation follows, for a row with this encoded prediction."""

    @abstractmethod
    def probability(self, output: float) -> float | None:
        """That output if it is a probability, and otherwise None."""


class _ClassificationAnalysis(TaskAnalysis):
    has_additive_sums = True

    def explained_output(self, prediction: Any) -> int:
        return int(prediction)

    def probability(self, output: float) -> float:
        return output


class _RegressionAnalysis(TaskAnalysis):
    has_additive_sums = False

    def explained_output(self, prediction: Any) -> int:
        return 0

    def probability(self, output: float) -> None:
        return None


_ANALYSES = {"classification": _ClassificationAnalysis(), "regression": _RegressionAnalysis()}


def task_analysis(task: Task) -> TaskAnalysis:
    """The analyses' view of a task."""
    return _ANALYSES[task.name]
