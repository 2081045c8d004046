from datetime import date

import openpyxl
import pytest
from table_files import HEADER, ROWS, assert_like_clean, fit

import penjing


def test_a_workbook_is_read_from_the_sheet_that_has_the_table_or_the_one_named(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    book.active.append(["Read me first"])
    sheet = book.create_sheet("data")
    for j, name in enumerate(HEADER):
        sheet.cell(3, 2 + j, name)
        for i, row in enumerate(ROWS):
            convert = {"income": float, "joined": date.fromisoformat, "code": lambda c: c if c[0] == "0" else int(c)}
            sheet.cell(4 + i, 2 + j, convert.get(name, str)(row[j]) if row[j] else None)
    book.save(path)
    assert_like_clean(path)
    assert_like_clean(path, sheet="data")
    with pytest.raises(penjing.Error, match=r"No sheet named 'date' .* Did you mean 'data'"):
        fit(path, sheet="date")
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.warns(penjing.DataWarning, match="'data Copy' fits too.*`sheet`"):
        fit(path)


def test_a_cell_merged_down_a_column_stands_in_each_row_and_a_list_of_columns_is_not_the_table(tmp_path):
    book = openpyxl.Workbook()
    for row in (["column", "meaning"], ["y", "the class"], ["city", "where"]):
        book.active.append(row)
    sheet = book.create_sheet("data")
    for row in ([], ["city", "y"], ["北京", "a"], [None, "a"], ["上海", "b"], [None, "b"]):
        sheet.append([None, *row])
    sheet.merge_cells("B3:B4")
    sheet.merge_cells("B5:B6")
    book.save(tmp_path / "book.xlsx")
    assert fit(tmp_path / "book.xlsx", "y").predict(tmp_path / "book.xlsx").tolist() == list("aabb")
