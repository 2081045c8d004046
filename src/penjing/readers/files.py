"""Open a file or a stream, and pass its content to the reader of its format."""

import io
import os
import re
import shutil
import sys
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from penjing.errors import Error, quoted, warn
from penjing.input_files import database_named
from penjing.messages import Option, tr
from penjing.options import ReadingOptions
from penjing.readers.arff import is_arff, read_arff
from penjing.readers.cells import SEPARATORS
from penjing.readers.formats import not_read
from penjing.readers.header import ExpectedColumns
from penjing.readers.header_warnings import warn_of_unused_row_options
from penjing.readers.raw import RawTable
from penjing.readers.stat_files import read_stat_file
from penjing.readers.unpacking import READ_ERRORS, Content, content_of
from penjing.readers.unreadable import unreadable
from penjing.readers.workbook import read_workbook

# Without ASCII in the list, chardet calls plain text cp1252, and UTF-8 further down would be misread.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "gb18030", "big5", "cp932", "cp949", "cp1252")
BYTES_TO_DETECT = 1 << 25
# Enough lines to get past the comments before an ARFF file's first declaration.
LINES_TO_INSPECT = 10_000


class TableFile:
    """A file that can be read more than once. A stream, a pipe or standard input ('-') is copied to a temporary file.

    `source` is what messages call the file. `encoding` is the one given, or the one detected by the first read.
    """

    def __init__(
        self, file: str | os.PathLike[str] | IO[Any], options: ReadingOptions, expected: ExpectedColumns
    ) -> None:
        self.options, self.expected = options, expected
        self.encoding = options.encoding
        is_path = isinstance(file, str | os.PathLike)
        name = os.fspath(file) if isinstance(file, str | os.PathLike) else getattr(file, "name", None)
        self.source = name if isinstance(name, str) else tr("the stream")
        try:
            self.path = self._path_of(self.source) if is_path else self._copy_of_stream(file)
        except Error:
            raise
        except (*READ_ERRORS, ValueError) as error:
            raise unreadable(self.source, error) from None

    def _path_of(self, name: str) -> Path:
        if database_named(name):
            raise Error(
                tr(
                    "{path} is a DuckDB database. To fit or score on it, set {option.engine:duckdb}. Where there is no "
                    "such option, copy the table to Parquet, or in Python pass a DuckDB relation.",
                    path=name,
                )
            )
        if name == "-":
            self.source = tr("standard input")
            return self._spooled(sys.stdin.buffer)
        path = Path(os.path.expanduser(name))
        if "\n" in name and not os.path.exists(path):
            raise Error(tr("Text is taken for a file's name. To read it as a table, pass `io.StringIO(text)`."))
        if path.is_file():
            return path
        with path.open("rb") as pipe:
            return self._spooled(pipe)

    def _copy_of_stream(self, stream: Any) -> Path:
        """Copy the rest of a user's stream. If it can seek, it is left where it was, to be passed again."""
        start = None
        # A pipe cannot tell where it is, and nor can a text file that is being iterated over.
        with suppress(OSError):
            start = stream.tell() if stream.seekable() else None
        if is_text := isinstance(stream.read(0), str):
            self.encoding = "utf-8"
        path = self._spooled(stream, is_text=is_text)
        if start is not None:
            stream.seek(start)
        return path

    def _spooled(self, stream: IO[Any], *, is_text: bool = False) -> Path:
        """Copy a stream to a temporary file, which lasts as long as this object."""
        mode: dict[str, Any] = {"mode": "w", "encoding": "utf-8", "newline": ""} if is_text else {}
        with tempfile.NamedTemporaryFile(prefix="penjing-", delete=False, **mode) as copy:
            weakref.finalize(self, Path(copy.name).unlink, missing_ok=True)
            shutil.copyfileobj(stream, copy)
        return Path(copy.name)

    def read(self) -> RawTable:
        """Read the whole table."""
        (table,) = self.chunks(None)
        return table

    def chunks(self, chunk_rows: int | None) -> Iterator[RawTable]:
        """Yield the table in chunks of about this many rows. Only delimited text and Parquet come in more than one."""
        try:
            with content_of(self.path, self.source) as content:
                if self.options.sheet is not None and content.format != "workbook":
                    raise Error(tr("{option.sheet} is given, but {source} is not a workbook.", source=self.source))
                read = self._read_text if content.format == "text" else self._read_binary
                yield from read(content, chunk_rows)
        except UnicodeError as error:
            raise Error(
                tr(
                    "{source} is not {encoding} text ({cause}). Name its encoding with {option.encoding}.",
                    source=self.source,
                    encoding=self.encoding,
                    cause=str(getattr(error, "reason", error)),
                )
            ) from None
        except READ_ERRORS as error:
            raise unreadable(self.source, error) from None

    def _read_binary(self, content: Content, chunk_rows: int | None) -> Iterator[RawTable]:
        path = self._spooled(content.stream) if content.packing else self.path
        if content.format == "workbook":
            yield read_workbook(path, self.source, self.options, self.expected)
            return
        warn_of_unused_row_options(self.options, self.source)
        if content.format == "Parquet":
            from penjing.readers.parquet import read_parquet

            yield from read_parquet(path, self.source, chunk_rows)
        else:
            missing = self.expected.missing_texts(self.options)
            yield read_stat_file(path, self.source, content.format, self.options.encoding, missing)

    def _read_text(self, content: Content, chunk_rows: int | None) -> Iterator[RawTable]:
        """Read ARFF or delimited text."""
        from penjing.readers.delimited import read_delimited

        if self.encoding is None:
            self.encoding = self._detect_encoding(content.stream.read(BYTES_TO_DETECT))
            content.stream.seek(0)
        with io.TextIOWrapper(content.stream, self.encoding, newline="") as text:
            # Files that were joined end to end have a byte order mark at the start of each.
            unmarked = (line.removeprefix("\ufeff") for line in text)
            top = list(islice(unmarked, LINES_TO_INSPECT))
            if is_arff(top):
                warn_of_unused_row_options(self.options, self.source)
                table = read_arff(chain(top, unmarked), self.source)
                table.remarks.append(self.encoding)
                yield table
                return
            del top
            for table in read_delimited(text, self.source, self.options, self.expected, chunk_rows):
                table.remarks.insert(0, self.encoding)
                yield table

    def _detect_encoding(self, start: bytes) -> str:
        """The encoding that chardet names. Only Unicode's can be told for sure, so any other is called a guess."""
        import chardet

        found = chardet.detect(start, max_bytes=BYTES_TO_DETECT, include_encodings=ENCODINGS)
        if found["encoding"] is None and found["mime_type"] != "application/octet-stream":
            raise not_read(self.source, str(found["mime_type"]))
        if found["encoding"] is None:
            raise Error(
                tr(
                    "{source} is not text, or a table in a format that penjing knows. "
                    "If it is text, name its {option.encoding}.",
                    source=self.source,
                )
            )
        encoding = found["encoding"].lower().replace("ascii", "utf-8")
        if not encoding.startswith("utf"):
            cells = re.finditer(rf"[^{SEPARATORS}\r\n]+", start.decode(encoding, "replace"))
            warn(
                tr(
                    "The encoding of {source} is a guess: {encoding}, which gives text such as {example}. "
                    "If that is garbled, name its {option.encoding}; to confirm, set {guess}.",
                    source=self.source,
                    encoding=encoding,
                    example=quoted(next((cell[0] for cell in cells if not cell[0].isascii()), "")),
                    guess=Option("encoding", encoding),
                )
            )
        return encoding
