"""Sum over rows in an engine, whether or not they have weights."""

from dataclasses import dataclass

from penjing.engines.sql.backend import Array, Backend, Query
from penjing.tree.schema import Schema


@dataclass(frozen=True)
class WeightedRows:
    """Rows with their target as `y`. If they are `weighted` their weight is `w`, and otherwise each weighs 1."""

    backend: Backend
    schema: Schema
    query: Query
    weighted: bool

    def term(self, factor: str = "") -> str:
        """The SQL for a row's weight, times a factor if one is given."""
        if not self.weighted:
            return factor or "1"
        return f"w * {factor}" if factor else "w"

    def total(self, factor: str = "") -> str:
        """The SQL for the sum of that term over the rows."""
        return f"sum({self.term(factor)})" if self.weighted or factor else "count(*)"

    def row_weight(self) -> float | None:
        """What `Rows.row_weight` is for rows in memory."""
        if not self.weighted:
            return None
        ((fraction, weight),) = self.backend.fetch_rows(self.query.select("max(w - floor(w)), sum(w * w) / sum(w)"))
        return float(weight) if fraction else None

    def aggregate(self, columns: str, *, by: str) -> list[Array]:
        """Group the rows, and fetch some keys and aggregates of the groups."""
        return self.backend.fetch_columns(self.query.select(columns, f"GROUP BY {by}"))
