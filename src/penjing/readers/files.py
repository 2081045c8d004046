"""Open a file, tell its format from its content, decode it if it is text, and pass it to that format's reader."""

import gzip
import io
import os
import re
import shutil
import sys
import tempfile
import weakref
import zlib
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from penjing.errors import Error, quoted, warn
from penjing.input_files import database_named
from penjing.messages import tr
from penjing.options import ReadingOptions
from penjing.readers import delimited
from penjing.readers.arff import is_arff, read_arff
from penjing.readers.header import ExpectedColumns
from penjing.readers.parquet import read_parquet
from penjing.readers.raw import RawTable
from penjing.readers.rows import tables_from
from penjing.readers.unreadable import unreadable
from penjing.readers.workbook import read_workbook

# Without ASCII in the list, chardet calls plain text cp1252, and UTF-8 further down would be misread.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252")
BYTES_TO_DETECT = 1 << 25
# Enough lines to get past the comments before an ARFF file's first declaration.
LINES_TO_INSPECT = 10_000
_WESTERN = "windows-1252"
# No Western word is all accented letters and signs, but a Chinese or Russian one that is decoded as Western is.
_GARBLED = re.compile(r"(?<![A-Za-z\xa1-\xff])([\xb0-\xf7][\xa1-\xfe])+(?![A-Za-z\xa1-\xff])")

_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET_MAGIC = b"PAR1"
_GZIP_MAGIC = b"\x1f\x8b"


class TableFile:
    """A file that can be read more than once. Standard input ('-') and pipes are first copied to a temporary file.

    `source` is what messages call the file. `encoding` is the one given, or the one detected by the first read.
    """

    def __init__(self, path: str | os.PathLike[str], options: ReadingOptions, expected: ExpectedColumns) -> None:
        self.options, self.expected = options, expected
        self.source, self.path = os.fspath(path), Path(os.path.expanduser(path))
        self.encoding = options.encoding
        if database_named(path):
            raise Error(
                tr(
                    "{path} is a DuckDB database. To fit or score on it, set {option.engine:duckdb}. Where there is no "
                    "such option, copy the table to Parquet, or in Python pass a DuckDB relation.",
                    path=self.source,
                )
            )
        try:
            if self.source == "-":
                self.source = tr("standard input")
                self._spool(sys.stdin.buffer)
            elif not self.path.is_file():
                with self.path.open("rb") as stream:
                    self._spool(stream)
        except (OSError, ValueError) as error:
            raise unreadable(self.source, error) from None

    def _spool(self, stream: IO[bytes]) -> None:
        """Copy a stream to a temporary file, which lasts as long as this object."""
        with tempfile.NamedTemporaryFile(prefix="penjing-", delete=False) as copy:
            self.path = Path(copy.name)
            weakref.finalize(self, self.path.unlink, missing_ok=True)
            shutil.copyfileobj(stream, copy)

    def read(self) -> RawTable:
        """Read the whole table."""
        (table,) = self.chunks(None)
        return table

    def chunks(self, chunk_rows: int | None) -> Iterator[RawTable]:
        """Yield the table in chunks of about this many rows. A workbook or an ARFF file always comes whole."""
        try:
            with self.path.open("rb") as file:
                magic = file.read(4)
            if magic in _WORKBOOK_MAGIC:
                yield read_workbook(self.path, self.source, self.options, self.expected)
            elif self.options.sheet is not None:
                raise Error(tr("{option.sheet} is given, but {source} is not a workbook.", source=self.source))
            elif magic == _PARQUET_MAGIC:
                yield from read_parquet(self.path, self.source, chunk_rows)
            else:
                with gzip.open(self.path) if magic.startswith(_GZIP_MAGIC) else self.path.open("rb") as file:
                    yield from self._read_text(file, chunk_rows)
        except UnicodeError as error:
            raise Error(
                tr(
                    "{source} is not {encoding} text ({cause}). Name its encoding with {option.encoding}.",
                    source=self.source,
                    encoding=self.encoding,
                    cause=str(getattr(error, "reason", error)),
                )
            ) from None
        except (OSError, EOFError, zlib.error) as error:
            raise unreadable(self.source, error) from None

    def _read_text(self, file: Any, chunk_rows: int | None) -> Iterator[RawTable]:
        """Read ARFF or delimited text from an open binary file."""
        if self.encoding is None:
            self.encoding = self._detect_encoding(file.read(BYTES_TO_DETECT))
            file.seek(0)
        with io.TextIOWrapper(file, self.encoding, newline="") as text:
            # Files that were joined end to end have a byte order mark at the start of each.
            unmarked = (line.removeprefix("\ufeff") for line in text)
            top = list(islice(unmarked, LINES_TO_INSPECT))
            lines = chain(top, unmarked)
            self._warn_if_garbled(top)
            if is_arff(top):
                table = read_arff(lines, self.source)
                table.remarks.append(self.encoding)
                yield table
                return
            separator, rows = delimited.split(lines, self.source, self.options, self.expected)
            remarks = [self.encoding]
            if separator != ",":
                remarks.append(tr("separator {separator}", separator=repr(separator)))
            for table in tables_from(rows, self.source, self.options, self.expected, chunk_rows):
                table.is_delimited, table.separator = True, separator
                table.remarks = remarks + table.remarks
                table.advice = self._advice(table.names)
                yield table

    def _detect_encoding(self, start: bytes) -> str:
        import chardet

        encoding = chardet.detect(start, max_bytes=BYTES_TO_DETECT, include_encodings=ENCODINGS)["encoding"]
        if encoding is None:
            raise Error(
                tr(
                    "{source} is not text, a workbook or Parquet. If it is text, name its {option.encoding}.",
                    source=self.source,
                )
            )
        return encoding.lower().replace("ascii", "utf-8")

    def _warn_if_garbled(self, top: list[str]) -> None:
        if self.options.encoding is None and self.encoding == _WESTERN and (found := _GARBLED.search("".join(top))):
            warn(
                tr(
                    "{source} is read as {encoding}, which gives text such as {example}. If that is garbled, name its "
                    "{option.encoding}, such as gb18030 for Chinese.",
                    source=self.source,
                    encoding=_WESTERN,
                    example=quoted(found[0]),
                )
            )

    def _advice(self, names: list[str]) -> str | None:
        """What to try if a column is not found among these names, when they hint at a wrong guess of ours."""
        if len(names) == 1:
            return tr("The file was read as one column; if it has more, name its {option.separator}.")
        if self.encoding in ("gb18030", _WESTERN) and not "".join(names).isascii():
            return tr(
                "The file was read as {encoding}; if those names are garbled, name its {option.encoding}.",
                encoding=self.encoding,
            )
        return None
