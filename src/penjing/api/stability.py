"""`penjing.stability`."""

import warnings
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from penjing.analysis.stability import compare_refits
from penjing.api.training_input import open_training_input
from penjing.edit.decisions import with_cutoff
from penjing.engines.dispatch import engine_for
from penjing.engines.memory.memory_data import MemoryData
from penjing.errors import DataWarning, Error
from penjing.messages import tr
from penjing.options import Options, kinds, lists_options, resolution
from penjing.options.choices import Language
from penjing.options.keywords import FitKeywords
from penjing.options.language import takes_lang
from penjing.train.bootstrap import refits
from penjing.train.pipeline import train
from penjing.views.stability import Stability

DEFAULT_REPEATS, MAX_REPEATS = 30, 10_000


@lists_options(Options)
@takes_lang
def stability(
    table: Any,
    target: Any = None,
    *,
    n_repeats: int = DEFAULT_REPEATS,
    cutoff: float | None = None,
    lang: Language | None = None,
    **options: Unpack[FitKeywords],
) -> Stability:
    """Fit as `fit` does, and again on bootstrap samples, to see how much of the tree is owed to chance.

    The result says how often each column is the root or is used at all, how far its top threshold moves, and how often
    a row's prediction changes.

    Parameters
    ----------
    n_repeats
        The number of samples. Each takes about as long as one fit.
    cutoff
        A cut-off for every tree, as in `DecisionTree.with_cutoff`.
    """
    n_repeats, checked = kinds.Whole(1, MAX_REPEATS).check("n_repeats", n_repeats), Options.checked(options)
    resolution.check(checked)
    if engine_for(table, checked) != "memory":
        raise Error(tr("The bootstrap needs the rows in memory. Give a sample, or set {option.engine:memory}."))
    with open_training_input(table, target, checked) as rows:
        examples, validation = rows.training.in_memory(), rows.validation
        assert validation is None or isinstance(validation, MemoryData)
        tree = train(rows.training, checked, validation, describe=False)
    if cutoff is not None:
        tree = with_cutoff(tree, cutoff)
    others = (
        replace(refit, task=replace(refit.task, event=tree.task.event), cutoff=tree.cutoff)
        for refit in refits(examples, checked, validation, n_repeats)
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DataWarning)  # The fit on all rows has already given these warnings.
        found = compare_refits(tree, others, examples)
    row_changes = found.row_changes
    if row_changes is not None and examples.kept is not None:
        row_changes = np.full(len(examples.kept), np.nan)
        row_changes[examples.kept] = found.row_changes
    return Stability(tree, found, row_changes)
