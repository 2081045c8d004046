"""Arguments that commands share, and flags made from the options' definitions."""

import difflib
import functools
import inspect
import os
from collections.abc import Callable
from decimal import Decimal
from typing import Annotated, Any

import typer

from penjing import DecisionTree, datasets
from penjing.cli.flags import flag, negated_flag
from penjing.errors import Error, quoted, suggestion
from penjing.messages import tr
from penjing.options import Definition, definitions, kinds
from penjing.options.choices import Scoring

Data = Annotated[
    str, typer.Argument(metavar="DATA", help="A table's file, a built-in table's name, or - for standard input.")
]
Model = Annotated[str, typer.Argument(metavar="MODEL", help="A saved tree.")]
Target = Annotated[str | None, typer.Option("--target", "-t", metavar="COLUMN", help="The column to predict.")]
AsJson = Annotated[bool, typer.Option("--json", help="Write the result as JSON.")]
WeightColumn = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="A column that says how many times each row counts.")
]
CostsFlag = Annotated[
    list[str] | None,
    typer.Option("--costs", metavar="JSON", help='The costs that price each cut-off, such as {"bad": {"good": 5}}.'),
]
EventFlag = Annotated[
    str | None, typer.Option(metavar="CLASS", help="The class whose rate matters. By default, the tree's own.")
]
ScoringFlag = Annotated[
    Any,
    typer.Option(
        parser=str,
        metavar=kinds.Choice.of(Scoring).metavar,
        help="The measure to judge by. By default, the tree's own.",
    ),
]


def table_named(data: str) -> Any:
    """A path, or the built-in table of that name if there is no such file."""
    if data in datasets.names() and not os.path.isfile(data):
        return datasets.load(data)
    if not os.path.splitext(data)[1][1:].isalpha() and not os.path.exists(data):
        close = difflib.get_close_matches(data, datasets.names(), n=1, cutoff=0.8)
        if close:
            raise Error(
                tr(
                    "There is no file or built-in table named {name}. Did you mean {choice}?",
                    name=quoted(data),
                    choice=quoted(close[0]),
                )
            )
    return data


def optional_table(data: str | None) -> Any:
    """The same as `table_named`, for an argument that may be left out."""
    return None if data is None else table_named(data)


def row_from_settings(settings: list[str], tree: DecisionTree) -> dict[str, str | None]:
    """The row that some --set COLUMN=VALUE flags give. The tree's other columns are missing."""
    names = tree.features
    row: dict[str, str | None] = dict.fromkeys(names)
    for setting in settings:
        # A name may contain '=' too, so the longest one that matches is taken.
        name = max((name for name in names if setting.startswith(f"{name}=")), key=len, default=None)
        if name is None:
            raise Error(
                tr(
                    "{option.set} takes COLUMN=VALUE with one of the tree's columns, not {setting}. {hint}",
                    setting=quoted(setting),
                    hint=suggestion(setting.partition("=")[0], names),
                )
            )
        row[name] = setting[len(name) + 1 :] or None
    return row


def costs_from(texts: list[str] | None) -> Any:
    """The costs that some --costs flags give, if there are any."""
    return kinds.Costs().parse(texts) if texts else None


def cutoff_from(text: str | None) -> Any:
    """The rate that --cutoff gives, as in 0.1 or 10%, or None for 'none'. Other text is left for the API to refuse."""
    if text is None or text.lower() == "none":
        return None
    try:
        return float(Decimal(text[:-1]) / 100 if text.endswith("%") else text)
    except (ValueError, ArithmeticError):
        return text


def _parameter(name: str, option: Definition) -> inspect.Parameter:
    """The parameter from which Typer makes an option's flag."""
    annotation: Any
    if isinstance(option.kind, kinds.Flag):
        annotation = Annotated[bool | None, typer.Option(f"{flag(name)}/{negated_flag(name)}", help=option.help)]
    else:
        text = list[str] | None if option.kind.repeats else str | None
        default = "" if option.default is None else f" Default: {option.default}."
        annotation = Annotated[text, typer.Option(flag(name), metavar=option.kind.metavar, help=option.help + default)]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def takes(option_set: type, *, excluding: tuple[str, ...] = ()) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command a flag for each option of a set. The flags that are given reach its `**options`, parsed."""
    defined = {name: option for name, option in definitions(option_set).items() if name not in excluding}

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            texts = {name: arguments.pop(name) for name in defined}
            given = {name: defined[name].kind.parse(text) for name, text in texts.items() if text is not None}
            if isinstance(given.get("validation"), str):
                given["validation"] = table_named(given["validation"])
            command(**arguments, **given)

        own = [p for p in inspect.signature(command).parameters.values() if p.kind != p.VAR_KEYWORD]
        parameters = own + [_parameter(name, option) for name, option in defined.items()]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate
