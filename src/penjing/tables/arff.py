"""Weka's ARFF. liac-arff reads it, once each line is in the part of the format that it knows."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

import numpy as np

from penjing.errors import Error
from penjing.tables.raw import RawColumn, RawTable, column_of, shown_whole, unique_names

# As in Weka, commas and white space both part the words, and % starts a comment.
_WORD = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|%.*|[{}]|[^\s,{}%]+""")
_PLAIN_ROW = re.compile(r"[^\s%{@]*[^\s%{,]\s*")
# Weka's integers may have fractions, which liac-arff would cut off.
_TYPES = {"integer": "real", "date": "string"}
_JAVA_FIELD = re.compile(r"'([^']*)'|([a-zA-Z])\2*")
_STRPTIME = {
    **{"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d"},
    **{"HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "a": "%p", "mm": "%M", "ss": "%S", "SSS": "%f", "Z": "%z"},
}


def is_arff(top: Iterable[str]) -> bool:
    """Whether a file's first lines, after any comments, declare a relation."""
    return next((line for line in top if line.strip()[:1] not in "%"), "").lstrip().lower().startswith("@relation")


def _unquoted(word: str) -> str:
    return re.sub(r"\\(.)", r"\1", word[1:-1]) if word[0] in "'\"" else word


class _Simplifier:
    """Rewrites lines one for one, and keeps what liac-arff would lose: the names and the dates' patterns."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.names: list[str] = []
        self.date_patterns: dict[int, str] = {}

    def lines(self, lines: Iterable[str]) -> Iterator[str]:
        for number, line in enumerate(lines, 1):
            yield line if _PLAIN_ROW.fullmatch(line) else self._line(line, number)

    def _line(self, line: str, number: int) -> str:
        words = [word for word in _WORD.findall(line) if word[0] != "%"]
        keyword = words[0].lower() if words else ""
        if keyword == "@relation":
            return "@relation table"
        if keyword == "@attribute":
            return self._attribute(*words[1:]) if len(words) > 2 else "@attribute ?"
        if words[-3:-2] == ["{"] and words[-1] == "}":
            if not re.fullmatch(r"1(\.0*)?", words[-2]):
                raise Error(
                    f"Row {number} of {self.source} ends in a weight, {{{words[-2]}}}. "
                    "Make the weights an attribute, and name it in sample_weight."
                )
            del words[-3:]
        if keyword == "{" and words[-1] == "}" and len(words) % 2 == 0:
            return "{" + ",".join(map(" ".join, zip(words[1:-1:2], words[2:-1:2], strict=True))) + "}"
        return ",".join(words)

    def _attribute(self, name: str, kind: str, *rest: str) -> str:
        if kind.lower() == "date" and rest:
            self.date_patterns[len(self.names)] = _unquoted(rest[0])
        self.names.append(_unquoted(name))
        if kind == "{" and rest[-1:] == ("}",):
            kind = "{" + ",".join(rest[:-1]) + "}"
        return f"@attribute c{len(self.names)} {_TYPES.get(kind.lower(), kind)}"


def _moments(cells: list[Any], java_pattern: str) -> list[Any]:
    """Cells by their declared pattern. Any that does not fit it stays text, to be read as in other files."""
    pattern = _JAVA_FIELD.sub(lambda field: field[1] or _STRPTIME.get(field[0], field[0]), java_pattern)

    def moment(cell: str) -> datetime | str:
        try:
            return datetime.strptime(cell, pattern)
        except (ValueError, re.error):
            return cell

    return [cell and moment(cell) for cell in cells]


def read_arff(lines: Iterable[str], source: str) -> RawTable:
    """An ARFF file's table, with its declared levels."""
    import arff

    simplifier = _Simplifier(source)
    try:
        document = arff.load(simplifier.lines(lines))
    except (Error, UnicodeError):
        raise
    except arff.ArffException as error:
        # Its own str() fails on a value that holds a percent sign.
        raise Error(f"Cannot read {source}: {error.message.replace('%d', str(error.line))[:300]}") from None
    except (ValueError, IndexError) as error:
        raise Error(f"Cannot read {source}: {error}.") from None
    names, rows = unique_names(simplifier.names, source), list(map(shown_whole, document["data"]))

    def column(j: int) -> RawColumn:
        cells, kind = [row[j] for row in rows], document["attributes"][j][1]
        if j in simplifier.date_patterns:
            cells = _moments(cells, simplifier.date_patterns[j])
        if not isinstance(kind, list):
            return column_of(cells, names[j])
        places = {level: place for place, level in enumerate(dict.fromkeys([*kind, None]))}
        return RawColumn(np.array([places[cell] for cell in cells], np.intp), list(places), declared=True)

    return RawTable(names, len(rows), column, source=source, rows=rows, remarks=["ARFF"])
