from datetime import date

import pytest
from table_files import fit

import penjing


def test_dates_that_could_be_either_way_round_need_an_option_which_the_tree_remembers(write):
    path = write("day,y\n03/04/2021,a\n05/04/2021,b\n")
    with pytest.raises(penjing.Error, match=r"'day'.*'03/04/2021'.*date_order"):
        fit(path, "y")
    assert fit(path, "y", date_order="mdy").root.threshold == date(2021, 4, 3)
    tree = fit(path, "y", date_order="dmy")
    assert tree.root.threshold == date(2021, 4, 4)
    assert tree.predict(write("day\n01/12/2021\n", "batch.csv")).tolist() == ["b"]


def test_numbers_that_could_have_either_mark_get_a_warning_unless_another_column_settles_it(write):
    path = write("x;y\n1,200;a\n1,400;b\n")
    with pytest.warns(penjing.DataWarning, match=r"'x'.*'1,200'.*decimal"):
        assert fit(path, "y").root.threshold == 1.3
    assert fit(path, "y", decimal=".").root.threshold == 1300
    assert fit(write("x;z;y\n1.200;0,5;a\n1.400;0,5;b\n"), "y").root.threshold == 1300
    assert fit(write("x,y\n1.200,a\n1.400,b\n"), "y").root.threshold == 1.3
