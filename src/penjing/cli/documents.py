"""Write a result as text, Markdown, HTML or JSON, to a file or to standard output."""

import json
import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from penjing.atomic_write import atomic
from penjing.cli.outputs import check_output
from penjing.errors import Error
from penjing.messages import Option, tr
from penjing.options import kinds
from penjing.views.document import Document
from penjing.views.format import shown

_RENDERERS: dict[str, Callable[[Document], str]] = {
    "text": Document.to_text,
    "markdown": Document.to_markdown,
    "html": Document.to_html,
    "json": lambda result: json.dumps(result.to_dict(), indent=1),
}
_FORMAT_BY_SUFFIX = {".txt": "text", ".md": "markdown", ".html": "html", ".htm": "html", ".json": "json"}

FormatFlag = Annotated[
    str | None,
    typer.Option("--format", metavar="|".join(_RENDERERS), help="By default text, or what the output's suffix names."),
]
OutputFlag = Annotated[str | None, typer.Option("--output", "-o", metavar="FILE", help="By default, standard output.")]


def _chosen_format(given: str | None, output: str | None, *, as_json: bool) -> str:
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
        return kinds.Choice(*_RENDERERS).check("format", given)
    if output is None:
        return "text"
    if (suffix := os.path.splitext(output)[1].lower()) not in _FORMAT_BY_SUFFIX:
        raise Error(
            tr(
                "The name {path} does not say what to write. End it in {suffixes}, or give {option.format}.",
                path=output,
                suffixes=", ".join(_FORMAT_BY_SUFFIX),
            )
        )
    return _FORMAT_BY_SUFFIX[suffix]


def document_writer(
    format_name: str | None, output: str | None, *inputs: object, as_json: bool
) -> Callable[[Document], None]:
    """Check the output and its format before any work is done, and return the function that writes the result."""
    output = None if output == "-" else output
    check_output(output, *inputs)
    render = _RENDERERS[_chosen_format(format_name, output, as_json=as_json)]

    def write(result: Document) -> None:
        text = render(result)
        if output is None:
            print(text)
            return
        with atomic(output) as file:
            file.write(text + "\n")
        print(tr("Wrote {path}", path=shown(output)), file=sys.stderr)

    return write
