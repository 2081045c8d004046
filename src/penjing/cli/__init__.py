"""The `penjing` command."""

import io
import sys
import warnings
from typing import Annotated

import typer

import penjing
from penjing.cli import explaining, models, scores
from penjing.cli.console import complain
from penjing.cli.edit import edit
from penjing.cli.export import export
from penjing.cli.fit import fit
from penjing.cli.predict import predict

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for _command in (
    fit,
    models.show,
    predict,
    scores.evaluate,
    scores.cross_validate,
    scores.compare,
    explaining.rules,
    explaining.explain,
    explaining.rivals,
    explaining.importances,
    explaining.steps,
    models.prune,
    edit,
    export,
    models.datasets,
):
    app.command()(_command)


def _version(asked: bool) -> None:
    if asked:
        print(f"penjing {penjing.__version__}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Show the version.")] = False,
) -> None:
    """Single decision trees that a person can read, check and run anywhere."""


def main() -> None:
    """Run a command. Bad input ends in one message and exit status 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    said: set[str] = set()

    def show_warning(message: Warning | str, *_: object, **__: object) -> None:
        if str(message) not in said:
            said.add(str(message))
            complain("Warning", message)

    with warnings.catch_warnings():
        warnings.simplefilter("always", penjing.DataWarning)
        warnings.showwarning = show_warning
        try:
            app(prog_name="penjing")
        except penjing.Error as error:
            complain("Error", error)
            sys.exit(1)
        except MemoryError:
            complain("Error", "There is not enough memory. Set engine='duckdb' or max_leaf_nodes, or use fewer rows.")
            sys.exit(1)
