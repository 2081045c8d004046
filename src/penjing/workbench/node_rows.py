"""The rows that reach a node, with their cells as the table has them: a page to look at, or all of them as CSV."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from penjing import progress
from penjing.api.prediction_text import csv_rows_of
from penjing.arrays import Floats, Indices
from penjing.edit.session import shares_reaching
from penjing.errors import Error
from penjing.messages import tr
from penjing.readers import arrow
from penjing.readers.cells import plain
from penjing.readers.raw import RawTable
from penjing.tables.output_names import unique_output_names
from penjing.views.format import percent, shown
from penjing.views.viewer.viewer_model import JsonObject
from penjing.workbench.work import Work

ROWS_PER_PAGE, MAX_COLUMNS_SHOWN, MAX_CELL_LENGTH = 50, 100, 80
CELLS_AT_ONCE = 1 << 20


def _cells(raw: RawTable, column: int, rows: Indices) -> Any:
    """Some cells of a column, in a list or an Arrow array."""
    written = raw.written(column)
    if len(written):
        return [written[row] for row in rows] if isinstance(written, Sequence) else written.take(arrow.from_numpy(rows))
    own = raw.column(column)
    if own.distinct is not None:
        return [own.distinct[code] for code in own.data[rows].tolist()]
    return [None if cell != cell else plain(cell) for cell in own.data[rows]]


def cell_texts(raw: RawTable, column: int, rows: Indices) -> list[str]:
    """Some cells of a column as the page shows them."""
    cells = _cells(raw, column, rows)
    texts = ("" if cell is None else shown(cell) for cell in (cells if isinstance(cells, list) else cells.to_pylist()))
    return [text if len(text) <= MAX_CELL_LENGTH else text[: MAX_CELL_LENGTH - 1] + "…" for text in texts]


def _rows_at(work: Work, node: int, held_out: bool) -> tuple[RawTable, Indices, Floats]:
    """A table, the positions in it of the rows that reach a node, and the share of each that does."""
    part, tree = work.start.holdout if held_out else work.start.training, work.step.tree
    if part is None:
        raise Error(tr("There is no hold-out."))
    shares = shares_reaching(tree, part.examples.values, tree.position_of(node))
    return part.raw, part.positions[shares > 0], shares[shares > 0]


def rows_tab(work: Work, node: int, held_out: bool, page: int) -> JsonObject:
    """One page of a node's rows. A row that is shared among several branches shows its share."""
    raw, rows, shares = _rows_at(work, node, held_out)
    first = max(page, 0) * ROWS_PER_PAGE
    window = slice(first, first + ROWS_PER_PAGE)
    numbers = np.asarray(raw.row_numbers)[rows[window]] if len(raw.row_numbers) else rows[window]
    columns: list[tuple[str, list[str]]] = [(tr("row"), [f"{number:,}" for number in numbers.tolist()])]
    if (shares < 1).any():
        columns.append((tr("share of the row"), list(map(percent, shares[window].tolist()))))
    columns += [(shown(name), cell_texts(raw, j, rows[window])) for j, name in enumerate(raw.names[:MAX_COLUMNS_SHOWN])]
    header, cells = zip(*columns, strict=True)
    parts = {"first": first + 1, "last": first + len(numbers), "count": len(rows)}
    return {
        "table": {"header": header, "rows": list(zip(*cells, strict=True)), "sides": "<" * len(header)},
        "count": tr("{first:,} to {last:,} of {count:,}", **parts) if len(numbers) else tr("no rows"),
        "hasMore": window.stop < len(rows),
        "notes": [tr("The download has every column.")] * (len(raw.names) > MAX_COLUMNS_SHOWN),
    }


def rows_as_csv(work: Work, node: int, held_out: bool) -> bytes:
    """Every row at a node, with every column. Excel needs the byte order mark to read it as UTF-8."""
    raw, rows, shares = _rows_at(work, node, held_out)
    added = unique_output_names(["share_of_row"], raw.names) if (shares < 1).any() else []
    pieces = ["\ufeff".encode(), csv_rows_of([[name] for name in (*raw.names, *added)], raw.separator)]
    at_once = 1 + CELLS_AT_ONCE // len(raw.names)
    for first in range(0, len(rows), at_once):
        progress.report(tr("writing"), first / len(rows))
        window = slice(first, first + at_once)
        columns = [_cells(raw, j, rows[window]) for j in range(len(raw.names))]
        pieces.append(csv_rows_of(columns + [shares[window].tolist()] * len(added), raw.separator))
    return b"".join(pieces)
