"""`penjing.steps`."""

from dataclasses import replace
from typing import Any, Unpack

from penjing.api.decision_tree import DecisionTree
from penjing.api.training_input import validation_in_memory
from penjing.engines.memory.memory_data import MemoryData
from penjing.errors import Error
from penjing.messages import tr
from penjing.options import Options, kinds, lists_options, resolution
from penjing.options.choices import Language, StepsAlgorithm
from penjing.options.keywords import KeywordsExceptAlgorithm
from penjing.options.language import takes_lang
from penjing.options.recipes import RECIPES
from penjing.tables.training_table import read_examples
from penjing.train.pipeline import train
from penjing.tree.trace import Trace
from penjing.views.steps.solution import WorkedSteps

# If no algorithm is given, the first of these that suits the target is used.
_DEFAULT_ALGORITHMS: tuple[StepsAlgorithm, ...] = ("c45", "cart")


class Steps(WorkedSteps):
    """The worked steps of one fit, from `penjing.steps`."""

    @property
    def tree(self) -> DecisionTree:
        """The finished tree, which is the same one that `fit` gives."""
        return DecisionTree(self._finished)


@lists_options(Options)
@takes_lang
def steps(
    table: Any,
    target: Any = None,
    *,
    algorithm: StepsAlgorithm | None = None,
    lang: Language | None = None,
    thresholds: bool = False,
    **options: Unpack[KeywordsExceptAlgorithm],
) -> Steps:
    """Grow a tree as `fit` does, and show the calculation: each node's scores, ties and stopping rule, and the pruning.

    The result prints, and has `to_markdown()`, `to_html()`, `to_dict()` and `tree`. Text and Markdown write out
    the best split's gain with its numbers filled in. HTML and a notebook do so for every column, and draw the tree.

    Parameters
    ----------
    algorithm
        Any but 'auto'. By default 'c45' for classification, and 'cart' for regression or with `monotonic_cst`.
    lang
        The language of the result: 'en' or 'zh'. By default, that of PENJING_LANG, or else English.
    thresholds
        Whether to list every candidate threshold of each numeric column, and the score of every level that is tried
        against the rest, as in 'cart'.
    """
    trace = Trace(every_cut=kinds.Flag().check("thresholds", thresholds))
    checked = Options.checked({**options, "algorithm": _DEFAULT_ALGORITHMS[0] if algorithm is None else algorithm})
    if checked.algorithm == "auto":
        raise Error(
            tr(
                "{option.algorithm:auto} searches over many trees, so it has no steps to show. "
                "Choose 'id3', 'c45', 'cart', 'j48', 'rpart' or 'chaid', or leave it out."
            )
        )
    if checked.engine not in (None, "memory"):
        raise Error(tr("The worked steps need the rows in memory. Leave out {option.engine}."))
    examples, _ = read_examples(table, target, checked)
    if algorithm is None:
        task, constrained = examples.schema.task.name, bool(checked.monotonic_cst)
        suitable = (name for name in _DEFAULT_ALGORITHMS if RECIPES[name].suits(task, constrained=constrained))
        checked = replace(checked, algorithm=next(suitable))
    resolution.check(checked)
    tree = train(MemoryData(examples), checked, validation_in_memory(examples.schema, checked), trace)
    return Steps(tree, trace)
