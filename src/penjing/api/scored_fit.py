"""The work of the `fit` command: fit a tree, save it, and score it on its training rows and on held-out rows."""

import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from penjing.api.decision_tree import DecisionTree
from penjing.api.evidence import evaluate
from penjing.api.training_input import TrainingInput, open_training_input
from penjing.engines.memory.memory_data import MemoryData
from penjing.errors import Error, warn
from penjing.grow.source import FoldFilters, LabelledData
from penjing.messages import tr
from penjing.options import Options, resolution
from penjing.processes import in_background
from penjing.score.metrics import baseline_answers, needs_probabilities, score_of
from penjing.score.trial import Trial
from penjing.threads import thread_count
from penjing.train.cross_validation import FoldResult, fit_fold, trial_of
from penjing.train.pipeline import train
from penjing.train.validation import hold_out
from penjing.tree.tree import Tree
from penjing.views.scores import Evaluation

N_FOLDS = 5
# A large table needs only as many of the folds as it takes to test so many rows, and so many of a rare event.
ENOUGH_TEST_ROWS, ENOUGH_EVENTS = 4_000, 400
# A table of more cells is refitted in this process, where the kernels keep every core busy and one copy is enough.
MAX_CELLS_IN_BACKGROUND = 2_000_000


@dataclass(frozen=True)
class ScoredFit:
    """A new tree, how its table was read, and its scores by metric.

    `n_counted` is what the rows count as under whole sample weights. `tested` has the scores on a test table.
    `held_out` waits for the score on unseen rows, and gives None if that was not asked for, or failed.
    """

    tree: DecisionTree
    n_rows: int
    n_counted: int
    source: str
    remarks: list[str]
    training_scores: dict[str, float | None]
    training_baselines: dict[str, float | None]
    held_out: Callable[[], Trial | None]
    tested: Evaluation | None


def _n_folds_needed(data: LabelledData) -> int:
    n_rows, task = float(ENOUGH_TEST_ROWS), data.schema.task
    # An engine knows only each class's weight, and not its rows.
    counts = np.bincount(task.strata(data.examples.targets)) if isinstance(data, MemoryData) else data.totals()
    if len(counts := counts[counts > 0]) == 2:
        n_rows = max(n_rows, ENOUGH_EVENTS * counts.sum() / counts.min())
    return math.ceil(N_FOLDS * min(1, n_rows / len(data)))


def _refit(data: LabelledData, options: Options, validation: LabelledData | None, fold: FoldFilters) -> FoldResult:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The fit on all rows gives these warnings too.
        return fit_fold(data, options, validation, fold, data.schema.task.metric)


@contextmanager
def _cross_validating(rows: TrainingInput, options: Options) -> Iterator[Callable[[], Trial | None]]:
    """Start to cross-validate the same options, and give a function that finishes. If it cannot, it only warns."""
    data = rows.training
    folds = data.folds(N_FOLDS, options.random_state)[: _n_folds_needed(data)]
    is_small = isinstance(data, MemoryData) and data.examples.values.size <= MAX_CELLS_IN_BACKGROUND
    is_parallel = is_small and 1 < thread_count(None) <= thread_count(options.n_jobs)
    own_options = replace(options, n_jobs=1) if is_parallel else options
    refits = [partial(_refit, data, own_options, rows.validation, fold) for fold in folds]
    with in_background(refits) if is_parallel else nullcontext(refits) as results:

        def finish() -> Trial | None:
            try:
                return trial_of(results, data, options, data.schema.task.metric)
            except Error as error:
                warn(tr("There is no score on unseen rows. {reason}", reason=error.message))
                return None

        yield finish


def _tested(tree: Tree, test: Any, options: Options) -> Evaluation:
    """Score a table that is read like a validation table: from its first fitting sheet, with any weights it has."""
    weights = options.sample_weight if isinstance(options.sample_weight, str) else None
    return evaluate(tree, test, None, weights, replace(options, sheet=None), weights_if_there=True)


@contextmanager
def fit_and_score(
    table: Any, target: Any, given: Mapping[str, Any], *, save_to: str | None, held_out: bool, test: Any = None
) -> Iterator[ScoredFit]:
    """Fit as `penjing.fit` does, and score the tree without reading the table again. The refits last for the block.

    The tree is saved before it is scored on `test` or on folds, so neither an error nor an interruption there loses it.
    """
    options = Options.checked(given)
    resolution.check(options)
    with (
        open_training_input(table, target, options) as rows,
        _cross_validating(rows, options) if held_out else nullcontext(lambda: None) as trial,
    ):
        tree = train(rows.training, options, rows.validation)
        fitted = DecisionTree(tree)
        if save_to is not None:
            fitted.save(save_to)
        tested = None if test is None else _tested(tree, test, options)
        grown_on, _ = hold_out(rows.training, options)
        metrics = tree.task.reported_metrics
        examples, answers = grown_on.predicted(tree, options.n_jobs, probabilities=needs_probabilities(metrics))
        guesses = baseline_answers(tree, len(examples))
        yield ScoredFit(
            tree=fitted,
            n_rows=len(rows.training),
            n_counted=rows.training.n_counted,
            source=rows.source,
            remarks=rows.remarks,
            training_scores={metric: score_of(tree, metric, examples, answers) for metric in metrics},
            training_baselines={metric: score_of(tree, metric, examples, guesses) for metric in metrics},
            held_out=trial,
            tested=tested,
        )
