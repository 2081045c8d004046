"""`penjing.cross_validate` and `penjing.compare`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from penjing import progress
from penjing.engines import choosing
from penjing.errors import Error
from penjing.explain.reports import Comparison, CrossValidation
from penjing.fitting import opened
from penjing.grow import recipes
from penjing.options import Options, definitions, kinds, spelled_out
from penjing.search.trials import run_trial

DEFAULT_FOLDS = 10


def _run(table: Any, target: Any, options: Options, algorithms: Sequence[str] | None) -> Comparison:
    """Try some algorithms, or all that suit the target, on the same folds."""
    # Only a number of folds can serve again inside each fold, for prune='cv'.
    inner = replace(options, cv=options.cv if isinstance(options.cv, int) and options.validation is None else None)
    each = {name: replace(inner, algorithm=name) for name in algorithms or recipes.RECIPES}
    idle = {name: recipes.unused(own) for name, own in each.items()}
    idle_in_all = set.intersection(*map(set, idle.values())) - {"cv"}
    for name in each:
        each[name] = each[name].without(set(idle[name]) - idle_in_all)
        recipes.check(each[name])

    if choosing.engine_for(table, options) != "memory":
        for name in algorithms or ():
            choosing.check(each[name])
        each = {name: own for name, own in each.items() if not choosing.refusal(own)}

    with opened(table, target, options) as rows:
        if algorithms is None and rows.sample.schema.regression:
            each = {name: own for name, own in each.items() if recipes.RECIPES[name].regresses}
        shared = rows.sample.folds(DEFAULT_FOLDS if options.cv is None else options.cv, options.random_state)
        names = progress.each(list(each), "recipe")
        trials = {name: run_trial(rows.sample, each[name], rows.validation, shared) for name in names}
    return Comparison({name: CrossValidation(**vars(trial)) for name, trial in trials.items()})


@spelled_out(Options)
def cross_validate(table: Any, target: Any = None, **options: Any) -> CrossValidation:
    """Fit as `fit` does on each fold, pruning included, and score on the rows that the fold left out.

    `cv` gives the folds: 10 by default, and stratified for classes. The result prints itself, and has `score`,
    `spread`, `baseline`, `fold_scores`, `leaves` and `seconds`.
    """
    checked = Options.checked(options)
    return _run(table, target, checked, [checked.algorithm])[checked.algorithm]


@spelled_out(Options)
def compare(table: Any, target: Any = None, algorithms: Sequence[str] | None = None, **options: Any) -> Comparison:
    """Cross-validate several algorithms on the same folds; by default all that suit the target.

    The options apply to each. The result prints as a table, and maps each name to what `cross_validate` returns.
    """
    if "algorithm" in options:
        raise Error("compare takes a list in `algorithms`. For one algorithm, use cross_validate.")
    if algorithms is not None:
        choice = definitions(Options)["algorithm"].kind
        algorithms = [
            choice.check("algorithms", name) for name in kinds.Labels().check("algorithms", algorithms)
        ] or None
    return _run(table, target, Options.checked(options), algorithms)
