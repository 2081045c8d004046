"""Read and check a table's sample weights."""

import numpy as np

from penjing import limits
from penjing.arrays import Floats, Mask
from penjing.errors import Error, quoted
from penjing.messages import tr
from penjing.readers.raw import RawColumn
from penjing.tables.infer import TypeInferrer


def read_weights(inferrer: TypeInferrer, name: str, raw: RawColumn, used: Mask) -> Floats:
    """Every row's weight. Only those of the `used` rows are checked."""
    if raw.data.dtype == bool:
        return raw.data.astype(float)
    column, weights = inferrer.encode(name, raw)
    if column.kind != "number":
        raise Error(tr("The weights in {name} must be numbers.", name=quoted(name)))
    valid = (weights == 0) | ((weights >= limits.SMALLEST_WEIGHT) & (weights <= limits.LARGEST_WEIGHT))
    if len(invalid := np.flatnonzero(used & ~valid)):
        raise Error(
            tr(
                "{finding} A weight in {option.sample_weight} counts rows: it is 0, or from {least:g} to {most:g}.",
                finding=_invalid_weight(inferrer.table.place_of(invalid[0]), weights[invalid[0]]),
                least=limits.SMALLEST_WEIGHT,
                most=limits.LARGEST_WEIGHT,
            )
        )
    if not weights[used].any():
        raise Error(tr("Every weight in {option.sample_weight} is zero, which leaves no rows."))
    return weights


def _invalid_weight(row: str, weight: float) -> str:
    if np.isnan(weight):
        return tr("The weight of {row} is missing.", row=row)
    if weight < 0:
        return tr("The weight of {row} is negative ({weight:g}).", row=row, weight=weight)
    return tr("The weight of {row} is {weight:g}.", row=row, weight=weight)
