"""The specification in `cell_rules`, case by case: `predict` follows it, and the fields alone are enough to."""

import math
import re
from datetime import date

import pytest
from helpers import quiet

import penjing
from penjing.column import Column
from penjing.kernels.records import UNSEEN
from penjing.options import ReadingOptions
from penjing.tables.cell_rules import cell_rules
from penjing.tables.encoder import Encoder
from penjing.tree.schema import Schema

MISSING = None
NUMBER, DAY = Column("x", "number"), Column("x", "date")
CATEGORY = Column("x", "category", ("Oslo", "NA", " padded ", "007", "12", "True"))


def schema_of(column, **options):
    return Schema((column,), Column("y", "number"), ("x",), missing_values=("refused", "-999"), **options)


def encoded(schema, cell):
    ((value,),) = Encoder(schema, [0], ReadingOptions()).values({"x": [cell]})
    return MISSING if math.isnan(value) else value


def is_missing_by_the_fields(rules, text):
    """Steps 1 to 4, as an export would spell them."""
    if text in rules.level_texts:
        return False
    text = re.sub(r'^="([^"]*)"$', r"\1", text.strip(rules.padding))
    is_run = any(set(text) <= set(run) for run in rules.placeholder_runs)
    return text in rules.missing_texts or text.lower() in rules.placeholders or is_run


@pytest.mark.parametrize("column", [NUMBER, DAY], ids=["number", "date"])
def test_markers_and_placeholders_are_missing_among_numbers_and_dates(column):
    schema = schema_of(column)
    markers = ["", " \t", "\u200b", "NA", " NA ", '="NA"', "?", "#DIV/0!", "refused", "-999"]
    for text in [*markers, "-", "——", "...", "/", "None", "nA", "NULL", "nUll", "0000-00-00"]:
        assert encoded(schema, text) is MISSING, text
        assert is_missing_by_the_fields(cell_rules(schema, column), text), text
    for text in ["Refused", "-.", "//", "n.A."]:
        assert not is_missing_by_the_fields(cell_rules(schema, column), text), text
        with pytest.raises(penjing.Error, match=f"held {column.kind}s in training"):
            encoded(schema, text)


def test_a_missing_number_is_missing_however_it_is_spelled():
    schema = schema_of(NUMBER)
    assert cell_rules(schema, NUMBER).missing_numbers == (-999,)
    assert [encoded(schema, cell) for cell in (-999, -999.0, "-999.0", "(999)", " -998 ")] == [MISSING] * 4 + [-998]
    assert encoded(schema_of(DAY), ' ="1970-01-03"') == (date(1970, 1, 3) - date(1970, 1, 1)).days


@quiet
@pytest.mark.parametrize(
    ("cell", "with_case", "ignoring_case"),
    [
        ("Oslo", 0, 0),
        ("\u200e Oslo\n", 0, 0),
        ("OSLO", UNSEEN, 0),
        ("NA", 1, 1),
        (" NA", 1, 1),
        ("na", UNSEEN, 1),
        ("N/A", MISSING, MISSING),
        (" padded ", 2, 2),
        ("padded", UNSEEN, UNSEEN),
        ('="007"', 3, 3),
        (7, 3, 3),
        ("7", UNSEEN, UNSEEN),
        ("12.0", 4, 4),
        ("12.00", UNSEEN, UNSEEN),
        ("tRUE", 5, 5),
        (1, 5, 5),
        ("1", UNSEEN, UNSEEN),
        ("-", UNSEEN, UNSEEN),
        ("None", UNSEEN, UNSEEN),
        ("refused", MISSING, MISSING),
        ("REFUSED", UNSEEN, UNSEEN),
        (-999, MISSING, MISSING),
        ("-999.0", UNSEEN, UNSEEN),
    ],
)
def test_a_categorys_cell_is_a_level_missing_or_unseen(cell, with_case, ignoring_case):
    assert encoded(schema_of(CATEGORY), cell) == with_case
    assert encoded(schema_of(CATEGORY, ignore_case=True), cell) == ignoring_case
    if isinstance(cell, str):
        assert is_missing_by_the_fields(cell_rules(schema_of(CATEGORY), CATEGORY), cell) == (with_case is MISSING)


def test_a_number_that_two_levels_stand_for_finds_neither():
    column = Column("x", "category", ("7", "007", "8", " 9"))
    rules = cell_rules(schema_of(column), column)
    assert rules.codes_by_number == {8: 2}
    assert rules.padded_levels == [" 9"]
    assert encoded(schema_of(column), "7.0") == UNSEEN
