"""Columns that arrive already typed as NumPy's datetime64."""

import numpy as np
from numpy.typing import NDArray

from penjing.arrays import Floats
from penjing.column import DAY, ColumnKind


def datetime64_kind(data: NDArray[np.datetime64]) -> ColumnKind:
    """A column holds dates if all its values fall at midnight, and otherwise datetimes."""
    return "date" if ((data == data.astype("M8[D]")) | np.isnat(data)).all() else "datetime"


def encode_datetime64(data: NDArray[np.datetime64], kind: ColumnKind) -> Floats:
    """Encode the values as days since 1970 for a date column, and as microseconds for a datetime column."""
    microseconds = data.astype("M8[us]").view(np.int64)
    return np.where(np.isnat(data), np.nan, microseconds // DAY if kind == "date" else microseconds)
