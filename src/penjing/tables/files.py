"""Open a file of any of the formats that penjing reads. Libraries decode and split it."""

import glob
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

from penjing.errors import Error, quoted, suggestion, warn
from penjing.options import ReadingOptions
from penjing.tables import delimited
from penjing.tables.arff import is_arff, read_arff
from penjing.tables.grid import ROWS_TO_SURVEY, Needs, find_header, tables_from
from penjing.tables.raw import RawColumn, RawTable, Row, column_of, shown_whole, unique_names

# Without ASCII in the list, chardet calls plain text cp1252, and UTF-8 further down would be misread.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252")
BYTES_TO_DETECT = 1 << 25
LINES_OF_COMMENTS = 10_000  # Before an ARFF file's first declaration.
_WESTERN = "windows-1252"
# No Western word is all accents and signs, but a Chinese or Russian one read as Western is.
_GARBLED = re.compile(r"(?<![A-Za-z\xa1-\xff])([\xb0-\xf7][\xa1-\xfe])+(?![A-Za-z\xa1-\xff])")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class TableFile:
    """A file that can be read more than once. Standard input ('-') and pipes are first copied to a temporary file."""

    def __init__(self, path: str | os.PathLike[str], options: ReadingOptions, needs: Needs) -> None:
        self.options, self.needs = options, needs
        self.source, self.path = os.fspath(path), Path(os.path.expanduser(path))
        self.encoding = options.encoding
        try:
            if self.source == "-":
                self.source = "standard input"
                self._spool(sys.stdin.buffer)
            elif not self.path.is_file():
                with self.path.open("rb") as stream:
                    self._spool(stream)
        except (OSError, ValueError) as error:
            raise self._unreadable(error) from None

    def _spool(self, stream: IO[bytes]) -> None:
        with tempfile.NamedTemporaryFile(prefix="penjing-", delete=False) as copy:
            self.path = Path(copy.name)
            weakref.finalize(self, self.path.unlink, missing_ok=True)
            shutil.copyfileobj(stream, copy)

    def _unreadable(self, error: BaseException) -> Error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        return Error(f"Cannot read {self.source[:200]}: {cause.rstrip('.')}.")

    def whole(self) -> RawTable:
        """The file's table."""
        (table,) = self.pieces(None)
        return table

    def pieces(self, rows_at_once: int | None) -> Iterator[RawTable]:
        """The file's table, in pieces if it is delimited text or Parquet."""
        try:
            with self.path.open("rb") as file:
                magic = file.read(4)
            if self.options.sheet is not None and magic not in _WORKBOOKS:
                raise Error(f"sheet is given, but {self.source} is not a workbook.")
            if magic in _WORKBOOKS:
                yield self._workbook()
            elif magic == b"PAR1":
                yield from self._parquet(rows_at_once)
            else:
                with gzip.open(self.path) if magic[:2] == b"\x1f\x8b" else self.path.open("rb") as file:
                    yield from self._text(file, rows_at_once)
        except UnicodeError as error:
            raise Error(
                f"{self.source} is not {self.encoding} text ({getattr(error, 'reason', error)}). "
                "Name its encoding with `encoding`."
            ) from None
        except (OSError, EOFError, zlib.error) as error:
            raise self._unreadable(error) from None

    def _text(self, file: Any, rows_at_once: int | None) -> Iterator[RawTable]:
        if self.encoding is None:
            import chardet

            found = chardet.detect(file.read(BYTES_TO_DETECT), max_bytes=BYTES_TO_DETECT, include_encodings=ENCODINGS)
            if found["encoding"] is None:
                raise Error(f"{self.source} is not text, a workbook or Parquet. If it is text, name its `encoding`.")
            self.encoding = found["encoding"].lower().replace("ascii", "utf-8")
            file.seek(0)
        with io.TextIOWrapper(file, self.encoding, newline="") as text:
            # Files that were joined end to end have a byte order mark at the start of each.
            unmarked = (line.removeprefix("\ufeff") for line in text)
            top = list(islice(unmarked, LINES_OF_COMMENTS))
            lines = chain(top, unmarked)
            self._doubt_encoding(top)
            if is_arff(top):
                table = read_arff(lines, self.source)
                table.remarks.append(self.encoding)
                yield table
                return
            separator, rows = delimited.split(lines, self.source, self.options, self.needs)
            for table in tables_from(rows, self.source, self.options, self.needs, rows_at_once):
                table.separator = separator
                table.remarks[:0] = [self.encoding, *([f"separator {separator!r}"] if separator != "," else [])]
                table.advice = self._advice(table.names)
                yield table

    def _doubt_encoding(self, top: list[str]) -> None:
        if self.options.encoding is None and self.encoding == _WESTERN and (found := _GARBLED.search("".join(top))):
            warn(
                f"{self.source} is read as {_WESTERN}, which gives text such as {quoted(found[0])}. If that is "
                "garbled, name its `encoding`, such as gb18030 for Chinese."
            )

    def _advice(self, names: list[str]) -> str:
        if len(names) == 1:
            return " The file was read as one column; if it has more, name its `separator`."
        if self.encoding in ("gb18030", _WESTERN) and not "".join(names).isascii():
            return f" The file was read as {self.encoding}; if those names are garbled, name its `encoding`."
        return ""

    def _workbook(self) -> RawTable:
        import python_calamine as calamine

        try:
            with self.path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
                names, sheet = book.sheet_names, self.options.sheet
                if sheet is not None and sheet not in names:
                    raise Error(f"No sheet named {quoted(sheet)} in {self.source}. {suggestion(sheet, names)}")
                visible = [s.name for s in book.sheets_metadata if s.visible == calamine.SheetVisibleEnum.Visible]
                sheets = {name: _sheet_rows(book.get_sheet_by_name(name)) for name in ([sheet] if sheet else visible)}
        except calamine.CalamineError as error:
            raise self._unreadable(error) from None

        def header_of(name: str, needs: Needs) -> list[Any]:
            rows = sheets[name][: ROWS_TO_SURVEY + (self.options.header_row or 0)]
            place = find_header(rows, needs, self.options.header_row)
            return [] if place is None else rows[place][1]

        # A sheet that lists the columns, one to a row, has the names too, but not in its first full row.
        fitting = (
            [name for name in sheets if self.needs.met_by(header_of(name, Needs()))]
            or [name for name in sheets if self.needs.met_by(header_of(name, self.needs))]
            or [name for name in sheets if sheets[name]]
        )
        if not fitting:
            raise Error(f"{self.source} is empty.")
        if len(fitting) > 1:
            warn(
                f"Sheet {quoted(fitting[0])} of {self.source} is read, though {quoted(fitting[1])} fits too. "
                "Choose with `sheet`."
            )
        (table,) = tables_from(iter(sheets[fitting[0]]), self.source, self.options, self.needs, None)
        table.remarks.insert(0, f"sheet {quoted(fitting[0])}")
        return table

    def _parquet(self, rows_at_once: int | None) -> Iterator[RawTable]:
        import duckdb

        try:
            with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
                table: Any = connection.read_parquet(glob.escape(str(self.path.absolute())), hive_partitioning=False)
                names = unique_names(table.columns, self.source)
                # Python can take a zoned moment from DuckDB only through pytz, so take it in UTC with no zone.
                zoned = [str(kind) == "TIMESTAMP WITH TIME ZONE" for kind in table.types]
                table = table.select(
                    ", ".join(
                        f"make_timestamp(epoch_us(#{j})) AS c{j}" if z else f"#{j} AS c{j}"
                        for j, z in enumerate(zoned, 1)
                    )
                )
                rows = table.fetchmany(rows_at_once) if rows_at_once else table.fetchall()
                while True:
                    yield _of_rows(names, rows, self.source)
                    if not rows_at_once or not (rows := table.fetchmany(rows_at_once)):
                        return
        except duckdb.Error as error:
            raise self._unreadable(error) from None


def _of_rows(names: list[str], rows: list[Any], source: str) -> RawTable:
    def column(j: int) -> RawColumn:
        return column_of([row[j] for row in rows], names[j])

    return RawTable(names, len(rows), column, source=source, rows=rows, remarks=["Parquet"])


def _sheet_rows(sheet: Any) -> list[Row]:
    """A sheet's rows. A cell that is merged down a column stands in each of its rows."""
    rows = list(map(shown_whole, sheet.to_python()))
    if not rows:
        return []
    first_row, first_column = sheet.start
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        j = left - first_column
        if left == right and top >= first_row and 0 <= j < len(rows[0]):
            for cells in rows[top - first_row + 1 : bottom - first_row + 1]:
                cells[j] = rows[top - first_row][j]
    return list(enumerate(rows, first_row + 1))
