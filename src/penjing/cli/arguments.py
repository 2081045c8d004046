"""Arguments that commands share, and flags made from the options' definitions."""

import difflib
import functools
import inspect
import os
from collections.abc import Callable
from typing import Annotated, Any

import typer

from penjing import datasets
from penjing.cli.console import flag
from penjing.errors import Error, quoted
from penjing.options import Definition, definitions, kinds

Data = Annotated[
    str, typer.Argument(metavar="DATA", help="A table's file, a built-in table's name, or - for standard input.")
]
Model = Annotated[str, typer.Argument(metavar="MODEL", help="A saved tree.")]
Target = Annotated[str | None, typer.Option("--target", "-t", metavar="COLUMN", help="The column to predict.")]
AsJson = Annotated[bool, typer.Option("--json", help="Write the result as JSON.")]


def table_named(data: str) -> Any:
    """A path, or the built-in table of that name if there is no such file."""
    if data in datasets.names() and not os.path.isfile(data):
        return datasets.load(data)
    if not os.path.splitext(data)[1][1:].isalpha() and not os.path.exists(data):
        for name in difflib.get_close_matches(data, datasets.names(), n=1, cutoff=0.8):
            raise Error(f"There is no file or built-in table named {quoted(data)}. Did you mean {quoted(name)}?")
    return data


def check_output(output: str | None, *inputs: Any) -> None:
    """Refuse, before any work, an output that cannot be written or that would destroy an input."""
    if output is None:
        return
    if os.path.isdir(output) or not output:
        raise Error(f"Cannot write {output}: it is a folder. Give a file's name.")
    if not os.path.isdir(os.path.dirname(os.path.expanduser(output)) or "."):
        raise Error(f"Cannot write {output}: there is no such folder.")
    for path in inputs:
        if (
            isinstance(path, str | os.PathLike)
            and os.path.isfile(path)
            and os.path.isfile(output)
            and os.path.samefile(path, output)
        ):
            raise Error(f"The output {output} is also an input. Write to another file.")


def _parameter(name: str, option: Definition) -> inspect.Parameter:
    annotation: Any
    if isinstance(option.kind, kinds.Flag):
        annotation = Annotated[bool | None, typer.Option(f"{flag(name)}/--no-{flag(name)[2:]}", help=option.help)]
    else:
        text = list[str] | None if option.kind.repeats else str | None
        default = "" if option.default is None else f" Default: {option.default}."
        annotation = Annotated[text, typer.Option(flag(name), metavar=option.kind.metavar, help=option.help + default)]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def takes(options: type, but: tuple[str, ...] = ()) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command a flag for each option. It receives those that are set, parsed, as its `**options`."""
    defined = {name: option for name, option in definitions(options).items() if name not in but}

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            typed = {name: arguments.pop(name) for name in defined}
            given = {name: defined[name].kind.parse(text) for name, text in typed.items() if text is not None}
            if isinstance(given.get("validation"), str):
                given["validation"] = table_named(given["validation"])
            command(**arguments, **given)

        own = [p for p in inspect.signature(command).parameters.values() if p.kind != p.VAR_KEYWORD]
        parameters = own + [_parameter(name, option) for name, option in defined.items()]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate
