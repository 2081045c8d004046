"""The kinds of value that options take: how each is checked, and how it is parsed from a command line."""

import json
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from numbers import Integral, Real
from typing import Any, Self, get_args

import numpy as np

from penjing.errors import Error, listed, quoted
from penjing.messages import Message, Option, tr
from penjing.options.typed_text import parse_share, parts_of, split_entries, split_list, split_words

_MAX_INT64 = 2**63 - 1
_MIN_MEMORY_BYTES = 1_000_000


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _is_whole(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _as_list(value: Any) -> list[Any]:
    """A collection, or a single value, as a list of plain Python values."""
    items = [value] if isinstance(value, str) or not isinstance(value, Iterable) else value
    return [item.item() if isinstance(item, np.generic) else item for item in items]


def _letters(word: str) -> str:
    """A word in lower case with no punctuation, unless it is nothing else."""
    return re.sub(r"[-_. ]", "", word.lower()) or word


class _Subject(Option):
    """An option that opens a sentence. It needs no backticks there to be told from an English word."""

    def __format__(self, value: str) -> str:
        return super().__format__(value).strip("`")


class Kind(ABC):
    """A kind of value. `metavar` stands for it in a command's help, and `repeats` lets its flag be repeated."""

    metavar = "TEXT"
    repeats = False

    @abstractmethod
    def accepts(self, value: Any) -> bool:
        """Whether the value is of this kind."""

    @abstractmethod
    def refusal(self, name: Option, value: str) -> Message:
        """The message for a value that is not of this kind. The value is already quoted."""

    def normalise(self, value: Any) -> Any:
        """Convert an accepted value to the form that the rest of the code expects."""
        return value

    def parse(self, text: Any) -> Any:
        """The value that a flag's text stands for. A flag that repeats gives a list of texts.

        Text that cannot be parsed is returned as it is, for `check` to refuse.
        """
        return text

    def check(self, name: str, value: Any) -> Any:
        """Return the normalised value, or raise an error that says what the option takes."""
        if not self.accepts(value):
            raise Error(self.refusal(_Subject(name), quoted(value)))
        return self.normalise(value)


class Name(Kind):
    """Any text."""

    metavar = "NAME"

    def accepts(self, value: Any) -> bool:
        return isinstance(value, str)

    def refusal(self, name: Option, value: str) -> Message:
        return tr("{name} must be a name, not {value}.", name=name, value=value)


class Text(Name):
    """Any text, where that is not a name."""

    metavar = "TEXT"

    def refusal(self, name: Option, value: str) -> Message:
        return tr("{name} must be text, not {value}.", name=name, value=value)


class Encoding(Name):
    """A text encoding that Python knows."""

    def accepts(self, value: Any) -> bool:
        try:
            return isinstance("a".encode(value), bytes)
        except (LookupError, TypeError, ValueError):
            return False

    def refusal(self, name: Option, value: str) -> Message:
        return tr(
            "{name} must be a text encoding such as 'utf-8', 'gb18030' or 'cp1252', not {value}.",
            name=name,
            value=value,
        )


class Separator(Kind):
    """One character, other than a quote or a line break."""

    metavar = "CHAR"

    def accepts(self, value: Any) -> bool:
        return isinstance(value, str) and len(self.normalise(value)) == 1 and value not in '"\r\n'

    def refusal(self, name: Option, value: str) -> Message:
        return tr("{name} must be one character, 'tab' or 'space', not {value}.", name=name, value=value)

    def normalise(self, value: Any) -> Any:
        return {"tab": "\t", "\\t": "\t", "space": " "}.get(value, value)


class Choice(Kind):
    """One of a few words, in any case and with any punctuation, so that 'C4.5' is 'c45'."""

    def __init__(self, *choices: str) -> None:
        self.choices, self.metavar = choices, "|".join(choices)

    @classmethod
    def of(cls, literal: object) -> Self:
        """The choice among the values of a `Literal` type."""
        return cls(*get_args(literal))

    def accepts(self, value: Any) -> bool:
        return isinstance(value, str) and self._chosen(value) is not None

    def _chosen(self, value: str) -> str | None:
        if value in self.choices:
            return value
        return next((choice for choice in self.choices if _letters(choice) == _letters(value)), None)

    def normalise(self, value: Any) -> Any:
        return self._chosen(value)

    def refusal(self, name: Option, value: str) -> Message:
        return tr("{name} must be one of {choices}, not {value}.", name=name, choices=listed(self.choices), value=value)


class LanguageTag(Choice):
    """A language, which may be followed by a region or a script, as in 'zh-CN' and 'en_US.UTF-8'."""

    def _chosen(self, value: str) -> str | None:
        return super()._chosen(re.split(r"[-_.]", value)[0])


class SomeOf(Choice):
    """A list of any of a few words. A single word stands for a list of one."""

    repeats = True

    def accepts(self, value: Any) -> bool:
        return isinstance(value, Collection) and all(map(super().accepts, _as_list(value)))

    def refusal(self, name: Option, value: str) -> Message:
        return tr("{name} takes any of {choices}, not {value}.", name=name, choices=listed(self.choices), value=value)

    def normalise(self, value: Any) -> Any:
        return [choice for choice in self.choices if choice in map(self._chosen, _as_list(value))]

    def parse(self, text: Any) -> Any:
        return split_words(text)


class Flag(Kind):
    """True or False."""

    def accepts(self, value: Any) -> bool:
        return isinstance(value, bool | np.bool_)

    def refusal(self, name: Option, value: str) -> Message:
        return tr("{name} must be True or False, not {value}.", name=name, value=value)

    def normalise(self, value: Any) -> Any:
        return bool(value)


class _Numeric(Kind):
    """The base of the kinds that are written as a number on a command line."""

    metavar = "NUMBER"

    def normalise(self, value: Any) -> Any:
        if _is_whole(value):
            return int(value)
        return float(value) if _is_number(value) else value

    def parse(self, text: Any) -> Any:
        for convert in (int, float):
            try:
                return convert(text)
            except ValueError:
                continue
        return text


class Number(_Numeric):
    """A finite number from `low` to `high`, inclusive."""

    def __init__(self, low: float = 0, high: float = math.inf) -> None:
        self.low, self.high = low, high

    def accepts(self, value: Any) -> bool:
        return _is_number(value) and self.low <= value <= self.high

    def refusal(self, name: Option, value: str) -> Message:
        parts = {"name": name, "low": self.low, "value": value}
        if self.high == math.inf:
            return tr("{name} must be a number of {low} or more, not {value}.", **parts)
        return tr("{name} must be a number of {low} or more and at most {high}, not {value}.", high=self.high, **parts)


class Share(Number):
    """A share of a whole, which a command line may give as a percentage."""

    def parse(self, text: Any) -> Any:
        return parse_share(text)


class ConfidenceFactor(Share):
    """The one-sided tail probability of C4.5's error estimate."""

    def accepts(self, value: Any) -> bool:
        return _is_number(value) and 0 < value <= 0.5

    def refusal(self, name: Option, value: str) -> Message:
        return tr("{name} must be a number above 0 and at most 0.5, not {value}.", name=name, value=value)


class SignificanceLevel(Share):
    """The p-value up to which a difference counts as real."""

    def accepts(self, value: Any) -> bool:
        return _is_number(value) and 0 < value <= 1

    def refusal(self, name: Option, value: str) -> Message:
        return tr("{name} must be a number above 0 and at most 1, not {value}.", name=name, value=value)


class Whole(_Numeric):
    """An integer from `low` to `high`, inclusive."""

    metavar = "N"

    def __init__(self, low: int = 0, high: int = _MAX_INT64) -> None:
        self.low, self.high = low, high

    def accepts(self, value: Any) -> bool:
        return _is_whole(value) and self.low <= value <= self.high

    def refusal(self, name: Option, value: str) -> Message:
        parts = {"name": name, "low": self.low, "value": value}
        if self.high == _MAX_INT64:
            return tr("{name} must be a whole number of {low} or more, not {value}.", **parts)
        return tr("{name} must be a whole number from {low} to {high}, not {value}.", high=self.high, **parts)


class Jobs(_Numeric):
    """A number of threads."""

    metavar = "N"

    def accepts(self, value: Any) -> bool:
        return _is_whole(value) and value != 0

    def refusal(self, name: Option, value: str) -> Message:
        return tr("{name} must be a number of threads, or -1 for all cores, not {value}.", name=name, value=value)


class Seed(Whole):
    """A random seed, or a NumPy generator to draw one from."""

    def accepts(self, value: Any) -> bool:
        return isinstance(value, np.random.RandomState | np.random.Generator) or super().accepts(value)

    def normalise(self, value: Any) -> Any:
        return int(value) if _is_whole(value) else int.from_bytes(value.bytes(4))


class MemorySize(Kind):
    """An amount of memory, which is normalised to bytes."""

    metavar = "SIZE"

    def accepts(self, value: Any) -> bool:
        return _MIN_MEMORY_BYTES <= self.normalise(value) <= _MAX_INT64

    def refusal(self, name: Option, value: str) -> Message:
        return tr(
            "{name} must be a size of at least 1MB, such as '2GB' or '512MiB', or a number of bytes, not {value}.",
            name=name,
            value=value,
        )

    def normalise(self, value: Any) -> Any:
        match = re.fullmatch(r"(\d{1,19}(?:\.\d+)?) ?(?:([kmgt])(i?))?b?", str(value).strip().lower())
        if match is None:
            return 0
        number, prefix, binary = match.groups()
        power = "kmgt".index(prefix) + 1 if prefix else 0
        return int(float(number) * (1024 if binary else 1000) ** power)


class Folds(_Numeric):
    """A number of folds, an object with a `split` method, or (train, test) index pairs."""

    metavar = "N"

    def accepts(self, value: Any) -> bool:
        if _is_whole(value):
            return 2 <= value <= _MAX_INT64
        return not isinstance(value, str) and (hasattr(value, "split") or isinstance(value, Iterable))

    def refusal(self, name: Option, value: str) -> Message:
        return tr(
            "{name} must be a number of folds from 2 up, a splitter, or a list of (train, test) indices, not {value}.",
            name=name,
            value=value,
        )

    def normalise(self, value: Any) -> Any:
        return list(value) if isinstance(value, Iterable) else super().normalise(value)


class ShareOrTable(Share):
    """A share of the rows, or a table. The table is checked when it is read."""

    metavar = "SHARE|FILE"

    def accepts(self, value: Any) -> bool:
        return not isinstance(value, Real) or 0 < float(value) < 1

    def refusal(self, name: Option, value: str) -> Message:
        return tr("{name} must be a table, or a share above 0 and below 1, not {value}.", name=name, value=value)


class SampleWeight(Kind):
    """A column's name, or a number per row. Either is checked when the table is read."""

    metavar = "COLUMN"

    def accepts(self, value: Any) -> bool:
        return True

    def refusal(self, name: Option, value: str) -> Message:
        return tr("{name} must be a column's name, or a number per row, not {value}.", name=name, value=value)


class OneLabel(Kind):
    """One class. It is matched to the classes when the table is read."""

    metavar = "CLASS"

    def accepts(self, value: Any) -> bool:
        return isinstance(value, str) or not isinstance(value, Iterable)

    def refusal(self, name: Option, value: str) -> Message:
        return tr("{name} must be one class, not {value}.", name=name, value=value)


class Labels(Kind):
    """A list of levels or classes. A single value stands for a list of one."""

    metavar, repeats = "A,B,...", True

    def accepts(self, value: Any) -> bool:
        return not isinstance(value, Mapping)

    def refusal(self, name: Option, value: str) -> Message:
        return tr("{name} must be a list of values, not {value}.", name=name, value=value)

    def normalise(self, value: Any) -> Any:
        return _as_list(value)

    def parse(self, text: Any) -> Any:
        return [item for one_flag in text for item in split_list(one_flag)]


class Markers(Labels):
    """A list of the ways to write a missing value."""

    def parse(self, text: Any) -> Any:
        # One that no cell holds does no harm, so text with a Chinese comma counts both whole and as a list.
        items = super().parse(text)
        return list(dict.fromkeys([*items, *(part for item in items for part in parts_of(item))]))


class ColumnList(Labels):
    """A list of columns, by name or by position."""

    metavar = "COLUMN,..."

    def refusal(self, name: Option, value: str) -> Message:
        return tr("{name} must be a list of column names or positions, not {value}.", name=name, value=value)

    def check(self, name: str, value: Any) -> Any:
        # The value may be an iterator, so it is listed before it is checked. A set is sorted to give it an order.
        items = _as_list(sorted(value, key=str) if isinstance(value, set | frozenset) else value)
        if not all(isinstance(item, str) or _is_whole(item) for item in items):
            raise Error(self.refusal(_Subject(name), quoted(value)))
        return items


class _MappingKind(Kind):
    """The base of the kinds that are mappings. A command line gives them as JSON, and some also as NAME=VALUE."""

    repeats = True

    def parse_entries(self, text: str) -> dict[str, Any]:
        """Parse one flag's NAME=VALUE text, or raise a `ValueError`."""
        raise ValueError(text)

    def parse(self, text: Any) -> Any:
        merged: dict[str, Any] = {}
        for one_flag in text:
            try:
                merged |= json.loads(one_flag) if one_flag.lstrip().startswith("{") else self.parse_entries(one_flag)
            except (ValueError, RecursionError):
                return one_flag
        return merged


class LevelsByColumn(_MappingKind):
    """An ordered list of levels for each of some columns."""

    metavar = "COLUMN=A,B,..."

    def accepts(self, value: Any) -> bool:
        return isinstance(value, Mapping) and all(
            isinstance(levels, Iterable) and not isinstance(levels, str | set | frozenset) for levels in value.values()
        )

    def refusal(self, name: Option, value: str) -> Message:
        return tr(
            "{name} must be a list of levels for each column, such as {{'size': ['S', 'M', 'L']}}, not {value}.",
            name=name,
            value=value,
        )

    def normalise(self, value: Any) -> Any:
        return {column: _as_list(levels) for column, levels in value.items()}

    def parse_entries(self, text: str) -> dict[str, Any]:
        column, levels = text.split("=", 1)
        return {column: split_list(levels)}


class Directions(_MappingKind):
    """A direction for each of some columns. As in scikit-learn, it may also be a list with one for every column."""

    metavar = "COLUMN=1|-1,..."

    def accepts(self, value: Any) -> bool:
        if isinstance(value, str | set | frozenset) or not isinstance(value, Collection):
            return False
        directions = dict(value.items()).values() if hasattr(value, "items") else value
        return all(_is_number(direction) and direction in (-1, 0, 1) for direction in directions)

    def refusal(self, name: Option, value: str) -> Message:
        return tr(
            "{name} must give 1 (the prediction only rises) or -1 (it only falls) for each column named, not {value}.",
            name=name,
            value=value,
        )

    def normalise(self, value: Any) -> Any:
        if hasattr(value, "items"):  # A pandas Series has them too.
            return {column: int(direction) for column, direction in value.items()}
        return [int(direction) for direction in value]

    def parse_entries(self, text: str) -> dict[str, Any]:
        return {column: int(way) for column, way in (item.rsplit("=", 1) for item in split_entries(text))}


def _is_number_by_class(value: Any) -> bool:
    return isinstance(value, Mapping) and all(_is_number(number) and number >= 0 for number in value.values())


class ClassWeight(_MappingKind):
    """A factor for each of some classes, or 'balanced'."""

    metavar = "balanced|CLASS=N,..."

    def accepts(self, value: Any) -> bool:
        return value == "balanced" if isinstance(value, str) else _is_number_by_class(value)

    def refusal(self, name: Option, value: str) -> Message:
        return tr(
            "{name} must be 'balanced', or a number of 0 or more for each class named, not {value}.",
            name=name,
            value=value,
        )

    def parse_entries(self, text: str) -> dict[str, Any]:
        return {label: float(factor) for label, factor in (item.rsplit("=", 1) for item in split_entries(text))}


class Costs(_MappingKind):
    """Misclassification costs, by actual and then by predicted class."""

    metavar = "JSON"

    def accepts(self, value: Any) -> bool:
        return isinstance(value, Mapping) and all(map(_is_number_by_class, value.values()))

    def refusal(self, name: Option, value: str) -> Message:
        return tr(
            '{name} must be a cost of 0 or more by actual and predicted class, such as {{"bad": {{"good": 5}}}}, '
            "not {value}.",
            name=name,
            value=value,
        )


class Colours(Labels):
    """A list of colours as CSS writes them in hexadecimal, or such a colour for each of some classes."""

    metavar = "#RRGGBB,..."

    def accepts(self, value: Any) -> bool:
        if not isinstance(value, Collection):
            return False
        colours = list(value.values()) if isinstance(value, Mapping) else _as_list(value)
        return bool(colours) and all(isinstance(c, str) and re.fullmatch("#([0-9a-fA-F]{3}){1,2}", c) for c in colours)

    def refusal(self, name: Option, value: str) -> Message:
        return tr(
            "{name} must be colours such as '#d55e00', in a list or by class, not {value}.", name=name, value=value
        )

    def normalise(self, value: Any) -> Any:
        def six_digits(colour: str) -> str:
            return (colour if len(colour) == 7 else "#" + "".join(2 * digit for digit in colour[1:])).lower()

        if isinstance(value, Mapping):
            return {label: six_digits(colour) for label, colour in value.items()}
        return list(map(six_digits, _as_list(value)))

    def parse(self, text: Any) -> Any:
        items = [item for one_flag in text for item in split_entries(one_flag)]
        return dict(item.rsplit("=", 1) for item in items) if all("=" in item for item in items) else items
