"""Typer's command and group, with penjing's own help, and the commonest errors in the arguments in its own words."""

import sys
from typing import Any, NoReturn

import typer
from typer.core import TyperCommand, TyperGroup

from penjing.cli.console import print_error, print_text
from penjing.cli.help_page import HelpPage, command_page, program_page
from penjing.cli.help_text import help_text, usage_line
from penjing.errors import did_you_mean, quoted
from penjing.messages import sentences, tr
from penjing.options.language import check_language_variable

USAGE_STATUS = 2


def _reworded(error: Exception, flags: list[str]) -> str | None:
    """Our sentence for an error of Typer's parser, whose classes are not public, or None to keep its own."""
    details: Any = error
    match type(error).__name__:
        case "NoSuchOption":
            hint = did_you_mean(details.option_name, flags) or ""
            return tr("There is no option {name}. {hint}", name=quoted(details.option_name), hint=hint).rstrip()
        case "MissingParameter":
            is_flag = details.param.param_type_name == "option"
            return tr("{name} is required.", name=details.param.opts[0] if is_flag else details.param.metavar)
    return None


class _OwnWords:
    """What the command and the group share."""

    params: list[Any]

    def _page(self) -> HelpPage:
        raise NotImplementedError

    def get_usage(self, ctx: Any) -> str:
        """The line that opens an error in the arguments."""
        return usage_line(self._page())

    def get_help(self, ctx: Any) -> str:
        """The text of `--help`."""
        return help_text(self._page())

    def get_help_option(self, ctx: Any) -> Any:
        """`--help`. It is only noted at first, because a `--lang` may follow it."""

        def note(ctx: Any, _: object, asked: bool) -> None:
            if asked:
                ctx.meta["help"] = True

        option = super().get_help_option(ctx)  # type: ignore[misc]
        option.callback = note
        return option

    def _refuse(self, ctx: Any, message: str) -> NoReturn:
        print(self.get_usage(ctx), file=sys.stderr)
        print_error(sentences([message, tr("See `{command} --help`.", command=ctx.command_path)]))
        raise typer.Exit(USAGE_STATUS)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Read the arguments. With `--help`, whatever is wrong with the others does not matter."""
        try:
            rest = super().parse_args(ctx, args)  # type: ignore[misc]
        except Exception as error:
            self._show_help_if_asked(ctx)
            flags = [flag for parameter in self.params for flag in parameter.opts if flag.startswith("--")]
            if message := _reworded(error, flags):
                self._refuse(ctx, message)
            raise
        self._show_help_if_asked(ctx)
        return rest

    def _show_help_if_asked(self, ctx: Any) -> None:
        if ctx.meta.get("help"):
            print_text(self.get_help(ctx))
            ctx.exit()


class Command(_OwnWords, TyperCommand):
    """A command whose help has groups of options, the meaning of each choice, and examples."""

    def _page(self) -> HelpPage:
        return command_page(self)

    def invoke(self, ctx: Any) -> Any:
        """Run the command. Only now is it known whether PENJING_LANG has any say, and so must be valid."""
        check_language_variable()
        return super().invoke(ctx)


class Program(_OwnWords, TyperGroup):
    """The `penjing` command, whose help lists the others with their whole summaries."""

    def _page(self) -> HelpPage:
        return program_page(self)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        """Find the command that the first argument names."""
        if (name := args[0]) not in self.commands:
            hint = did_you_mean(name, list(self.commands)) or ""
            self._refuse(ctx, tr("There is no command {name}. {hint}", name=quoted(name), hint=hint).rstrip())
        return super().resolve_command(ctx, args)
