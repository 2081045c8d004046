"""Check where a command is going to write, before it does any work."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from penjing.atomic_write import output_suffix
from penjing.errors import Error, warn
from penjing.export.formats import FORMATS
from penjing.input_files import database_named, files_behind_view, input_files
from penjing.messages import tr


def _files_read(name: str | os.PathLike[str]) -> Iterator[os.stat_result]:
    """The identity of each file that is read for this input."""
    if name == "-":
        # The shell may have connected standard input to a file.
        with suppress(OSError, ValueError, AttributeError):
            yield os.fstat(sys.stdin.fileno())
        return
    found = input_files(name)
    paths = list(found.paths)
    if found.database_table is not None:
        # A database keeps its latest changes in a write-ahead log beside it, and its views can read other files.
        paths += [Path(f"{paths[0]}.wal"), *files_behind_view(paths[0], found.database_table)]
    for path in paths:
        with suppress(OSError):
            yield os.stat(path)


def check_output(output: str | None, *inputs: object) -> None:
    """Refuse an output that cannot be written, or that would replace a file which the command reads.

    Files are compared by identity, so a link to an input is that input. Inputs that are not paths are skipped.
    """
    if output is None:
        return
    path = os.path.expanduser(output)
    if os.path.isdir(path) or not path:
        raise Error(tr("Cannot write {path}: it is a folder. Give a file's name.", path=output))
    if not os.path.isdir(os.path.dirname(path) or "."):
        raise Error(tr("Cannot write {path}: there is no such folder.", path=output))
    if os.path.isfile(path):
        replaced, names = os.stat(path), [name for name in inputs if isinstance(name, str | os.PathLike)]
        if any(os.path.samestat(replaced, read) for name in names for read in _files_read(name)):
            raise Error(tr("The output {path} is also an input. Write to another file.", path=output))
    if database_named(path):
        raise Error(tr("Cannot write {path}: penjing only reads DuckDB databases. Write to another file.", path=output))


def warn_if_export_name(output: str | None) -> None:
    """Warn if a tree is being saved under a name that promises a picture or a program."""
    if output is not None and output_suffix(output) in FORMATS:
        warn(
            tr(
                "{path} will hold a saved tree, which is JSON. For a {suffix} file, save the tree as .json and run "
                "`penjing export`.",
                path=output,
                suffix=output_suffix(output),
            )
        )
