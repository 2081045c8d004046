"""The `penjing` command. It parses arguments and prints results, and leaves all the work to `api`."""

import io
import sys
import warnings
from collections.abc import Callable
from typing import Annotated

import typer

import penjing
from penjing.cli import datasets, edit, evaluate, evidence, explain, export, fit, predict, show, workbench
from penjing.cli.arguments import with_lang_flag
from penjing.cli.console import print_error, print_warning
from penjing.cli.endings import reporting_failed_writes, stopping_as_on_ctrl_c
from penjing.cli.flags import as_flag
from penjing.cli.typer_classes import Command, Program
from penjing.messages import Message, language, spelling, tr

# The commands, under the headings of `penjing --help`.
COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Grow a tree": [fit.fit, workbench.workbench, edit.edit, edit.prune],
    "Check it": [
        evaluate.evaluate,
        evaluate.cross_validate,
        evaluate.compare,
        evidence.segments,
        evidence.stability,
        evidence.drift,
    ],
    "Read it": [show.show, explain.rules, explain.explain, explain.rivals, explain.importances, explain.steps],
    "Use it": [predict.predict, export.export],
    "Practise": [datasets.datasets],
}

app = typer.Typer(
    cls=Program, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
for _heading, _commands in COMMANDS.items():
    for _command in _commands:
        app.command(cls=Command, rich_help_panel=_heading)(with_lang_flag(_command))


def _print_version(asked: bool) -> None:
    if asked:
        print(f"penjing {penjing.__version__}")
        raise typer.Exit


@app.callback()
@with_lang_flag
def _about(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Single decision trees that a person can read, check and run anywhere."""


def _message_of(warning: Warning | str) -> str:
    """A warning's `Message`, which knows the options that it names, or else its text."""
    if isinstance(warning, Warning) and warning.args and isinstance(warning.args[0], Message):
        return warning.args[0]
    return str(warning)


def main() -> None:
    """Run a command. Bad input ends in one message and exit status 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    printed: set[str] = set()

    def show_warning(message: Warning | str, *_: object, **__: object) -> None:
        if str(message) not in printed:
            printed.add(str(message))
            print_warning(_message_of(message))

    with warnings.catch_warnings(), spelling(as_flag), language(None):
        warnings.simplefilter("always", penjing.DataWarning)
        warnings.showwarning = show_warning
        try:
            with stopping_as_on_ctrl_c(), reporting_failed_writes():
                app(prog_name="penjing")
        except penjing.Error as error:
            print_error(error.message)
            sys.exit(1)
        except MemoryError:
            print_error(
                tr(
                    "There is not enough memory. "
                    "Set {option.engine:duckdb} or {option.max_leaf_nodes}, or use fewer rows."
                )
            )
            sys.exit(1)
