"""The results of cross-validation: for one algorithm, and for several that are compared on the same folds."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from penjing.errors import listed, quoted
from penjing.messages import tr, trn
from penjing.score.paired_test import PairedTest
from penjing.score.trial import Trial
from penjing.tasks.poisson import Poisson
from penjing.views.document import Document, DocumentBlock, Table
from penjing.views.format import score_text
from penjing.views.metric_text import metric_name
from penjing.views.scores import too_few_rows_text
from penjing.views.significance_text import from_logarithm
from penjing.views.task_text import text_for_metrics

LEVEL = 0.05
# If always guessing the majority is this accurate, the other class is rare.
ACCURACY_OF_A_RARE_EVENT = 0.8


def _test_cells(test: PairedTest | None) -> list[str]:
    if test is None:
        return ["", ""]
    difference = score_text(test.difference) if not test.difference else f"{test.difference:+.4f}"
    return [difference, "-" if test.p_value is None else from_logarithm(math.log(max(test.p_value, math.ulp(0))))]


def _verdict(tests: Mapping[str, PairedTest]) -> str:
    if differing := [name for name, test in tests.items() if test.p_value is not None and test.p_value <= LEVEL]:
        return tr(
            "At the {level:.0%} level, the difference is significant for {names}.", level=LEVEL, names=listed(differing)
        )
    return tr("At the {level:.0%} level, no difference is significant.", level=LEVEL)


def _test_notes(first: Trial, by_name: Mapping[str, PairedTest]) -> Iterator[str]:
    tests = list(by_name.values())
    if any(test.p_value is not None for test in tests):
        yield _verdict(by_name)
    if first.metric == "accuracy" and "auc" in first.baselines and (first.baseline or 0) >= ACCURACY_OF_A_RARE_EVENT:
        yield tr("The event is rare, so accuracy says little. To test the AUC instead, set {option.scoring:auc}.")
    yield tr(
        "The difference is each one's {metric} less that of {first}, averaged over the folds.",
        metric=metric_name(first.metric),
        first=quoted(tests[0].against),
    )
    yield tr("The p-value is the chance of a difference this large, either way, if the two are equally good.")
    yield tr("It is from Nadeau and Bengio's corrected paired t-test, and is not adjusted for several comparisons.")
    if any(test.folds < len(first.fold_scores) for test in tests):
        yield tr("The difference and the test leave out the folds on which a score is undefined.")
    if any(test.p_value is None for test in tests):
        yield tr("A p-value needs at least two folds, and a difference that varies between them.")


def _trial_blocks(trials: Mapping[str, Trial], tests: Mapping[str, PairedTest]) -> Iterator[DocumentBlock]:
    first = next(iter(trials.values()))
    others = [metric for metric in first.baselines if metric != first.metric]
    test_header = [tr("difference"), tr("p-value")] if tests else []
    rows = [
        [
            name,
            score_text(trial.score),
            score_text(trial.spread),
            *(score_text(getattr(trial, metric)) for metric in others),
            f"{trial.leaves:,.1f}",
            f"{trial.seconds:.3f}",
            *(_test_cells(tests.get(name)) if tests else []),
        ]
        for name, trial in trials.items()
    ]
    guessing = [text_for_metrics(first.baselines).baseline_name(), score_text(first.baseline), ""]
    guessing += [score_text(first.baselines[metric]) for metric in others]
    rows.append([*guessing, "", "", *[""] * len(test_header)])
    footnote = trn(
        "Means over {count:,} fold, each scored on rows that its tree did not see.",
        "Means over {count:,} folds, each scored on rows that its tree did not see.",
        len(first.fold_scores),
    )
    are_algorithms = all(name == trial.algorithm for name, trial in trials.items())
    header = [tr("algorithm") if are_algorithms else tr("setting"), metric_name(first.metric), tr("spread")]
    header += [*map(metric_name, others), tr("leaves"), tr("seconds"), *test_header]
    yield Table(header, rows, "<" + ">" * (len(header) - 1), footnote)
    if first.metric == Poisson.metric:
        yield tr("D² is that of all the folds' rows together.")
    if tests:
        yield from _test_notes(first, tests)
    if first.too_few_rows:
        yield too_few_rows_text()


@dataclass(frozen=True, repr=False)
class CrossValidation(Document, Trial):
    """One algorithm's results over some folds: `score`, `spread`, `baseline`, `fold_scores`, `leaves` and `seconds`.

    `metric` names what the score is. For two classes there are also `accuracy`, `auc` and `log_loss`. `baselines`
    has each metric for always guessing the majority or the mean, and `too_few_rows` says that the table is too small
    for the scores to mean much.
    """

    def _contents(self) -> dict[str, Any]:
        return asdict(self)

    def _blocks(self) -> Iterator[DocumentBlock]:
        yield from _trial_blocks({self.algorithm: self}, {})


class Comparison(Document, dict[str, CrossValidation]):
    """The `CrossValidation` of each algorithm or setting on the same folds, by name.

    `tests` maps every name but the first to its `PairedTest` against the first.
    """

    def __init__(self, results: Any = (), tests: Mapping[str, PairedTest] | None = None) -> None:
        super().__init__(results)
        self.tests = dict(tests or {})

    def _contents(self) -> dict[str, Any]:
        tests = {name: asdict(test) for name, test in self.tests.items()}
        return {name: asdict(trial) | {"test": tests.get(name)} for name, trial in self.items()}

    def _blocks(self) -> Iterator[DocumentBlock]:
        yield from _trial_blocks(self, self.tests)
