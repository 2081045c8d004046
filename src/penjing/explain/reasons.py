"""Why a tree gave one row its answer."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from penjing.errors import Error, counted
from penjing.explain.changes import smallest_change
from penjing.explain.document import Block, Document, table_of
from penjing.explain.layout import percent, shown
from penjing.explain.regions import picked
from penjing.explain.text import answer_text, quantity_text, smoothing_line
from penjing.explain.wording import FORCED, LEVELS_TO_LIST, branch_label, level_text, spell
from penjing.kernels.records import UNSEEN
from penjing.tables.encoding import Encoder
from penjing.tables.sources import raw_table
from penjing.tree import routing
from penjing.tree.conditions import Fork, fork_at
from penjing.tree.loss import Floats
from penjing.tree.tree import Tree


@dataclass(frozen=True)
class Step:
    """One branch that the row took, from `parent` to `node`, with this `share` of its weight.

    `contribution` is how far that moved the prediction, or the predicted class's probability. `note` says what
    happened at a missing or unseen value, and `forced` that a person chose the split.
    """

    parent: int
    node: int
    column: str
    value: Any
    condition: str
    share: float
    contribution: float
    note: str
    forced: bool


@dataclass(frozen=True)
class Change:
    """New `values` for some columns, and the `prediction` that the row gets with them. None is a missing value."""

    values: dict[str, Any]
    prediction: Any


def as_table(row: Any) -> Any:
    """A flat list of values as a table of one row. Any other table stays as it is."""
    listed = isinstance(row, list | tuple) or (isinstance(row, np.ndarray) and row.ndim == 1 and not row.dtype.names)
    flat = listed and not any(hasattr(cell, "__len__") and not isinstance(cell, str | bytes) for cell in row)
    return [row] if flat else row


def read_row(encoder: Encoder, table: Any, number: int | None = None) -> tuple[Floats, dict[str, Any]]:
    """A table's only row, or that of this number from 1: encoded, and as the values of the columns in use."""
    raw = raw_table(as_table(table), encoder.options, encoder.needs)
    if number is None and raw.n_rows != 1:
        raise Error(
            f"explain takes one row, and {raw.source} has {raw.n_rows:,}. Pick one; a command has --row for it."
        )
    if number is not None and not 1 <= number <= raw.n_rows:
        raise Error(f"There is no row {number}: {raw.source} has {counted(raw.n_rows, 'row')}, counting from 1.")
    place = (number or 1) - 1
    row, cells = encoder.encode(raw)[place].copy(), {}
    for j, position in zip(encoder.used, encoder.positions(raw), strict=True):
        column = encoder.schema.columns[j]
        if column.kind == "category" and row[j] == UNSEEN:
            codes, distinct = raw.column(position).factored()
            cells[column.name] = distinct[codes[place]]
        else:
            cells[column.name] = None if math.isnan(row[j]) else column.decode(row[j])
    return row, cells


def _value_text(value: Any) -> str:
    return "missing" if value is None else level_text(value)


