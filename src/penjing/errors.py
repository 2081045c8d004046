"""What penjing raises and warns with, and the wording that its messages share."""

import difflib
import sys
import warnings
from collections.abc import Iterable
from pathlib import Path
from types import FrameType

PACKAGE = str(Path(__file__).parent)


class Error(ValueError):
    """Bad input. The message names the thing, the cause and the way out."""

    __module__ = "penjing"


class DataWarning(UserWarning):
    """The input was used, but perhaps not as you meant. The message names the option that settles it."""

    __module__ = "penjing"


def warn(message: str) -> None:
    """Issue a `DataWarning` from the caller's own line."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_code.co_filename.startswith(PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, DataWarning, stacklevel=level)


def quoted(value: object, most: int = 60) -> str:
    """A user's value as a message shows it: quoted, escaped and short."""
    text = repr(value.item() if hasattr(value, "item") and getattr(value, "ndim", 1) == 0 else value)
    return text if len(text) <= most else text[: most - 3] + "..."


def listed(values: Iterable[object], most: int = 12) -> str:
    """Some values, quoted, with a count of the rest."""
    items = list(values)
    shown = ", ".join(quoted(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def suggestion(wanted: object, choices: Iterable[object]) -> str:
    """The closest choice as a question, or else the choices."""
    options = list(choices)
    folded = {str(choice).casefold(): choice for choice in reversed(options)}
    close = difflib.get_close_matches(str(wanted).casefold()[:200], folded, n=1)
    return f"Did you mean {quoted(folded[close[0]])}?" if close else f"Choose from {listed(options)}."


def counted(count: float, noun: str, plural: str = "") -> str:
    """'1 row' or '1,200 rows'."""
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"
