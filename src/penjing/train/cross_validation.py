"""Cross-validate a whole fit, pruning included."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from penjing import progress
from penjing.arrays import Floats
from penjing.errors import Error
from penjing.grow.source import FoldFilters, LabelledData
from penjing.messages import tr
from penjing.options import Options
from penjing.score.metrics import baseline_answers, needs_probabilities
from penjing.score.trial import MIN_ROWS_TO_SCORE, Trial
from penjing.tasks import Answers, Task
from penjing.train.pipeline import train


class _Answered(NamedTuple):
    """Some test rows, and the answers that they were given."""

    targets: NDArray[Any]
    weights: Floats
    answers: Answers


def _mean_score(task: Task, metric: str, tests: Sequence[_Answered]) -> tuple[float | None, list[float | None]]:
    """The mean of the folds' scores, and those scores.

    If one is undefined, or the task asks for it, all folds are scored as one instead.
    """
    scores = [task.score(metric, *test) for test in tests]
    if None not in scores and not task.pools_folds:
        return float(np.mean(np.array(scores))), scores
    targets, weights, answers = zip(*tests, strict=True)
    together = Answers(*map(np.concatenate, zip(*answers, strict=True)))
    return task.score(metric, np.concatenate(targets), np.concatenate(weights), together), scores


class FoldResult(NamedTuple):
    """What a tree that was fitted on one fold's training rows, and what guessing, made of that fold's test rows."""

    task: Task
    test: _Answered
    guess: _Answered
    n_leaves: int
    seconds: float


def _metrics(task: Task, metric: str) -> list[str]:
    return list(dict.fromkeys([*task.reported_metrics, metric]))


def fit_fold(
    data: LabelledData, options: Options, validation: LabelledData | None, fold: FoldFilters, metric: str
) -> FoldResult:
    """Fit on a fold's training rows, and answer its test rows in a way that can be scored by `metric` too."""
    (training, test), started = fold, time.perf_counter()
    tree = train(data.take(training), options, validation, describe=False)
    seconds, probabilities = time.perf_counter() - started, needs_probabilities(_metrics(tree.task, metric))
    rows, answers = data.take(test).predicted(tree, options.n_jobs, probabilities=probabilities)
    tested, guessed = (_Answered(rows.targets, rows.weights, a) for a in (answers, baseline_answers(tree, len(rows))))
    return FoldResult(tree.task, tested, guessed, int(tree.is_leaf.sum()), seconds)


def run_trial(
    data: LabelledData,
    options: Options,
    validation: LabelledData | None,
    folds: list[FoldFilters],
    metric: str | None = None,
) -> Trial:
    """Fit on each fold's training rows, and score on its test rows. The score is `metric`, or else the main metric."""
    metric = data.schema.task.metric if metric is None else data.schema.task.check_metric(metric)
    fits = [partial(fit_fold, data, options, validation, fold, metric) for fold in folds]
    return trial_of(fits, data, options, metric)


def trial_of(fits: Sequence[Callable[[], FoldResult]], data: LabelledData, options: Options, metric: str) -> Trial:
    """Get each fold's result from its function, and sum them up."""
    if not fits:
        raise Error(tr("Cross-validation needs at least 2 rows."))
    results = [fit() for fit in progress.each(fits, tr("trial"))]
    tasks, tests, guesses, leaves, seconds = zip(*results, strict=True)
    task, metrics = tasks[-1], _metrics(tasks[-1], metric)
    measured = {name: _mean_score(task, name, tests) for name in metrics}
    baselines = {name: _mean_score(task, name, guesses)[0] for name in metrics}
    means, (score, scores) = {name: mean for name, (mean, _) in measured.items()}, measured[metric]
    return Trial(
        algorithm=options.algorithm,
        metric=metric,
        score=score,
        spread=float(np.std(np.array(scores), ddof=1)) if len(scores) > 1 and None not in scores else None,
        baseline=baselines[metric],
        leaves=float(np.mean(leaves)),
        seconds=float(np.mean(seconds)),
        fold_scores=scores,
        accuracy=means.get("accuracy"),
        auc=means.get("auc"),
        log_loss=means.get("log_loss"),
        baselines=baselines,
        too_few_rows=data.n_counted < MIN_ROWS_TO_SCORE,
    )
