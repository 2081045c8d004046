"""The tables and the saved tree that a work starts from. Messages know a file by its name, and never by its path."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from penjing import progress
from penjing.api.decision_tree import DecisionTree, load
from penjing.engines.memory_guard import check_fits_in_memory
from penjing.errors import Error, held_warnings
from penjing.messages import tr
from penjing.options import EngineOptions
from penjing.readers.any_table import is_file, raw_table
from penjing.readers.built_in import Dataset, table_named
from penjing.readers.files import TableFile
from penjing.readers.header import ExpectedColumns
from penjing.readers.raw import RawTable, unnamed_source


@dataclass(frozen=True)
class Source:
    """A table that is not read yet: a `Path`, a built-in table, or any other that `fit` takes.

    `target` has the target's values if they were given beside the table. An upload's file is a temporary copy.
    """

    name: str
    table: Any
    target: Any = None
    is_upload: bool = False

    @staticmethod
    def of(table: Any, target: Any = None) -> "Source":
        """The source for a table that a user gave in Python or on the command line."""
        table = table_named(table)
        if isinstance(table, Dataset):
            return Source(table.name, table, target)
        if isinstance(table, str | os.PathLike) and os.path.isfile(path := os.path.expanduser(table)):
            return Source(Path(path).name, Path(path).absolute(), target)
        return Source(unnamed_source(), table, target)

    @property
    def has_name(self) -> bool:
        """Whether a script can find the table by its name. Otherwise the table exists only in this process."""
        return isinstance(self.table, Path | Dataset)


@dataclass(frozen=True, eq=False)
class Table:
    """A table as it was read, with the warnings that reading gave. `surveys` is a cache for `column_survey.py`."""

    source: Source
    raw: RawTable
    warnings: list[str]
    surveys: dict[tuple[int, str | None], Any] = field(default_factory=dict)

    @property
    def shape(self) -> str:
        """A digest of the number of rows and the columns' names, by which a frame is known when it is given again."""
        return hashlib.sha256(ascii((self.raw.n_rows, self.raw.names)).encode()).hexdigest()


@dataclass(frozen=True)
class Model:
    """A tree to start from, and the name of its file if it came from one."""

    tree: DecisionTree
    name: str | None = None


@contextmanager
def _known_as(path: Any, name: str) -> Iterator[None]:
    """Put a file's name in place of its path in the block's errors, which may quote a library's."""
    try:
        yield
    except Error as error:
        if isinstance(path, Path) and str(path) in str(error):
            raise Error(str(error).replace(str(path), name)) from None
        raise


def read_table(source: Source, reading: Mapping[str, Any], target: str | None = None) -> Table:
    """Read a table. The target's name, if it is known, helps to find the sheet and the header."""
    options = EngineOptions.checked(reading)
    expected = ExpectedColumns() if target is None else ExpectedColumns.for_training(target)
    progress.report(tr("reading"), 0)
    with held_warnings() as warnings, _known_as(source.table, source.name):
        check_fits_in_memory(source.table, options)
        if is_file(source.table):
            file = TableFile(source.table, options, expected)
            file.source = source.name
            raw = file.read()
        else:
            raw = raw_table(source.table, options, expected)
        raw.require_rows()
    return Table(source, raw, warnings)


def read_model(path: Path, name: str) -> Model:
    """Load a saved tree."""
    with _known_as(path, name):
        return Model(load(path), name)
