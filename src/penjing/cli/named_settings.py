"""Read the `--setting "NAME: FLAGS"` flags of `compare`, by the same definitions as the command's own flags."""

import re
import shlex
from typing import Any

import typer
import typer.main

from penjing.api.named_settings import naming_setting
from penjing.cli.arguments import takes
from penjing.cli.flags import flag
from penjing.errors import Error, did_you_mean, quoted
from penjing.messages import tr
from penjing.options import Options, definitions


def _words(text: str) -> list[str]:
    """Split text at spaces outside quotes, as a shell does. A backslash stays, since Windows has them in paths."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.escape, lexer.commenters = True, "", ""
    try:
        return list(lexer)
    except ValueError:
        raise Error(tr("A quote is not closed in {text}.", text=quoted(text.strip()))) from None


def _options_in(flags: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    parser = typer.Typer(add_completion=False)

    @parser.command(add_help_option=False, context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
    @takes(Options)
    def collect(context: typer.Context, **options: Any) -> None:
        for word in context.args:
            hint = did_you_mean(word, list(map(flag, definitions(Options)))) or tr(
                "It takes the flags for growing and pruning."
            )
            raise Error(tr("There is no option {name}. {hint}", name=quoted(word), hint=hint))
        found.update(options)

    typer.main.get_command(parser).main(_words(flags), "penjing compare --setting", standalone_mode=False)
    return found


def settings_from(texts: list[str]) -> dict[str, dict[str, Any]]:
    """Each setting's options, by its name. A setting with no flags needs no colon."""
    settings: dict[str, dict[str, Any]] = {}
    for text in texts:
        name, *flags = (part.strip() for part in re.split("[:：]", text, maxsplit=1))
        if not name or any(word.startswith("--") for word in name.split()):
            raise Error(
                tr(
                    "{option.setting} takes a name, a colon and some flags, such as 'small: --max-depth 3', "
                    "not {value}.",
                    value=quoted(text),
                )
            )
        if name in settings:
            raise Error(tr("Two settings are named {name}. Give each its own name.", name=quoted(name)))
        with naming_setting(name):
            settings[name] = _options_in("".join(flags))
    return settings
