"""`penjing.steps`."""

from dataclasses import replace
from typing import Any

from penjing.decision_tree import DecisionTree
from penjing.errors import Error
from penjing.explain.phrases import LANGUAGES
from penjing.explain.steps import WorkedSteps
from penjing.grow import recipes
from penjing.options import Options, kinds, spelled_out
from penjing.search.training import train, validation_table
from penjing.tables.training import read_examples
from penjing.tree.trace import Trace


class Steps(WorkedSteps):
    """The worked steps of one fit."""

    @property
    def tree(self) -> DecisionTree:
        """The tree that they end in, which is the one that `fit` gives."""
        return DecisionTree(self._finished)


@spelled_out(Options)
def steps(
    table: Any,
    target: Any = None,
    *,
    algorithm: str | None = None,
    lang: str = "en",
    thresholds: bool = False,
    **options: Any,
) -> Steps:
    """Grow a tree as `fit` does, and show the working: every node's scores, ties and stops, and the pruning.

    The result prints, and has `to_markdown()`, `to_html()`, `to_dict()` and `tree`.

    Parameters
    ----------
    algorithm
        Any but 'auto'. By default 'c45' for classes, and 'cart' for regression.
    lang
        'en' or 'zh'.
    thresholds
        Whether to list every candidate threshold of each numeric column.
    """
    lang = kinds.Choice(*LANGUAGES).check("lang", lang)
    trace = Trace(every_cut=kinds.Flag().check("thresholds", thresholds))
    checked = Options.checked(options | {"algorithm": "c45" if algorithm is None else algorithm})
    if checked.algorithm == "auto":
        raise Error(
            "algorithm='auto' searches over many trees, so it has no steps to show. "
            "Choose 'id3', 'c45', 'cart', 'j48' or 'rpart', or leave it out."
        )
    if checked.engine not in (None, "memory"):
        raise Error("The worked steps need the rows in memory. Leave out `engine`.")
    examples, _ = read_examples(table, target, checked)
    if algorithm is None and examples.schema.regression:
        checked = replace(checked, algorithm="cart")
    recipes.check(checked)
    tree = train(examples, checked, validation_table(examples, checked), trace)
    in_bits = tree.objective.criterion in ("entropy", "gain_ratio")
    return Steps(tree, trace, lang, in_bits and recipes.RECIPES[checked.algorithm].manner.charge_cuts)
