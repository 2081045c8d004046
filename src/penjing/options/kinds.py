"""The kinds of value that options take: how each is checked, and how it is typed on a command line."""

import csv
import json
import math
import re
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from penjing.errors import Error, listed, quoted


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _is_whole(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _as_list(value: Any) -> list[Any]:
    items = [value] if isinstance(value, str) or not isinstance(value, Iterable) else value
    return [item.item() if isinstance(item, np.generic) else item for item in items]


def _number_or_text(text: str) -> int | float | str:
    for convert in (int, float):
        try:
            return convert(text)
        except ValueError:
            continue
    return text


def _split_list(text: str) -> list[str]:
    return [item for row in csv.reader(text.splitlines(keepends=True), skipinitialspace=True) for item in row]


class Kind:
    """A kind of value. This one takes anything."""

    expected = "anything"
    metavar = "TEXT"
    repeats = False

    def accepts(self, value: Any) -> bool:
        """Whether the value is of this kind."""
        return True

    def plain(self, value: Any) -> Any:
        """An accepted value in its one form."""
        return value

    def parse(self, typed: Any) -> Any:
        """The value that a flag's text stands for; for a flag that repeats, its list of texts."""
        return typed

    def check(self, name: str, value: Any) -> Any:
        """The value in its one form, or an error that says what was expected."""
        if not self.accepts(value):
            raise Error(f"{name} must be {self.expected}, not {quoted(value)}.")
        return self.plain(value)


class Text(Kind):
    """A name."""

    expected, metavar = "a name", "NAME"

    def accepts(self, value: Any) -> bool:
        return isinstance(value, str)


class Encoding(Text):
    """A text encoding that Python knows."""

    expected = "a text encoding such as 'utf-8', 'gb18030' or 'cp1252'"

    def accepts(self, value: Any) -> bool:
        try:
            return isinstance("a".encode(value), bytes)
        except (LookupError, TypeError, ValueError):
            return False


class Separator(Kind):
    """One character."""

    expected, metavar = "one character or 'tab'", "CHAR"

    def accepts(self, value: Any) -> bool:
        return isinstance(value, str) and len(self.plain(value)) == 1 and value not in '"\r\n'

    def plain(self, value: Any) -> Any:
        return "\t" if value in ("tab", "\\t") else value


class Choice(Kind):
    """One of a few words."""

    def __init__(self, *choices: str) -> None:
        self.choices, self.expected, self.metavar = choices, f"one of {listed(choices)}", "|".join(choices)

    def accepts(self, value: Any) -> bool:
        return isinstance(value, str) and value in self.choices


class Flag(Kind):
    """True or False."""

    expected = "True or False"

    def accepts(self, value: Any) -> bool:
        return isinstance(value, bool | np.bool_)

    def plain(self, value: Any) -> Any:
        return bool(value)


class Number(Kind):
    """A finite number in a range."""

    metavar = "NUMBER"

    def __init__(self, least: float = 0, most: float = math.inf, above: bool = False) -> None:
        self.least, self.most, self.above = least, most, above
        floor = f"above {least}" if above else f"of {least} or more"
        self.expected = f"a number {floor}" + (f" and at most {most}" if most < math.inf else "")

    def accepts(self, value: Any) -> bool:
        return _is_number(value) and self.least <= value <= self.most and not (self.above and value == self.least)

    def plain(self, value: Any) -> Any:
        return int(value) if _is_whole(value) else float(value) if _is_number(value) else value

    def parse(self, typed: Any) -> Any:
        return _number_or_text(typed)


class Whole(Number):
    """A whole number with a floor, and perhaps a ceiling."""

    metavar, most = "N", 2**63 - 1

    def __init__(self, least: int = 0, most: int | None = None) -> None:
        self.least, self.most = least, most or self.most
        self.expected = f"a whole number from {least} to {most}" if most else f"a whole number of {least} or more"

    def accepts(self, value: Any) -> bool:
        return _is_whole(value) and self.least <= value <= self.most


class Jobs(Whole):
    """A number of threads."""

    def __init__(self) -> None:
        self.expected = "a number of threads, or -1 for all cores"

    def accepts(self, value: Any) -> bool:
        return _is_whole(value) and value != 0


class Seed(Whole):
    """A seed, or a NumPy generator to draw one from."""

    def accepts(self, value: Any) -> bool:
        return isinstance(value, np.random.RandomState | np.random.Generator) or super().accepts(value)

    def plain(self, value: Any) -> Any:
        return int(value) if _is_whole(value) else int.from_bytes(value.bytes(4))


class Size(Kind):
    """An amount of memory, kept in bytes."""

    expected, metavar = "a size of at least 1MB, such as '2GB' or '512MiB', or a number of bytes", "SIZE"

    def accepts(self, value: Any) -> bool:
        return 1e6 <= self.plain(value) < 2**63

    def plain(self, value: Any) -> Any:
        parts = re.fullmatch(r"(\d{1,19}(?:\.\d+)?) ?(?:([kmgt])(i?))?b?", str(value).strip().lower())
        return int(float(parts[1]) * (1024 if parts[3] else 1000) ** " kmgt".index(parts[2] or " ")) if parts else 0


class Folds(Whole):
    """A number of folds, an object with a `split` method, or (train, test) index pairs."""

    def __init__(self) -> None:
        self.least, self.expected = 2, "a number of folds from 2 up, a splitter, or a list of (train, test) indices"

    def accepts(self, value: Any) -> bool:
        given = not isinstance(value, str) and (hasattr(value, "split") or isinstance(value, Iterable))
        return given or super().accepts(value)

    def plain(self, value: Any) -> Any:
        return list(value) if isinstance(value, Iterable) else super().plain(value)


class Validation(Number):
    """A share, or a table."""

    metavar = "SHARE|FILE"

    def __init__(self) -> None:
        self.expected = "a table, or a share above 0 and below 1"

    def accepts(self, value: Any) -> bool:
        return not isinstance(value, Real) or 0 < float(value) < 1


class Weights(Kind):
    """A column's name, or numbers that are checked beside their rows."""

    expected, metavar = "a column's name, or a number per row", "COLUMN"


class Labels(Kind):
    """A list of levels or classes."""

    expected, metavar, repeats = "a list of values", "A,B,...", True

    def accepts(self, value: Any) -> bool:
        return not isinstance(value, Mapping)

    def plain(self, value: Any) -> Any:
        return _as_list(value)

    def parse(self, typed: Any) -> Any:
        return [item for text in typed for item in _split_list(text)]


class Columns(Labels):
    """A list of columns, by name or by position."""

    expected, metavar = "a list of column names or positions", "COLUMN,..."

    def check(self, name: str, value: Any) -> Any:
        items = _as_list(sorted(value, key=str) if isinstance(value, set | frozenset) else value)
        if not all(isinstance(item, str) or _is_whole(item) for item in items):
            raise Error(f"{name} must be {self.expected}, not {quoted(value)}.")
        return items


class _Table(Kind):
    """A mapping, typed as JSON or as NAME=VALUE."""

    repeats = True

    def entries(self, text: str) -> dict[str, Any]:
        """What one flag's NAME=VALUE text holds."""
        raise ValueError(text)

    def parse(self, typed: Any) -> Any:
        merged: dict[str, Any] = {}
        for text in typed:
            try:
                merged |= json.loads(text) if text.lstrip().startswith("{") else self.entries(text)
            except (ValueError, RecursionError):
                return text
        return merged


class Levels(_Table):
    """Lists of levels by column."""

    expected, metavar = "a list of levels for each column, such as {'size': ['S', 'M', 'L']}", "COLUMN=A,B,..."

    def accepts(self, value: Any) -> bool:
        return isinstance(value, Mapping) and all(
            isinstance(levels, Iterable) and not isinstance(levels, str | set | frozenset) for levels in value.values()
        )

    def plain(self, value: Any) -> Any:
        return {column: _as_list(levels) for column, levels in value.items()}

    def entries(self, text: str) -> dict[str, Any]:
        column, levels = text.split("=", 1)
        return {column: _split_list(levels)}


class ClassWeight(_Table):
    """Factors by class."""

    expected, metavar = "'balanced', or a number of 0 or more for each class named", "balanced|CLASS=N,..."

    def accepts(self, value: Any) -> bool:
        if isinstance(value, Mapping):
            return all(_is_number(factor) and factor >= 0 for factor in value.values())
        return isinstance(value, str) and value == "balanced"

    def entries(self, text: str) -> dict[str, Any]:
        return {label: float(factor) for label, factor in (item.rsplit("=", 1) for item in _split_list(text))}


class Costs(_Table):
    """Costs by actual and then predicted class."""

    expected = 'a cost of 0 or more by actual and predicted class, such as {"bad": {"good": 5}}'
    metavar = "JSON"

    def accepts(self, value: Any) -> bool:
        return isinstance(value, Mapping) and all(
            isinstance(row, Mapping) and ClassWeight().accepts(row) for row in value.values()
        )
