"""Encode a large file in chunks, with one spelling for each column from its first row to its last."""

from collections.abc import Iterator
from functools import partial

from penjing.arrays import Floats
from penjing.column import Column
from penjing.errors import Error, quoted
from penjing.messages import tr
from penjing.readers.files import TableFile
from penjing.readers.raw import RawTable
from penjing.tables.encoder import Encoder
from penjing.tables.locale import ParsedCells, kind_in_plural

# A chunk has up to this many rows, and about this many cells if the file is as wide as the training table was.
ROWS_AT_ONCE, CELLS_AT_ONCE = 100_000, 4_000_000


class Stream:
    """A file's chunks, each with its encoded rows. `spellings` holds those chosen so far, by the column's name."""

    def __init__(self, file: TableFile, encoder: Encoder) -> None:
        self.file, self.encoder = file, encoder
        self.chunk_rows = min(ROWS_AT_ONCE, 1 + CELLS_AT_ONCE // max(1, len(encoder.schema.inputs)))
        self.spellings: dict[str, str | None] = {}

    def __iter__(self) -> Iterator[tuple[RawTable, Floats]]:
        counts = self.encoder.new_counts()
        for chunk in self.file.chunks(self.chunk_rows):
            values = self.encoder.encode(chunk, spelling_of=partial(self._spelling_of, chunk))
            self.encoder.count(counts, chunk, values)
            yield chunk, values
        for own in counts.values():
            own.warn(self.file.source)

    def _spelling_of(self, chunk: RawTable, column: Column, position: int, parsed: ParsedCells) -> str | None:
        spelling = self.spellings.get(column.name) or parsed.proven_spelling
        if spelling is None and parsed.ambiguous_cell is not None:
            spelling = self._proven_anywhere(column, position) or self.encoder.choose_spelling(chunk, column, parsed)
        if spelling is not None and spelling not in parsed.by_spelling:
            raise Error(
                tr(
                    "Column {name} of {source} spells its {values} in two ways. Write them one way.",
                    name=quoted(column.name),
                    source=self.file.source,
                    values=kind_in_plural(column.kind),
                )
            )
        self.spellings[column.name] = spelling
        return spelling

    def _proven_anywhere(self, column: Column, position: int) -> str | None:
        """Read the file again, as far as the first chunk that proves the column's spelling."""
        for chunk in self.file.chunks(self.chunk_rows):
            if spelling := self.encoder.parse(chunk, column, chunk.column(position)).parsed.proven_spelling:
                return spelling
        return None
