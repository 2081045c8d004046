"""The result of cross-validating one algorithm."""

from dataclasses import dataclass

# With fewer rows than this, the 95% interval of an accuracy near 80% is about 30 points wide, or more.
MIN_ROWS_TO_SCORE = 30


@dataclass(frozen=True)
class Trial:
    """One algorithm's results over some folds. `metric` names what a score is, and `baseline` is that of guessing.

    `score` is the mean of `fold_scores` and `spread` is their standard deviation. A fold whose target does not vary has
    no R² or AUC, so the figure is then that of all the folds' answers together. `leaves` and `seconds` are per fit.

    For classes there is also the mean `accuracy`, and with an event the `auc` and `log_loss`. `baselines` has every
    measured metric for guessing. `too_few_rows` says that the figures are mostly chance.
    """

    algorithm: str
    metric: str
    score: float | None
    spread: float | None
    baseline: float | None
    leaves: float
    seconds: float
    fold_scores: list[float | None]
    accuracy: float | None
    auc: float | None
    log_loss: float | None
    baselines: dict[str, float | None]
    too_few_rows: bool
