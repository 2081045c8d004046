"""Anything that a user may pass as a table."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from penjing.options import ReadingOptions
from penjing.tables.files import TableFile
from penjing.tables.frames import from_python
from penjing.tables.grid import Needs
from penjing.tables.raw import RawTable


@dataclass(frozen=True)
class Dataset:
    """A built-in table, with its target, its order of classes and levels, and its ID column.

    It can stand wherever a path can, as in `pandas.read_csv(dataset)`.
    """

    name: str
    about: str
    credit: str
    path: Path = field(repr=False)
    target: str
    classes: tuple[str, ...] | None = None
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict, repr=False)
    ignore: tuple[str, ...] = ()

    def __fspath__(self) -> str:
        return str(self.path)


def raw_table(table: Any, options: ReadingOptions, needs: Needs) -> RawTable:
    """Read a file, or wrap what is already in Python."""
    if isinstance(table, RawTable):
        return table
    if not isinstance(table, str | os.PathLike):
        return from_python(table)
    file = TableFile(table, options, needs)
    file.source = table.name if isinstance(table, Dataset) else file.source
    return file.whole()
