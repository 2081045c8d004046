"""The population stability index (PSI), which measures how far rows have moved among a tree's leaves."""

import numpy as np

from penjing.arrays import Floats

# An empty leaf would make the index infinite, so by convention it counts as having this share.
EMPTY_SHARE = 1e-4
# The usual rule of thumb: an index from the first of these up is a moderate shift, and from the second a large one.
MODERATE_SHIFT, LARGE_SHIFT = 0.1, 0.25


def psi_terms(then: Floats, now: Floats) -> Floats:
    """What each leaf adds to the index, given its two shares of the rows: (now - then) ln(now / then)."""
    floor = np.where(then + now > 0, np.minimum(EMPTY_SHARE, then + now), 1)
    then, now = np.where(then > 0, then, floor), np.where(now > 0, now, floor)
    return (now - then) * np.log(now / then)


def psi_by_chance(n_leaves: int, size_then: float, size_now: float) -> float:
    """The index that two samples of one population stay below 95% of the time, by its chi-square approximation."""
    from scipy.special import chdtri

    return float(chdtri(n_leaves - 1, 0.05) * (1 / size_then + 1 / size_now)) if n_leaves > 1 else 0.0
