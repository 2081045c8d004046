"""What the `fit` command prints: how the table was read, the top of the tree, and its scores."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, get_args

from penjing.api.commands import tree_facts
from penjing.api.scored_fit import ScoredFit
from penjing.column import Column, ColumnKind
from penjing.messages import tr, trn
from penjing.options.choices import DateOrder
from penjing.views.format import score_text, shown
from penjing.views.task_text import task_text
from penjing.views.tree_text import tree_as_text

MAX_TREE_LINES = 50
MAX_COLUMN_NAMES = 12


def summary_dict(fit: ScoredFit) -> dict[str, Any]:
    """The summary as plain values, for `--json`."""
    return {
        "rows": fit.n_rows,
        **tree_facts(fit.tree),
        "metric": fit.tree._tree.task.metric,
        "training_score": fit.training_score,
        "training_baseline": fit.training_baseline,
        "unseen": None if fit.held_out is None else asdict(fit.held_out),
    }


def summary_text(fit: ScoredFit) -> str:
    """The summary for a terminal."""
    columns = [f"  {line}" for line in _column_lines(fit)]
    tree = tree_as_text(fit.tree._tree, max_lines=MAX_TREE_LINES)
    return "\n".join([_source_line(fit), *columns, "", tree, *_score_lines(fit)])


def _source_line(fit: ScoredFit) -> str:
    spellings = {column.spelling for column in fit.tree._tree.schema.columns}
    remarks = list(fit.remarks)
    if "," in spellings:
        remarks.append(tr("decimal comma"))
    remarks += [tr("dates as {order}", order=order) for order in get_args(DateOrder) if order in spellings]
    return trn(
        "Read {count:,} row from {source} ({remarks})",
        "Read {count:,} rows from {source} ({remarks})",
        fit.n_rows,
        source=shown(fit.source),
        remarks=shown(", ".join(remarks)),
    )


def _column_names(columns: list[Column]) -> str:
    """The first few columns' names, each with its number of levels if it has any."""
    names = ", ".join(
        f"{shown(column.name)} ({len(column.levels):,})" if column.levels else shown(column.name)
        for column in columns[:MAX_COLUMN_NAMES]
    )
    if len(columns) <= MAX_COLUMN_NAMES:
        return names
    return tr("{items} and {count:,} more", items=names, count=len(columns) - MAX_COLUMN_NAMES)


def _column_lines(fit: ScoredFit) -> Iterator[str]:
    """The type that each column was read as, with a line for each type, and then the target."""
    headings: dict[ColumnKind, str] = {
        "category": tr("categories (levels)"),
        "number": tr("numbers"),
        "date": tr("dates"),
        "datetime": tr("datetimes"),
        "time": tr("times"),
    }
    columns, task = fit.tree._tree.schema.columns, fit.tree._tree.task
    for kind in dict.fromkeys(column.kind for column in columns):
        yield f"{headings[kind]}: {_column_names([column for column in columns if column.kind == kind])}"
    parts = {"name": shown(fit.tree.target), "task": task_text(task).name()}
    if fit.tree.classes is None:
        yield tr("target: {name} ({task})", **parts)
    else:
        yield trn(
            "target: {name} ({task}, {count:,} class)",
            "target: {name} ({task}, {count:,} classes)",
            len(fit.tree.classes),
            **parts,
        )


def _score_lines(fit: ScoredFit) -> Iterator[str]:
    text = task_text(fit.tree._tree.task)
    names = {"metric": text.metric_name(), "guessing": text.baseline_name()}
    yield tr(
        "Training {metric} {score} (on the rows that it was grown on; {guessing}: {baseline})",
        score=score_text(fit.training_score),
        baseline=score_text(fit.training_baseline),
        **names,
    )
    if (trial := fit.held_out) is None:
        return
    score = score_text(trial.score)
    if trial.spread is not None:
        score += f" ± {score_text(trial.spread)}"
    parts = {"score": score, "baseline": score_text(trial.baseline), **names}
    if len(trial.fold_scores) > 1:
        yield tr(
            "Held-out {metric} {score} (on unseen rows, by {folds}-fold cross-validation; {guessing}: {baseline})",
            folds=len(trial.fold_scores),
            **parts,
        )
    else:
        yield tr(
            "Held-out {metric} {score} (on unseen rows, by a refit with a fifth held out; {guessing}: {baseline})",
            **parts,
        )
