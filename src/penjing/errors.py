"""The error and the warning that penjing raises, and helpers that put users' values into their messages."""

import contextlib
import difflib
import errno
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextvars import ContextVar
from pathlib import Path
from types import FrameType

from penjing.messages import Message, enumeration, tr

# contextlib's frames lie between penjing's own wherever a generator serves as a context manager.
_INTERNAL_PATHS = (str(Path(__file__).parent), contextlib.__file__)


class Error(ValueError):
    """Bad input. The message names the thing, the cause and the way out."""

    __module__ = "penjing"

    @property
    def message(self) -> str:
        """The sentence. When penjing raised the error, it is a `Message`, which knows the options that it names."""
        return self.args[0] if self.args and isinstance(self.args[0], Message) else str(self)


class DataWarning(UserWarning):
    """The input was used, but perhaps not as you meant. The message names the option that settles it."""

    __module__ = "penjing"


_held: ContextVar[list[str] | None] = ContextVar("held_warnings", default=None)


def warn(message: str) -> None:
    """Issue a `DataWarning`, attributed to the line of the user's code that called penjing."""
    if (held := _held.get()) is not None:
        held.append(message)
        return
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_code.co_filename.startswith(_INTERNAL_PATHS):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, DataWarning, stacklevel=level)


@contextlib.contextmanager
def held_warnings() -> Iterator[list[str]]:
    """Collect what the block would `warn` of, for the caller to pass on. Other threads' warnings are not affected."""
    messages: list[str] = []
    token = _held.set(messages)
    try:
        yield messages
    finally:
        _held.reset(token)


def quoted(value: object, max_length: int = 60) -> str:
    """A user's value as a message shows it: quoted, escaped, short and on one line."""
    text = repr(value.item() if hasattr(value, "item") and getattr(value, "ndim", 1) == 0 else value)
    first_line = text.partition("\n")[0]
    return text if text == first_line[:max_length] else first_line[: max_length - 3] + "..."


def listed(values: Iterable[object], max_items: int = 12) -> str:
    """The first few values, quoted, followed by a count of the rest."""
    items = list(values)
    shown = enumeration(quoted(item) for item in items[:max_items])
    if len(items) <= max_items:
        return shown
    return tr("{items} and {count:,} more", items=shown, count=len(items) - max_items)


def did_you_mean(wanted: object, choices: Sequence[object]) -> str | None:
    """A sentence that suggests the closest choice, or None if none is close."""
    folded = {str(choice).casefold(): choice for choice in reversed(choices)}
    close = difflib.get_close_matches(str(wanted).casefold()[:200], folded, n=1)
    return tr("Did you mean {choice}?", choice=quoted(folded[close[0]])) if close else None


def suggestion(wanted: object, choices: Iterable[object]) -> str:
    """A sentence that suggests the closest choice, or lists the choices if none is close."""
    options = list(choices)
    return did_you_mean(wanted, options) or tr("Choose from {choices}.", choices=listed(options))


def cause_of(error: OSError) -> str:
    """What the operating system said. Its commonest reasons are in the catalogue."""
    reasons = {
        errno.ENOENT: tr("No such file or directory"),
        errno.EACCES: tr("Permission denied"),
        errno.EISDIR: tr("Is a directory"),
        errno.ENOSPC: tr("No space left on device"),
    }
    return reasons.get(error.errno or 0) or error.strerror or str(error)
