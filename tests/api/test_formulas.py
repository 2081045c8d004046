from collections import Counter

import pandas as pd
import pytest

import penjing
from penjing import formulas


@pytest.mark.parametrize("table", [Counter("aab"), pd.DataFrame({"y": list("aab")})])
def test_a_table_or_a_dict_of_counts_is_not_taken_for_its_keys(table):
    with pytest.raises(penjing.Error, match="one column"):
        formulas.entropy(table)


@pytest.mark.parametrize("threshold", ["1.5", float("nan")])
def test_a_threshold_must_be_a_number(threshold):
    with pytest.raises(penjing.Error, match="threshold must be a number"):
        formulas.gain([1, 2], ["a", "b"], threshold=threshold)
