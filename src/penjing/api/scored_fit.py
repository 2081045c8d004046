"""The work of the `fit` command: fit a tree, save it, and score it on its training rows and on held-out rows."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from penjing.api.decision_tree import DecisionTree
from penjing.api.evidence import evaluate
from penjing.api.training_input import TrainingInput, open_training_input
from penjing.errors import Error, warn
from penjing.messages import tr
from penjing.options import Options, resolution
from penjing.score.metrics import baseline_answers, needs_probabilities, score_of
from penjing.score.trial import Trial
from penjing.train.cross_validation import run_trial
from penjing.train.pipeline import train
from penjing.train.validation import hold_out
from penjing.tree.tree import Tree
from penjing.views.scores import Evaluation

N_FOLDS = 5
# In a table this large, one fold has enough test rows, and using only one saves four fits.
MIN_ROWS_FOR_ONE_FOLD = 20_000


@dataclass(frozen=True)
class ScoredFit:
    """A new tree, how its table was read, and its scores by metric. `held_out` is None if not asked for, or failed.

    `n_counted` is what the rows count as under whole sample weights. `tested` has the scores on a test table.
    """

    tree: DecisionTree
    n_rows: int
    n_counted: int
    source: str
    remarks: list[str]
    training_scores: dict[str, float | None]
    training_baselines: dict[str, float | None]
    held_out: Trial | None
    tested: Evaluation | None


def _held_out_trial(rows: TrainingInput, options: Options) -> Trial | None:
    """Cross-validate the same options. If the table does not allow that, warn and return None."""
    folds = rows.training.folds(N_FOLDS, options.random_state)
    if len(rows.training) >= MIN_ROWS_FOR_ONE_FOLD:
        folds = folds[:1]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # The fit on all rows has already given these warnings.
            return run_trial(rows.training, options, rows.validation, folds)
    except Error as error:
        warn(tr("There is no score on unseen rows. {reason}", reason=error.message))
        return None


def _tested(tree: Tree, test: Any, options: Options) -> Evaluation:
    """Score a table that is read like a validation table: from its first fitting sheet, with any weights it has."""
    weights = options.sample_weight if isinstance(options.sample_weight, str) else None
    return evaluate(tree, test, None, weights, replace(options, sheet=None), weights_if_there=True)


def fit_and_score(
    table: Any, target: Any, given: Mapping[str, Any], *, save_to: str | None, held_out: bool, test: Any = None
) -> ScoredFit:
    """Fit as `penjing.fit` does, and score the tree without reading the table again.

    The tree is saved before it is scored on `test` or on folds, so neither an error nor an interruption there loses it.
    """
    options = Options.checked(given)
    resolution.check(options)
    with open_training_input(table, target, options) as rows:
        tree = train(rows.training, options, rows.validation)
        fitted = DecisionTree(tree)
        if save_to is not None:
            fitted.save(save_to)
        tested = None if test is None else _tested(tree, test, options)
        trial = _held_out_trial(rows, options) if held_out else None
        grown_on, _ = hold_out(rows.training, options)
        metrics = tree.task.reported_metrics
        examples, answers = grown_on.predicted(tree, options.n_jobs, probabilities=needs_probabilities(metrics))
        guesses = baseline_answers(tree, len(examples))
        return ScoredFit(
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
