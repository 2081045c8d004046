import pytest
from table_files import assert_like_clean, fit, text_of

import penjing


@pytest.mark.parametrize(
    "footer",
    [
        "Total,,99999,,,60\n",
        "合计,,99999,,,\n",
        "60,Grand Total,99999,,,60\n",
        "Total,,99999,,,60\nAverage income,,1666,,,0.5\n",
        "\nSource: the sales system\n",
        "Source: sales, 2021\n",
        "(60 rows)\n",
        "Notes:\n1. Gross\n2. Net\n",
        "制表日期：2021\n",
    ],
)
def test_totals_and_notes_are_left_out_with_a_warning(footer, write):
    path = write(text_of() + footer)
    with pytest.warns(penjing.DataWarning, match=r"looks like a (totals row|note) .* in column .*skip_footer"):
        assert_like_clean(path)
    assert_like_clean(path, skip_footer=len(footer.strip().splitlines()))


def test_a_last_row_that_is_full_or_has_other_words_is_data(write):
    assert fit(write("grade,x,y\nGood,1,1\nAverage,2,2\n"), "y").root.weight == 2
    assert fit(write("grade,x,y\nGood,1,a\nAverage,,b\n"), "y").root.weight == 2


def test_a_level_called_total_is_no_totals_row(write):
    assert fit(write("cover,y\nTotal,a\nPart,b\nTotal,a\n"), "y").root.weight == 3
