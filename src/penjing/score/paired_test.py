"""Test whether two learners that were scored on the same folds differ by more than chance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from penjing.kernels.records import TOLERANCE


@dataclass(frozen=True)
class PairedTest:
    """Nadeau and Bengio's (2003) corrected paired t-test of one entry of a comparison against the first.

    Attributes
    ----------
    against
        The name of the first entry.
    folds
        The number of folds on which both have a score. The others are left out.
    difference
        The mean over those folds of this entry's score less the first's, or None if there are none.
    statistic, df, p_value
        The t statistic, its degrees of freedom, and the two-sided p-value. If the scores agree on every fold, the
        p-value is 1. All three are None if there are fewer than two folds, or if every fold has the same difference
        other than 0, because there is then no estimate of how much the difference varies.
    """

    against: str
    folds: int
    difference: float | None = None
    statistic: float | None = None
    df: int | None = None
    p_value: float | None = None


def paired_test(
    scores: Sequence[float | None], first_scores: Sequence[float | None], against: str, test_to_training: float
) -> PairedTest:
    """Test each fold's score against the first entry's. `test_to_training` is the ratio of a fold's two parts' rows.

    The folds' training rows overlap, so their differences are correlated, and the usual test finds too many effects.
    The correction adds that ratio to the usual factor 1/k on the variance.
    """
    # An undefined score becomes NaN.
    pairs = np.array([scores, first_scores], float)
    pairs = pairs[:, np.isfinite(pairs).all(axis=0)]
    if not (k := pairs.shape[1]):
        return PairedTest(against, 0)
    rounding_error, differences = TOLERANCE * np.abs(pairs).max(axis=0), pairs[0] - pairs[1]
    differences[np.abs(differences) <= rounding_error] = 0
    mean = float(differences.mean())
    if k > 1 and not differences.any():
        return PairedTest(against, k, difference=0.0, statistic=0.0, df=k - 1, p_value=1.0)
    if np.ptp(differences) <= rounding_error.max():
        return PairedTest(against, k, mean)

    from scipy.special import stdtr

    statistic = mean / math.sqrt((1 / k + test_to_training) * differences.var(ddof=1))
    return PairedTest(against, k, mean, statistic, k - 1, float(2 * stdtr(k - 1, -abs(statistic))))
