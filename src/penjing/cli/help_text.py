"""Lay out `--help` for a terminal. Typer's own layout has no groups or examples, and cannot wrap Chinese."""

import re
import shutil
from collections.abc import Iterator
from typing import Any

from typer.core import TyperCommand, TyperGroup

from penjing.cli.console import print_text
from penjing.cli.help_page import Entry, HelpPage, command_page, program_page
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


def _usage_line(page: HelpPage) -> str:
    return tr("Usage: {command}", command=page.usage)


def help_text(page: HelpPage, room: int) -> str:
    """A page in lines of at most `room` cells. An example's command is never broken."""
    lines = [_usage_line(page)]
    for paragraph in page.paragraphs:
        lines += ["", *_wrapped("", paragraph, room)]
    for heading, entries in page.sections.items():
        lines += ["", tr("{heading}:", heading=heading), *_section(entries, room)]
    lines += ["", tr("{heading}:", heading=tr("Examples"))]
    for caption, command in page.examples.items():
        lines += [*_wrapped("  ", caption, room), f"    {command}"]
    return "\n".join(lines)


class _OwnHelp:
    """Replaces the help of a Typer command or group."""

    def _page(self) -> HelpPage:
        raise NotImplementedError

    def get_usage(self, ctx: Any) -> str:
        """The line that opens an error in the arguments."""
        return _usage_line(self._page())

    def get_help(self, ctx: Any) -> str:
        """The text of `--help`."""
        return help_text(self._page(), min(max(shutil.get_terminal_size().columns - 1, NARROWEST), WIDEST))

    def get_help_option(self, ctx: Any) -> Any:
        """`--help`, which waits for `--lang` wherever that stands, and prints as any other output does."""

        def show(ctx: Any, _: object, asked: bool) -> None:
            if asked:
                print_text(ctx.get_help())
                ctx.exit()

        option = super().get_help_option(ctx)  # type: ignore[misc]
        option.is_eager, option.callback = False, show
        return option


class Command(_OwnHelp, TyperCommand):
    """A command whose help has groups of options, the meaning of each choice, and examples."""

    def _page(self) -> HelpPage:
        return command_page(self)


class Program(_OwnHelp, TyperGroup):
    """The `penjing` command, whose help lists the others with their whole summaries."""

    def _page(self) -> HelpPage:
        return program_page(self)
