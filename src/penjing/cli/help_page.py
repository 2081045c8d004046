"""What a command's help says, in the current language. `--help` and the manual both lay this out."""

import inspect
from dataclasses import dataclass, field
from typing import Any

from penjing.cli.examples import EXAMPLES
from penjing.messages import sentences, tr, translated
from penjing.options.meanings import meanings_of
from penjing.options.option_sets import GROUPS


@dataclass(frozen=True)
class Entry:
    """An argument, a flag or a command, with what it does and what each of its choices means."""

    term: str
    text: str
    choices: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class HelpPage:
    """`sections` has the entries under each heading, and `examples` has a command line for each caption."""

    usage: str
    paragraphs: list[str]
    sections: dict[str, list[Entry]]
    examples: dict[str, str]


def _paragraphs(command: Any) -> list[str]:
    return [translated(" ".join(text.split())) for text in inspect.cleandoc(command.help).split("\n\n")]


def _flag_entry(option: Any) -> Entry:
    term, text = ", ".join([*sorted(option.opts, key=len), *option.secondary_opts]), translated(option.help)
    if option.is_flag:
        return Entry(term, text)
    metavar = option.metavar or "N"
    default = option.show_default if isinstance(option.show_default, str) else option.default
    note = tr("Required.") if option.required else "" if default is None else tr("Default: {value}.", value=default)
    choices = {choice: translated(meaning) for choice, meaning in meanings_of(option.name, metavar).items()}
    text = sentences(filter(None, [text, note]))
    return Entry(f"{term} {'CHOICE' if choices else metavar}", text, choices)


def _flag_sections(command: Any) -> dict[str, list[Entry]]:
    options = [parameter for parameter in command.params if parameter.param_type_name == "option"]
    by_group = {
        group: [_flag_entry(option) for option in options if (option.rich_help_panel or GROUPS[0]) == group]
        for group in GROUPS
    }
    return {translated(group): entries for group, entries in by_group.items() if entries}


def command_page(command: Any) -> HelpPage:
    """The help of one of Typer's commands."""
    arguments = [
        Entry(parameter.metavar, translated(parameter.help))
        for parameter in command.params
        if parameter.param_type_name == "argument"
    ]
    return HelpPage(
        " ".join(["penjing", command.name, *(argument.term for argument in arguments), "[OPTIONS]"]),
        _paragraphs(command),
        ({tr("Arguments"): arguments} if arguments else {}) | _flag_sections(command),
        {
            translated(caption): f"penjing {command.name} {typed}".rstrip()
            for caption, typed in EXAMPLES[command.name].items()
        },
    )


def program_page(program: Any) -> HelpPage:
    """The help of `penjing` itself, which lists the commands."""
    sections: dict[str, list[Entry]] = {}
    for name, command in program.commands.items():
        sections.setdefault(translated(command.rich_help_panel), []).append(Entry(name, _paragraphs(command)[0]))
    examples: dict[str, str] = {
        tr("Grow a tree on a built-in table."): "penjing fit penguins",
        tr("See a command's options and examples."): "penjing fit --help",
    }
    return HelpPage("penjing COMMAND [OPTIONS]", _paragraphs(program), sections | _flag_sections(program), examples)
