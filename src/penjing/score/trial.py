"""The result of cross-validating one algorithm."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Trial:
    """One algorithm's results over some folds. A score is the accuracy or R², and `baseline` is that of guessing.

    `score` is the mean of `fold_scores` and `spread` is their standard deviation. A fold whose target does not vary has
    no R², so `score` is then the R² of all the folds' predictions together. `leaves` and `seconds` are per fit.
    """

    algorithm: str
    metric: str
    score: float | None
    spread: float | None
    baseline: float | None
    leaves: float
    seconds: float
    fold_scores: list[float | None]
