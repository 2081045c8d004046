"""`penjing.cross_validate` and `penjing.compare`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Unpack

from penjing import progress
from penjing.api.training_input import open_training_input
from penjing.engines import dispatch
from penjing.errors import Error
from penjing.messages import tr
from penjing.options import CrossValidationOptions, Options, kinds, lists_options, resolution
from penjing.options.choices import Algorithm, Language
from penjing.options.keywords import FitKeywords, KeywordsExceptAlgorithm
from penjing.options.language import takes_lang
from penjing.options.recipes import RECIPES
from penjing.train.cross_validation import run_trial
from penjing.views.scores import Comparison, CrossValidation

DEFAULT_FOLDS = 10


def _options_by_algorithm(options: Options, algorithms: Iterable[Any]) -> dict[str, Options]:
    """Each algorithm's options, without those that only the others use. An option that none uses is an error."""
    # Inside each fold, prune='cv' can reuse `cv` only if it is a number of folds.
    inner_cv = options.cv if isinstance(options.cv, int) and options.validation is None else None
    # The AUC only reports, so each algorithm keeps its own loss.
    scoring = None if options.scoring == "auc" else options.scoring
    by_algorithm = {name: replace(options, algorithm=name, cv=inner_cv, scoring=scoring) for name in algorithms}
    unused = {name: set(resolution.unused(own)) for name, own in by_algorithm.items()}
    unused_by_all = set.intersection(*unused.values()) - {"cv"}
    by_algorithm = {name: own.without(unused[name] - unused_by_all) for name, own in by_algorithm.items()}
    for own in by_algorithm.values():
        resolution.check(own)
    return by_algorithm


def _compare(table: Any, target: Any, options: Options, algorithms: Sequence[str] | None) -> Comparison:
    """Cross-validate some algorithms on the same folds, or by default all that suit the engine and the target."""
    by_algorithm = _options_by_algorithm(options, algorithms or RECIPES)
    if dispatch.engine_for(table, options) != "memory":
        for name in algorithms or ():
            dispatch.check(by_algorithm[name])
        runnable = {name: own for name, own in by_algorithm.items() if not dispatch.refusal(own)}
        by_algorithm = runnable or by_algorithm  # If none can run, opening the table says why.

    # The table is read once. `auto` makes do with a named algorithm's bins, because that one must keep its tree.
    readers = [replace(options, algorithm=own.algorithm) for name, own in by_algorithm.items() if name != "auto"]
    with open_training_input(table, target, readers[0] if readers else replace(options, algorithm="auto")) as rows:
        names = list(by_algorithm)
        if algorithms is None:
            task, constrained = rows.training.schema.task.name, bool(options.monotonic_cst)
            names = [name for name in names if RECIPES[name].suits(task, constrained=constrained)]
        folds = rows.training.folds(DEFAULT_FOLDS if options.cv is None else options.cv, options.random_state)
        trials = {
            name: run_trial(rows.training, by_algorithm[name], rows.validation, folds, options.scoring)
            for name in progress.each(names, tr("recipe"))
        }
    return Comparison({name: CrossValidation(**vars(trial)) for name, trial in trials.items()})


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
    return _compare(table, target, checked, [checked.algorithm])[checked.algorithm]


@lists_options(CrossValidationOptions)
@takes_lang
def compare(
    table: Any,
    target: Any = None,
    algorithms: Sequence[Algorithm] | None = None,
    *,
    lang: Language | None = None,
    **options: Unpack[KeywordsExceptAlgorithm],
) -> Comparison:
    """Cross-validate several algorithms on the same folds; by default all that suit the target.

    The options apply to each. The result prints as a table, and maps each name to what `cross_validate` returns.
    """
    if "algorithm" in options:
        raise Error(tr("compare takes a list in {option.algorithms}. For one algorithm, use cross_validate."))
    given = [] if algorithms is None else kinds.Labels().check("algorithms", algorithms)
    names = [kinds.Choice.of(Algorithm).check("algorithms", name) for name in given]
    return _compare(table, target, Options.checked(options), names or None)
