"""Results as CSV and as workbooks, read back by other libraries."""

import csv

import numpy as np
import openpyxl
import pandas as pd
import pytest
from risk_tables import FEATURES, LATER, TRAINING, risk_tree

import penjing

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "{=1+1}", "http://example.invalid", "<r>a</r>", "007", "_x0041_"]


def results():
    tree = risk_tree().with_labels({0: "Accept"})
    return {
        "segments": tree.segments(LATER),
        "means": risk_tree("amount").segments(),
        "cutoffs": tree.segments().cutoffs,
        "rules": tree.rules(),
        "drift": tree.drift(LATER),
        "stability": penjing.stability(
            TRAINING, "outcome", features=FEATURES, algorithm="cart", max_depth=2, n_repeats=3
        ),
    }


RESULTS = results()


def read_csv(path):
    # A rule that starts with a negative number would be a formula without its apostrophe.
    return pd.read_csv(path).replace("^'-", "-", regex=True)


def read_excel(path):
    return pd.read_excel(path, engine="openpyxl")


@pytest.mark.parametrize("name", RESULTS)
@pytest.mark.parametrize(("suffix", "read"), [(".csv", read_csv), (".xlsx", read_excel)])
def test_a_file_holds_the_frame(name, suffix, read, tmp_path):
    RESULTS[name].export(tmp_path / f"out{suffix}")
    pd.testing.assert_frame_equal(
        read(tmp_path / f"out{suffix}"), RESULTS[name].to_frame().fillna(np.nan), check_dtype=False, rtol=1e-12
    )


def test_a_workbook_is_formatted_and_keeps_the_caveats(tmp_path):
    risk_tree().segments().export(tmp_path / "s.xlsx")
    book = openpyxl.load_workbook(tmp_path / "s.xlsx")
    assert book.sheetnames == ["segments", "cutoffs", "notes"]
    header, first, *_ = book["segments"].rows
    formats = {name.value: cell.number_format for name, cell in zip(header, first, strict=True)}
    assert (formats["rate"], formats["rows"], formats["lift"]) == ("0.0%", "#,##0", "#,##0.00")
    assert header[0].font.bold and book["segments"].freeze_panes == "B2"
    assert any("optimistic" in note for (note,) in book["notes"].values)


def rules_with(text):
    tree = penjing.fit({text: [1, 2]}, [text, "plain"], algorithm="cart", features=[text])
    return tree.with_labels({1: text}).rules()


@pytest.mark.parametrize("text", FORMULAS)
def test_users_text_stays_text_in_a_workbook(text, tmp_path):
    from python_calamine import CalamineWorkbook

    rules_with(text).export(tmp_path / "r.xlsx")
    header, first, _ = CalamineWorkbook.from_path(tmp_path / "r.xlsx").get_sheet_by_index(0).to_python()
    row = dict(zip(header, first, strict=True))
    assert (row["condition"], row["prediction"], row["label"]) == (f"{text} <= 1.5", text, text)
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "r.xlsx").active.rows for cell in row]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)


@pytest.mark.parametrize("text", FORMULAS[:4])
def test_users_text_is_no_formula_in_csv(text, tmp_path):
    rules_with(text).export(tmp_path / "r.csv")
    row = next(csv.DictReader((tmp_path / "r.csv").read_text(encoding="utf-8").splitlines()))
    assert (row["condition"], row["prediction"], row["label"]) == (f"'{text} <= 1.5", f"'{text}", f"'{text}")


def test_chinese_csv_has_the_mark_that_excel_needs(tmp_path):
    rules_with("色泽").export(tmp_path / "r.csv")
    assert (tmp_path / "r.csv").read_bytes().startswith(b"\xef\xbb\xbfnode,")


def test_a_cell_that_is_too_long_is_refused_and_not_cut(tmp_path):
    with pytest.raises(penjing.Error, match="32,767 characters"):
        rules_with("x" * 40_000).export(tmp_path / "r.xlsx")
    assert not list(tmp_path.iterdir())


def test_a_result_that_is_not_a_table_is_refused(tmp_path):
    with pytest.raises(penjing.Error, match="not a table"):
        risk_tree().evaluate(LATER).export(tmp_path / "e.xlsx")
