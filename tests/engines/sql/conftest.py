"""Fixtures for the DuckDB tests."""

import duckdb
import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def connection():
    with duckdb.connect(config={"threads": 1}) as opened:
        yield opened


@pytest.fixture(scope="session")
def long_frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"even": rng.normal(size=20_000), "skewed": rng.lognormal(0, 4, 20_000)})
    frame["rare"] = np.where(rng.random(20_000) < 0.995, 0, rng.normal(size=20_000))
    frame["few"], frame["day"] = rng.integers(0, 16, 20_000), rng.integers(0, 999, 20_000).astype("M8[D]")
    frame.loc[:50, "even"], frame.loc[60:90, "even"], frame.loc[100:400, "skewed"] = np.inf, -np.inf, np.nan
    signal = frame["even"].clip(-2, 2) + (frame["skewed"] > 30) + frame["rare"] * 9 + frame["day"].dt.year % 2
    return frame.assign(y=signal + frame["few"] / 9 + rng.normal(0, 0.3, 20_000) > 1.5)
