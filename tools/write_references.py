"""Write the manual's references of the API, the options and the commands. `make pages` runs this.

They are committed, so that they can be read without building the site. A test fails if they are out of date.
"""

from collections.abc import Iterator
from pathlib import Path

import api_reference
import typer.main
from markdown_text import code_cell, escaped, fenced, table, wrapped

from penjing.cli import app
from penjing.cli.flags import flag, negated_flag
from penjing.cli.help_page import Entry, command_page, program_page
from penjing.messages import language
from penjing.options import Definition, Options, StyleOptions, definitions, kinds
from penjing.options.meanings import meanings_of
from penjing.options.option_sets import GROUPS

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
OPTIONS = definitions(Options) | definitions(StyleOptions)
NOTICE = "<!-- `make pages` writes this page from the source. Do not edit it. -->"


def _meaning(text: str, choices: dict[str, str]) -> str:
    return "<br>".join([escaped(text), *(f"`{choice}`: {escaped(meaning)}" for choice, meaning in choices.items())])


def _flag_cell(term: str) -> str:
    return code_cell(term) if "=1|" not in term else f"`{term.replace('1|-1', '±1')}`"


def _option_row(name: str, option: Definition) -> list[str]:
    choices = meanings_of(name, option.kind.metavar)
    if isinstance(option.kind, kinds.Flag):
        typed = f"{flag(name)}|{negated_flag(name)}"
    else:
        typed = f"{flag(name)} {'CHOICE' if choices else option.kind.metavar}"
    default = "" if option.default is None else f" Default: `{option.default}`."
    return [f"`{name}`<br>{_flag_cell(typed)}", _meaning(option.help + default, choices)]


def option_blocks() -> Iterator[str]:
    """The page of options."""
    yield "# Options"
    yield wrapped(
        "An option has the same name and meaning in `penjing.fit`, in the estimators and on the command line. An "
        "option that is not given, or is None, takes the default of the [algorithm](algorithms.md). Options that "
        "contradict each other are an error. In Python, a column is given by its name or its position. The "
        "options for pictures go to `to_svg`, `export` and their like, and not to `fit`."
    )
    for group in GROUPS:
        if rows := [_option_row(name, option) for name, option in OPTIONS.items() if option.group == group]:
            yield from (f"## {group}", table(["Option and flag", "Meaning"], rows))


def _entry_row(entry: Entry) -> list[str]:
    return [_flag_cell(entry.term), _meaning(entry.text, entry.choices)]


def _group_link(group: str, entries: list[Entry]) -> str:
    """A link to a group of options, with the flags that a command has if those are not all of them."""
    link = f"[{group}](options.md#{group.lower()})"
    if len(entries) == sum(option.group == group for option in OPTIONS.values()):
        return link
    return f"{link} (only {', '.join(escaped(entry.term.split()[0].rstrip(',')) for entry in entries)})"


def command_blocks() -> Iterator[str]:
    """The page of commands. The flags that they share with `penjing.fit` are only linked."""
    program = typer.main.get_command(app)
    *listing, (_, shared) = program_page(program).sections.items()
    yield "# Commands"
    yield wrapped(
        "`penjing COMMAND --help` prints a command's part of this page. The examples use built-in tables, and the "
        "files that earlier examples wrote. These flags go before the command, and `--lang` may also follow it:"
    )
    yield table(["Flag", "Meaning"], map(_entry_row, shared))
    for heading, entries in listing:
        yield f"## {heading}"
        for page in (command_page(program.commands[entry.term]) for entry in entries):
            name = page.usage.split()[1]
            yield from (f"### {name}", fenced("text", page.usage), *map(wrapped, map(escaped, page.paragraphs)))
            own = [entry for group, listed in page.sections.items() if group not in GROUPS[1:] for entry in listed]
            yield table(["Argument or flag", "Meaning"], (_entry_row(entry) for entry in own if entry not in shared))
            if groups := [_group_link(*section) for section in page.sections.items() if section[0] in GROUPS[1:]]:
                yield wrapped(f"It also takes these groups of options: {', '.join(groups)}.")
            for caption, command in page.examples.items():
                # The tests run each console block, and the workbench would wait for ever.
                yield escaped(caption)
                yield fenced("sh", command) if name == "workbench" else fenced("console", f"$ {command}")


def pages() -> dict[Path, str]:
    """The text of each generated page."""
    writers = {"api.md": api_reference.blocks, "options.md": option_blocks, "commands.md": command_blocks}
    with language("en"):
        return {FOLDER / name: "\n\n".join([*blocks(), NOTICE]) + "\n" for name, blocks in writers.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
