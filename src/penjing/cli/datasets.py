"""`penjing datasets`."""

from typing import Annotated

import typer

import penjing
from penjing.cli.arguments import AsJson
from penjing.cli.console import print_json, print_text
from penjing.messages import tr, translated
from penjing.views.built_in_table import BuiltInTable, description_of
from penjing.views.format import aligned


def _list_tables(*, as_json: bool) -> None:
    tables = list(map(penjing.datasets.load, penjing.datasets.names()))
    if as_json:
        print_json(list(map(description_of, tables)))
        return
    header = [tr("name"), tr("target"), tr("about"), tr("credit")]
    rows = [[table.name, table.target, translated(table.about), table.credit] for table in tables]
    print_text("\n".join(aligned([header, *rows], "<<<<")))


def datasets(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="A built-in table to print.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the built-in tables, whose names can stand for DATA, or print one."""
    if name is None:
        _list_tables(as_json=as_json)
    elif as_json:
        print_json(BuiltInTable(penjing.datasets.load(name)).to_dict())
    else:
        print_text(BuiltInTable(penjing.datasets.load(name)).to_text())
