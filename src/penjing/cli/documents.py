"""Write a result as text, Markdown, HTML, JSON, CSV or a workbook, to a file or to standard output."""

import sys
from collections.abc import Callable
from typing import Annotated

import typer

from penjing.cli.console import buffered_stdout, print_text
from penjing.cli.outputs import check_output
from penjing.errors import Error
from penjing.messages import Option, sentences, tr
from penjing.options import kinds
from penjing.views.document import FORMATS, Document, format_named_by, write_document
from penjing.views.format import shown

_FORMAT = kinds.Choice(*dict.fromkeys(FORMATS.values()))

FormatFlag = Annotated[
    str | None,
    typer.Option(
        "--format", metavar=_FORMAT.metavar, help="The format. By default text, or what the output's suffix names."
    ),
]
OutputFlag = Annotated[
    str | None, typer.Option("--output", "-o", metavar="FILE", help="The file to write. By default, standard output.")
]


def _chosen_format(given: str | None, output: str | None, *, as_json: bool) -> str:
    given = _FORMAT.check("format", given) if given else None
    if as_json:
        if given not in (None, "json"):
            raise Error(
                tr(
                    "{option.json} and {format} ask for different things. Give one of them.",
                    format=Option("format", given),
                )
            )
        return "json"
    if given:
        return given
    if output is None:
        return "text"
    try:
        return format_named_by(output)
    except Error as error:
        raise Error(sentences([error.message, tr("Or give {option.format}.")])) from None


def document_writer(
    format_name: str | None, output: str | None, *inputs: object, as_json: bool
) -> Callable[[Document], None]:
    """Check the output and its format before any work is done, and return the function that writes the result."""
    output = None if output == "-" else output
    check_output(output, *inputs)
    chosen = _chosen_format(format_name, output, as_json=as_json)
    if chosen == "xlsx" and output is None:
        raise Error(tr("A workbook cannot be printed. Name a file for it with {option.output}."))

    def write(result: Document) -> None:
        if output is not None:
            write_document(result, output, chosen)
            print(tr("Wrote {path}", path=shown(output)), file=sys.stderr)
        elif chosen == "csv":
            with buffered_stdout() as file:
                file.write(str(result._rendered(chosen)))
        else:
            print_text(str(result._rendered(chosen)), end="", is_markup=chosen != "text")

    return write
