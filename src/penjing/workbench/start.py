"""Turn a draft into the rows and the first tree of a work, just as the exported script will."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from penjing import progress
from penjing.arrays import Indices, Mask
from penjing.column import Label, text_of
from penjing.engines.memory.memory_data import MemoryData
from penjing.errors import Error
from penjing.messages import tr
from penjing.options import Options, ReadingOptions
from penjing.readers.built_in import Dataset
from penjing.readers.raw import RawTable
from penjing.score.folds import hold_out
from penjing.tables.encoder import Encoder
from penjing.tables.examples import Examples
from penjing.tables.training_table import read_examples, with_dataset_defaults
from penjing.train.pipeline import train
from penjing.train.validation import validation_table
from penjing.tree.schema import Schema
from penjing.tree.tree import Tree
from penjing.workbench.draft import Draft, holdout_reading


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


def as_argument(label: Label) -> str | int | float:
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
    schema, reading = tree.schema, ReadingOptions.checked(draft.choices.reading)
    encoder = Encoder(schema, range(len(schema.columns)), reading, tree.used_columns)
    rows = encoder.examples(draft.main_table.raw, draft.target, None if weights is None else weights.astype(float))
    return replace(rows, values=np.asfortranarray(rows.values))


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
    given = holdout_reading(draft.choices.reading) | {"validation": (draft.holdout.raw, draft.holdout.source.target)}
    table = validation_table(schema, Options.checked(given))
    assert table is not None
    return Part(table.examples(), draft.holdout.raw)


def start_of(draft: Draft) -> Start:
    """Encode the tables, draw the hold-out, and make the first tree."""
    progress.report(tr("reading"), 0)
    raw, whole, share = draft.main_table.raw, all_rows(draft), draft.choices.share
    in_training = None if share is None else _in_training(Part(whole, raw), share)
    progress.report(tr("reading"), 0.3)
    tree, options = (draft.model.tree._tree, {}) if draft.model else _first_tree(draft, whole.schema, in_training)
    progress.report(tr("reading"), 0.6)
    holdout = holdout_of(draft, tree.schema) if in_training is None else Part(_encoded(draft, tree, ~in_training), raw)
    return Start(draft, tree, Part(_encoded(draft, tree, in_training), raw), holdout, in_training, options)
