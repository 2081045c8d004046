"""Headings, sentences and tables, written as text, Markdown or HTML. All escaping happens here, and to everything."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from penjing.errors import Error
from penjing.explain.layout import aligned, shown, width
from penjing.options import kinds


@dataclass(frozen=True)
class Heading:
    """A title (level 1), or the name of a part."""

    text: str
    level: int = 1


@dataclass(frozen=True)
class Table:
    """Columns of cells. `sides` has '<' or '>' for each."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    sides: str


Block = Heading | Table | str


def table_of(*columns: tuple[str, str, Sequence[str]]) -> Table:
    """A table from each column's name, side and cells. A column with nothing in its cells is left out."""
    names, sides, cells = zip(*(column for column in columns if any(column[2]) or not column[2]), strict=True)
    return Table(names, list(zip(*cells, strict=True)), "".join(sides))


def _text(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{shown(text)}\n{('=' if level == 1 else '-') * min(width(shown(text)), 80)}"
        case Table(header, rows, sides):
            return "\n".join(aligned([[shown(cell) for cell in row] for row in (header, *rows)], sides))
        case _:
            return shown(block)


# Comparisons and names with underscores stay readable: no Markdown takes `a <= b` or `a_b` for markup.
_MARKUP = re.compile(
    r"""[\\`*\[\]&|~$#@^] | <(?!=?\ ) | (?<![^\W_])_ | _(?![^\W_]) | :(?=[^\s\d]) | (?<=www)\.
    | ^[-+>=] | \{(?=[{%])""",
    re.VERBOSE | re.IGNORECASE,
)


def _escaped(text: str) -> str:
    return re.sub(r"^(\d+)([.)](?: |$))", r"\1\\\2", _MARKUP.sub(r"\\\g<0>", shown(text).strip(" ")))


def _markdown(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {_escaped(text)}"
        case Table(header, rows, sides):
            lines = [list(map(_escaped, row)) for row in (header, *rows)]
            lines.insert(1, ["---" if side == "<" else "---:" for side in sides])
            return "\n".join(f"| {' | '.join(line)} |" for line in lines)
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
</style>
{% for block in blocks %}
{% if block is string %}
<p>{{ block | shown }}</p>
{% elif block.level %}
<h{{ block.level }}>{{ block.text | shown }}</h{{ block.level }}>
{% else %}
<table>
{% for row in [block.header] + block.rows | list %}
{% set tag = "th" if loop.first else "td" %}
<tr>{% for cell in row %}<{{ tag }}{% if block.sides[loop.index0] == ">" %} class="figure"{% endif %}>\
{{ cell | shown }}</{{ tag }}>{% endfor %}</tr>
{% endfor %}
</table>
{% endif %}
{% endfor %}
</div>
"""


@cache
def _template() -> Any:
    import jinja2

    environment = jinja2.Environment(autoescape=True, trim_blocks=True)
    environment.filters["shown"] = shown
    return environment.from_string(_HTML)


def _for_json(value: Any) -> Any:
    match value:
        case dict():
            return {_for_json(key): _for_json(item) for key, item in value.items()}
        case list() | tuple():
            return list(map(_for_json, value))
        case float():
            return value if math.isfinite(value) else str(value)
        case None | int() | str():
            return value
        case _:
            return str(value)


class Document:
    """A result that prints itself, and shows itself in a notebook."""

    _lang = "en"

    def _blocks(self) -> Iterator[Block]:
        raise NotImplementedError

    def _contents(self) -> dict[str, Any]:
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain values, ready for JSON, with every digit. Dates and infinities become text."""
        return {name: _for_json(value) for name, value in self._contents().items()}

    def to_text(self) -> str:
        """As `print` shows it."""
        pieces, runs_on = [], False
        for block in self._blocks():
            pieces += ["\n" if runs_on and isinstance(block, str) else "\n\n", _text(block)]
            runs_on = not isinstance(block, Table)
        return "".join(pieces[1:])

    def to_markdown(self) -> str:
        """As Markdown, with tables as GitHub writes them."""
        return "\n\n".join(map(_markdown, self._blocks()))

    def to_html(self) -> str:
        """As a page that needs no other file."""
        return _template().render(blocks=list(self._blocks()), page=True, lang=self._lang)

    def _repr_html_(self) -> str:
        return _template().render(blocks=self._blocks(), page=False)

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return self.to_text()


class Listing(Document):
    """A result that is one table of like records."""

    _name: str
    _fields: Sequence[str]

    def _records(self) -> list[dict[str, Any]]:
        raise NotImplementedError

    def _contents(self) -> dict[str, Any]:
        return {self._name: [{name: record[name] for name in self._fields} for record in self._records()]}

    def to_frame(self, library: str = "pandas") -> Any:
        """The records as a data frame of 'pandas', 'polars' or 'pyarrow'."""
        import narwhals.stable.v2 as nw

        backend, records = kinds.Choice("pandas", "polars", "pyarrow").check("library", library), self._records()
        columns = {name: [record[name] for record in records] for name in self._fields}
        try:
            return nw.from_dict(columns, backend=backend).to_native()
        except ModuleNotFoundError:
            raise Error(f"This frame needs {library}, which is not installed. Run: pip install {library}") from None
