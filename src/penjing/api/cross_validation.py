"""`penjing.cross_validate` and `penjing.compare`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import Any, Unpack

from penjing import progress
from penjing.api.named_settings import naming_setting, options_by_setting
from penjing.api.training_input import TrainingInput, open_training_input
from penjing.engines import dispatch
from penjing.errors import Error
from penjing.grow.source import FoldFilters, LabelledData
from penjing.messages import tr
from penjing.options import CrossValidationOptions, Options, kinds, lists_options, resolution
from penjing.options.choices import Algorithm, Language
from penjing.options.keywords import FitKeywords
from penjing.options.language import takes_lang
from penjing.options.recipes import RECIPES
from penjing.score.paired_test import PairedTest, paired_test
from penjing.score.trial import Trial
from penjing.train.cross_validation import run_trial
from penjing.views.comparison import Comparison, CrossValidation

DEFAULT_FOLDS = 10


@dataclass(frozen=True)
class _Entry:
    """One row of a comparison. A named setting has the names of the options that it gave, and an algorithm has None."""

    name: str
    options: Options
    given: frozenset[str] | None = None

    def naming_errors(self) -> AbstractContextManager[None]:
        """A block whose errors say which setting they are about."""
        return nullcontext() if self.given is None else naming_setting(self.name)

    def has_columns_of(self, options: Options) -> bool:
        """Whether it learns from the same columns as a table that is read with these options has."""
        return (self.options.features, self.options.ignore) == (options.features, options.ignore)


def _inside_a_fold(options: Options) -> Options:
    """The options for the fit in each fold."""
    # There, prune='cv' can reuse `cv` only if it is a number of folds.
    inner_cv = options.cv if isinstance(options.cv, int) and options.validation is None else None
    # The AUC only reports, so each algorithm keeps its own loss.
    return replace(options, cv=inner_cv, scoring=None if options.scoring == "auc" else options.scoring)


def _checked(entries: list[_Entry]) -> list[_Entry]:
    """The entries, each without the shared options that only the others use. An option that none uses is an error."""
    entries = [replace(entry, options=_inside_a_fold(entry.options)) for entry in entries]
    unused = {entry.name: set(resolution.unused(entry.options)) for entry in entries}
    unused_by_all = set.intersection(*unused.values()) - {"cv"}
    checked = []
    for entry in entries:
        options = entry.options.without(unused[entry.name] - unused_by_all - (entry.given or set()))
        with entry.naming_errors():
            resolution.check(options)
        checked.append(replace(entry, options=options))
    return checked


def _runnable_in_sql(entries: list[_Entry], *, are_defaults: bool) -> list[_Entry]:
    """The entries that DuckDB and Spark can run. It is an error if they cannot run one that the user asked for."""
    if are_defaults:
        # If none can run, opening the table says why.
        return [entry for entry in entries if not dispatch.refusal(entry.options)] or entries
    for entry in entries:
        with entry.naming_errors():
            dispatch.check(entry.options)
    return entries


def _check_can_be_read_again(table: Any, options: Options) -> None:
    """Refuse a table that could not give the same rows, in the same folds, for each choice of columns."""
    if dispatch.engine_for(table, options) != "memory":
        raise Error(tr("Settings that differ in {option.features} or {option.ignore} need {option.engine:memory}."))
    if isinstance(table, Iterator) or (isinstance(table, str) and table == "-"):
        raise Error(
            tr(
                "Settings that differ in {option.features} or {option.ignore} each read the table, and a stream can be "
                "read only once. Save it to a file."
            )
        )


def _paired_tests(trials: Mapping[str, Trial], data: LabelledData, folds: list[FoldFilters]) -> dict[str, PairedTest]:
    first, *others = trials
    if not others:
        return {}
    n_training, n_test = (sum(data.take(rows).n_counted for rows in side) for side in zip(*folds, strict=True))
    first_scores = trials[first].fold_scores
    return {name: paired_test(trials[name].fold_scores, first_scores, first, n_test / n_training) for name in others}


def _compare(table: Any, target: Any, shared: Options, entries: list[_Entry], *, are_defaults: bool) -> Comparison:
    """Cross-validate some entries on the same folds. Of the default ones, only those that suit the table are run."""
    entries = _checked(entries)
    if dispatch.engine_for(table, shared) != "memory":
        entries = _runnable_in_sql(entries, are_defaults=are_defaults)
    if not all(entry.has_columns_of(entries[0].options) for entry in entries):
        _check_can_be_read_again(table, shared)
    # `auto` makes do with a named algorithm's bins, because that one must keep its tree.
    reader = next((entry.options for entry in entries if entry.options.algorithm != "auto"), entries[0].options)

    def opened(entry: _Entry) -> AbstractContextManager[TrainingInput]:
        own = entry.options
        reading = replace(shared, algorithm=reader.algorithm, features=own.features, ignore=own.ignore)
        return open_training_input(table, target, reading)

    first, trials = entries[0], {}
    with opened(first) as first_rows:
        data = first_rows.training
        if are_defaults:
            task, constrained = data.schema.task.name, bool(shared.monotonic_cst)
            entries = [entry for entry in entries if RECIPES[entry.name].suits(task, constrained=constrained)]
        folds = data.folds(DEFAULT_FOLDS if shared.cv is None else shared.cv, shared.random_state)
        for entry in progress.each(entries, tr("recipe")):
            # The choice of columns does not change which rows are kept, so the folds fit every reading of the table.
            reading = nullcontext(first_rows) if entry.has_columns_of(first.options) else opened(entry)
            with entry.naming_errors(), reading as rows:
                is_shared = entry.options.validation is shared.validation
                validation = rows.validation if is_shared else rows.read_validation(entry.options)
                trials[entry.name] = run_trial(rows.training, entry.options, validation, folds, shared.scoring)
        tests = _paired_tests(trials, data, folds)
    return Comparison({name: CrossValidation(**vars(trial)) for name, trial in trials.items()}, tests)


@lists_options(CrossValidationOptions)
@takes_lang
def cross_validate(
    table: Any, target: Any = None, *, lang: Language | None = None, **options: Unpack[FitKeywords]
) -> CrossValidation:
    """Fit as `fit` does on each fold, pruning included, and score on the rows that the fold left out.

    `cv` gives the folds: 10 by default, and stratified for classification. The result prints as a table, and has
    `score`, `spread`, `baseline`, `fold_scores`, `leaves` and `seconds`. The score is the accuracy or R², unless
    `scoring` names another. For two classes the result also has `accuracy`, `auc` and `log_loss`.
    """
    checked = Options.checked(options)
    return _compare(table, target, checked, [_Entry(checked.algorithm, checked)], are_defaults=False)[checked.algorithm]


@lists_options(CrossValidationOptions)
@takes_lang
def compare(
    table: Any,
    target: Any = None,
    algorithms: Sequence[Algorithm] | Mapping[str, Mapping[str, Any]] | None = None,
    *,
    lang: Language | None = None,
    **options: Unpack[FitKeywords],
) -> Comparison:
    """Cross-validate several algorithms or settings on the same folds, and test each against the first.

    The result prints as a table, and maps each name to what `cross_validate` returns. Its `tests` have Nadeau and
    Bengio's corrected paired t-test of each against the first.

    Parameters
    ----------
    algorithms
        A list of algorithms, to each of which the options apply. By default, all that suit the target.
        It may instead map names to settings, as in `{"full": {}, "small": {"max_depth": 3}}`. A setting's options
        replace the shared ones of the same names, and only then may `algorithm` be among the shared ones. A setting
        may change how the tree is grown and pruned, and its `features`, `ignore`, `monotonic_cst`, `class_weight`
        and `costs`. It may not change how the table is read, or `cv`, `random_state`, `scoring` or `event`.
    """
    if isinstance(algorithms, Mapping):
        shared = Options.checked(options)
        by_name = options_by_setting(shared, algorithms)
        settings = [_Entry(name, own, frozenset(algorithms[name])) for name, own in by_name.items()]
        return _compare(table, target, shared, settings, are_defaults=False)
    if options.get("algorithm") is not None:
        raise Error(
            tr("compare takes a list in {option.algorithms}. It takes one {option.algorithm} only with named settings.")
        )
    given = [] if algorithms is None else kinds.Labels().check("algorithms", algorithms)
    names = [kinds.Choice.of(Algorithm).check("algorithms", name) for name in given]
    shared = Options.checked(options)
    chosen: dict[Any, None] = dict.fromkeys(names or RECIPES)
    entries = [_Entry(name, replace(shared, algorithm=name)) for name in chosen]
    return _compare(table, target, shared, entries, are_defaults=not names)
