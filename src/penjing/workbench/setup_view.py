"""What the set-up page shows of a draft: how each column is read, the target's classes, and what is in the way."""

from typing import Any, get_args

import numpy as np

from penjing import limits
from penjing.column import text_of
from penjing.errors import Error, held_warnings
from penjing.messages import tr, translated, trc, trn
from penjing.options import ReadingOptions, definitions, kinds
from penjing.readers.built_in import BUILT_IN, Dataset
from penjing.tables.examples import Examples
from penjing.views.format import percent, rows_text, short_list, shown, significant
from penjing.views.viewer.viewer_model import JsonObject
from penjing.workbench.column_survey import ColumnSurvey, surveys_of
from penjing.workbench.draft import DEFAULT_SHARE, ColumnType, Draft
from penjing.workbench.option_labels import option_label
from penjing.workbench.start import all_rows, holdout_of


def _kind_text(survey: ColumnSurvey) -> str:
    if (column := survey.column) is None:
        return tr("cannot be read")
    if column.kind == "category":
        return trn("category, {count:,} level", "category, {count:,} levels", len(column.levels))
    return {"number": tr("number"), "date": tr("date"), "datetime": tr("date and time"), "time": tr("time")}[
        column.kind
    ]


def _order(draft: Draft, name: str, survey: ColumnSurvey) -> list[str] | None:
    """The levels of an ordered category, for the user to rearrange."""
    if draft.choices.types.get(name) != "ordered" or survey.column is None:
        return None
    return draft.choices.orders.get(name) or list(map(text_of, survey.column.levels))


def _columns(draft: Draft) -> list[JsonObject]:
    table, types = draft.main_table, draft.choices.types
    # A built-in table leaves its ID out unless it is given a type.
    needs_type = table.source.table.ignore if isinstance(table.source.table, Dataset) else ()
    return [
        {
            "name": shown(name),
            "inferred": None if name in needs_type else _kind_text(default),
            "type": types.get(name),
            "order": _order(draft, name, chosen),
            "isTarget": name == draft.choices.target,
            "missing": percent(chosen.missing) if chosen.missing else "",
            "examples": "  ·  ".join(chosen.examples or default.examples),
            "problem": None if types.get(name) == "ignore" or chosen.problem is None else shown(chosen.problem),
        }
        for name, (default, chosen) in zip(table.raw.names, surveys_of(draft), strict=True)
    ]


def _target(draft: Draft, rows: Examples) -> JsonObject:
    """The kind of target, and its classes with their shares."""
    task = rows.schema.task
    shares = np.bincount(task.strata(rows.targets), minlength=task.n_strata) / len(rows)
    texts, event = list(map(text_of, task.classes)), task.default_event(shares)
    return {
        "task": task.name,
        "classes": [
            {"value": text, "text": f"{shown(text)} ({percent(share)})"}
            for text, share in zip(texts, shares.tolist(), strict=False)
        ],
        "event": draft.choices.event or (None if event is None else texts[event]),
    }


def _trial(draft: Draft) -> JsonObject:
    """Read the tables as a start would, for the target, the warnings, and any reason that it would fail."""
    view: JsonObject = {}
    with held_warnings() as warnings:
        try:
            if draft.has_target:
                rows = all_rows(draft)
                view["target"] = _target(draft, rows)
                holdout_of(draft, rows.schema)
        except Error as error:
            view["problem"] = shown(str(error))
    read = [warning for table in (draft.table, draft.holdout) if table for warning in table.warnings]
    return view | {"warnings": list(map(shown, dict.fromkeys([*read, *warnings])))}


def _typed(value: Any) -> str:
    """An option's value as it would be typed."""
    if isinstance(value, list | tuple):
        return ", ".join(map(text_of, value))
    return "" if value is None else "tab" if value == "\t" else str(value)


def _choices_of(kind: kinds.Kind) -> dict[str, str] | None:
    """The values that an option's field lists, each with its text, or None if it takes any text."""
    if isinstance(kind, kinds.Flag):
        return {"True": trc("an option that is on", "True"), "False": trc("an option that is off", "False")}
    return {choice: choice for choice in kind.choices} if isinstance(kind, kinds.Choice) else None


def _reading_fields(draft: Draft) -> list[JsonObject]:
    return [
        {
            "name": name,
            "label": option_label(name),
            "help": translated(option.help),
            "value": _typed(draft.choices.reading.get(name)),
            "choices": _choices_of(option.kind),
        }
        for name, option in definitions(ReadingOptions).items()
    ]


def setup_view(draft: Draft) -> JsonObject:
    """The set-up page."""
    share, model = draft.choices.share, draft.model
    view: JsonObject = {
        "builtIn": [{"name": name, "about": translated(table.about)} for name, table in BUILT_IN.items()],
        "uploadLimit": f"{limits.UPLOAD_BYTES / 2**30:g} GiB",
        "reading": _reading_fields(draft),
        "types": [{"value": name, "text": option_label(name)} for name in get_args(ColumnType)],
        "model": model and {"name": shown(model.name or tr("the given tree")), "target": shown(model.tree.target)},
        "holdout": "share" if share else "file" if draft.holdout else "none",
        "percentage": significant(100 * (share or DEFAULT_SHARE), 6),
        "holdoutFile": draft.holdout
        and short_list([shown(draft.holdout.source.name), rows_text(draft.holdout.raw.n_rows, None)]),
    }
    if draft.table is None:
        return view
    raw = draft.table.raw
    size = [rows_text(raw.n_rows, None), trn("{count:,} column", "{count:,} columns", len(raw.names))]
    view["heldRows"] = share and tr("about {rows}", rows=rows_text(round(share * raw.n_rows), None))
    table = {"name": shown(draft.table.source.name), "about": short_list([*size, *map(shown, raw.remarks)])}
    return view | _trial(draft) | {"table": table, "columns": _columns(draft), "task": draft.choices.task}
