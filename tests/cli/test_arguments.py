import pytest

import penjing
from penjing.cli.arguments import table_named


def test_a_misspelt_built_in_table_gets_a_suggestion_and_a_path_stays_a_path():
    with pytest.raises(penjing.Error, match="Did you mean 'penguins'"):
        table_named("pengiuns")
    assert table_named("penguins.csv") == "penguins.csv"
