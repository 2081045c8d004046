"""Rewrite delimited text as standard CSV: take out backslash escapes, and the spaces that pad or line up its cells.

Each function is given text that starts at the start of a row, and keeps its number of lines.
"""

import re
from collections.abc import Callable
from functools import cache

_ESCAPED_QUOTE = '\\"'
# What parts the cells when the separator is a space.
_GAPS = " \t\u3000"
# No decoded text holds half of a surrogate pair, so this can mark a place in any.
UNUSED_CHARACTER = "\ud800"
_INSIDE_QUOTES = '(?:[^"]++|"")*+'


def _separators(separator: str) -> str:
    """The characters that end a cell within a row, for use inside a pattern's brackets."""
    return _GAPS if separator == " " else re.escape(separator)


@cache
def _rows_by_quoting(separator: str) -> re.Pattern[str]:
    """Any number of rows of standard CSV, and then a line that parses only with backslash escapes, or any other row."""
    gap = _separators(separator)

    def row(cell: str) -> str:
        return rf"(?:{cell})(?:[{gap}](?:{cell}))*+[^\S\r\n]*+(?:\r\n?|\n|\Z)"

    standard = row(rf' *"{_INSIDE_QUOTES}"|[^"{gap}\r\n]*+')
    escaped = row(rf' *"(?:[^"\\\r\n]++|\\[^\r\n])*+"|[^"{gap}\r\n]*+')
    other = row(rf'(?: *"{_INSIDE_QUOTES}"?)?+[^{gap}\r\n]*+')
    return re.compile(f"((?:{standard})*+)(?:({escaped})|({other}))")


def has_escaped_quote(text: str) -> bool:
    """Whether a backslash stands before a quote."""
    # One character is found much sooner than two.
    return "\\" in text and _ESCAPED_QUOTE in text


def with_doubled_quotes(text: str, separator: str) -> str:
    """Text in which the rows that parse only with the backslash escapes of MySQL and Spark are standard CSV."""

    def mended(rows: re.Match[str]) -> str:
        standard, escaped, other = rows.groups("")
        parts = escaped.split("\\\\")
        return standard + "\\".join(part.replace(_ESCAPED_QUOTE, '""') for part in parts) + other

    return _rows_by_quoting(separator).sub(mended, text) if has_escaped_quote(text) else text


def _outside_quotes(text: str, separator: str, change: Callable[[str], str]) -> str:
    """Apply a change to all the text at once, except for its quoted cells. Spaces before those are dropped."""
    quoted_cell = rf'(?<![^{_separators(separator)}\r\n]) *+("{_INSIDE_QUOTES}"?)'
    parts = re.split(quoted_cell, text) if '"' in text else [text]
    # A line of spaces must not vanish between a CR and a LF, which would then be one line break.
    outside = re.sub(rf"\r[{_GAPS}]+\n", "\r\r\n", UNUSED_CHARACTER.join(parts[::2]))
    parts[::2] = change(outside).split(UNUSED_CHARACTER)
    return "".join(parts)


def without_leading_spaces(text: str, separator: str) -> str:
    """Text with no spaces at the start of a cell, where they would hide an opening quote."""
    leading = re.compile(rf"(?<![^{_separators(separator)}\r\n]) +")
    return _outside_quotes(text, separator, lambda outside: leading.sub("", outside))


def with_single_spaces(text: str) -> str:
    """Text with one space for each run of spaces and tabs between its cells, and none at the ends of its rows."""

    def single(outside: str) -> str:
        spaced = re.sub(f"[{_GAPS}]+", " ", outside)
        return re.sub(r" (?:(?<![^\r\n] )|(?![^\r\n]))", "", spaced)

    return _outside_quotes(text, " ", single)
