"""What users hold: a fitted tree and its nodes."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing import exporting
from penjing.engines.choosing import check_room, engine_for, home_of
from penjing.errors import Error, quoted
from penjing.explain import reports, text
from penjing.explain.importance import Importances, importances_of
from penjing.explain.reasons import Explanation, as_table, read_row
from penjing.explain.rivals import Rivals
from penjing.explain.rulebook import Rules, rules_of
from penjing.explain.wording import branch_label
from penjing.kernels.records import AT_MOST, BELOW
from penjing.options import EngineOptions, ReadingOptions, definitions, kinds
from penjing.prune import complexity, size
from penjing.score.metrics import score_tree
from penjing.search import steering
from penjing.search.curves import contest_at
from penjing.tables.encoding import Encoder
from penjing.tables.examples import Examples
from penjing.tree import loading, routing, saving
from penjing.tree.conditions import fork_at
from penjing.tree.schema import Label
from penjing.tree.tree import Tree


@dataclass(frozen=True, repr=False)
class Node:
    """One node of a fitted tree."""

    _tree: Tree
    _place: int

    @property
    def id(self) -> int:
        """Its number, which pruning does not change. The root is 0."""
        return int(self._tree.ids[self._place])

    @property
    def is_leaf(self) -> bool:
        """Whether it has no children."""
        return bool(self._tree.is_leaf[self._place])

    @property
    def _split(self) -> Any:
        return self._tree.splits.chosen[self._tree.split_of[self._place]]

    @property
    def column(self) -> str | None:
        """The column that it splits on; None for a leaf."""
        return None if self.is_leaf else self._tree.schema.columns[self._split["column"]].name

    @property
    def threshold(self) -> Any:
        """The number, date or time that it cuts at; None for any other node."""
        if self.is_leaf or self._split["kind"] not in (AT_MOST, BELOW):
            return None
        return self._tree.schema.columns[self._split["column"]].decode(self._split["threshold"])

    @property
    def children(self) -> list["Node"]:
        """Its children, in the order that they print."""
        return [Node(self._tree, child) for child in self._tree.children(self._place)]

    @property
    def condition(self) -> str | None:
        """How a row gets here from the parent, in words; None for the root."""
        if not self._place:
            return None
        parent = self._tree.parents[self._place]
        return branch_label(fork_at(self._tree, parent), self._place - self._tree.first_child[parent], details=False)

    @property
    def prediction(self) -> Any:
        """Its class, or its mean."""
        answer, schema = self._tree.answers[self._place], self._tree.schema
        return float(answer) if schema.regression else schema.target.levels[answer]

    @property
    def weight(self) -> float:
        """The weight of its training rows."""
        return float(self._tree.weights[self._place])

    @property
    def counts(self) -> NDArray[np.float64] | None:
        """That weight per class, in the order of the tree's `classes`; None for regression."""
        return None if self._tree.schema.regression else self._tree.sums[self._place].copy()

    def __repr__(self) -> str:
        does = f"predicts {quoted(self.prediction)}" if self.is_leaf else f"splits on {quoted(self.column)}"
        return f"<Node {self.id}: {self.condition or 'all rows'}, {does}>"


