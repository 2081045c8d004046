"""A file that would not fit in memory is refused before it is read."""

import numpy as np
import pandas as pd
import pytest
from engine_checks import SMALL

import penjing


def test_a_csv_file_too_large_for_memory_is_refused_before_it_is_read(tmp_path):
    pd.DataFrame(np.arange(60_000).reshape(-1, 3) % 7).add_prefix("x").to_csv(
        path := tmp_path / "t.csv.gz", index=False
    )
    with pytest.raises(penjing.Error, match=r"too large to read into memory.*engine='duckdb'"):
        penjing.fit(path, "x0", memory_limit="2MB")
    assert penjing.fit(path, "x0", memory_limit="0.5GiB", **SMALL).root.weight == 20_000
