"""Score a way of fitting on rows that each of its trees did not see."""

import time
from dataclasses import replace

import numpy as np

from penjing import progress
from penjing.errors import Error
from penjing.grow.source import Part, Sample
from penjing.options import Options
from penjing.score.metrics import Trial, guess_of, headline
from penjing.search.samples import as_sample
from penjing.search.training import train
from penjing.tables.examples import Examples


def _mean_score(tests: list[Examples], answers: list[np.ndarray]) -> tuple[float | None, list[float | None]]:
    scores = list(map(headline, tests, answers))
    if None not in scores:
        return float(np.mean(np.array(scores))), scores
    targets, weights = np.concatenate([t.targets for t in tests]), np.concatenate([t.weights for t in tests])
    return headline(replace(tests[0], targets=targets, weights=weights), np.concatenate(answers)), scores


def run_trial(
    rows: Sample | Examples, options: Options, validation: Sample | Examples | None, folds: list[tuple[Part, Part]]
) -> Trial:
    """Fit on each fold's training rows, pruning included, and score on its test rows."""
    if not folds:
        raise Error("Cross-validation needs at least 2 rows.")
    sample = as_sample(rows)
    tests, answers, guesses, leaves, seconds = [], [], [], [], []
    for training, test in progress.each(folds, "trial"):
        started = time.perf_counter()
        tree = train(sample.take(training), options, validation)
        seconds.append(time.perf_counter() - started)
        tested, answered = sample.take(test).answered(tree, options.n_jobs)
        tests.append(tested)
        answers.append(answered)
        guesses.append(np.full(len(tested), guess_of(tree)))
        leaves.append(tree.is_leaf.sum())
    score, scores = _mean_score(tests, answers)
    spread = float(np.std(np.array(scores), ddof=1)) if len(scores) > 1 and None not in scores else None
    metric = "r2" if sample.schema.regression else "accuracy"
    baseline, _ = _mean_score(tests, guesses)
    return Trial(
        options.algorithm, metric, score, spread, baseline, float(np.mean(leaves)), float(np.mean(seconds)), scores
    )
