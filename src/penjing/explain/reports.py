"""Scores as objects that print themselves."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from penjing.errors import counted
from penjing.explain.layout import aligned, amount, measured, shown
from penjing.score.metrics import ClassScores, NumberScores, Scores, Trial
from penjing.tree.schema import text_of
from penjing.tree.tree import PathStep

MOST_CLASSES_IN_A_MATRIX = 30
METRIC_NAMES = {"accuracy": "accuracy", "r2": "R²"}


def figure(score: float | None) -> str:
    """A score, or a dash where it is undefined."""
    return "-" if score is None else f"{score:z.4f}"


def _plain(scores: Scores) -> dict[str, Any]:
    entries = {field.name: getattr(scores, field.name) for field in fields(scores) if field.name != "baseline"}
    for name, value in entries.items():
        if isinstance(value, Mapping):
            entries[name] = {text_of(label): share for label, share in value.items()}
    if isinstance(scores, ClassScores):
        entries["classes"] = [label if isinstance(label, int) else text_of(label) for label in scores.classes]
    return entries


class _Report:
    def __repr__(self) -> str:
        return str(self)


@dataclass(frozen=True, repr=False)
class ClassEvaluation(_Report, ClassScores):
    """A tree's scores on some rows. `baseline` has the same for always guessing the commonest class of training."""

    baseline: ClassScores

    def to_dict(self) -> dict[str, Any]:
        """The scores as plain values, ready for JSON."""
        return _plain(self) | {"baseline": _plain(self.baseline)}

    def __str__(self) -> str:
        names = {"accuracy": "accuracy", "log_loss": "log loss", "auc": "AUC"} | (
            {} if self.cost is None else {"cost": "cost per row"}
        )
        overall = [[f"{amount(self.rows)} rows", "tree", "guessing the majority"]]
        overall += [
            [name, figure(getattr(self, key)), figure(getattr(self.baseline, key))] for key, name in names.items()
        ]
        matrix = len(self.classes) <= MOST_CLASSES_IN_A_MATRIX
        by_class = [
            ["actual", "precision", "recall", "rows", *(f"as {shown(label)}" for label in self.classes if matrix)]
        ]
        for label, counts in zip(self.classes, self.confusion, strict=True):
            shares = figure(self.precision[label]), figure(self.recall[label])
            by_class.append(
                [shown(label), *shares, amount(sum(counts)), *(amount(count) for count in counts if matrix)]
            )
        return "\n".join([*aligned(overall, "<>>"), "", *aligned(by_class, "<" + ">" * (len(by_class[0]) - 1))])


@dataclass(frozen=True, repr=False)
class NumberEvaluation(_Report, NumberScores):
    """A tree's scores on some rows. `baseline` has the same for always guessing the mean of training."""

    baseline: NumberScores

    def to_dict(self) -> dict[str, Any]:
        """The scores as plain values, ready for JSON."""
        return _plain(self) | {"baseline": _plain(self.baseline)}

    def __str__(self) -> str:
        guess = self.baseline
        rows = [
            [f"{amount(self.rows)} rows", "tree", "guessing the mean"],
            ["RMSE", measured(self.rmse, guess.rmse), measured(guess.rmse, guess.rmse)],
            ["MAE", measured(self.mae, guess.rmse), measured(guess.mae, guess.rmse)],
            ["R²", figure(self.r2), figure(guess.r2)],
        ]
        return "\n".join(aligned(rows, "<>>"))


Evaluation = ClassEvaluation | NumberEvaluation


def evaluation(own: Scores, baseline: Any) -> Evaluation:
    """A tree's scores beside those of guessing."""
    return (ClassEvaluation if isinstance(own, ClassScores) else NumberEvaluation)(**vars(own), baseline=baseline)


def _trials_text(trials: list[Trial]) -> str:
    first = trials[0]
    rows = [["algorithm", METRIC_NAMES[first.metric], "spread", "leaves", "seconds"]]
    rows += [[t.algorithm, figure(t.score), figure(t.spread), f"{t.leaves:,.1f}", f"{t.seconds:.3f}"] for t in trials]
    rows.append([f"guessing the {'mean' if first.metric == 'r2' else 'majority'}", figure(first.baseline)])
    note = f"Means over {counted(len(first.fold_scores), 'fold')}, each scored on rows that its tree did not see."
    return "\n".join([*aligned(rows, "<>>>>"), note])


@dataclass(frozen=True, repr=False)
class CrossValidation(_Report, Trial):
    """One recipe's results over some folds."""

    def to_dict(self) -> dict[str, Any]:
        """The results as plain values, ready for JSON."""
        return asdict(self)

    def __str__(self) -> str:
        return _trials_text([self])


class Comparison(_Report, dict[str, CrossValidation]):
    """Each algorithm's results on the same folds, by name."""

    def to_dict(self) -> dict[str, Any]:
        """The results as plain values, ready for JSON."""
        return {name: trial.to_dict() for name, trial in self.items()}

    def __str__(self) -> str:
        return _trials_text(list(self.values()))


class PruningPath(_Report, list[PathStep]):
    """The steps of cost-complexity pruning, from the root alone to the largest tree."""

    def __str__(self) -> str:
        validated = self[0].cv_error is not None
        rows = [["cp", "leaves", "training error", *(["cv error", "standard error"] * validated)]]
        for step in self:
            errors = step.training_error, step.cv_error, step.cv_standard_error
            # In full, so that a printed cp given back as the option gives this very step.
            rows.append([f"{step.cp:.10g}", f"{step.leaves:,}", *(f"{e:.4g}" for e in errors if e is not None)])
        return "\n".join(aligned(rows, "<>>>>"))
