"""What no format can write exactly is refused, with the reason."""

import export_cases as cases
import pytest
from export_cases import stump
from helpers import quiet

import penjing

pytestmark = quiet


@pytest.mark.parametrize(
    ("export", "message"),
    [
        (lambda: stump([1, 2]).to_sql(dialect="postgress"), "Did you mean 'postgres'"),
        (lambda: stump([1, 2]).to_sql(table="a..b"), "table must be a name"),
        (lambda: stump([1, 2]).to_sql(table=None), "table must be a name"),
        (lambda: stump([1, 2]).to_sql(table="a\0b"), "table must be a name"),
        (lambda: stump([1, 2]).to_sql(leaf="no"), "leaf must be True or False"),
        (lambda: stump([1, 2]).to_sql(bare=True, leaf=True), "one value"),
        (lambda: penjing.fit({"x": [1, 2]}, [0.5, 1.5], algorithm="cart").to_sql(proba=True), "no class probabilities"),
        (lambda: stump(["a\0b", "c"]).to_sql(), r"SQL cannot hold the character '\\x00'"),
        (lambda: stump(["a\x07", "c"]).to_pmml(), r"XML cannot hold the character '\\x07'"),
        (lambda: stump(["a\ud800", "c"]).to_onnx(), "ONNX cannot hold the character"),
        (lambda: stump([1, 2], "${x}").to_sql(dialect="spark"), "for a variable"),
        (lambda: penjing.fit({"a": [1, 2], "A": [1, 1]}, ["p", "q"], algorithm="cart").to_sql(), "'a' and 'A' apart"),
        (lambda: stump(["École", "b"], ignore_case=True).to_sql(dialect="sqlite"), "cannot ignore the case"),
        (lambda: stump(["Straße", "b"], ignore_case=True).to_pmml(), "cannot ignore the case"),
        (lambda: stump([2**60, 2**60 + 1], categorical=["x"]).to_onnx(), "Make the column text"),
        (lambda: stump([2**60, 2**60 + 1], categorical=["x"]).to_pmml(), "Make the column text"),
        (lambda: cases.chain(1200, "fractional")[0].to_sql(leaf=True), "Leave out `leaf`"),
    ],
)
def test_what_cannot_be_exact_is_refused_with_the_reason(export, message):
    with pytest.raises(penjing.Error, match=message):
        export()
