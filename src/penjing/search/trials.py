"""Score a way of fitting on rows that each of its trees did not see."""

import time
from dataclasses import replace

import numpy as np

from penjing import progress
from penjing.errors import Error
from penjing.options import Options
from penjing.score.folds import Fold
from penjing.score.metrics import Trial, guess_of, headline
from penjing.search.training import train
from penjing.tables.examples import Examples
from penjing.tree import routing


def _mean_score(tests: list[Examples], answers: list[np.ndarray]) -> tuple[float | None, list[float | None]]:
    scores = list(map(headline, tests, answers))
    if None not in scores:
        return float(np.mean(np.array(scores))), scores
    targets, weights = np.concatenate([t.targets for t in tests]), np.concatenate([t.weights for t in tests])
    return headline(replace(tests[0], targets=targets, weights=weights), np.concatenate(answers)), scores


def run_trial(examples: Examples, options: Options, validation: Examples | None, folds: list[Fold]) -> Trial:
    """Fit on each fold's training rows, pruning included, and score on its test rows."""
    if not folds:
        raise Error("Cross-validation needs at least 2 rows.")
    tests, answers, guesses, leaves, seconds = [], [], [], [], []
    for training, test in progress.each(folds, "trial"):
        started = time.perf_counter()
        tree = train(examples.take(training), options, validation)
        seconds.append(time.perf_counter() - started)
        tests.append(examples.take(test))
        answers.append(routing.answers(tree, tests[-1].values, options.n_jobs))
        guesses.append(np.full(len(tests[-1]), guess_of(tree)))
        leaves.append(tree.is_leaf.sum())
    score, scores = _mean_score(tests, answers)
    spread = float(np.std(np.array(scores), ddof=1)) if len(scores) > 1 and None not in scores else None
    metric = "r2" if examples.schema.regression else "accuracy"
    baseline, _ = _mean_score(tests, guesses)
    return Trial(
        options.algorithm, metric, score, spread, baseline, float(np.mean(leaves)), float(np.mean(seconds)), scores
    )
