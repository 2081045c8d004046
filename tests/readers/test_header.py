import pytest
from table_files import HEADER, ROWS, assert_like_clean, clean_tree, fit, text_of

import penjing


def test_a_header_may_be_in_another_case(write):
    path = write(text_of(header=[name.upper() for name in HEADER]))
    assert fit(path).n_leaves == clean_tree().n_leaves
    assert clean_tree().evaluate(path).accuracy == 1


def test_a_repeated_name_gets_a_number_and_a_warning(write):
    with pytest.warns(penjing.DataWarning, match=r"'x' is repeated.*'x_2'.*`ignore`"):
        assert fit(write("x,x,y\n1,1,a\n1,2,b\n"), "y").root.column == "x_2"


def test_a_class_that_is_called_as_its_column_is_no_header(write):
    tree = fit(write(",x,spam\nr1,u,ham\nr2,v,spam\nr3,u,ham\n"), "spam", ignore="column 1")
    assert (tree.root.column, tree.root.weight) == ("x", 3)


def test_row_names_from_r_need_no_header_of_their_own(write):
    path = write(text_of([[i, *row] for i, row in enumerate(ROWS)], delimiter="\t"))
    with pytest.warns(penjing.DataWarning, match="one cell more than the header"):
        assert str(fit(path, ignore="column 1")) == str(clean_tree())


def test_a_file_may_have_no_header_or_one_that_is_pointed_to(write):
    assert fit(write(text_of(ROWS[1:], ROWS[0])), "x5", header_row=0).n_leaves == clean_tree().n_leaves
    assert_like_clean(write(text_of([HEADER, *ROWS], [*"abcde", "churned"])), header_row=2)
