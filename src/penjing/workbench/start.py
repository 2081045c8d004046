"""Turn a draft into the rows and the first tree of a work, just as the exported script will."""

import zlib
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from penjing import progress
from penjing.api.decision_tree import DecisionTree
from penjing.arrays import Indices, Mask
from penjing.column import Label, text_of
from penjing.edit.session import Session
from penjing.engines.memory.memory_data import MemoryData
from penjing.errors import Error, held_warnings, listed, quoted
from penjing.messages import tr
from penjing.options import Options
from penjing.readers.built_in import Dataset
from penjing.readers.raw import RawTable
from penjing.score.folds import hold_out
from penjing.tables.examples import Examples
from penjing.tables.training_table import read_examples, with_dataset_defaults
from penjing.train.pipeline import train
from penjing.train.validation import validation_table
from penjing.tree.schema import Schema
from penjing.tree.tree import Tree
from penjing.workbench.draft import Draft, holdout_reading
from penjing.workbench.inputs import read_table


@dataclass(frozen=True, eq=False)
class Part:
    """The training rows or the hold-out, and the table that they come from."""

    examples: Examples
    raw: RawTable

    @property
    def positions(self) -> Indices:
        """Each row's position in that table."""
        kept = self.examples.kept
        return np.arange(len(self.examples)) if kept is None else np.flatnonzero(kept)

    def copied(self) -> "Part":
        """The rows stored by columns, in arrays that the user's code cannot change while the page is open."""
        rows = self.examples
        return Part(replace(rows, values=np.array(rows.values, order="F"), targets=rows.targets.copy()), self.raw)

    def count_unknown(self, schema: Schema) -> int:
        """The number of rows whose class a schema does not have."""
        n_classes = schema.task.n_classes
        return int(np.count_nonzero(self.examples.targets >= n_classes)) if n_classes else 0


@dataclass(frozen=True, eq=False)
class Start:
    """What stays the same through a work.

    `in_training` marks the table's rows that are not held out, if a share is. `fit_options` give the first tree, unless
    that is the draft's model.
    """

    draft: Draft
    tree: Tree
    training: Part
    holdout: Part | None
    in_training: Mask | None
    fit_options: dict[str, Any]

    @cached_property
    def checksum(self) -> int:
        """What tells these training rows from others, such as those of a file that has since changed."""
        rows = self.training.examples
        return zlib.crc32(rows.targets.data, zlib.crc32(np.ascontiguousarray(rows.values.T).data))

    @property
    def reading(self) -> dict[str, Any]:
        """The options that read the table just as it was read here."""
        sheet = self.training.raw.sheet
        return self.draft.choices.reading | ({} if sheet is None else {"sheet": sheet})


def plain_value(label: Label) -> str | int | float:
    """A level, a class or a threshold as a value that a call can hold. Dates and times are given as text."""
    is_plain = isinstance(label, str | int) or (isinstance(label, float) and np.isfinite(label))
    return label if is_plain else text_of(label)  # type: ignore[return-value]


def _read(draft: Draft, given: dict[str, Any]) -> tuple[Examples, Options]:
    """The rows that `fit` would grow on with these options."""
    table, options = draft.main_table, Options.checked(given)
    if isinstance(table.source.table, Dataset):
        _, options = with_dataset_defaults(table.source.table, draft.target, options)
    return read_examples(table.raw, draft.target, options)[0], options


def _encoded(draft: Draft, tree: Tree, weights: Mask | None = None) -> Examples:
    """The rows that `split` and `regrow` would count a tree on."""
    encoder = DecisionTree(tree)._full_encoder(draft.choices.reading)
    return encoder.examples(draft.main_table.raw, draft.target, None if weights is None else weights.astype(float))


def all_rows(draft: Draft) -> Examples:
    """Every row of the table that has a target, with the types that the choices or the model give."""
    if not draft.has_target:
        raise Error(tr("Choose the column to predict."))
    return _read(draft, draft.fit_options())[0] if draft.model is None else _encoded(draft, draft.model.tree._tree)


