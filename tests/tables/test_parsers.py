import pytest
from hypothesis import given
from hypothesis import strategies as st
from table_files import assert_like_clean, changed, fit, income, joined, text_of

import penjing

SPELLINGS = {
    "currency code": text_of(income("{:.2f} EUR".format)),
    "real": text_of(income(lambda x: f"R$ {x:,.2f}".translate(str.maketrans(",.", ".,")))),
    "exponents": text_of(income("{:.5E}".format)),
    "currency": text_of(income("${:,.2f}".format)),
    "German": text_of(income(lambda x: f"{x:,.2f} €".translate(str.maketrans(",.", ".,"))), delimiter=";"),
    "French": text_of(income(lambda x: f"{x:,.2f}".translate(str.maketrans(",.", "\u202f,"))), delimiter=";"),
    "full width": text_of(
        income(lambda x: f"{x:.2f}".translate(str.maketrans("0123456789.", "０１２３４５６７８９．")))
    ),
    "Swiss": text_of(income(lambda x: f"{x:,.2f}".replace(",", "'"))),
    **{
        f"marker {m}": text_of(changed("income", lambda c, m=m: c or m))
        for m in ("NA", "N/A", "NULL", "#N/A", "-", "None", "？", "(null)", "#REF!", "/", "——")
    },
    **{
        f"dates {form}": text_of(joined(form))
        for form in (
            "{0:%d/%m/%Y}",
            "{0.month}/{0.day}/{0:%y}",
            "{0:%Y/%m/%d}",
            "{0:%d-%b-%y}",
            "{0:%B} {0.day}, {0.year}",
            "{0:%Y-%m-%dT00:00:00}",
            "{0.year}年{0.month}月{0.day}日",
            "{0.year} 年 {0.month} 月 {0.day} 号",
            "{0:%Y年%m月%d日}0时00分00秒",
            "{0:%Y/%m/%d} 上午12:00:00",
            "{0.year}년 {0.month}월 {0.day}일",
            "{0:%Y. %m. %d.}",
            "{0:%d%b%Y}",
            "{0:%d%b%Y}:00:00:00",
            "{0:%a, %d %b %Y} 00:00:00 GMT",
        )
    },
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_other_spellings_give_the_tree_of_the_clean_file(name, write):
    assert_like_clean(write(SPELLINGS[name]))


@pytest.mark.parametrize("minus", ["–12", "$(12)", "($12)", "$  (12)", "12-", "－12"])
def test_spellings_of_a_negative_number(minus, write):
    assert fit(write(f"x,y\n{minus},a\n0,b\n"), "y").root.threshold == -6


@given(
    numbers=st.lists(st.integers(-(10**9), 10**9), min_size=2, max_size=6, unique=True),
    marks=st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_any_number_reads_as_it_was_written(numbers, marks):
    cells = [f"{n / 100:,.2f}".translate(str.maketrans(",.", marks)) for n in numbers]
    tree = penjing.fit({"x": cells}, numbers, algorithm="cart", task="regression")
    assert str(tree) == str(
        penjing.fit({"x": [n / 100 for n in numbers]}, numbers, algorithm="cart", task="regression")
    )
