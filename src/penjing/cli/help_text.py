"""Lay out `--help` for a terminal. Typer's own layout has no groups or examples, and cannot wrap Chinese."""

import re
import shutil
from collections.abc import Iterator

from penjing.cli.help_page import Entry, HelpPage
from penjing.messages import tr
from penjing.views.format import width

NARROWEST, WIDEST = 60, 110
MAX_TERM_WIDTH = 26
# A line may end after a space, a Chinese character or Chinese punctuation, but may not start with a closing mark.
_CHINESE, _CLOSING = "\u4e00-\u9fff", "，。；：、）”"
_UNBREAKABLE = re.compile(f"[（“]?(?:[{_CHINESE}]|[^ {_CHINESE}{_CLOSING}]+)[{_CLOSING}]* *")


def _wrapped(lead: str, text: str, room: int) -> Iterator[str]:
    """Some text in lines that fit, the first after `lead` and the others indented as far."""
    line = lead
    for position, piece in enumerate(_UNBREAKABLE.findall(text)):
        if position and width(line + piece.rstrip()) > room:
            yield line.rstrip()
            line = " " * width(lead)
        line += piece
    yield line.rstrip()


def _section(entries: list[Entry], room: int) -> Iterator[str]:
    column = min(max(len(entry.term) for entry in entries), MAX_TERM_WIDTH)
    for entry in entries:
        is_long = len(entry.term) > column
        if is_long:
            yield f"  {entry.term}"
        yield from _wrapped(f"  {'' if is_long else entry.term:{column}}  ", entry.text, room)
        for choice, meaning in entry.choices.items():
            yield from _wrapped(f"{'':{column + 6}}{choice:{max(map(len, entry.choices))}}  ", meaning, room)


def usage_line(page: HelpPage) -> str:
    """The first line of the help, which also opens an error in the arguments."""
    return tr("Usage: {command}", command=page.usage)


def help_text(page: HelpPage) -> str:
    """A page in lines that fit the terminal. An example's command is never broken."""
    room = min(max(shutil.get_terminal_size().columns - 1, NARROWEST), WIDEST)
    lines = [usage_line(page)]
    for paragraph in page.paragraphs:
        lines += ["", *_wrapped("", paragraph, room)]
    for heading, entries in page.sections.items():
        lines += ["", tr("{heading}:", heading=heading), *_section(entries, room)]
    lines += ["", tr("{heading}:", heading=tr("Examples"))]
    for caption, command in page.examples.items():
        lines += [*_wrapped("  ", caption, room), f"    {command}"]
    return "\n".join(lines)
