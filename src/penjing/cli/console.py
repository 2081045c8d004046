"""What commands write besides their results: messages, JSON and progress."""

import json
import re
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from penjing import progress
from penjing.explain.layout import shown
from penjing.options import Options, definitions

SECONDS_BEFORE_PROGRESS = 0.5


def flag(option: str) -> str:
    """An option's name on the command line."""
    return "--" + option.replace("_", "-")


def _in_flags(message: str) -> str:
    """A message with Python's spelling of options turned into flags. Quoted text and file names stay as they are."""
    names = "|".join(definitions(Options))
    compound = "|".join(name for name in definitions(Options) if "_" in name)
    quotation = r"""(?<![\w=])(?:'[^']*'|"[^"]*")"""
    setting = rf"({names})=('[^']*'|[\w.]*\w)"
    pattern = rf"{quotation}|`({names}|target)`|(?<![\w/.-])(?:{setting}|({compound})(?!\.?[\w/-]))"

    def reword(match: re.Match[str]) -> str:
        name = match[1] or match[2] or match[4]
        value = re.sub(r"^'(\w+)'$", r"\1", match[3] or "")
        return f"{flag(name)} {value}".rstrip() if name else match[0]

    return re.sub(pattern, reword, message)


def complain(kind: str, message: object) -> None:
    """Write an error or a warning to standard error."""
    print(f"{kind}: {shown(_in_flags(str(message)))}", file=sys.stderr)


def print_json(result: Any) -> None:
    """Write a result for another program to read."""
    print(json.dumps(result, indent=1, default=str))


@contextmanager
def progress_bar() -> Iterator[None]:
    """Show a bar on a terminal, once the work has gone on for a moment."""
    if not sys.stderr.isatty():
        yield
        return
    started = time.monotonic()
    bars: list[Any] = []
    with ExitStack() as stack:

        def listen(doing: str, done: float) -> None:
            if time.monotonic() - started < SECONDS_BEFORE_PROGRESS:
                return
            if not bars:
                from rich.console import Console
                from rich.progress import Progress

                bars.append(
                    stack.enter_context(Progress(console=Console(stderr=True), transient=True, redirect_stdout=False))
                )
                bars[0].add_task(doing, total=1)
            bars[0].update(0, description=doing, completed=done)

        stack.callback(progress.listener.reset, progress.listener.set(listen))
        yield
