"""The base class of every result. It writes a result's headings, sentences and tables as text, Markdown or HTML.

All escaping happens here, and it applies to every block, so a result never has to escape users' text itself.
"""

import json
import math
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self, TypeVar

import numpy as np

from penjing.atomic_write import atomic, output_suffix
from penjing.errors import Error
from penjing.messages import current_language, language, tr
from penjing.options import kinds
from penjing.options.choices import FrameLibrary
from penjing.views.format import BAR_CELLS, aligned, bar_text, shown, width
from penjing.views.picture.colours import RATE_SCALE, on_scale, text_colour
from penjing.views.printable import printable
from penjing.views.spreadsheet import Sheet, csv_of, xlsx_of

FORMATS = {
    ".txt": "text",
    ".md": "markdown",
    ".html": "html",
    ".htm": "html",
    ".json": "json",
    ".csv": "csv",
    ".xlsx": "xlsx",
}


@dataclass(frozen=True)
class Heading:
    """The title of a document (level 1) or of one of its sections."""

    text: str
    level: int = 1


class Shaded(str):
    """A cell's text, with a `shade` from 0 to 1. HTML colours the cell, and text puts a bar after it."""

    shade: float

    @classmethod
    def of(cls, text: str, shade: float) -> Self:
        """Shade some text."""
        cell = cls(text)
        cell.shade = shade
        return cell


@dataclass(frozen=True)
class Table:
    """Rows of cells. `sides` has '<' or '>' for each column's alignment, and `footnote` goes directly below."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    sides: str
    footnote: str = ""


@dataclass(frozen=True)
class Picture:
    """A picture from `picture/svg.py`, which has already escaped the text in it. Only HTML can show one."""

    svg: str


DocumentBlock = Heading | Table | str
HtmlBlock = DocumentBlock | Picture
TableColumn = tuple[str, str, Sequence[str]]
_Block = TypeVar("_Block", bound=HtmlBlock)


def table_of(*columns: TableColumn, footnote: str = "") -> Table:
    """A table from each column's name, alignment and cells. A column whose cells are all empty is left out."""
    names, sides, cells = zip(*(column for column in columns if any(column[2]) or not column[2]), strict=True)
    return Table(names, list(zip(*cells, strict=True)), "".join(sides), footnote)


def _bar(cell: str) -> str:
    return " " + bar_text(cell.shade if isinstance(cell, Shaded) else 0).ljust(BAR_CELLS)


def _style(cell: str) -> str:
    if not isinstance(cell, Shaded):
        return ""
    background = on_scale(RATE_SCALE, cell.shade)
    return f"background: {background}; color: {text_colour(background)}"


def _text(block: DocumentBlock) -> str:
    match block:
        case Heading(text, level):
            return f"{shown(text)}\n{('=' if level == 1 else '-') * min(width(shown(text)), 80)}"
        case Table(header, rows, sides, footnote):
            shaded = {j for row in rows for j, cell in enumerate(row) if isinstance(cell, Shaded)}
            cells = [
                [shown(cell) + _bar(cell) * (j in shaded) for j, cell in enumerate(row)] for row in (header, *rows)
            ]
            lines = aligned(cells, sides)
            return "\n".join([*lines, shown(footnote)] if footnote else lines)
        case _:
            return shown(block)


# The characters to escape. No Markdown dialect reads `a <= b` or `a_b` as markup, so those are left readable.
_MARKUP = re.compile(
    r"""[\\`*\[\]&|~$#@^] | <(?!=?\ ) | (?<![^\W_])_ | _(?![^\W_]) | :(?=[^\s\d]) | (?<=www)\.
    | ^[-+>=] | \{(?=[{%])""",
    re.VERBOSE | re.IGNORECASE,
)


def _escaped(text: str) -> str:
    return re.sub(r"^(\d+)([.)](?: |$))", r"\1\\\2", _MARKUP.sub(r"\\\g<0>", shown(text).strip(" ")))


def _markdown(block: DocumentBlock) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {_escaped(text)}"
        case Table(header, rows, sides, footnote):
            lines = [list(map(_escaped, row)) for row in (header, *rows)]
            lines.insert(1, ["---" if side == "<" else "---:" for side in sides])
            table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
            return f"{table}\n\n{_escaped(footnote)}" if footnote else table
        case _:
            return _escaped(block)


