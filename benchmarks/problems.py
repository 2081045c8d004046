"""The tables that are timed. Each has further rows, from the same source, to score on."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification, make_friedman1
from sklearn.metrics import accuracy_score, r2_score

ROWS = 200_000
TEST_ROWS = 50_000
ADULT = Path(__file__).parents[2] / "shared" / "reference" / "data" / "adult.csv"


@dataclass(frozen=True, eq=False)
class Problem:
    """Rows to fit and rows to score."""

    X: Any
    y: Any
    test_X: Any
    test_y: Any
    regression: bool = False
    weights: Any = None

    def score(self, predicted: Any) -> float:
        """Accuracy or R² on the test rows."""
        return (r2_score if self.regression else accuracy_score)(self.test_y, predicted)


def _parted(X: Any, y: Any, regression: bool = False) -> Problem:
    return Problem(X[:-TEST_ROWS], y[:-TEST_ROWS], X[-TEST_ROWS:], y[-TEST_ROWS:], regression)


@cache
def classes(n_classes: int = 2, rows: int = ROWS) -> Problem:
    """20 float columns, 10 of them informative, with 5% of labels drawn at random."""
    shape = rows + TEST_ROWS, 20
    return _parted(*make_classification(*shape, n_informative=10, n_classes=n_classes, flip_y=0.05, random_state=0))


def friedman(rows: int = ROWS) -> Problem:
    """Friedman's first regression problem."""
    return _parted(*make_friedman1(rows + TEST_ROWS, 20, random_state=0), regression=True)


def weighted() -> Problem:
    """Two classes, with weights from 0.5 to 2."""
    return replace(classes(), weights=np.random.default_rng(0).uniform(0.5, 2, ROWS))


def eight_values() -> Problem:
    """Two classes, with each column cut at its octiles."""
    plain = classes()
    edges = np.quantile(plain.X, np.arange(1, 8) / 8, axis=0)
    X, test_X = ((rows[:, None] > edges).sum(axis=1).astype(float) for rows in (plain.X, plain.test_X))
    return replace(plain, X=X, test_X=test_X)


def adult() -> Problem:
    """The census table as pandas reads it. It is scored on its own rows."""
    frame = pd.read_csv(ADULT)
    income = frame.pop("income")
    return Problem(frame, income, frame, income)


def mixed(rows: int) -> pd.DataFrame:
    """A table of loans with 10 columns: three of floats, two of integers, three of text, dates, and a rare event."""
    rng = np.random.default_rng(0)
    income, ratio, age = rng.lognormal(10, 0.6, rows), rng.random(rows), rng.integers(18, 80, rows)
    grade, score = rng.integers(0, 7, rows), rng.normal(size=rows)
    risk = grade / 3 + 2 * ratio * (age < 35) - np.log(income / 22_000) + score / 2 + rng.logistic(size=rows)
    return pd.DataFrame(
        {
            "income": np.where(rng.random(rows) < 0.05, np.nan, income.round(2)),
            "ratio": ratio.round(6),
            "score": score,
            "age": age,
            "amount": rng.integers(500, 40_000, rows),
            "grade": np.array(list("ABCDEFG"))[grade],
            "purpose": rng.choice(["car", "home", "debt, other", "study", "travel"], rows),
            "town": np.char.add("town ", rng.integers(0, 50, rows).astype(str)),
            "opened": np.datetime64("2015-01-01") + rng.integers(0, 3650, rows),
            "target": np.where(risk > 4, "bad", "good"),
        }
    )
