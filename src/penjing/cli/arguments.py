"""Arguments that commands share, and flags made from the options' definitions."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from penjing.api.commands import table_named as table_named
from penjing.cli.flags import flag, negated_flag
from penjing.messages import set_language
from penjing.options import Definition, definitions, kinds
from penjing.options.choices import Scoring
from penjing.options.language import LANGUAGES, chosen_language
from penjing.options.typed_text import parse_share

Data = Annotated[
    str, typer.Argument(metavar="DATA", help="A table's file, a built-in table's name, or - for standard input.")
]
Model = Annotated[str, typer.Argument(metavar="MODEL", help="A saved tree.")]
Target = Annotated[str | None, typer.Option("--target", "-t", metavar="COLUMN", help="The column to predict.")]
AsJson = Annotated[bool, typer.Option("--json", help="Write the result as JSON.")]
WeightColumn = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="A column that says how many times each row counts.")
]
ExposureColumn = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="For a tree of rates, the exposure. By default, the tree's own.")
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


def optional_table(data: str | None) -> Any:
    """A path or a built-in table, for an argument that may be left out."""
    return None if data is None else table_named(data)


def costs_from(texts: list[str] | None) -> Any:
    """The costs that some --costs flags give, if there are any."""
    return kinds.Costs().parse(texts) if texts else None


def cutoff_from(text: str | None) -> Any:
    """The rate that --cutoff gives, as in 0.1 or 10%, or None for 'none'. Other text is left for the API to refuse."""
    return None if text is None or text.lower() == "none" else parse_share(text)


def _parameter(name: str, option: Definition, show_default: bool) -> inspect.Parameter:
    """The parameter from which Typer makes an option's flag."""
    shown: dict[str, Any] = {"help": option.help, "rich_help_panel": option.group}
    annotation: Any
    if isinstance(option.kind, kinds.Flag):
        annotation = Annotated[bool | None, typer.Option(f"{flag(name)}/{negated_flag(name)}", **shown)]
    else:
        text = list[str] | None if option.kind.repeats else str | None
        default = show_default and option.default is not None and str(option.default)
        annotation = Annotated[
            text, typer.Option(flag(name), metavar=option.kind.metavar, show_default=default, **shown)
        ]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _with_parameters(command: Callable[..., None], added: list[inspect.Parameter]) -> Callable[..., None]:
    """Show Typer more parameters, in place of a command's `**options`."""
    parameters = [p for p in inspect.signature(command).parameters.values() if p.kind != p.VAR_KEYWORD] + added
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def takes(
    option_set: type, *, excluding: tuple[str, ...] = (), show_defaults: bool = True
) -> Callable[[Callable[..., None]], Callable[..., None]]:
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

        return _with_parameters(run, [_parameter(name, option, show_defaults) for name, option in defined.items()])

    return decorate


def with_lang_flag(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command `--lang`. It takes effect while the flags are read, so it covers the help and every error."""

    @functools.wraps(command)
    def run(lang: str | None, **arguments: Any) -> None:
        command(**arguments)

    option = typer.Option(
        metavar=LANGUAGES.metavar,
        help="The language of the output. By default, that of the environment variable PENJING_LANG, or else English.",
        callback=_use_language,
        is_eager=True,
    )
    added = inspect.Parameter(
        "lang", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[str | None, option]
    )
    return _with_parameters(run, [added])


def _use_language(lang: str | None) -> None:
    if lang is not None:
        set_language(chosen_language(lang))