# The two `ignore` classes keep a notebook from reading text between dollar signs as mathematics.
_HTML = """\
{% if page %}
<!DOCTYPE html>
<html lang="{{ lang }}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{ blocks[0].text | default("penjing") | shown }}</title>
<body style="font: 16px/1.5 system-ui, sans-serif; max-width: 64em; margin: 2em auto; padding: 0 1em">
{% endif %}
<div class="penjing-words tex2jax_ignore mathjax_ignore">
<style>
.penjing-words table { border-collapse: collapse; margin: 1em 0; font-variant-numeric: tabular-nums }
.penjing-words :is(th, td) { padding: .2em .8em; border-bottom: 1px solid #8884; text-align: left }
.penjing-words th { border-bottom: 2px solid #888 }
.penjing-words :is(th, td).figure { text-align: right; white-space: nowrap }
.penjing-words h2 { margin-top: 1.8em; font-size: 1.2em }
.penjing-words p { margin: .4em 0 }
.penjing-words figure { margin: 1em 0 }
.penjing-words figure svg { max-width: 100%; height: auto }
</style>
{% for block in blocks %}
{% if block is string %}
<p>{{ block | shown }}</p>
{% elif block.level %}
<h{{ block.level }}>{{ block.text | shown }}</h{{ block.level }}>
{% elif block.svg %}
<figure>{{ block.svg | safe }}</figure>
{% else %}
<table>
{% for row in [block.header] + block.rows | list %}
{% set tag = "th" if loop.first else "td" %}
<tr>{% for cell in row %}<{{ tag }}{% if block.sides[loop.index0] == ">" %} class="figure"{% endif %}\
{% if cell | style %} style="{{ cell | style }}"{% endif %}>\
{{ cell | shown }}</{{ tag }}>{% endfor %}</tr>
{% endfor %}
</table>
{% if block.footnote %}
<p>{{ block.footnote | shown }}</p>
{% endif %}
{% endif %}
{% endfor %}
</div>
"""


@cache
def _template() -> Any:
    import jinja2

    environment = jinja2.Environment(autoescape=True, trim_blocks=True)
    environment.filters |= {"shown": shown, "style": _style}
    return environment.from_string(_HTML)


def html_fragment(blocks: Sequence[HtmlBlock]) -> str:
    """Some blocks as HTML, for a part of a page."""
    return str(_template().render(blocks=blocks, page=False))


def _json_ready(value: Any) -> Any:
    match value:
        case dict():
            return {_json_ready(key): _json_ready(item) for key, item in value.items()}
        case list() | tuple():
            return list(map(_json_ready, value))
        case np.integer() | np.bool_() | np.ndarray():
            return _json_ready(value.tolist())
        case float():
            return value if math.isfinite(value) else str(value)
        case None | int() | str():
            return value
        case _:
            return str(value)


class Document:
    """A result that can be printed, shown in a notebook, or written as Markdown, HTML or plain values.

    A subclass defines `_blocks` and `_contents`. One that is also a list or a dict must name `Document` first among
    its bases, so that it prints as a document. A result stays in the language that was current when it was made.
    """

    _lang: str

    def __new__(cls, *_: Any, **__: Any) -> Self:
        """Note the current language. This is not left to `__init__`, which a dataclass writes for itself."""
        document = super().__new__(cls)
        vars(document)["_lang"] = current_language()
        return document

    def _blocks(self) -> Iterator[DocumentBlock]:
        """The headings, tables and sentences, in order."""
        raise NotImplementedError

    def _html_blocks(self) -> Iterator[HtmlBlock]:
        """The same for a page or a notebook, which has room for more, and can show pictures."""
        return self._blocks()

    def _contents(self) -> dict[str, Any]:
        """The values for `to_dict`."""
        raise NotImplementedError

    def _translated(self, blocks: Callable[[], Iterator[_Block]]) -> list[_Block]:
        # A generator has to run to its end while the language is set.
        with language(self._lang):
            return list(blocks())

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain values, ready for JSON, with every digit. Dates and infinities become text."""
        with language(self._lang):
            return {name: _json_ready(value) for name, value in self._contents().items()}

    def to_text(self) -> str:
        """The result as `print` shows it."""
        pieces, after_text = [], False
        for block in self._translated(self._blocks):
            pieces += ["\n" if after_text and isinstance(block, str) else "\n\n", _text(block)]
            after_text = not isinstance(block, Table)
        return "".join(pieces[1:])

    def to_markdown(self) -> str:
        """The result as Markdown, with GitHub's tables."""
        return "\n\n".join(map(_markdown, self._translated(self._blocks)))

    def to_html(self) -> str:
        """The result as an HTML page that needs no other file."""
        return str(_template().render(blocks=self._translated(self._html_blocks), page=True, lang=self._lang))

    def _sheets(self) -> list[Sheet]:
        """The tables for a spreadsheet, the main one first."""
        raise Error(tr("This result is not a table, so it has no CSV or workbook. Write it as text, HTML or JSON."))

    def _rendered(self, format_name: str) -> str | bytes:
        """The contents of a file in one of the `FORMATS`."""
        with language(self._lang):
            if format_name == "csv":
                return csv_of(self._sheets()[0])
            if format_name == "xlsx":
                return xlsx_of(self._sheets(), [block for block in self._blocks() if isinstance(block, str)])
        if format_name == "json":
            return json.dumps(self.to_dict(), indent=1) + "\n"
        return {"text": self.to_text, "markdown": self.to_markdown, "html": self.to_html}[format_name]() + "\n"

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write the format that the suffix names: .txt, .md, .html or .json, or for a table .csv or .xlsx."""
        write_document(self, path, format_named_by(path))

    def _repr_html_(self) -> str:
        return html_fragment(self._translated(self._html_blocks))

    def __str__(self) -> str:
        return printable(self.to_text())

    def __repr__(self) -> str:
        return str(self)


def format_named_by(path: str | os.PathLike[str]) -> str:
    """The format that a file's suffix names."""
    if (suffix := output_suffix(path)) not in FORMATS:
        raise Error(
            tr(
                "The name {path} does not say what to write. End it in {suffixes}.",
                path=path,
                suffixes=", ".join(FORMATS),
            )
        )
    return FORMATS[suffix]


def file_content(document: Document, format_name: str) -> bytes:
    """A result as a file in one of the `FORMATS`."""
    content = document._rendered(format_name)
    if isinstance(content, bytes):
        return content
    # Excel reads a CSV file as UTF-8 only if it starts with a byte order mark.
    needs_mark = format_name == "csv" and not content.isascii()
    return content.encode("utf-8-sig" if needs_mark else "utf-8", "backslashreplace")


def write_document(document: Document, path: str | os.PathLike[str], format_name: str) -> None:
    """Write a result to a file, whole or not at all."""
    content = file_content(document, format_name)
    with atomic(path, None) as file:
        file.write(content)


class TabularDocument(Document):
    """A result that is a list of records with the same `_fields`. `to_dict` gives them under the key `_name`."""

    _name: str
    _fields: Sequence[str]

    def _records(self) -> list[dict[str, Any]]:
        """The records, each with at least the keys in `_fields`."""
        raise NotImplementedError

    def _contents(self) -> dict[str, Any]:
        return {self._name: [{name: record[name] for name in self._fields} for record in self._records()]}

    def _sheets(self) -> list[Sheet]:
        return [Sheet(self._name, self._fields, self._records())]

    def to_frame(self, library: FrameLibrary = "pandas") -> Any:
        """The records as a data frame of 'pandas', 'polars' or 'pyarrow'."""
        import narwhals.stable.v2 as nw

        backend, records = kinds.Choice.of(FrameLibrary).check("library", library), self._records()
        columns = {name: [record[name] for record in records] for name in self._fields}
        try:
            return nw.from_dict(columns, backend=backend).to_native()
        except ModuleNotFoundError:
            raise Error(
                tr("This frame needs {library}, which is not installed. Run: pip install {library}", library=library)
            ) from None
