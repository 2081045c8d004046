"""The files that the page offers: the tree in every format, its tables, and the script that rebuilds it."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from penjing.errors import Error, quoted
from penjing.export.dialects import TESTED_DIALECTS
from penjing.export.formats import FORMATS
from penjing.messages import as_argument, spelling, tr
from penjing.options import StyleOptions
from penjing.tree import saving
from penjing.views import document
from penjing.views.report.html import report_of
from penjing.views.viewer.viewer_model import JsonObject
from penjing.workbench.node_rows import rows_as_csv
from penjing.workbench.script import script_of
from penjing.workbench.tabs import segments_of
from penjing.workbench.work import Work

SAVED_TREE = "tree.json"


@dataclass(frozen=True)
class Download:
    """A file for the browser to save. `is_saved_tree` says that the tree can be opened again from it."""

    name: str
    content: bytes
    is_saved_tree: bool = False


def _groups() -> list[tuple[str, dict[str, str]]]:
    """Under each heading, the end of each file's name and what the page calls it."""
    tables = {"xlsx": tr("Excel"), "csv": "CSV", "md": "Markdown"}
    pictures = {f"tree.{suffix}": suffix.upper() for suffix in ("svg", "png", "pdf", "dot")}
    return [
        (tr("Keep"), {SAVED_TREE: tr("Saved tree (JSON)"), "build.py": tr("Script that rebuilds it")}),
        (tr("Show"), {"report.html": tr("Report"), "tree.txt": tr("Text")} | pictures),
        (tr("Segments"), {f"segments.{suffix}": name for suffix, name in tables.items()}),
        (tr("Rules"), {f"rules.{suffix}": name for suffix, name in tables.items()}),
        (tr("Run"), {"predict.py": "Python", "tree.onnx": "ONNX", "tree.pmml": "PMML"}),
        ("SQL", {f"{dialect}.sql": dialect for dialect in TESTED_DIALECTS}),
    ]


def download_menu() -> list[JsonObject]:
    """The files that the page lists, in groups."""
    return [
        {"heading": heading, "files": [{"file": file, "text": text} for file, text in files.items()]}
        for heading, files in _groups()
    ]


def _content(work: Work, file: str) -> str | bytes:
    tree, holdout, name = work.step.finished_tree, work.start.holdout, PurePath(file)
    if file == SAVED_TREE:
        return "".join(saving.lines(tree._tree))
    if file == "build.py":
        return script_of(work)
    if file == "tree.txt":
        return tree.to_text(details=True) + "\n"
    if name.stem == "report":
        return report_of(tree._tree, holdout.examples if holdout else None, StyleOptions(), tree._tree.task.costs)
    if name.stem in ("segments", "rules"):
        result = segments_of(work) if name.stem == "segments" else tree.rules()
        return document.file_content(result, document.FORMATS[name.suffix])
    return tree.to_sql(dialect=name.stem) if name.suffix == ".sql" else getattr(tree, FORMATS[name.suffix])()


def _named(work: Work, ending: str) -> str:
    """A file's name that starts with the table's."""
    source = work.start.draft.main_table.source
    stem = re.sub(r"\W+", "_", re.sub(r"(\.[A-Za-z]\w*)+$", "", source.name))[:60].strip("_") if source.has_name else ""
    return f"{stem}_{ending}" if stem else ending


def download(work: Work, file: str) -> Download:
    """One of the files in the menu."""
    if not any(file in files for _, files in _groups()):
        raise Error(tr("There is no download {name}.", name=quoted(file)))
    # A file is read away from the page, so it names options as Python does.
    with spelling(as_argument):
        content = _content(work, file)
    return Download(_named(work, file), content.encode() if isinstance(content, str) else content, file == SAVED_TREE)


def download_rows(work: Work, node: int, held_out: bool) -> Download:
    """A node's training rows or hold-out rows."""
    name = f"node_{node}_{'holdout' if held_out else 'training'}.csv"
    return Download(_named(work, name), rows_as_csv(work, node, held_out))
