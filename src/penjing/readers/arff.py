"""Read Weka's ARFF. liac-arff knows only part of the format, so each line is first rewritten into that part."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

import numpy as np

from penjing.errors import Error
from penjing.messages import tr
from penjing.readers.cells import whole_floats_as_ints
from penjing.readers.column_names import unique_names
from penjing.readers.raw import RawColumn, RawTable, column_of
from penjing.readers.unreadable import unreadable

# As in Weka, commas and white space both separate tokens, and % starts a comment.
_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|%.*|[{}]|[^\s,{}%]+""")
# A row of data that needs no rewriting.
_PLAIN_ROW = re.compile(r"[^\s%{@,]++(?:,[^\s%{@,]++)*+\s*")
# Weka's integers may have fractions, which liac-arff would cut off, and liac-arff has no dates.
_TYPE_SUBSTITUTES = {"integer": "real", "date": "string"}
# Quoted text or a run of one letter, in a pattern of Java's SimpleDateFormat.
_JAVA_DATE_FIELD = re.compile(r"'([^']*)'|([a-zA-Z])\2*")
_STRPTIME_CODES = {
    **{"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d"},
    **{"HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "a": "%p", "mm": "%M", "ss": "%S", "SSS": "%f", "Z": "%z"},
}


def is_arff(top: Iterable[str]) -> bool:
    """Whether a file's first lines, after any blank lines and comments, declare a relation."""
    first = next((line for line in map(str.strip, top) if line and not line.startswith("%")), "")
    return first.lower().startswith("@relation")


def read_arff(lines: Iterable[str], source: str) -> RawTable:
    """Read an ARFF file's table. A nominal attribute keeps its declared levels."""
    import arff

    rewriter = _LineRewriter(source)
    try:
        document = arff.load(rewriter.rewritten(lines))
    except (Error, UnicodeError):
        raise
    except arff.ArffException as error:
        # The exception's own str() fails on a value that holds a percent sign. Its message ends in a full stop.
        cause = error.message.replace("%d", str(error.line))[:300]
        raise Error(tr("Cannot read {source}: {cause}", source=source, cause=cause)) from None
    except (ValueError, IndexError) as error:
        raise unreadable(source, error) from None
    names, rows = unique_names(rewriter.names, source), list(map(whole_floats_as_ints, document["data"]))

    def column(j: int) -> RawColumn:
        cells, declared_type = [row[j] for row in rows], document["attributes"][j][1]
        if j in rewriter.date_patterns:
            cells = _parse_dates(cells, rewriter.date_patterns[j])
        if not isinstance(declared_type, list):
            return column_of(cells, names[j])
        code_of = {level: code for code, level in enumerate(dict.fromkeys([*declared_type, None]))}
        return RawColumn(np.array([code_of[cell] for cell in cells], np.intp), list(code_of), declared=True)

    return RawTable(
        names, len(rows), column, source=source, written=lambda j: [row[j] for row in rows], remarks=["ARFF"]
    )


class _LineRewriter:
    """Rewrites lines one for one, so that their numbers hold. It keeps the names and date patterns that it removes."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.names: list[str] = []
        self.date_patterns: dict[int, str] = {}

    def rewritten(self, lines: Iterable[str]) -> Iterator[str]:
        for number, line in enumerate(lines, 1):
            yield line if _PLAIN_ROW.fullmatch(line) else self._rewrite(line, number)

    def _rewrite(self, line: str, number: int) -> str:
        tokens = [token for token in _TOKEN.findall(line) if token[0] != "%"]
        keyword = tokens[0].lower() if tokens else ""
        if keyword == "@relation":
            return "@relation table"
        if keyword == "@attribute":
            # liac-arff reports an incomplete declaration, with its line.
            return self._attribute(tokens[1], tokens[2], tokens[3:]) if len(tokens) > 2 else "@attribute ?"
        if tokens[-3:-2] == ["{"] and tokens[-1] == "}":
            self._require_unit_weight(tokens[-2], number)
            del tokens[-3:]
        if keyword == "{" and tokens[-1] == "}" and len(tokens) % 2 == 0:
            # A sparse row lists pairs of an index and a value.
            return "{" + ",".join(map(" ".join, zip(tokens[1:-1:2], tokens[2:-1:2], strict=True))) + "}"
        return ",".join(tokens)

    def _require_unit_weight(self, weight: str, number: int) -> None:
        if not re.fullmatch(r"1(\.0*)?", weight):
            raise Error(
                tr(
                    "Row {number} of {source} ends in a weight, {weight}. "
                    "Make the weights an attribute, and name it in {option.sample_weight}.",
                    number=number,
                    source=self.source,
                    weight="{" + weight + "}",
                )
            )

    def _attribute(self, name: str, declared_type: str, rest: list[str]) -> str:
        if declared_type.lower() == "date" and rest:
            self.date_patterns[len(self.names)] = _unquoted(rest[0])
        self.names.append(_unquoted(name))
        if declared_type == "{" and rest[-1:] == ["}"]:
            declared_type = "{" + ",".join(rest[:-1]) + "}"
        return f"@attribute c{len(self.names)} {_TYPE_SUBSTITUTES.get(declared_type.lower(), declared_type)}"


def _unquoted(token: str) -> str:
    return re.sub(r"\\(.)", r"\1", token[1:-1]) if token[0] in "'\"" else token


def _parse_dates(cells: list[str | None], java_pattern: str) -> list[Any]:
    """Parse cells by their declared pattern. One that does not fit it stays text, to be read as in other files."""
    pattern = _JAVA_DATE_FIELD.sub(lambda field: field[1] or _STRPTIME_CODES.get(field[0], field[0]), java_pattern)

    def parse(cell: str) -> datetime | str:
        try:
            return datetime.strptime(cell, pattern)
        except (ValueError, re.error):
            return cell

    return [parse(cell) if cell else cell for cell in cells]
