"""The confidence interval of a rate."""

import numpy as np

from penjing.arrays import Floats


def wilson_interval(rates: Floats, n_rows: Floats, standard_errors: float) -> tuple[Floats, Floats]:
    """The ends of Wilson's score interval. Unlike the normal approximation, it suits few rows and rates near 0."""
    spread = standard_errors**2 / n_rows
    centre, half_width = rates + spread / 2, np.sqrt(spread * rates * (1 - rates) + spread**2 / 4)
    low, high = (centre - half_width) / (1 + spread), (centre + half_width) / (1 + spread)
    # At a rate of 0 or 1, rounding error could leave the rate outside its own interval.
    return low.clip(0, rates), high.clip(rates, 1)
