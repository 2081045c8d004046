"""The records of records.pxd as NumPy sees them. Compiling this file also exports that file's constants."""

import numpy as np

TOLERANCE = tolerance()  # noqa: F821
SPLIT = np.dtype(
    [(name, "f8") for name in ("threshold", "gain", "intrinsic_value")]
    + [(name, "i4") for name in ("column", "first", "last", "rest", "missing", "branches", "kind")]
    + [("flipped", "i1"), ("learned", "i1"), ("chosen_by", "i2")]
)
COLUMN_SEARCH = np.dtype([(name, "i4") for name in ("method", "n_codes", "has_missing", "has_ties")] + [("day", "f8")])
BLANK_SPLIT = np.array(tuple(dict(no_split(0))[name] for name in SPLIT.names), SPLIT)  # noqa: F821
