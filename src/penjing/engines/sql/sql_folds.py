"""Draw folds and hold-outs inside an engine, by hashing each row's number `i`."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from penjing.engines.sql.backend import HASH_RANGE, double_literal
from penjing.engines.sql.node_rows import SqlRows

# Picks some rows, or a part of each row's count.
SqlFilter = Callable[[SqlRows], SqlRows]

# The most random numbers that are drawn for one row of a table of counts.
MAX_DRAWS = 8


@dataclass(frozen=True)
class RowDraw:
    """Gives each row a random number, which decides its fold. `salt` is SQL that makes this draw differ from others."""

    rows: SqlRows
    salt: str

    @property
    def _number(self) -> str:
        return self.rows.backend.hash_of(f"i, {self.salt}")

    @staticmethod
    def _either_side(is_test: str) -> tuple[SqlFilter, SqlFilter]:
        return lambda rows: rows.where(f"NOT ({is_test})"), lambda rows: rows.where(is_test)

    def hold_out(self, share: float) -> tuple[SqlFilter, SqlFilter]:
        """Hold out each row independently, with the probability `share`."""
        return self._either_side(f"{self._number} < {int(share * HASH_RANGE)}")

    def folds(self, count: int) -> list[tuple[SqlFilter, SqlFilter]]:
        """The training rows and test rows of each fold that has any test rows."""
        fold = f"{self._number} % {min(count, HASH_RANGE)}"
        (filled,) = self.rows.backend.fetch_columns(self.rows.query.select(f"DISTINCT {fold}"))
        return [self._either_side(f"{fold} = {k}") for k in sorted(filled.tolist())]


@dataclass(frozen=True)
class CountDraw:
    """Shares out each row's count as that many rows would be. `unit` is the SQL for the weight of one of them."""

    rows: SqlRows
    salt: str
    unit: str

    @property
    def _count(self) -> str:
        return f"round(w / {self.unit})"

    def _count_below(self, share: float) -> str:
        """How many of a row's count have a random number below a share of the range.

        Each of the first few has a number of its own. For a larger count their deviation from the expected share is
        scaled up, which gives the result the mean and the variance of the binomial distribution.
        """
        count, hash_of = self._count, self.rows.backend.hash_of
        drawn = " + ".join(
            f"CAST({k} < {count} AND {hash_of(f'i, {self.salt}, {k}')} < {int(share * HASH_RANGE)} AS INT)"
            for k in range(MAX_DRAWS)
        )
        p, n_drawn = double_literal(share), f"least({count}, {MAX_DRAWS})"
        return f"round({count} * {p} + ({drawn} - {n_drawn} * {p}) * sqrt({count} / {n_drawn}))"

    def _keeping(self, count: str) -> SqlFilter:
        def keep(rows: SqlRows) -> SqlRows:
            query = rows.query.select(f"i, {rows.target_and_features}, {self.unit} * ({count}) AS w")
            return replace(rows, query=query).where("w > 0")

        return keep

    def _either_side(self, low: float, high: float) -> tuple[SqlFilter, SqlFilter]:
        tested = f"{self._count_below(high)} - {self._count_below(low)}"
        return self._keeping(f"{self._count} - ({tested})"), self._keeping(tested)

    def hold_out(self, share: float) -> tuple[SqlFilter, SqlFilter]:
        """Hold out about this share of each count."""
        return self._either_side(0, share)

    def folds(self, count: int) -> list[tuple[SqlFilter, SqlFilter]]:
        """The training rows and test rows of each fold that has any test rows."""
        every = [self._either_side(k / count, (k + 1) / count) for k in range(count)]
        return [fold for fold in every if self.rows.backend.count_rows(fold[1](self.rows).query)]
