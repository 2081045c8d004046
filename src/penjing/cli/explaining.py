"""`penjing rules`, `explain`, `rivals`, `importances` and `steps`."""

import json
import os
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

import penjing
from penjing.cli.arguments import AsJson, Data, Model, Target, check_output, table_named, takes
from penjing.cli.console import progress_bar
from penjing.errors import Error, quoted, suggestion
from penjing.explain.document import Document
from penjing.explain.layout import shown
from penjing.explain.reasons import Explanation, read_row
from penjing.options import Options, ReadingOptions, definitions, kinds
from penjing.writing import atomic

_FORMS: dict[str, Callable[[Document], str]] = {
    "text": Document.to_text,
    "markdown": Document.to_markdown,
    "html": Document.to_html,
    "json": lambda result: json.dumps(result.to_dict(), indent=1),
}
_SUFFIXES = {".txt": "text", ".md": "markdown", ".html": "html", ".htm": "html", ".json": "json"}

Rows = Annotated[
    str | None, typer.Argument(metavar="[DATA]", help="A table to score on, in place of the training rows.")
]
Weights = Annotated[str | None, typer.Option(metavar="COLUMN", help=definitions(Options)["sample_weight"].help)]
Form = Annotated[
    str | None,
    typer.Option("--format", metavar="|".join(_FORMS), help="By default text, or what the output's name says."),
]
Output = Annotated[str | None, typer.Option("--output", "-o", metavar="FILE", help="By default, standard output.")]


def _writer(form: str | None, as_json: bool, output: str | None, *inputs: Any) -> Callable[[Document], None]:
    """Check where and how a result is to go, before any work, and give the function that sends it."""
    output = None if output == "-" else output
    check_output(output, *inputs)
    if as_json and form not in (None, "json"):
        raise Error(f"--json and --format {form} ask for different things. Give one of them.")
    form = "json" if as_json else form or _SUFFIXES.get(os.path.splitext(output or "")[1].lower())
    if form is None and output is not None:
        raise Error(
            f"The name {output} does not say what to write. End it in {', '.join(_SUFFIXES)}, or give --format."
        )
    render = _FORMS[kinds.Choice(*_FORMS).check("--format", form or "text")]

    def write(result: Document) -> None:
        text = render(result)
        if output is None:
            print(text)
            return
        with atomic(output) as file:
            file.write(text + "\n")
        print(f"Wrote {shown(output)}", file=sys.stderr)

    return write


def _table(data: str | None) -> Any:
    return None if data is None else table_named(data)


@takes(ReadingOptions)
def rules(
    model: Model,
    data: Rows = None,
    target: Target = None,
    prediction: Annotated[
        str | None, typer.Option(metavar="CLASS", help="Only the rules that give this class.")
    ] = None,
    merge: Annotated[bool, typer.Option("--merge", help="Make one rule of sibling leaves that agree.")] = False,
    details: Annotated[bool, typer.Option("--details", help="Say where missing and unseen values go.")] = False,
    sample_weight: Weights = None,
    form: Form = None,
    output: Output = None,
    as_json: AsJson = False,
    **reading: Any,
) -> None:
    """Print a saved tree as one if/then rule per leaf."""
    write, tree = _writer(form, as_json, output, model, _table(data)), penjing.load(model)
    chosen: dict[str, Any] = {"prediction": prediction, "merge": merge, "details": details}
    write(tree.rules(_table(data), target, sample_weight=sample_weight, **chosen, **reading))


def typed_row(settings: list[str], tree: penjing.DecisionTree) -> dict[str, str | None]:
    """A row from COLUMN=VALUE pairs, in which the tree's other columns are missing."""
    names = [column.name for column in tree._tree.schema.columns]
    row: dict[str, str | None] = dict.fromkeys(names)
    for setting in settings:
        # A name may hold '=' too, so the longest that fits is taken.
        name = max((name for name in names if setting.startswith(f"{name}=")), key=len, default=None)
        if name is None:
            hint = suggestion(setting.partition("=")[0], names)
            raise Error(f"--set takes COLUMN=VALUE with one of the tree's columns, not {quoted(setting)}. {hint}")
        row[name] = setting[len(name) + 1 :] or None
    return row


@takes(ReadingOptions)
def explain(
    model: Model,
    data: Annotated[str | None, typer.Argument(metavar="[DATA]", help="The table that holds the row.")] = None,
    row: Annotated[int | None, typer.Option(metavar="N", help="Which row, counting from 1 below the header.")] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="COLUMN=VALUE", help="A value of the row, in place of DATA. The rest are missing."
        ),
    ] = None,
    form: Form = None,
    output: Output = None,
    as_json: AsJson = False,
    **reading: Any,
) -> None:
    """Say why a saved tree gives one row its answer, and what would change it."""
    if (data is None) == (not settings):
        raise Error("Give the row in one way: as DATA with --row N, or as --set COLUMN=VALUE for each value.")
    write, tree = _writer(form, as_json, output, model, _table(data)), penjing.load(model)
    table = typed_row(settings, tree) if settings else _table(data)
    write(Explanation(tree._tree, *read_row(tree._encoder(reading), table, row)))


@takes(ReadingOptions)
def rivals(
    model: Model,
    data: Rows = None,
    node: Annotated[int, typer.Option(metavar="ID", help="The node. `show --details` gives the ids.")] = 0,
    target: Target = None,
    sample_weight: Weights = None,
    form: Form = None,
    output: Output = None,
    as_json: AsJson = False,
    **reading: Any,
) -> None:
    """List the best splits at one node, with their scores and ties."""
    write, tree = _writer(form, as_json, output, model, _table(data)), penjing.load(model)
    write(tree.rivals(node, _table(data), target, sample_weight=sample_weight, **reading))


@takes(ReadingOptions)
def importances(
    model: Model,
    data: Annotated[str | None, typer.Argument(metavar="[DATA]", help="A table to shuffle each column of.")] = None,
    target: Target = None,
    n_repeats: Annotated[int, typer.Option(metavar="N", help="How often to shuffle each column.")] = 5,
    random_state: Annotated[int, typer.Option(metavar="N", help="The seed for the shuffles.")] = 0,
    sample_weight: Weights = None,
    form: Form = None,
    output: Output = None,
    as_json: AsJson = False,
    **reading: Any,
) -> None:
    """Rank the columns by gain, and with DATA by what shuffling each does to the score."""
    write, tree = _writer(form, as_json, output, model, _table(data)), penjing.load(model)
    shuffling = {"n_repeats": n_repeats, "random_state": random_state}
    with progress_bar():
        result = tree.importances(_table(data), target, sample_weight=sample_weight, **shuffling, **reading)
    write(result)


@takes(Options, but=("algorithm",))
def steps(
    data: Data,
    target: Target = None,
    algorithm: Annotated[
        str | None, typer.Option(metavar="id3|c45|cart|j48|rpart", help="By default c45, or cart for regression.")
    ] = None,
    lang: Annotated[str, typer.Option(metavar="en|zh", help="English or Chinese.")] = "en",
    thresholds: Annotated[bool, typer.Option("--thresholds", help="List every candidate threshold.")] = False,
    form: Form = None,
    output: Output = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Grow a tree and show the working, as a textbook does."""
    write = _writer(form, as_json, output, table_named(data), options.get("validation"))
    with progress_bar():
        result = penjing.steps(
            table_named(data), target, algorithm=algorithm, lang=lang, thresholds=thresholds, **options
        )
    write(result)