class DecisionTree:
    """A fitted tree, from `penjing.fit` or `penjing.load`. It never changes.

    Methods that take rows take any table. Columns are matched by name if both sides have names, and otherwise by
    position. Their `**reading` are the options for reading files, such as `encoding` and `sheet`, and `n_jobs` is
    the number of threads, as in `fit`. Given a DuckDB relation or a Spark frame, `predict`, `predict_proba` and
    `apply` return it with their answers as more columns.
    """

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    @property
    def classes(self) -> list[Label] | None:
        """The classes, in the order of `predict_proba`'s columns; None for regression."""
        return None if self._tree.schema.regression else list(self._tree.schema.target.levels)

    @property
    def n_leaves(self) -> int:
        """The number of leaves, counting branches that had no rows."""
        return int(self._tree.is_leaf.sum())

    @property
    def depth(self) -> int:
        """The most splits from the root to a leaf."""
        return int(self._tree.depths[-1])

    @property
    def root(self) -> Node:
        """The node that every row starts at."""
        return Node(self._tree, 0)

    @cached_property
    def _places(self) -> dict[int, int]:
        return {node_id: place for place, node_id in enumerate(self._tree.ids.tolist())}

    def node(self, id: int) -> Node:
        """The node with this id."""
        if not isinstance(id, int | np.integer) or id not in self._places:
            raise Error(f"This tree has no node {quoted(id)}. `to_text(details=True)` shows the ids.")
        return Node(self._tree, self._places[id])

    @cached_property
    def _plain_encoder(self) -> Encoder:
        return Encoder(self._tree.schema, self._tree.used_columns, ReadingOptions())

    def _encoder(self, reading: dict[str, Any]) -> Encoder:
        if not reading:
            return self._plain_encoder
        return Encoder(self._tree.schema, self._tree.used_columns, ReadingOptions.checked(reading))

    def _in_engine(self, rows: Any, answer: Any, reading: dict[str, Any]) -> Any:
        from penjing.engines.tasks import with_answers

        for name in reading:
            raise Error(f"`{name}` has no use with a relation or a Spark frame, whose columns have their types.")
        return with_answers(self._tree, rows, answer)

    def predict(self, rows: Any, *, n_jobs: int | None = None, **reading: Any) -> NDArray[Any]:
        """Each row's class or number."""
        if home_of(rows) != "memory":
            return self._in_engine(rows, "prediction", reading)
        answers = routing.answers(self._tree, self._encoder(reading).values(rows), _jobs(n_jobs))
        return answers if self._tree.schema.regression else self._tree.schema.classes.take(answers)

    def predict_proba(self, rows: Any, *, n_jobs: int | None = None, **reading: Any) -> NDArray[np.float64]:
        """Each row's probability of each of `classes`."""
        if self._tree.schema.regression:
            raise Error("A regression tree has no class probabilities. Use `predict`.")
        if home_of(rows) != "memory":
            return self._in_engine(rows, "probabilities", reading)
        return routing.outputs(self._tree, self._encoder(reading).values(rows), _jobs(n_jobs))

    def apply(self, rows: Any, *, n_jobs: int | None = None, **reading: Any) -> NDArray[np.intp]:
        """The id of each row's leaf. A row that goes down several branches gives its heaviest leaf."""
        if home_of(rows) != "memory":
            return self._in_engine(rows, "leaf", reading)
        return self._tree.ids.take(
            routing.heaviest_leaves(self._tree, self._encoder(reading).values(rows), _jobs(n_jobs))
        )

    def evaluate(
        self, table: Any, target: Any = None, *, sample_weight: Any = None, **reading: Any
    ) -> reports.Evaluation:
        """Score the tree on a table, beside always guessing. The target is the one it was fitted on, unless given.

        `engine` and `memory_limit` are as in `fit`.
        """
        options = EngineOptions.checked(reading)
        if engine_for(table, options) != "memory":
            from penjing.engines import tasks

            return reports.evaluation(*tasks.score_tree(self._tree, table, target, sample_weight, options))
        check_room(table, options)
        encoder = Encoder(self._tree.schema, self._tree.used_columns, options)
        return reports.evaluation(*score_tree(self._tree, encoder.examples(table, target, sample_weight)))

    def _scored(self, encoder: Encoder, table: Any, target: Any, sample_weight: Any) -> Examples | None:
        if table is None and (target is not None or sample_weight is not None):
            raise Error(
                "`target` and `sample_weight` describe a table, and none is given. Give one, or leave them out."
            )
        return None if table is None else encoder.examples(table, target, sample_weight)

    def rules(
        self,
        table: Any = None,
        target: Any = None,
        *,
        prediction: Any = None,
        merge: bool = False,
        details: bool = False,
        sample_weight: Any = None,
        **reading: Any,
    ) -> Rules:
        """One if/then rule per leaf, counted on the training rows or on a table.

        `prediction` keeps one class's rules, `merge` joins sibling leaves that agree, and `details` says where missing
        and unseen values go.
        """
        examples = self._scored(self._encoder(reading), table, target, sample_weight)
        return rules_of(self._tree, examples, prediction, merge, details)

    def explain(self, row: Any, **reading: Any) -> Explanation:
        """One row's path, how each step moved its prediction, and the smallest change that changes the answer."""
        return Explanation(self._tree, *read_row(self._encoder(reading), row))

    def rivals(
        self, node_id: int, table: Any = None, target: Any = None, *, sample_weight: Any = None, **reading: Any
    ) -> Rivals:
        """A node's split and the five next best. With a table, every column's best split of its rows at that node."""
        tree, place = self._tree, self.node(node_id)._place
        examples = self._scored(self._whole_encoder(reading), table, target, sample_weight)
        return Rivals(tree, place, None if examples is None else contest_at(tree, examples, place))

    def importances(
        self,
        table: Any = None,
        target: Any = None,
        *,
        n_repeats: int = 5,
        random_state: Any = 0,
        sample_weight: Any = None,
        **reading: Any,
    ) -> Importances:
        """Each column's share of the gain. With a table, how far the score falls when that column is shuffled."""
        examples = self._scored(self._encoder(reading), table, target, sample_weight)
        return importances_of(self._tree, examples, n_repeats, random_state)

    def pruning_path(self) -> reports.PruningPath:
        """The trees that cost-complexity pruning passes through. After `prune='cv'`, those that it chose from."""
        tree = self._tree
        return reports.PruningPath(tree.origin.path or complexity.path_of(tree, complexity.complexities(tree)))

    def prune(self, max_leaf_nodes: int) -> "DecisionTree":
        """The part of this tree with at most so many leaves that has the least training error. Nothing is refitted."""
        pruned = size.best_leaves(self._tree, kinds.Whole(1).check("max_leaf_nodes", max_leaf_nodes))
        return DecisionTree(pruned.noting(validation_score=None, validation_weight=None))

    def _whole_encoder(self, reading: dict[str, Any]) -> Encoder:
        return Encoder(self._tree.schema, range(len(self._tree.schema.columns)), ReadingOptions.checked(reading))

    def collapse(self, node_id: int) -> "DecisionTree":
        """A new tree in which this node is a leaf."""
        return DecisionTree(steering.collapse(self._tree, self.node(node_id)._place))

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
        **reading: Any,
    ) -> "DecisionTree":
        """A new tree, counted on `table`, in which this node splits on `column` into leaves.

        It cuts at `threshold`, or has a branch for each list of levels in `groups` and one for any other levels. With
        neither, it is the column's best split.
        """
        place, rows = self.node(node_id)._place, self._whole_encoder(reading).examples(table, target, sample_weight)
        return DecisionTree(steering.split(self._tree, place, rows, column, threshold, groups))

    def regrow(
        self, node_id: int, table: Any, *, target: Any = None, sample_weight: Any = None, **options: Any
    ) -> "DecisionTree":
        """A new tree, counted on `table`, that the learner has grown afresh below this node. Forced splits there stay.

        It grows by the tree's own settings and any of `fit`'s options for growing, pruning and reading.
        """
        reading = {name: value for name, value in options.items() if name in definitions(ReadingOptions)}
        place, rows = self.node(node_id)._place, self._whole_encoder(reading).examples(table, target, sample_weight)
        return DecisionTree(steering.regrow(self._tree, place, rows, options))

    def to_text(self, max_depth: int | None = None, details: bool = False) -> str:
        """The tree as `print` shows it. `details` adds ids, every level, and where missing and unseen values go."""
        return text.tree_text(
            self._tree, max_depth if max_depth is None else kinds.Whole().check("max_depth", max_depth), details
        )

    def _scene(self, max_depth: int | None, direction: str, row: Any, merge: bool, details: bool) -> Any:
        from penjing.draw import scene

        values = None if row is None else self._plain_encoder.values(as_table(row))
        return scene.scene_of(self._tree, max_depth, direction, values, merge, details)

    def to_svg(
        self,
        max_depth: int | None = None,
        *,
        direction: str = "auto",
        row: Any = None,
        merge: bool = False,
        details: bool = False,
    ) -> str:
        """The picture, down to `max_depth`; without one, as much as fits a slide. It says what it hides.

        `direction` is 'down', 'right', or 'auto' for the better fit. `row` lights one row's path. `merge` joins sibling
        leaves that agree. `details` adds ids, every level, and surrogates.
        """
        from penjing.draw import svg

        return svg.svg_of(self._scene(max_depth, direction, row, merge, details))

    def to_png(
        self,
        max_depth: int | None = None,
        *,
        direction: str = "auto",
        row: Any = None,
        merge: bool = False,
        details: bool = False,
    ) -> bytes:
        """The picture of `to_svg` as PNG, at twice the size."""
        from penjing.draw import png

        return png.png_of(self.to_svg(max_depth, direction=direction, row=row, merge=merge, details=details))

    def to_dot(
        self,
        max_depth: int | None = None,
        *,
        direction: str = "down",
        row: Any = None,
        merge: bool = False,
        details: bool = False,
    ) -> str:
        """The picture of `to_svg` for Graphviz. Without `max_depth` it holds the whole tree."""
        from penjing.draw import dot

        return dot.dot_of(self._scene(self.depth if max_depth is None else max_depth, direction, row, merge, details))

    def to_html(self, table: Any = None, target: Any = None, *, sample_weight: Any = None, **reading: Any) -> str:
        """The report: one page that works offline. With a table, as for `evaluate`, it scores each leaf too."""
        from penjing.draw import report

        return report.report_of(self._tree, self._encoder(reading), table, target, sample_weight)

    def export(self, path: str | os.PathLike[str], **options: Any) -> None:
        """Write the format that the suffix names, such as .svg or .html. The options are those of its `to_` method."""
        exporting.export(self, path, options)

    def _repr_svg_(self) -> str:
        return self.to_svg()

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
        from penjing.export import sql

        return sql.to_sql(self._tree, table, dialect, leaf, proba, bare)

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
        return f"<DecisionTree for {text.summary(self._tree)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        # Through the file format, which later releases keep reading.
        return _unpickle, ("".join(saving.lines(self._tree)),)


def _jobs(n_jobs: int | None) -> int | None:
    return None if n_jobs is None else kinds.Jobs().check("n_jobs", n_jobs)


def _unpickle(saved: str) -> DecisionTree:
    return DecisionTree(loading.parse(saved, "in a pickle"))


def load(path: str | os.PathLike[str]) -> DecisionTree:
    """Read a tree that `DecisionTree.save` wrote, in this release or an earlier one. No code in the file is run."""
    return DecisionTree(loading.load(path))
