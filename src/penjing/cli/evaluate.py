"""`penjing evaluate`, `cross-validate` and `compare`."""

from typing import Annotated, Any

import typer

import penjing
from penjing.cli.arguments import AsJson, Data, ExposureColumn, Model, Target, WeightColumn, table_named, takes
from penjing.cli.console import print_json, print_text, progress_bar
from penjing.cli.named_settings import settings_from
from penjing.errors import Error
from penjing.messages import tr
from penjing.options import CrossValidationOptions, EngineOptions
from penjing.options.typed_text import split_words
from penjing.views.document import Document


def _print(result: Document, *, as_json: bool) -> None:
    if as_json:
        print_json(result.to_dict())
    else:
        print_text(result.to_text())


@takes(EngineOptions)
def evaluate(
    model: Model,
    data: Data,
    target: Target = None,
    sample_weight: WeightColumn = None,
    exposure: ExposureColumn = None,
    as_json: AsJson = False,
    **reading: Any,
) -> None:
    """Score a saved tree on a table, beside a baseline that always makes the same prediction."""
    result = penjing.load(model).evaluate(
        table_named(data), target, sample_weight=sample_weight, exposure=exposure, **reading
    )
    _print(result, as_json=as_json)


@takes(CrossValidationOptions)
def cross_validate(data: Data, target: Target = None, as_json: AsJson = False, **options: Any) -> None:
    """Score an algorithm by cross-validation, on rows that its trees did not see."""
    with progress_bar():
        result = penjing.cross_validate(table_named(data), target, **options)
    _print(result, as_json=as_json)


@takes(CrossValidationOptions)
def compare(
    data: Data,
    target: Target = None,
    algorithms: Annotated[
        list[str] | None, typer.Option(metavar="A,B,...", help="By default all that suit the target.")
    ] = None,
    setting: Annotated[
        list[str] | None,
        typer.Option(
            metavar='"NAME: FLAGS"',
            help="A named setting to compare, whose flags replace the shared ones. Repeat it for each setting. "
            "Only with settings may --algorithm be shared.",
        ),
    ] = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Cross-validate algorithms or settings on the same folds, and test each against the first."""
    if algorithms and setting:
        raise Error(
            tr("Give either {option.algorithms} or {option.setting}. A setting can have its own {option.algorithm}.")
        )
    entries: Any = settings_from(setting) if setting else split_words(algorithms or ())
    with progress_bar():
        result = penjing.compare(table_named(data), target, entries, **options)
    _print(result, as_json=as_json)
