"""What the `fit` command prints: how the table was read, the top of the tree, and its scores."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any, get_args

from penjing.api.commands import tree_facts
from penjing.api.scored_fit import N_FOLDS, ScoredFit
from penjing.column import Column, ColumnKind
from penjing.messages import enumeration, tr, trn
from penjing.options.choices import DateOrder
from penjing.score.metrics import baseline_answers
from penjing.score.trial import Trial
from penjing.views.format import percent, rows_text, score_text, shown, with_commas
from penjing.views.metric_text import metric_name
from penjing.views.scores import too_few_rows_text, training_rows_text
from penjing.views.task_text import task_text
from penjing.views.tree_text import tree_as_text

MAX_TREE_LINES = 50
MAX_COLUMN_NAMES = 12


def summary_dict(fit: ScoredFit, held_out: Trial | None) -> dict[str, Any]:
    """The summary as plain values, for `--json`."""
    metric = fit.tree._tree.task.metric
    return {
        "rows": fit.n_rows,
        **tree_facts(fit.tree),
        "metric": metric,
        "training_score": fit.training_scores[metric],
        "training_baseline": fit.training_baselines[metric],
        "training_auc": fit.training_scores.get("auc"),
        "training_log_loss": fit.training_scores.get("log_loss"),
        "unseen": None if held_out is None else asdict(held_out),
        "test": None if fit.tested is None else fit.tested.to_dict(),
    }


def summary_text(fit: ScoredFit) -> str:
    """The summary for a terminal, up to the held-out score."""
    columns = [f"  {line}" for line in _column_lines(fit)]
    tree = tree_as_text(fit.tree._tree, max_lines=MAX_TREE_LINES)
    return "\n".join([_source_line(fit), *columns, "", tree, *_score_lines(fit)])


def _source_line(fit: ScoredFit) -> str:
    spellings = {column.spelling for column in fit.tree._tree.schema.columns}
    remarks = list(fit.remarks)
    if "," in spellings:
        remarks.append(tr("decimal comma"))
    remarks += [tr("dates as {order}", order=order) for order in get_args(DateOrder) if order in spellings]
    if fit.n_counted != fit.n_rows:
        remarks.append(tr("by their weights they count as {count:,}", count=fit.n_counted))
    return trn(
        "Read {count:,} row from {source} ({remarks})",
        "Read {count:,} rows from {source} ({remarks})",
        fit.n_rows,
        source=shown(fit.source),
        remarks=shown(with_commas(remarks)),
    )


def _column_names(columns: list[Column]) -> str:
    """The first few columns' names, each with its number of levels if it has any."""
    names = enumeration(
        tr("{name} ({count:,})", name=shown(column.name), count=len(column.levels))
        if column.levels
        else shown(column.name)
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
        names = _column_names([column for column in columns if column.kind == kind])
        yield tr("{kind}: {names}", kind=headings[kind], names=names)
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
    if task.event is not None:
        rate = baseline_answers(fit.tree._tree, 1).outputs[0, task.event]
        parts = {"label": shown(fit.tree.event), "rate": percent(rate)}
        if fit.tree._tree.info.row_weight is None:
            yield tr("event: {label} ({rate} of the rows)", **parts)
        else:
            yield tr("event: {label} ({rate} of the weight)", **parts)


def _scores_text(scores: Mapping[str, float | None], spread: float | None = None) -> str:
    """Some metrics with their names. The spread is that of the first."""
    texts = [f"{metric_name(metric)} {score_text(score)}" for metric, score in scores.items()]
    if spread is not None:
        texts[0] += f" ± {score_text(spread)}"
    return with_commas(texts)


def _baselines_text(baselines: Mapping[str, float | None]) -> str:
    return enumeration(map(score_text, baselines.values()))


def _score_lines(fit: ScoredFit) -> Iterator[str]:
    guessing = task_text(fit.tree._tree.task).baseline_name()
    yield tr(
        "Training {scores} (on the rows that it was grown on; {guessing}: {baselines})",
        scores=_scores_text(fit.training_scores),
        guessing=guessing,
        baselines=_baselines_text(fit.training_baselines),
    )
    if (tested := fit.tested) is not None:
        yield tr(
            "Test {scores} (on the test table's {rows}; {guessing}: {baselines})",
            scores=_scores_text({metric: getattr(tested, metric) for metric in fit.training_scores}),
            rows=rows_text(tested.rows, tested._row_weight),
            guessing=guessing,
            baselines=_baselines_text({metric: getattr(tested.baseline, metric) for metric in fit.training_scores}),
        )
        if tested._is_training:
            yield training_rows_text()


def held_out_text(fit: ScoredFit, trial: Trial) -> str:
    """The summary's last line."""
    if trial.too_few_rows:
        return tr("There are too few rows for a held-out score. {reason}", reason=too_few_rows_text())
    means = {metric: trial.score if metric == trial.metric else getattr(trial, metric) for metric in trial.baselines}
    parts = {
        "scores": _scores_text(means, trial.spread),
        "guessing": task_text(fit.tree._tree.task).baseline_name(),
        "baselines": _baselines_text(trial.baselines),
    }
    n_folds = len(trial.fold_scores)
    if n_folds == 1:
        return tr(
            "Held-out {scores} (on unseen rows, by a refit with a fifth held out; {guessing}: {baselines})", **parts
        )
    if n_folds < N_FOLDS:
        return tr(
            "Held-out {scores} (on unseen rows, by {count} refits that each held out a fifth; {guessing}: {baselines})",
            count=n_folds,
            **parts,
        )
    return tr(
        "Held-out {scores} (on unseen rows, by {folds}-fold cross-validation; {guessing}: {baselines})",
        folds=n_folds,
        **parts,
    )
