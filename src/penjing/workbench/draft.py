"""The tables and the choices that a tree will start from, and the changes that the set-up page makes to them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from penjing.api.decision_tree import DecisionTree, load
from penjing.errors import Error, quoted, suggestion
from penjing.messages import tr
from penjing.options import Options, ReadingOptions, definitions, kinds
from penjing.options.choices import TaskName
from penjing.options.typed_text import parse_share
from penjing.readers.built_in import BUILT_IN, Dataset
from penjing.workbench.inputs import Model, Source, Table, read_table

# Each is the option of `fit` that gives a column that type, or that leaves it out.
ColumnType = Literal["numeric", "categorical", "ordered", "ignore"]
DEFAULT_SHARE = 0.3
# A smaller table gets no hold-out unless the user asks for one, since its score would be mostly chance.
MIN_ROWS_FOR_DEFAULT_SHARE = 100


@dataclass(frozen=True)
class Choices:
    """What the user chose, as plain values. Columns are given by name, and None leaves a choice to penjing."""

    reading: dict[str, Any] = field(default_factory=dict)
    types: dict[str, ColumnType] = field(default_factory=dict)
    target: str | None = None
    task: TaskName | None = None
    event: str | None = None
    share: float | None = None


@dataclass(frozen=True)
class Draft:
    """A table, a hold-out table, a tree to start from, and the choices. Any of the first three may be absent."""

    table: Table | None = None
    holdout: Table | None = None
    model: Model | None = None
    choices: Choices = field(default_factory=Choices)

    def choosing(self, **choices: Any) -> "Draft":
        """The same draft with some other choices."""
        return replace(self, choices=replace(self.choices, **choices))

    @property
    def main_table(self) -> Table:
        """The table, which there must be."""
        if self.table is None:
            raise Error(tr("Choose a table first."))
        return self.table

    @property
    def target(self) -> Any:
        """The target as `fit` takes it: a column's name, or its values. It is None until there is one."""
        if self.choices.target is None and self.table is not None:
            return self.table.source.target
        return self.choices.target

    @property
    def has_target(self) -> bool:
        """Whether there is a table, and something to predict."""
        return self.table is not None and (self.target is not None or self.model is not None)

    def fit_options(self) -> dict[str, Any]:
        """The choices as options of `fit`."""
        choices = self.choices
        by_type: dict[str, list[str]] = {}
        for name, column_type in choices.types.items():
            if name != choices.target:
                by_type.setdefault(column_type, []).append(name)
        named = {"task": choices.task, "event": choices.event}
        return choices.reading | by_type | {name: value for name, value in named.items() if value is not None}


def holdout_reading(reading: Mapping[str, Any]) -> dict[str, Any]:
    """The options to read a hold-out table by. It is laid out as the main table is, but may be on any sheet."""
    return {name: value for name, value in reading.items() if name != "sheet"}


def with_table(draft: Draft, source: Source) -> Draft:
    """The draft for another table. Only a tree to start from is kept, and whatever was chosen before any table."""
    if draft.table is not None:
        draft = Draft(model=draft.model)
    model, dataset = draft.model, source.table if isinstance(source.table, Dataset) else None
    target = draft.choices.target
    table = read_table(source, draft.choices.reading, target if model is None else model.tree.target)
    if target is not None:
        target = table.raw.names[table.raw.position(target)]
    elif dataset and model is None and source.target is None and dataset.target in table.raw.names:
        target = dataset.target
    # A saved tree has most likely been grown on all of the table, so no share of that would be a fair test.
    has_default_share = model is None and draft.holdout is None and table.raw.n_rows >= MIN_ROWS_FOR_DEFAULT_SHARE
    share = draft.choices.share or (DEFAULT_SHARE if has_default_share else None)
    types = dict.fromkeys(dataset.ignore if dataset else (), "ignore")
    return replace(draft, table=table).choosing(target=target, types=types, share=share)


def with_holdout(draft: Draft, source: Source) -> Draft:
    """The draft with a hold-out table in place of any share."""
    return replace(draft, holdout=read_table(source, holdout_reading(draft.choices.reading))).choosing(share=None)


