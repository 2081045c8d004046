"""`penjing fit`."""

import warnings
from dataclasses import asdict
from typing import Annotated, Any

import numpy as np
import typer

from penjing.cli.arguments import AsJson, Data, Target, check_output, table_named, takes
from penjing.cli.console import print_json, progress_bar
from penjing.cli.models import facts_of
from penjing.errors import Error, counted, warn
from penjing.explain.layout import shown
from penjing.explain.reports import METRIC_NAMES, figure
from penjing.explain.text import tree_text
from penjing.fitting import Opened, opened
from penjing.grow import recipes
from penjing.options import Options
from penjing.score.metrics import Trial, guess_of, headline
from penjing.search.training import hold_out, train
from penjing.search.trials import run_trial
from penjing.tree import saving
from penjing.tree.schema import Column

LINES_OF_TREE = 50
NAMES_TO_LIST = 12
N_FOLDS = 5
# From here on one fold has test rows enough, and saves four more fits.
ROWS_FOR_ONE_FOLD = 20_000


def _names(columns: list[Column]) -> str:
    names = [shown(c.name) + (f" ({len(c.levels):,})" if c.levels else "") for c in columns[:NAMES_TO_LIST]]
    return ", ".join(names) + (f" and {len(columns) - NAMES_TO_LIST:,} more" if len(columns) > NAMES_TO_LIST else "")


def _reading_lines(rows: Opened) -> list[str]:
    """What each column was taken for."""
    schema, target = rows.sample.schema, rows.sample.schema.target
    spellings = {column.spelling for column in schema.columns}
    remarks = rows.remarks + ["decimal comma"] * ("," in spellings)
    remarks += [f"dates as {order}" for order in ("dmy", "mdy", "ymd") if order in spellings]
    lines = [f"Read {counted(len(rows.sample), 'row')} from {shown(rows.source)} ({shown(', '.join(remarks))})"]
    for kind in dict.fromkeys(column.kind for column in schema.columns):
        heading = "categories (levels)" if kind == "category" else f"{kind}s"
        lines.append(f"  {heading}: {_names([column for column in schema.columns if column.kind == kind])}")
    task = "regression" if schema.regression else f"classification, {counted(len(target.levels), 'class', 'classes')}"
    return [*lines, f"  target: {shown(target.name)} ({task})"]


def _unseen_trial(rows: Opened, options: Options) -> Trial | None:
    """The score of the same recipe on rows that its trees did not see, where the table allows one."""
    chosen = rows.sample.folds(N_FOLDS, options.random_state)[: 1 if len(rows.sample) >= ROWS_FOR_ONE_FOLD else None]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # The fit itself has said what there is to say.
            return run_trial(rows.sample, options, rows.validation, chosen)
    except Error as error:
        warn(f"There is no score on unseen rows. {error}")
        return None


@takes(Options)
def fit(
    data: Data,
    target: Target = None,
    output: Annotated[str | None, typer.Option("--output", "-o", metavar="MODEL", help="Save the tree here.")] = None,
    score: Annotated[
        bool, typer.Option(help="Also fit on folds, for a score on rows that the tree did not see.")
    ] = True,
    as_json: AsJson = False,
    **given: Any,
) -> None:
    """Grow a tree, print it with its scores, and save it."""
    options = Options.checked(given)
    recipes.check(options)
    table = table_named(data)
    check_output(output, table, options.validation)
    with progress_bar(), opened(table, target, options) as rows:
        reading, n_rows = _reading_lines(rows), len(rows.sample)
        tree = train(rows.sample, options, rows.validation)
        if output is not None:
            saving.save(tree, output)
        trial = _unseen_trial(rows, options) if score else None
        grown_on, answers = hold_out(rows.sample, options)[0].answered(tree, options.n_jobs)

    training = headline(grown_on, answers)
    guessing = headline(grown_on, np.full(len(answers), guess_of(tree)))
    metric = "r2" if tree.schema.regression else "accuracy"
    if as_json:
        scores = {
            "metric": metric,
            "training_score": training,
            "training_baseline": guessing,
            "unseen": trial and asdict(trial),
        }
        print_json({"rows": n_rows, **facts_of(tree), **scores, "model": output})
        return

    name, guess = METRIC_NAMES[metric], f"guessing the {'mean' if tree.schema.regression else 'majority'}"
    print(*reading, "", tree_text(tree, most_lines=LINES_OF_TREE), sep="\n")
    print(f"Training {name} {figure(training)} (on the rows that it was grown on; {guess}: {figure(guessing)})")
    if trial:
        count = len(trial.fold_scores)
        spread = "" if trial.spread is None else f" ± {trial.spread:.4f}"
        method = f"{count}-fold cross-validation" if count > 1 else "a refit with a fifth held out"
        print(
            f"Held-out {name} {figure(trial.score)}{spread} (on unseen rows, by {method}; {guess}: "
            f"{figure(trial.baseline)})"
        )
    if output is not None:
        print(f"Saved to {shown(output)}")
