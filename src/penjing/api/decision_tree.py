"""`penjing.DecisionTree` and `penjing.load`. The methods check their arguments, and lower layers do the work."""

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Literal, Unpack, cast

import numpy as np
from numpy.typing import NDArray

from penjing.analysis.single_row import read_row
from penjing.api.evidence import counted, counted_for_segments, evaluate
from penjing.api.fitted_tree import optional_examples, optional_rows
from penjing.api.node import Node
from penjing.api.tree_outputs import TreeOutputs
from penjing.column import Label
from penjing.edit import decisions
from penjing.edit.manual_split import SplitRequest, split_node
from penjing.edit.node_search import candidates_at
from penjing.edit.regrow import regrow
from penjing.edit.session import Session
from penjing.engines.dispatch import engine_holding
from penjing.engines.memory.description import described
from penjing.errors import Error
from penjing.messages import Option, tr
from penjing.options import EngineOptions, ReadingOptions, definitions, kinds
from penjing.options.choices import Language, OtherLevels, Scoring, TaskName
from penjing.options.keywords import EngineKeywords, ReadingKeywords, RegrowKeywords
from penjing.options.language import takes_lang
from penjing.prune import cost_complexity, max_leaves
from penjing.tree import loading, saving
from penjing.tree.operations import collapse_node, without_scores
from penjing.tree.outputs import OutputKind, output_of
from penjing.tree.tree import Tree
from penjing.views.drift import Drift
from penjing.views.explanation import Explanation
from penjing.views.importances import Importances, importances_of
from penjing.views.printable import printable
from penjing.views.rivals import Rivals
from penjing.views.rules import Rules, list_rules
from penjing.views.scores import Evaluation, PruningPath
from penjing.views.segments import Segments
from penjing.views.tree_text import summary

if TYPE_CHECKING:
    from penjing.export.sql_query import SqlExpressions