class Explanation(Document):
    """One row's `prediction` and its `path`, a `Step` for each branch taken.

    `baseline`, which is the root's figure, and the steps' contributions sum to the prediction; for classes, to its
    `probability`.
    """

    def __init__(self, tree: Tree, row: Floats, cells: dict[str, Any]) -> None:
        self._tree, self._row, self._cells = tree, row, cells
        self._encoded = {tree.schema.columns[j].name: float(row[j]) for j in tree.used_columns}
        answer, regression = routing.answers(tree, row[None])[0], tree.schema.regression
        followed = 0 if regression else answer
        outputs = tree.outputs[:, followed]
        self.prediction: Any = tree.schema.target.decode(answer)
        self.probability = None if regression else float(routing.outputs(tree, row[None])[0, followed])
        self.baseline = float(outputs[0])
        self.path: list[Step] = []
        self._empty_leaves: list[int] = []
        fork_of = cache(lambda node: fork_at(tree, node))
        _, nodes, shares = next(routing.visits(tree, row[None], leaves_only=False))
        for node, share in zip(nodes[1:].tolist(), shares[1:].tolist(), strict=True):
            parent = int(tree.parents[node])
            fork, branch = fork_of(parent), node - int(tree.first_child[parent])
            name = fork.tests[0].column.name
            self.path.append(
                Step(
                    parent=int(tree.ids[parent]),
                    node=int(tree.ids[node]),
                    column=name,
                    value=cells[name],
                    condition=branch_label(fork, branch, False, LEVELS_TO_LIST),
                    share=share,
                    contribution=share * float(outputs[node] - outputs[parent]),
                    note=self._note(fork, branch),
                    forced=bool(tree.forced[parent]),
                )
            )
            if not tree.weights[node]:
                self._empty_leaves.append(int(tree.ids[node]))

    def _note(self, fork: Fork, branch: int) -> str:
        """What became of a value that is missing, new, or on no branch of a split."""
        own, column = fork.tests[0], fork.tests[0].column
        deciding = next((t for t in fork.tests if picked(t, branch).holds(self._encoded[t.column.name])), None)
        value = self._cells[column.name]
        subject = f"{shown(column.name)} = {_value_text(value)}"
        if value is None:
            cause = f"{shown(column.name)} is missing"
        elif column.kind == "category" and self._encoded[column.name] == UNSEEN:
            cause = f"{subject} is a new level, unseen in training"
        elif deciding is own:
            return ""
        else:
            cause = f"{subject} has no branch here"
        if deciding is own:
            return f"{cause}, so it goes with all other values."
        if deciding and (stand_in := deciding.branches[branch]):
            said = f"{spell(stand_in, LEVELS_TO_LIST)} (the row has {_value_text(self._cells[deciding.column.name])})"
            return f"{cause}, so a surrogate decides: {said}."
        if fork.fallback is None:
            return f"{cause}, so the row goes down every branch, in the shares of the training rows."
        if fork.learned:
            return f"{cause}, so the row goes the way that training learned for missing values."
        helpless = " and no surrogate can decide" if len(fork.tests) > 1 else ""
        return f"{cause}{helpless}, so the row takes the branch with most training rows."

    @property
    def contributions(self) -> dict[str, float]:
        """The steps' contributions summed by column, in the order that the path meets them."""
        totals: dict[str, float] = {}
        for step in self.path:
            totals[step.column] = totals.get(step.column, 0) + step.contribution
        return totals

    @cached_property
    def _smallest(self) -> Any:
        return smallest_change(self._tree, self._row)

    @property
    def change(self) -> Change | None:
        """The smallest change to the row that changes the answer; None if there is none."""
        if self._smallest is None:
            return None
        (edits, answer), schema = self._smallest, self._tree.schema
        values = {
            schema.columns[edit.column].name: None
            if math.isnan(edit.value)
            else schema.columns[edit.column].decode(edit.value)
            for edit in edits
        }
        return Change(values, schema.target.decode(answer))

    def _contents(self) -> dict[str, Any]:
        change = self.change
        return {
            "prediction": self.prediction,
            "probability": self.probability,
            "baseline": self.baseline,
            "path": [vars(step) for step in self.path],
            "contributions": self.contributions,
            "change": change and vars(change),
        }

    def _change_text(self) -> str:
        if (change := self.change) is None:
            return "No change to the row's values gives another answer."
        parts = []
        for edit, (name, value) in zip(self._smallest[0], change.values.items(), strict=True):
            part = f"{name} from {_value_text(self._cells[name])} to {_value_text(value)}"
            if edit.threshold not in (None, edit.value):
                threshold = self._tree.schema.columns[edit.column].decode(edit.threshold)
                part += f" (just {'above' if edit.value > edit.threshold else 'below'} {shown(threshold)})"
            parts.append(part)
        answer = answer_text(self._tree, change.prediction)
        return f"Smallest change to the answer: {' and '.join(parts)} gives {answer}."

    def _blocks(self) -> Iterator[Block]:
        tree, path = self._tree, self.path

        def written(figure: float) -> str:
            return quantity_text(tree, figure) if tree.schema.regression else f"{figure:.3f}"

        answer = answer_text(tree, self.prediction)
        likely = "" if self.probability is None else f", with probability {written(self.probability)}"
        yield f"{tree.schema.target.name}: {answer}{likely}"
        totals = np.cumsum([self.baseline, *(step.contribution for step in path)]).tolist()
        parted = any(step.share < 1 for step in path)
        yield table_of(
            ("node", "<", [str(tree.ids[0]), *(f"{step.parent} > {step.node}" for step in path)]),
            ("branch", "<", ["all rows", *(step.condition + f" ({FORCED})" * step.forced for step in path)]),
            ("the row has", "<", ["", *(_value_text(step.value) for step in path)]),
            ("share of row", ">", ["", *(percent(step.share) * parted for step in path)]),
            ("moves by", ">", ["", *("-+"[step.contribution >= 0] + written(abs(step.contribution)) for step in path)]),
            (
                "mean" if tree.schema.regression else f"P({answer})",
                ">",
                [written(t if tree.schema.regression else abs(t)) for t in totals],
            ),
        )
        yield from dict.fromkeys(f"At node {step.parent}, {step.note}" for step in path if step.note)
        for node in self._empty_leaves:
            yield f"No training row reached node {node}, so it answers as its parent does."
        if smoothing := smoothing_line(tree):
            yield smoothing
        if tree.objective.costs is not None:
            yield "The answer is the class with the least expected cost, which need not be the likeliest."
        yield self._change_text()
