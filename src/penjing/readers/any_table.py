"""The way in to the readers, for anything that a user may pass as a table."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from penjing.options import ReadingOptions
from penjing.readers.files import TableFile
from penjing.readers.frames import from_python
from penjing.readers.header import ExpectedColumns
from penjing.readers.raw import RawTable


@dataclass(frozen=True)
class Dataset:
    """A built-in table, with its target, its order of classes and levels, and its ID column.

    It can be used wherever a path can, as in `pandas.read_csv(dataset)`.
    """

    # A pickled estimator may hold one as its `validation`, and then names this module, which never moves.
    __module__ = "penjing.datasets"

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


def raw_table(table: Any, options: ReadingOptions, expected: ExpectedColumns) -> RawTable:
    """Read a file, or wrap a table that is already in Python."""
    if isinstance(table, RawTable):
        return table
    if not isinstance(table, str | os.PathLike):
        return from_python(table)
    file = TableFile(table, options, expected)
    if isinstance(table, Dataset):
        file.source = table.name
    return file.read()
