"""Cross-validate a whole fit, pruning included."""

import time
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing import progress
from penjing.errors import Error
from penjing.grow.source import LabelledData, RowFilter
from penjing.messages import tr
from penjing.options import Options
from penjing.score.metrics import baseline_prediction, main_score
from penjing.score.trial import Trial
from penjing.tables.examples import Examples
from penjing.tasks import Task
from penjing.train.pipeline import train


def _mean_score(
    task: Task, tests: list[Examples], predictions: list[NDArray[Any]]
) -> tuple[float | None, list[float | None]]:
    """The mean of the folds' scores, and those scores. If one is undefined, all folds are scored as one instead."""
    scores = [main_score(task, test, predicted) for test, predicted in zip(tests, predictions, strict=True)]
    if None not in scores:
        return float(np.mean(np.array(scores))), scores
    targets, weights = np.concatenate([t.targets for t in tests]), np.concatenate([t.weights for t in tests])
    return main_score(task, replace(tests[0], targets=targets, weights=weights), np.concatenate(predictions)), scores


def run_trial(
    data: LabelledData, options: Options, validation: LabelledData | None, folds: list[tuple[RowFilter, RowFilter]]
) -> Trial:
    """Fit on each fold's training rows, and score on its test rows."""
    if not folds:
        raise Error(tr("Cross-validation needs at least 2 rows."))
    tests, predictions, baselines, leaves, seconds = [], [], [], [], []
    for training, test in progress.each(folds, tr("trial")):
        started = time.perf_counter()
        tree = train(data.take(training), options, validation)
        seconds.append(time.perf_counter() - started)
        test_rows, predicted = data.take(test).predicted(tree, options.n_jobs)
        tests.append(test_rows)
        predictions.append(predicted)
        baselines.append(np.full(len(test_rows), baseline_prediction(tree)))
        leaves.append(tree.is_leaf.sum())
    task = tree.task
    score, scores = _mean_score(task, tests, predictions)
    return Trial(
        algorithm=options.algorithm,
        metric=task.metric,
        score=score,
        spread=float(np.std(np.array(scores), ddof=1)) if len(scores) > 1 and None not in scores else None,
        baseline=_mean_score(task, tests, baselines)[0],
        leaves=float(np.mean(leaves)),
        seconds=float(np.mean(seconds)),
        fold_scores=scores,
    )