def _in_training(whole: Part, share: float) -> Mask:
    """Hold out the rows that `fit` would for that share, except that a class with no other row stays in training."""
    rows = whole.examples
    is_held, strata = hold_out(rows, share, seed=0)[1].astype(bool), rows.schema.task.strata(rows.targets)
    is_held &= np.isin(strata, strata[~is_held])
    in_training = np.ones(whole.raw.n_rows, bool)
    in_training[whole.positions[is_held]] = False
    return in_training


def share_of_model(draft: Draft) -> float | None:
    """The share that a workbench held out when it made the draft's saved tree from this table, if one did."""
    assert draft.model is not None
    tree = draft.model.tree._tree
    # Whatever is wrong with the table is reported when it is read for the page.
    with held_warnings(), suppress(Error):
        whole = Part(all_rows(draft), draft.main_table.raw)
        exact = 1 - float(tree.rows[0]) / len(whole.examples)
        for share in dict.fromkeys([round(exact, 2), exact]):
            if 0 < share < 1:
                rows = whole.examples.take(_in_training(whole, share)[whole.positions])
                if Session.open(tree, rows).is_counted:
                    return share
    return None


def _first_tree(draft: Draft, whole: Schema, in_training: Mask | None) -> tuple[Tree, dict[str, Any]]:
    """A single leaf, and the options that give it. The training rows get the types that the whole table showed."""
    given: dict[str, Any] = draft.fit_options() | {"task": whole.task.name, "max_depth": 0}
    weights = {"sample_weight": None if in_training is None else in_training.astype(float)}
    rows, options = _read(draft, given | weights)
    pairs = zip(rows.schema.columns, whole.columns, strict=True)
    if narrowed := [own.name for own, full in pairs if own.kind != full.kind == "category"]:
        given["categorical"] = [*given.get("categorical", ()), *narrowed]
        rows, options = _read(draft, given | weights)
    return train(MemoryData(rows), options, None), given


def holdout_of(draft: Draft, schema: Schema) -> Part | None:
    """The rows of the hold-out table, if the draft has one."""
    if draft.holdout is None:
        return None
    holdout, reading = draft.holdout, holdout_reading(draft.choices.reading)
    if holdout.raw.sheet is not None and holdout.raw.find(schema.target.name) is None:
        # The workbook was read before the target was known, and another sheet may have it.
        holdout = read_table(holdout.source, reading, schema.target.name)
    if holdout.source.target is None and holdout.raw.find(schema.target.name) is None:
        raise Error(
            tr(
                "The hold-out needs the target too, and {source} has no column named {name}.",
                source=holdout.source.name,
                name=quoted(schema.target.name),
            )
        )
    table = validation_table(schema, Options.checked(reading | {"validation": (holdout.raw, holdout.source.target)}))
    assert table is not None
    part = Part(table.examples(), holdout.raw)
    if part.count_unknown(schema) == len(part.examples):
        raise Error(
            tr(
                "No row of {source} has a class of the table's: it has {theirs}, and the table has {ours}. "
                "Spell them alike, or set {option.ignore_case} if that is all that differs.",
                source=holdout.source.name,
                theirs=listed(part.examples.schema.task.classes[schema.task.n_classes :]),
                ours=listed(schema.task.classes),
            )
        )
    return part


def start_of(draft: Draft) -> Start:
    """Encode the tables, draw the hold-out, and make the first tree."""
    progress.report(tr("reading"), 0)
    raw, whole, share = draft.main_table.raw, all_rows(draft), draft.choices.share
    in_training = None if share is None else _in_training(Part(whole, raw), share)
    progress.report(tr("reading"), 0.3)
    tree, options = (draft.model.tree._tree, {}) if draft.model else _first_tree(draft, whole.schema, in_training)
    progress.report(tr("reading"), 0.6)
    holdout = holdout_of(draft, tree.schema) if in_training is None else Part(_encoded(draft, tree, ~in_training), raw)
    training = Part(_encoded(draft, tree, in_training), raw)
    return Start(draft, tree, training.copied(), holdout.copied() if holdout else None, in_training, options)
