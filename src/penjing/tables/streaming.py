"""Encode a large file piece by piece, with one spelling per column from its first row to its last."""

from collections.abc import Iterator
from functools import partial

from penjing.errors import Error, quoted
from penjing.tables.encoding import Encoder
from penjing.tables.files import TableFile
from penjing.tables.raw import RawTable
from penjing.tables.readings import Reading
from penjing.tree.loss import Floats
from penjing.tree.schema import Column

ROWS_AT_ONCE = 20_000


class Stream:
    """A file's pieces, each with its encoded rows. `spellings` holds what has been settled so far, by column."""

    def __init__(self, file: TableFile, encoder: Encoder) -> None:
        self.file, self.encoder = file, encoder
        self.spellings: dict[str, str | None] = {}

    def __iter__(self) -> Iterator[tuple[RawTable, Floats]]:
        for table in self.file.pieces(ROWS_AT_ONCE):
            yield table, self.encoder.encode(table, spelling_of=partial(self._spelling_of, table))

    def _spelling_of(self, piece: RawTable, column: Column, position: int, reading: Reading) -> str | None:
        spelling = self.spellings.get(column.name) or reading.proof
        if spelling is None and reading.doubt is not None:
            # A later row may settle what this piece leaves open.
            pieces = self.file.pieces(ROWS_AT_ONCE)
            proofs = (self.encoder.reading(table, column, table.column(position))[0].proof for table in pieces)
            spelling = next(filter(None, proofs), None) or self.encoder.settle(piece, column, reading)
        if spelling is not None and spelling not in reading.values:
            raise Error(
                f"Column {quoted(column.name)} of {self.file.source} spells its {column.kind}s in two ways. "
                "Write them one way."
            )
        self.spellings[column.name] = spelling
        return spelling
