"""Make a draft from what a user gave, and change it as the set-up page asks."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from penjing.api.decision_tree import DecisionTree, load
from penjing.errors import Error, held_warnings, quoted, suggestion, warn
from penjing.messages import tr
from penjing.options import Options, ReadingOptions, definitions, kinds
from penjing.options.choices import TaskName
from penjing.options.typed_text import parse_share
from penjing.readers.built_in import BUILT_IN, Dataset
from penjing.train.validation import table_and_target
from penjing.workbench.draft import DEFAULT_SHARE, Choices, ColumnType, Draft, holdout_reading
from penjing.workbench.inputs import Model, Source, read_table
from penjing.workbench.start import share_of_model

# A smaller table gets no hold-out unless the user asks for one, since its score would be mostly chance.
MIN_ROWS_FOR_DEFAULT_SHARE = 100


def _with_default_share(draft: Draft) -> Draft:
    """The draft with a hold-out, unless it has one or there is no fair one to be had."""
    if draft.table is None or draft.holdout is not None or draft.choices.share is not None:
        return draft
    if draft.model is not None:
        return draft.choosing(share=share_of_model(draft))
    return draft.choosing(share=DEFAULT_SHARE if draft.table.raw.n_rows >= MIN_ROWS_FOR_DEFAULT_SHARE else None)


def with_table(draft: Draft, source: Source) -> Draft:
    """The draft for another table. Only a tree to start from is kept, and whatever was chosen before any table."""
    if draft.table is not None:
        draft = Draft(model=draft.model)
    table, target = read_table(source, draft.choices.reading, draft.target_name), draft.choices.target
    dataset = source.table if isinstance(source.table, Dataset) else None
    if target is not None:
        try:
            target = table.raw.names[table.raw.position(target)]
        except Error as error:
            warn(error.message)
            target = None
    elif dataset and draft.model is None and source.target is None and dataset.target in table.raw.names:
        target = dataset.target
    types = dict.fromkeys(dataset.ignore if dataset else (), "ignore")
    return _with_default_share(replace(draft, table=table).choosing(target=target, types=types))


def with_holdout(draft: Draft, source: Source) -> Draft:
    """The draft with a hold-out table in place of any share."""
    holdout = read_table(source, holdout_reading(draft.choices.reading), draft.target_name)
    return replace(draft, holdout=holdout).choosing(share=None)


def with_model(draft: Draft, model: Model) -> Draft:
    """The draft that starts from a saved tree, which knows its own target."""
    return _with_default_share(replace(draft, model=model).choosing(target=None, task=None, event=None, share=None))


def _with_validation(draft: Draft, validation: Any) -> Draft:
    given = Options.checked({"validation": validation}).validation
    if given is None or isinstance(given, float):
        return draft.choosing(share=given)
    return with_holdout(draft, Source.of(*table_and_target(given)))


def opened(
    table: Any,
    target: Any = None,
    tree: DecisionTree | str | None = None,
    validation: Any = None,
    reading: Mapping[str, Any] | None = None,
) -> Draft:
    """The draft for what a user gave in Python or on the command line. `tree` may be a saved tree's path."""
    ReadingOptions.checked(reading or {})
    name, is_column = target if isinstance(target, str) else None, isinstance(target, str | int)
    model = Model(load(tree), Path(tree).name) if isinstance(tree, str) else None if tree is None else Model(tree)
    draft = _with_validation(Draft(model=model, choices=Choices(dict(reading or {}), target=name)), validation)
    if table is None:
        return draft
    # A target that is not there is an error here, where the page only warns of it.
    with held_warnings():
        draft = with_table(draft, Source.of(table, None if is_column else target))
    return choose_target(draft, draft.main_table.raw.position(target)) if is_column else draft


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
    old, choices = draft.table, draft.choices
    table = read_table(old.source, reading, draft.target_name)
    types = {name: own for name, own in choices.types.items() if name in table.raw.names}
    draft = replace(draft, table=table).choosing(types=types)
    if choices.target not in table.raw.names:
        draft = choose_target(draft, None)
    # The first reading may have found only a few notes, on a sheet before the table's.
    return _with_default_share(draft) if old.raw.n_rows < MIN_ROWS_FOR_DEFAULT_SHARE <= table.raw.n_rows else draft


def _parsed(kind: Any, text: str) -> Any:
    if text in ("True", "False") and isinstance(kind, kinds.Flag):
        return text == "True"
    return kind.parse([text] if kind.repeats else text)


def choose_type(draft: Draft, column: int, column_type: ColumnType | None) -> Draft:
    """Give a column a type, or leave it out. None has its type inferred."""
    name = _name_at(draft, column)
    types = {other: own for other, own in draft.choices.types.items() if other != name}
    return draft.choosing(types=types if column_type is None else types | {name: column_type})


def choose_order(draft: Draft, column: int, levels: list[str]) -> Draft:
    """Give the levels of an ordered category, from the lowest."""
    order = [level.strip() for level in levels if level.strip()]
    return draft.choosing(orders=draft.choices.orders | {_name_at(draft, column): order})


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