def with_model(draft: Draft, model: Model) -> Draft:
    """The draft that starts from a saved tree, which knows its own target."""
    return replace(draft, model=model).choosing(target=None, task=None, event=None, share=None)


def _with_validation(draft: Draft, validation: Any) -> Draft:
    given = Options.checked({"validation": validation}).validation
    if given is None or isinstance(given, float):
        return draft.choosing(share=given)
    table, target = given if isinstance(given, tuple) and len(given) == 2 else (given, None)
    return with_holdout(draft, Source.of(table, target))


def opened(
    table: Any,
    target: Any = None,
    tree: DecisionTree | str | None = None,
    validation: Any = None,
    reading: Mapping[str, Any] | None = None,
) -> Draft:
    """The draft for what a user gave in Python or on the command line. `tree` may be a saved tree's path."""
    ReadingOptions.checked(reading or {})
    name = str(target) if isinstance(target, str | int) else None
    model = Model(load(tree), Path(tree).name) if isinstance(tree, str) else None if tree is None else Model(tree)
    draft = _with_validation(Draft(model=model, choices=Choices(dict(reading or {}), target=name)), validation)
    return draft if table is None else with_table(draft, Source.of(table, target if name is None else None))


# The changes that the page asks for. It gives a column by its position.


def _name_at(draft: Draft, column: int) -> str:
    names = draft.main_table.raw.names
    if not 0 <= column < len(names):
        raise Error(tr("The table has no column {position}.", position=column))
    return names[column]


def choose_built_in(draft: Draft, name: str) -> Draft:
    """Take a built-in table."""
    if name not in BUILT_IN:
        raise Error(tr("There is no built-in table {name}. {hint}", name=quoted(name), hint=suggestion(name, BUILT_IN)))
    return with_table(draft, Source.of(BUILT_IN[name]))


def choose_reading(draft: Draft, texts: dict[str, str]) -> Draft:
    """Read the tables again, by options that are typed as on the command line."""
    defined = definitions(ReadingOptions)
    given = {name: text for name, text in texts.items() if text and name in defined}
    reading = {name: _parsed(defined[name].kind, text) for name, text in given.items()}
    ReadingOptions.checked(reading)
    draft = draft.choosing(reading=reading)
    if draft.holdout is not None:
        draft = with_holdout(draft, draft.holdout.source)
    if draft.table is None:
        return draft
    table, choices = read_table(draft.table.source, reading), draft.choices
    draft = replace(draft, table=table).choosing(
        types={name: own for name, own in choices.types.items() if name in table.raw.names}
    )
    return draft if choices.target in table.raw.names else draft.choosing(target=None, task=None, event=None)


def _parsed(kind: Any, text: str) -> Any:
    if text in ("True", "False") and isinstance(kind, kinds.Flag):
        return text == "True"
    return kind.parse([text] if kind.repeats else text)


def choose_type(draft: Draft, column: int, column_type: ColumnType | None) -> Draft:
    """Give a column a type, or leave it out. None has its type inferred."""
    name = _name_at(draft, column)
    types = {other: own for other, own in draft.choices.types.items() if other != name}
    return draft.choosing(types=types if column_type is None else types | {name: column_type})


def choose_target(draft: Draft, column: int | None) -> Draft:
    """Pick the column to predict."""
    return draft.choosing(target=None if column is None else _name_at(draft, column), task=None, event=None)


def choose_task(draft: Draft, task: TaskName) -> Draft:
    """Say whether the target holds classes or a quantity."""
    return draft.choosing(task=task, event=None)


def choose_event(draft: Draft, event: str | None) -> Draft:
    """Pick the class whose rate matters."""
    return draft.choosing(event=event)


def choose_share(draft: Draft, percentage: str | None) -> Draft:
    """Hold out a share of the rows in place of any table. None holds out nothing."""
    share = None if percentage is None else parse_share(percentage.strip().removesuffix("%") + "%")
    if share is not None and not (isinstance(share, float) and 0 < share < 1):
        raise Error(
            tr("The hold-out must be above 0% and below 100% of the rows, not {value}.", value=quoted(percentage))
        )
    return replace(draft, holdout=None).choosing(share=share)


def remove_model(draft: Draft) -> Draft:
    """Start from a single leaf after all."""
    return replace(draft, model=None)
