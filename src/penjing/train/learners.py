"""The learner table: for each algorithm, what turns its recipe and some rows into a tree."""

from dataclasses import dataclass, replace

import numpy as np

from penjing.auto.search import search_tree
from penjing.auto.shrinkage import row_weight_of, shrunk
from penjing.auto.task_tuning import tuning_for
from penjing.engines.memory.memory_data import MemoryData
from penjing.errors import Error
from penjing.grow.source import LabelledData
from penjing.messages import tr
from penjing.options import GrowingOptions
from penjing.options.recipes import Recipe
from penjing.train.greedy import FitInputs, Learner
from penjing.tree.tree import Tree


class RpartLearner(Learner):
    """rpart leaves out the rows that have no value in any column."""

    def usable_rows(self, data: LabelledData) -> LabelledData:
        """The rows that have some value."""
        values = data.in_memory().values
        if np.isnan(values[:, 0]).any():
            data = data.take(~np.isnan(values).all(axis=1))
        if not len(data):
            raise Error(tr("No row has a value in any of the columns to learn from."))
        return data


@dataclass(frozen=True, kw_only=True)
class AutoLearner(Learner):
    """The default learner. It searches in memory, and is greedy at effort 0 and in a SQL engine.

    From `one_fold_from` rows on, one of the default folds is enough to size the tree.
    """

    one_fold_from: int = 50_000

    def adapt(self, recipe: Recipe, data: LabelledData, options: GrowingOptions) -> Recipe:
        """Set the penalties for the task, and lower the effort and the folds to what the table allows."""
        return replace(
            recipe,
            effort=recipe.effort if isinstance(data, MemoryData) else 0,
            leaf_penalty=tuning_for(data.schema.task).leaf_penalty,
            max_folds=1 if options.cv is None and len(data) >= self.one_fold_from else None,
            row_weight=row_weight_of(float(data.totals().sum()), len(data)),
        )

    def fit(self, inputs: FitInputs) -> Tree:
        """Make a tree with shrinkage."""
        if not inputs.recipe.effort:
            return shrunk(super().fit(inputs), inputs.recipe.row_weight)
        return search_tree(inputs.data.in_memory(), inputs.validation, inputs.recipe, inputs.task, inputs.threads)


LEARNERS: dict[str, Learner] = {
    "id3": Learner(),
    "c45": Learner(),
    "cart": Learner(),
    "j48": Learner(collapse_margin=1e-3),
    "rpart": RpartLearner(),
    "auto": AutoLearner(),
}
