import pytest
from table_files import fit

import penjing


def test_a_note_in_the_margin_far_down_is_left_out_with_a_warning(write):
    with pytest.warns(penjing.DataWarning, match="Row 302 .* right of the last named column"):
        assert fit(write("x,y,\n" + "1,a,\n" * 300 + "2,b,check\n"), "y").root.weight == 301


def test_rows_of_empty_cells_are_predicted_when_they_can_be_meant(write):
    tree = penjing.fit({"x": [1, 2, None], "z": [0, 0, 0]}, ["a", "b", "c"], algorithm="cart")
    assert tree.predict(write("x\n1\n\n2\n\n")).tolist() == ["a", "c", "b"]
    assert tree.predict(write("x,z\n1,0\n\n,\n")).tolist() == ["a", "c"]
    assert tree.predict(write("id,x\n7,1\n,\n8,\n")).tolist() == ["a", "c"]
