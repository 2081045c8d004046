"""`penjing.DecisionTree` and `penjing.load`. The methods check their arguments, and lower layers do the work."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack, cast

import numpy as np
from numpy.typing import NDArray

from penjing.analysis.single_row import as_table, read_row
from penjing.api.node import Node
from penjing.arrays import Floats
from penjing.column import Label
from penjing.edit.manual_split import split_node
from penjing.edit.node_search import candidates_at
from penjing.edit.regrow import regrow
from penjing.edit.session import Session
from penjing.engines.dispatch import engine_for, engine_holding
from penjing.engines.memory_guard import check_fits_in_memory
from penjing.errors import Error
from penjing.export import formats
from penjing.messages import Option, tr
from penjing.options import EngineOptions, ReadingOptions, definitions, kinds
from penjing.options.choices import Direction, Scoring, TaskName
from penjing.options.keywords import EngineKeywords, ExportKeywords, ReadingKeywords, RegrowKeywords
from penjing.prune import cost_complexity, max_leaves
from penjing.score.metrics import score_tree
from penjing.tables.encoder import Encoder
from penjing.tables.examples import Examples
from penjing.tree import loading, routing, saving
from penjing.tree.operations import collapse_node, without_scores
from penjing.tree.tree import Tree
from penjing.views.explanation import Explanation
from penjing.views.importances import Importances, importances_of
from penjing.views.rivals import Rivals
from penjing.views.rules import Rules, list_rules
from penjing.views.scores import Evaluation, PruningPath, evaluation
from penjing.views.tree_text import summary, tree_as_text

if TYPE_CHECKING:
    from penjing.engines.sql.sql_predictions import OutputKind

# For each kind of output, the function that computes it from a tree, encoded rows and a number of threads.
_OUTPUTS_IN_MEMORY: dict[str, Callable[[Tree, Floats, int | None], NDArray[Any]]] = {
    "prediction": lambda tree, values, n_jobs: tree.task.decode(routing.predictions(tree, values, n_jobs)),
    "probabilities": routing.outputs,
    "leaf": lambda tree, values, n_jobs: tree.ids.take(routing.heaviest_leaves(tree, values, n_jobs)),
}


class DecisionTree:
    """A fitted tree, from `penjing.fit` or `penjing.load`. It is immutable: methods that edit it return a new tree.

    Methods that take rows take any table. Columns are matched by name if both the tree and the table have names, and
    otherwise by position. `**reading` are the options for reading a table, such as `encoding` and `sheet`, and `n_jobs`
    is the number of threads, as in `fit`. Given a DuckDB relation or a Spark DataFrame, `predict`, `predict_proba` and
    `apply` return it with their results as extra columns.
    """

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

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
    def settings(self) -> dict[str, Any]:
        """A copy of the growing and pruning options that had an effect, including the algorithm's defaults.

        It leaves out weights, costs and tables, and does not change when the tree is edited.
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

    # Reading tables. The other modules of `api` use these too.

    @cached_property
    def _default_encoder(self) -> Encoder:
        return Encoder(self._tree.schema, self._tree.used_columns, ReadingOptions())

    def _encoder(self, reading: Mapping[str, Any]) -> Encoder:
        """An encoder for the columns that the tree splits on."""
        if not reading:
            return self._default_encoder
        return Encoder(self._tree.schema, self._tree.used_columns, ReadingOptions.checked(reading))

    def _full_encoder(self, reading: Mapping[str, Any]) -> Encoder:
        """An encoder for all the features, which a search for new splits needs."""
        return Encoder(self._tree.schema, range(len(self._tree.schema.columns)), ReadingOptions.checked(reading))

    def _session(self, table: Any, target: Any, sample_weight: Any, reading: Mapping[str, Any]) -> Session:
        return Session.open(self._tree, self._full_encoder(reading).examples(table, target, sample_weight))

    # Predicting and scoring.

    def _output(self, output: "OutputKind", rows: Any, n_jobs: int | None, reading: Mapping[str, Any]) -> Any:
        """Compute one kind of output for some rows, in the engine that holds them."""
        if engine_holding(rows) == "memory":
            values = self._encoder(reading).values(rows)
            n_jobs = None if n_jobs is None else kinds.Jobs().check("n_jobs", n_jobs)
            return _OUTPUTS_IN_MEMORY[output](self._tree, values, n_jobs)
        if reading:
            raise Error(
                tr(
                    "{name} has no use with a relation or a Spark frame, whose columns have their types.",
                    name=Option(next(iter(reading))),
                )
            )
        from penjing.engines.sql.sql_predictions import with_predictions

        return with_predictions(self._tree, rows, output)

    def predict(self, rows: Any, *, n_jobs: int | None = None, **reading: Unpack[ReadingKeywords]) -> NDArray[Any]:
        """Predict each row's class or number."""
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

    def evaluate(
        self, table: Any, target: Any = None, *, sample_weight: Any = None, **reading: Unpack[EngineKeywords]
    ) -> Evaluation:
        """Score the tree on a table, beside a baseline that always predicts the training majority or mean.

        `target` is by default the column that the tree was fitted on. `engine` and `memory_limit` are as in `fit`.
        """
        options = EngineOptions.checked(reading)
        if engine_for(table, options) != "memory":
            from penjing.engines.sql import entry_points

            return evaluation(*entry_points.score_tree(self._tree, table, target, sample_weight, options))
        check_fits_in_memory(table, options)
        encoder = Encoder(self._tree.schema, self._tree.used_columns, options)
        return evaluation(*score_tree(self._tree, encoder.examples(table, target, sample_weight)))

    # Explaining.

    def rules(
        self,
        table: Any = None,
        target: Any = None,
        *,
        prediction: Any = None,
        merge: bool = False,
        details: bool = False,
        sample_weight: Any = None,
        **reading: Unpack[ReadingKeywords],
    ) -> Rules:
        """One if/then rule per leaf, with its coverage and fit on the training rows, or on a table if one is given.

        `prediction` keeps only one class's rules, `merge` joins sibling leaves that agree, and `details` says where
        missing and unseen values go.
        """
        examples = _optional_examples(self._encoder(reading), table, target, sample_weight)
        return list_rules(self._tree, examples, prediction=prediction, merge=merge, details=details)

    def explain(self, row: Any, **reading: Unpack[ReadingKeywords]) -> Explanation:
        """One row's decision path, each step's contribution, and the smallest change that alters the prediction."""
        return Explanation(self._tree, *read_row(self._encoder(reading), row))

    def rivals(
        self,
        node_id: int,
        table: Any = None,
        target: Any = None,
        *,
        sample_weight: Any = None,
        **reading: Unpack[ReadingKeywords],
    ) -> Rivals:
        """A node's split and the five next best. With a table, every column's best split of its rows at that node."""
        node = self._tree.position_of(node_id)
        examples = _optional_examples(self._full_encoder(reading), table, target, sample_weight)
        candidates = None if examples is None else candidates_at(Session.open(self._tree, examples), node)
        return Rivals(self._tree, node, candidates)

    def importances(
        self,
        table: Any = None,
        target: Any = None,
        *,
        n_repeats: int = 5,
        random_state: Any = 0,
        scoring: Scoring | None = None,
        sample_weight: Any = None,
        **reading: Unpack[ReadingKeywords],
    ) -> Importances:
        """Each column's share of the total impurity decrease. With a table, its permutation importance.

        That is how much worse the tree scores with the column shuffled, by `scoring` or else by the tree's own.
        """
        examples = _optional_examples(self._encoder(reading), table, target, sample_weight)
        return importances_of(self._tree, examples, n_repeats, random_state, _checked_scoring(scoring))

    # Pruning and editing.

    def _scored_by(self, scoring: Scoring | None) -> Tree:
        return self._tree.with_task(self._tree.task.scored_by(_checked_scoring(scoring)))

    def pruning_path(self, *, scoring: Scoring | None = None) -> PruningPath:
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
        target: Any = None,
        sample_weight: Any = None,
        **reading: Unpack[ReadingKeywords],
    ) -> "DecisionTree":
        """A new tree in which this node splits on `column` into leaves. Its node statistics come from `table`.

        The split is at `threshold`, or has a branch for each list of levels in `groups` and one for any other levels.
        With neither, it is the column's best split.
        """
        node = self._tree.position_of(node_id)
        session = self._session(table, target, sample_weight, reading)
        return DecisionTree(split_node(session, node, column, threshold, groups).tree)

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
        """
        node = self._tree.position_of(node_id)
        reading = {name: value for name, value in options.items() if name in definitions(ReadingOptions)}
        session = self._session(table, target, sample_weight, reading)
        return DecisionTree(regrow(session, node, options).tree)

    # Text and pictures. Modules that are slow to import are imported on first use.

    def to_text(self, max_depth: int | None = None, details: bool = False) -> str:
        """The tree as `print` shows it. `details` adds ids, every level, and where missing and unseen values go."""
        if max_depth is not None:
            max_depth = kinds.Whole().check("max_depth", max_depth)
        return tree_as_text(self._tree, max_depth=max_depth, details=details)

    def _scene(self, max_depth: int | None, direction: Direction, row: Any, *, merge: bool, details: bool) -> Any:
        from penjing.views.picture import scene

        values = None if row is None else self._default_encoder.values(as_table(row))
        return scene.build_scene(
            self._tree, max_depth=max_depth, direction=direction, row=values, merge=merge, details=details
        )

    def to_svg(
        self,
        max_depth: int | None = None,
        *,
        direction: Direction = "auto",
        row: Any = None,
        merge: bool = False,
        details: bool = False,
    ) -> str:
        """Draw the tree down to `max_depth`, or by default as much of it as fits a slide. It marks what it hides.

        `direction` is 'down', 'right', or 'auto' for whichever fits better. `row` highlights one row's path. `merge`
        joins sibling leaves that agree. `details` adds ids, every level, and surrogates.
        """
        from penjing.views.picture import svg

        return svg.svg_of(self._scene(max_depth, direction, row, merge=merge, details=details))

    def to_png(
        self,
        max_depth: int | None = None,
        *,
        direction: Direction = "auto",
        row: Any = None,
        merge: bool = False,
        details: bool = False,
    ) -> bytes:
        """The picture of `to_svg` as a PNG image, at twice the size."""
        from penjing.views.picture import png

        return png.png_of(self.to_svg(max_depth, direction=direction, row=row, merge=merge, details=details))

    def to_dot(
        self,
        max_depth: int | None = None,
        *,
        direction: Direction = "down",
        row: Any = None,
        merge: bool = False,
        details: bool = False,
    ) -> str:
        """The picture of `to_svg` as Graphviz source. Without `max_depth` it holds the whole tree."""
        from penjing.views.picture import dot

        depth = self.depth if max_depth is None else max_depth
        return dot.dot_of(self._scene(depth, direction, row, merge=merge, details=details))

    def to_html(
        self, table: Any = None, target: Any = None, *, sample_weight: Any = None, **reading: Unpack[ReadingKeywords]
    ) -> str:
        """The report, a single page that works offline. With a table, as for `evaluate`, it also scores each leaf."""
        from penjing.views.report import html

        return html.report_of(self._tree, _optional_examples(self._encoder(reading), table, target, sample_weight))

    def _repr_svg_(self) -> str:
        return self.to_svg()

    # Exporting and saving.

    def export(self, path: str | os.PathLike[str], **options: Unpack[ExportKeywords]) -> None:
        """Write the format that the suffix names, such as .svg or .html. The options are those of its `to_` method."""
        formats.export(self, path, options)

    def to_sql(
        self,
        table: str | Sequence[str] = "data",
        dialect: str = "duckdb",
        *,
        leaf: bool = False,
        proba: bool = False,
        bare: bool = False,
    ) -> str:
        """A SELECT of the table's columns and `prediction`; with `leaf` and `proba`, the leaf's id and probabilities.

        `bare` gives only the prediction's expression. `dialect` is 'duckdb', 'sqlite', 'postgres', 'spark', or another
        of SQLGlot's.
        """
        from penjing.export import sql_query

        return sql_query.to_query(self._tree, table, dialect, leaf=leaf, proba=proba, bare=bare)

    def to_python(self) -> str:
        """The source of a module with no dependencies, whose `predict`, `predict_proba` and `apply` take a dict."""
        from penjing.export import python

        return python.to_python(self._tree)

    def to_onnx(self) -> bytes:
        """An ONNX model with one input per column, for `onnxruntime.InferenceSession`. It needs the `onnx` extra."""
        from penjing.export import onnx_model

        return onnx_model.to_onnx(self._tree)

    def to_pmml(self) -> str:
        """A PMML 4.4 TreeModel, with the outputs `prediction`, `leaf` and each class's probability."""
        from penjing.export import pmml

        return pmml.to_pmml(self._tree)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the tree as JSON, for `penjing.load`."""
        saving.save(self._tree, path)

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return tr("<DecisionTree for {summary}>", summary=summary(self._tree))

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickle holds the saved file's text, which later releases can read whatever their classes look like.
        from penjing.decision_tree import _unpickle

        return _unpickle, ("".join(saving.lines(self._tree)),)


def _checked_scoring(scoring: Any) -> str | None:
    return None if scoring is None else kinds.Choice.of(Scoring).check("scoring", scoring)


def _optional_examples(encoder: Encoder, table: Any, target: Any, sample_weight: Any) -> Examples | None:
    """Encode the table of a method that can do without one."""
    if table is not None:
        return encoder.examples(table, target, sample_weight)
    if target is not None or sample_weight is not None:
        raise Error(
            tr(
                "{option.target} and {option.sample_weight} describe a table, and none is given. "
                "Give one, or leave them out."
            )
        )
    return None


def load(path: str | os.PathLike[str]) -> DecisionTree:
    """Read a tree that `DecisionTree.save` wrote, in this release or an earlier one. No code in the file is run."""
    return DecisionTree(loading.load(path))