class DecisionTree(TreeOutputs):
    """A fitted tree, from `penjing.fit` or `penjing.load`. It is immutable: methods that edit it return a new tree.

    Methods that take rows take any table. Columns are matched by name if both the tree and the table have names, and
    otherwise by position. `**reading` are the options for reading a table, such as `encoding` and `sheet`, and `n_jobs`
    is the number of threads, as in `fit`. Given a DuckDB relation or a Spark DataFrame, the methods that give a
    value for each row return it with their results as extra columns.

    Methods that write text or draw take `lang`, which is 'en' or 'zh'. By default it is the language that the
    environment variable PENJING_LANG names, or else English.
    """

    # What the tree is.

    @property
    def features(self) -> list[str]:
        """The names of the columns that the tree was fitted on, including those that it never splits on."""
        return [column.name for column in self._tree.schema.columns]

    @property
    def target(self) -> str:
        """The name of the column that the tree predicts."""
        return self._tree.schema.target.name

    @property
    def task(self) -> TaskName:
        """Either 'classification' or 'regression'."""
        return cast(TaskName, self._tree.task.name)

    @property
    def classes(self) -> list[Label] | None:
        """The classes, in the order of `predict_proba`'s columns. It is None for regression."""
        return list(self._tree.task.classes) or None

    @property
    def event(self) -> Label | None:
        """The class whose rate matters: the one that the option `event` named, or else the rarer of two."""
        task = self._tree.task
        return None if task.event is None else task.classes[task.event]

    @property
    def exposure(self) -> str | None:
        """The name of the column that the tree's rates are per unit of, if it was fitted with one."""
        return self._tree.schema.exposure

    @property
    def cutoff(self) -> float | None:
        """The probability from which the event is predicted, if `with_cutoff` set one."""
        return self._tree.cutoff

    @property
    def monotonic_cst(self) -> dict[str, int]:
        """The monotone constraints that the tree keeps, by column. For two classes they are on the `event`."""
        return {name: way for name, way in zip(self.features, self._tree.task.event_directions, strict=False) if way}

    @property
    def labels(self) -> dict[int, str]:
        """A copy of the labels that `with_labels` gave, by node id."""
        return dict(self._tree.labels)

    @property
    def settings(self) -> dict[str, Any]:
        """A copy of the growing and pruning options that had an effect, including the algorithm's defaults.

        It leaves out weights, costs and tables. An edit changes it only by regrowing the whole tree with another
        algorithm. After a fit in DuckDB or Spark, `cut_at_quantiles` names the columns that were binned.
        """
        return dict(self._tree.info.settings)

    @property
    def n_leaves(self) -> int:
        """The number of leaves, including those that no training row reached."""
        return int(self._tree.is_leaf.sum())

    @property
    def depth(self) -> int:
        """The largest number of splits from the root to a leaf."""
        return int(self._tree.depths[-1])

    @property
    def root(self) -> Node:
        """The node at which every row starts."""
        return Node(self._tree, 0)

    @property
    def nodes(self) -> list[Node]:
        """Every node, in the order of their ids. Pruning leaves gaps in the ids, so use `node` to look one up."""
        return [Node(self._tree, position) for position in self._tree.ids.argsort().tolist()]

    def node(self, id: int) -> Node:
        """The node with this id."""
        return Node(self._tree, self._tree.position_of(id))

    # Predicting and scoring.

    def _output(self, kind: OutputKind, rows: Any, n_jobs: int | None, reading: Mapping[str, Any]) -> Any:
        """Compute one kind of output for some rows, in the engine that holds them."""
        if engine_holding(rows) != "memory":
            return _in_engine(self._tree, rows, reading, lambda sql: sql.columns([kind]))
        values = self._encoder(reading).values(rows)
        return output_of(self._tree, kind, values, None if n_jobs is None else kinds.Jobs().check("n_jobs", n_jobs))

    def predict(self, rows: Any, *, n_jobs: int | None = None, **reading: Unpack[ReadingKeywords]) -> NDArray[Any]:
        """Predict each row's class or number. For a tree of rates, that is the events per unit of exposure.

        Classes keep the type that they had in training. Columns that the tree does not use are ignored.
        """
        return self._output("prediction", rows, n_jobs, reading)

    def predict_proba(
        self, rows: Any, *, n_jobs: int | None = None, **reading: Unpack[ReadingKeywords]
    ) -> NDArray[np.float64]:
        """Predict each row's probability of each of `classes`."""
        if self.classes is None:
            raise Error(tr("A regression tree has no class probabilities. Use `predict`."))
        return self._output("probabilities", rows, n_jobs, reading)

    def apply(self, rows: Any, *, n_jobs: int | None = None, **reading: Unpack[ReadingKeywords]) -> NDArray[np.intp]:
        """The id of each row's leaf. A row that goes down several branches gets the leaf with most of its weight."""
        return self._output("leaf", rows, n_jobs, reading)

    def predict_label(
        self, rows: Any, *, n_jobs: int | None = None, **reading: Unpack[ReadingKeywords]
    ) -> NDArray[np.object_]:
        """The label of the leaf that `apply` gives each row, or None where that has none."""
        return self._output("label", rows, n_jobs, reading)

    def select(self, node_id: int, table: Any, **reading: Unpack[ReadingKeywords]) -> NDArray[np.bool_]:
        """A mask of the rows that reach a node, which are those whose leaf by `apply` is that node or lies below it."""
        tree, node = self._tree, self._tree.position_of(node_id)
        if engine_holding(table) != "memory":
            return _in_engine(tree, table, reading, lambda sql: {"selected": sql.reaches(node)})
        return np.isin(self.apply(table, **reading), tree.ids[list(tree.leaves_under(node))])

    @takes_lang
    def evaluate(
        self,
        table: Any,
        target: Any = None,
        *,
        sample_weight: Any = None,
        exposure: Any = None,
        lang: Language | None = None,
        **reading: Unpack[EngineKeywords],
    ) -> Evaluation:
        """Score the tree on a table, beside a baseline that always predicts the training majority or mean.

        `target` and any `exposure` are by default the columns that the tree was fitted on. `engine` and `memory_limit`
        are as in `fit`.
        """
        return evaluate(self._tree, table, target, sample_weight, EngineOptions.checked(reading), exposure=exposure)

    # Evidence and decisions.

    @takes_lang
    def segments(
        self,
        table: Any = None,
        target: Any = None,
        *,
        event: Any = None,
        costs: Mapping[Any, Mapping[Any, float]] | None = None,
        sample_weight: Any = None,
        exposure: Any = None,
        lang: Language | None = None,
        **reading: Unpack[EngineKeywords],
    ) -> Segments:
        """One segment per leaf, riskiest first, with its rule, rows, rate, interval and lift, or its mean and range.

        With a table, as for `evaluate`, its figures stand beside those of training. `event` is by default the tree's,
        or else its rarest class. The result's `cutoffs` are priced by `costs`, which are by default the tree's.
        """
        cost_matrix = self._costs(costs)
        tree, tally = counted_for_segments(self._tree, table, target, event, sample_weight, reading, exposure)
        return Segments(tree, tally, cost_matrix)

    @takes_lang
    def drift(
        self, table: Any, *, sample_weight: Any = None, lang: Language | None = None, **reading: Unpack[EngineKeywords]
    ) -> Drift:
        """Compare new rows, which need no target, with the training rows: their leaves, and their missing values."""
        return Drift(*counted(self._tree, table, None, sample_weight, reading, read_target=False))

    def with_cutoff(self, rate: float | None, *, event: Any = None) -> "DecisionTree":
        """A new tree that predicts the event wherever its probability reaches `rate`. None removes a cut-off.

        Elsewhere it predicts the best of the other classes. `event` replaces the tree's own.
        """
        return DecisionTree(decisions.with_cutoff(self._tree, rate, event))

    def with_labels(self, labels: Mapping[int, str | None]) -> "DecisionTree":
        """A new tree in which these nodes, by id, also have a name or an action such as 'Refer'. None removes one.

        A split's label covers the leaves below it that have none of their own. The predictions do not change.
        """
        return DecisionTree(decisions.with_labels(self._tree, labels))

    # Explaining.

    @takes_lang
    def rules(
        self,
        table: Any = None,
        target: Any = None,
        *,
        prediction: Any = None,
        merge: bool = False,
        details: bool = False,
        sample_weight: Any = None,
        lang: Language | None = None,
        **reading: Unpack[ReadingKeywords],
    ) -> Rules:
        """One if/then rule per leaf, with its coverage and fit on the training rows, or on a table if one is given.

        `prediction` keeps only one class's rules, `merge` joins sibling leaves that agree, and `details` says where
        missing and unseen values go. A merged rule has its parent's id, or else its first leaf's. A table with no
        target gives only each rule's rows.
        """
        rows = optional_rows(self._encoder(reading), table, target, sample_weight)
        return list_rules(self._tree, rows, prediction=prediction, merge=merge, details=details)

    @takes_lang
    def explain(self, row: Any, *, lang: Language | None = None, **reading: Unpack[ReadingKeywords]) -> Explanation:
        """One row's decision path, each step's contribution, and the smallest change that alters the prediction.

        The row is a dict, a list, a pandas series or a table of one row. For regression, any other prediction counts
        as a change.
        """
        return Explanation(self._tree, *read_row(self._encoder(reading), row))

    @takes_lang
    def rivals(
        self,
        node_id: int,
        table: Any = None,
        target: Any = None,
        *,
        sample_weight: Any = None,
        lang: Language | None = None,
        **reading: Unpack[ReadingKeywords],
    ) -> Rivals:
        """A node's split and the five next best. With a table, every column's best split of its rows at that node."""
        node = self._tree.position_of(node_id)
        examples = optional_examples(self._full_encoder(reading), table, target, sample_weight)
        candidates = None if examples is None else candidates_at(Session.open(self._tree, examples), node)
        return Rivals(self._tree, node, candidates)

    @takes_lang
    def importances(
        self,
        table: Any = None,
        target: Any = None,
        *,
        n_repeats: int = 5,
        random_state: Any = 0,
        scoring: Scoring | None = None,
        sample_weight: Any = None,
        lang: Language | None = None,
        **reading: Unpack[ReadingKeywords],
    ) -> Importances:
        """Each column's share of the total impurity decrease. With a table, its permutation importance.

        That is how much worse the tree scores with the column shuffled, by `scoring` or else by the tree's own.
        """
        examples = optional_examples(self._encoder(reading), table, target, sample_weight)
        return importances_of(self._tree, examples, n_repeats, random_state, _checked_scoring(scoring))

    # Pruning and editing.

    def _scored_by(self, scoring: Scoring | None) -> Tree:
        return self._tree.with_task(self._tree.task.scored_by(_checked_scoring(scoring)))

    @takes_lang
    def pruning_path(self, *, scoring: Scoring | None = None, lang: Language | None = None) -> PruningPath:
        """The trees that cost-complexity pruning passes through. After `prune='cv'`, those that it chose from.

        A `scoring` other than the tree's own gives a new path, from this tree's training rows alone.
        """
        tree = self._scored_by(scoring)
        chosen_from = tree.info.path if tree is self._tree else ()
        return PruningPath(chosen_from or cost_complexity.path_of(tree, cost_complexity.complexities(tree)), tree.task)

    def prune(self, max_leaf_nodes: int, *, scoring: Scoring | None = None) -> "DecisionTree":
        """The subtree with at most this many leaves that has the lowest training loss. Nothing is refitted.

        The loss is that of `scoring`, or else of the tree's own.
        """
        max_leaf_nodes = kinds.Whole(1).check("max_leaf_nodes", max_leaf_nodes)
        pruned = max_leaves.best_leaves(self._scored_by(scoring), max_leaf_nodes).with_task(self._tree.task)
        return DecisionTree(without_scores(pruned)) if len(pruned) < len(self._tree) else self

    def collapse(self, node_id: int) -> "DecisionTree":
        """A new tree in which this node is a leaf."""
        return DecisionTree(collapse_node(self._tree, self._tree.position_of(node_id)))

    def split(
        self,
        node_id: int,
        table: Any,
        column: str,
        threshold: Any = None,
        groups: Any = None,
        *,
        missing: int | Literal["own"] | None = None,
        others: OtherLevels = "own",
        keep_subtrees: bool = False,
        target: Any = None,
        sample_weight: Any = None,
        **reading: Unpack[ReadingKeywords],
    ) -> "DecisionTree":
        """A new tree in which this node splits on `column`. Its node statistics come from `table`.

        The split is at `threshold`, which is one value or a rising list of them. Or it has a branch for each list of
        levels in `groups`, and one for any other levels. With neither, it is the column's best split. With
        `others='unseen'`, the other levels get no branch, and go where a level that training never saw would.

        `missing` is the branch that missing values take, counting from 0, or 'own' to add a branch for them. The
        branches end in leaves, unless `keep_subtrees` hands them the subtrees of the node's split on the same column.

        A threshold may be text, written as the tree prints it. A band that no row reaches gives a warning.
        """
        node = self._tree.position_of(node_id)
        examples = self._full_encoder(reading).examples(table, target, sample_weight)
        keep_subtrees = kinds.Flag().check("keep_subtrees", keep_subtrees)
        others = kinds.Choice.of(OtherLevels).check("others", others)
        request = SplitRequest(column, threshold, groups, missing, keep_subtrees, others)
        edited = split_node(Session.open(self._tree, examples), node, request)
        return DecisionTree(described(edited.tree, examples))

    def regrow(
        self,
        node_id: int,
        table: Any,
        *,
        target: Any = None,
        sample_weight: Any = None,
        **options: Unpack[RegrowKeywords],
    ) -> "DecisionTree":
        """A new tree that is grown again below this node, on `table`. Splits there that were made by hand are kept.

        It grows by the tree's own `settings`, overridden by any of `fit`'s options for growing, pruning and reading.
        `features` and `ignore` limit the columns that the new splits may use.
        """
        node = self._tree.position_of(node_id)
        reading = {name: value for name, value in options.items() if name in definitions(ReadingOptions)}
        examples = self._full_encoder(reading).examples(table, target, sample_weight)
        return DecisionTree(described(regrow(Session.open(self._tree, examples), node, options).tree, examples))

    def __str__(self) -> str:
        return printable(self.to_text())

    def __repr__(self) -> str:
        return tr("<DecisionTree for {summary}>", summary=summary(self._tree))

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickle holds the saved file's text, which later releases can read whatever their classes look like.
        from penjing.decision_tree import _unpickle

        return _unpickle, ("".join(saving.lines(self._tree)),)


def _in_engine(
    tree: Tree, table: Any, reading: Mapping[str, Any], columns_of: Callable[["SqlExpressions"], dict[str, str]]
) -> Any:
    """Add columns to a relation or a Spark frame."""
    if reading:
        raise Error(
            tr(
                "{name} has no use with a relation or a Spark frame, whose columns have their types.",
                name=Option(next(iter(reading))),
            )
        )
    from penjing.engines.sql.sql_predictions import with_columns

    return with_columns(tree, table, columns_of)


def _checked_scoring(scoring: Any) -> str | None:
    return None if scoring is None else kinds.Choice.of(Scoring).check("scoring", scoring)


def load(path: str | os.PathLike[str]) -> DecisionTree:
    """Read a tree that `DecisionTree.save` wrote, in this release or an earlier one. No code in the file is run."""
    return DecisionTree(loading.load(path))
