import csv
import gzip
import io
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import DATA, quiet, read_columns
from hypothesis import given, settings
from hypothesis import strategies as st

import penjing

FILES = DATA / "cases" / "files"
CLEAN = FILES / "clean.csv"
HEADER, *ROWS = csv.reader(CLEAN.read_text(encoding="utf-8").splitlines())


def fit(path, target="churned", **options):
    return penjing.fit(path, target, algorithm="cart", **options)


def assert_like_clean(path, **options):
    expected = fit(CLEAN)
    assert fit(path, **options).to_text(details=True) == expected.to_text(details=True)
    assert expected.apply(path, **options).tolist() == expected.apply(CLEAN).tolist()


def text_of(rows=ROWS, header=HEADER, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **({"lineterminator": "\n"} | dialect)).writerows([header, *rows])
    return buffer.getvalue()


def changed(column, change):
    j = HEADER.index(column)
    return [[*row[:j], change(row[j]), *row[j + 1 :]] for row in ROWS]


def income(spell):
    return changed("income", lambda cell: cell and spell(float(cell)))


def joined(form):
    return changed("joined", lambda cell: form.format(date.fromisoformat(cell)))


@pytest.fixture
def write(tmp_path):
    def write(content, name="table.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


def test_the_clean_file_is_read_as_its_notes_say():
    columns = {column.name: column for column in fit(CLEAN)._tree.schema.columns}
    assert [column.kind for column in columns.values()] == ["category", "category", "number", "date", "category"]
    assert columns["code"].levels == ("007", "012", "340")
    assert "None" in columns["plan"].levels


@pytest.mark.parametrize("path", sorted(FILES.iterdir()), ids=lambda path: path.name)
def test_every_case_file_gives_the_tree_of_the_clean_one(path):
    assert_like_clean(path)


def test_a_file_from_chinese_excel_gives_the_tree_of_its_utf8_twin():
    gbk, utf8 = DATA / "cases" / "watermelon-gbk.csv", penjing.datasets.load("watermelon-3.0").path
    assert str(fit(gbk, "好瓜", ignore="编号")) == str(fit(utf8, "好瓜", ignore="编号"))


SPELLINGS = {
    "tabs": text_of(delimiter="\t"),
    "pipes": text_of(delimiter="|"),
    "all quoted": text_of(quoting=csv.QUOTE_ALL),
    "padded quotes": text_of(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "old Mac line ends": text_of(lineterminator="\r"),
    "mixed line ends": text_of().replace("\n", "\r\n", 9),
    "trailing separators": text_of(lineterminator=",,\n"),
    "sep line": "sep=;\n" + text_of(delimiter=";"),
    "titles": "churned\nExported on:,2024-01-02\n# a, b, c, d, e, f, g\n\n" + text_of(),
    "repeated header": text_of([*ROWS[:9], HEADER, *ROWS[9:]]),
    "cp1252": text_of().encode("cp1252"),
    "joined files": "\ufeff" + text_of(ROWS[:9]) + "\ufeff" + text_of(ROWS[9:]),
    "ruled header": text_of([["-----"] * len(HEADER), *ROWS]),
    "invisible padding": text_of([[f"\u200e{c}\u200b" for c in row] if i % 2 else row for i, row in enumerate(ROWS)]),
    "codes kept from Excel": text_of(changed("code", '="{}"'.format)),
    "currency code": text_of(income("{:.2f} EUR".format)),
    "real": text_of(income(lambda x: f"R$ {x:,.2f}".translate(str.maketrans(",.", ".,")))),
    "gzip": gzip.compress(text_of().encode()),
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


def test_a_header_may_be_in_another_case(write):
    path = write(text_of(header=[name.upper() for name in HEADER]))
    assert fit(path).n_leaves == fit(CLEAN).n_leaves
    assert fit(CLEAN).evaluate(path).accuracy == 1


def test_parquet_gives_the_tree_of_the_clean_file(tmp_path):
    frame = pd.read_csv(CLEAN, dtype={"code": str}, keep_default_na=False, na_values=[""], parse_dates=["joined"])
    frame["joined"] = frame["joined"].dt.tz_localize("UTC")
    frame.to_parquet(tmp_path / "a[1].parquet")
    assert_like_clean(tmp_path / "a[1].parquet")


def test_arff_brings_its_declared_levels(write):
    arff = """% A comment
@RELATION weather
@ATTRIBUTE outlook {sunny, overcast, 'light rain'}
@ATTRIBUTE\theat\tREAL
@ATTRIBUTE day DATE "yyyy-MM-dd"
@ATTRIBUTE play {yes, no}
@DATA
sunny,85,2020-01-01,no
'light rain',?,2020-01-01,yes
"""
    tree = penjing.fit(write(arff, "weather.arff"), "play", algorithm="id3")
    assert tree.classes == ["yes", "no"]
    assert [child.condition for child in tree.root.children] == [
        f"outlook = {v}" for v in ("sunny", "overcast", "light rain")
    ]
    assert [column.kind for column in tree._tree.schema.columns] == ["category", "number", "date"]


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


def test_a_few_words_among_numbers_need_an_option_which_the_tree_remembers(write):
    path = write(text_of(changed("income", lambda cell: cell or "refused")))
    with pytest.raises(penjing.Error, match=r"'income'.*5 cells.*'refused'.*`missing_values`.*`categorical`"):
        fit(path)
    assert_like_clean(path, missing_values=["refused"])
    assert fit(path, missing_values="refused").apply(path).tolist() == fit(CLEAN).apply(CLEAN).tolist()
    assert_like_clean(write(text_of(changed("income", lambda cell: cell or "-999.0"))), missing_values=[-999])


def test_a_few_numbers_and_a_word_are_an_ordinary_category(write):
    tree = fit(write("doors,y\n" + "2,a\n4,a\n5more,b\n" * 5), "y")
    assert tree.root.children[0].condition == "doors = 5more"


def test_two_spellings_in_one_column_are_refused(write):
    rows = [*income("{:.2f}".format)[:30], *income(lambda x: f"{x:.2f}".replace(".", ","))[30:]]
    with pytest.raises(penjing.Error, match="'income' spells its numbers in two ways"):
        fit(write(text_of(rows)))


def test_levels_that_differ_in_case_get_a_warning_and_can_be_merged(write):
    path = write(text_of([[row[0].upper(), *row[1:]] if i == 2 else row for i, row in enumerate(ROWS)]))
    with pytest.warns(penjing.DataWarning, match=r"'region'.*'ORLÉANS', 'Orléans'.*ignore_case"):
        fit(path)
    assert_like_clean(path, ignore_case=True)


def test_a_repeated_name_gets_a_number_and_a_warning(write):
    with pytest.warns(penjing.DataWarning, match=r"'x' is repeated.*'x_2'.*`ignore`"):
        assert fit(write("x,x,y\n1,1,a\n1,2,b\n"), "y").root.column == "x_2"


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


@pytest.mark.parametrize("place", [0, 20])
def test_a_row_that_sums_the_others_gets_a_warning(place, write):
    rows = [["u", n * n] for n in range(20)]
    rows.insert(place, ["", 2470])
    with pytest.warns(penjing.DataWarning, match=rf"'y', row {place + 2} of .* is the sum .*skip_footer"):
        fit(write(text_of(rows, ["x", "y"])), "y")


@pytest.mark.parametrize("label", ["Subtotal", "Oslo Total", "北京小计"])
def test_a_subtotal_among_the_rows_gets_a_warning(label, write):
    with pytest.warns(penjing.DataWarning, match=f"'city' holds '{label}'.*totals row"):
        fit(write(f"city,y\nOslo,1\n{label},1\nLima,2\n"), "y")


def test_a_last_row_that_is_full_or_has_other_words_is_data(write):
    assert fit(write("grade,x,y\nGood,1,1\nAverage,2,2\n"), "y").root.weight == 2
    assert fit(write("grade,x,y\nGood,1,a\nAverage,,b\n"), "y").root.weight == 2


def test_a_class_that_is_called_as_its_column_is_no_header(write):
    tree = fit(write(",x,spam\nr1,u,ham\nr2,v,spam\nr3,u,ham\n"), "spam", ignore="column 1")
    assert (tree.root.column, tree.root.weight) == ("x", 3)


def test_row_names_from_r_need_no_header_of_their_own(write):
    path = write(text_of([[i, *row] for i, row in enumerate(ROWS)], delimiter="\t"))
    with pytest.warns(penjing.DataWarning, match="one cell more than the header"):
        assert str(fit(path, ignore="column 1")) == str(fit(CLEAN))


def test_a_note_in_the_margin_far_down_is_left_out_with_a_warning(write):
    with pytest.warns(penjing.DataWarning, match="Row 302 .* right of the last named column"):
        assert fit(write("x,y,\n" + "1,a,\n" * 300 + "2,b,check\n"), "y").root.weight == 301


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


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        ([f"{n} kg" for n in range(20)], {}, "numbers with a unit, such as '0 kg'"),
        ([f"{n}岁" for n in range(20)], {}, "numbers with a unit"),
        ([f"{n}. Juli 2021" for n in range(1, 21)], {}, "may be dates"),
        (["05", *map(str, range(90, 110))], {}, "'05' has a leading zero"),
        (["0.5", "1.5"], {"decimal": ","}, "do not fit decimal=','"),
        (["12%", "0.2"], {}, "mixes units"),
        (["$5", "€6"], {}, "mixes units"),
        (["950", "1.234", "12.500"], {}, "'1.234'.*decimal=','"),
        ([f"21/05/{n}" for n in range(10, 30)], {}, "date_order='ymd'"),
        (["14/05/65", "14/05/85"], {}, "2065-05-14.*century"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_column_that_may_be_misread_gets_a_warning(cells, options, message, write):
    with pytest.warns(penjing.DataWarning, match=f"Column 'x' .*{message}"):
        fit(write(text_of([[cell, y] for cell in cells for y in "ab"], ["x", "y"])), "y", **options)


@pytest.mark.parametrize("minus", ["–12", "$(12)", "($12)", "$  (12)", "12-", "－12"])
def test_spellings_of_a_negative_number(minus, write):
    assert fit(write(f"x,y\n{minus},a\n0,b\n"), "y").root.threshold == -6


def test_a_dot_among_a_few_numbers_is_missing_and_none_is_a_level(write):
    assert fit(write("x,y\n1,a\n2,b\n.,b\n"), "y").root.threshold == 1.5
    assert fit(write("x,y\n1,a\n2,a\nNone,b\n"), "y").root.children[0].condition == "x = None"


def test_a_batch_in_another_spelling_is_settled_by_its_other_columns(write):
    tree = penjing.fit({"count": [1, 3000], "rate": [0.5, 0.5]}, ["a", "b"], algorithm="cart")
    assert tree.predict(write('count,rate\n2.362,"0,5"\n')).tolist() == ["b"]
    assert tree.predict(write("count,rate\n2.362,0.5\n")).tolist() == ["a"]
    tree = fit(write("day,due,y\n14/01/2021,14/01/2021,a\n14/05/2021,14/01/2021,b\n"), "y")
    assert tree.predict(write("day,due\n01/12/2021,01/14/2021\n")).tolist() == ["a"]
    assert tree.predict(write("day,due\n01/12/2021,01/01/2021\n")).tolist() == ["b"]


def test_a_batch_whose_levels_are_spelled_a_little_otherwise_is_matched_or_warned_of(write):
    tree = fit(write("x,y\n1,a\n007,b\nOslo,c\n"), "y")
    assert tree.predict(write("x\n1.0\n")).tolist() == ["a"]
    for cell, level in (("7", "007"), ("OSLO", "Oslo")):
        with pytest.warns(penjing.DataWarning, match=f"'{cell}', which is taken as new.*'{level}'"):
            tree.predict(write(f"x\n{cell}\n"))
    assert tree.predict(write("x\nOSLO\n"), ignore_case=True).tolist() == ["c"]


def test_chinese_that_is_taken_for_western_text_gets_a_warning(write):
    path = write(("sex,y\n" + "男,a\n女,b\n" * 9).encode("gbk"))
    with pytest.warns(penjing.DataWarning, match="garbled.*`encoding`"):
        fit(path, "y")
    assert fit(path, "y", encoding="gb18030").predict({"sex": ["男", "女"]}).tolist() == ["a", "b"]


def test_a_file_read_as_one_column_names_the_separator(write):
    with pytest.raises(penjing.Error, match=r"one column.*`separator`"):
        fit(write(text_of(delimiter="^")))


@pytest.mark.parametrize(
    ("kind", "rows", "condition"),
    [
        ("integer", "1.25,a\n1.75,b", "x 1 <= 1.5"),
        ("real [0, 9] % a range", "1,a % first\n3\tb\n3,b,\n3,b,{1}", "x 1 <= 2"),
        ("numeric", "{}\n{0 4, 1 b}", "x 1 <= 2"),
        ("{ 'v w' , '5%' }", "'v w',a\n'5%',b", "x 1 = v w"),
        ("date MM/dd/yy", "03/04/21,a\n03/06/21,b", "x 1 <= 2021-03-05"),
        ("date yyyyMMdd", "20210304,a\n20210306,b\n?,b", "x 1 <= 2021-03-05"),
        ("date \"yy-MM-dd'T'HH\"", "21-03-04T01,a\n21-03-04T03,b", "x 1 <= 2021-03-04 02:00:00"),
    ],
)
def test_arff_is_read_as_weka_reads_it(kind, rows, condition, write):
    path = write(f"@relation r\n@attribute 'x 1' {kind}\n@attribute y{{a,b}}\n@data\n{rows}\n")
    assert fit(path, "y").root.children[0].condition == condition


def test_a_level_called_total_is_no_totals_row(write):
    assert fit(write("cover,y\nTotal,a\nPart,b\nTotal,a\n"), "y").root.weight == 3


def test_a_file_may_have_no_header_or_one_that_is_pointed_to(write):
    assert fit(write(text_of(ROWS[1:], ROWS[0])), "x5", header_row=0).n_leaves == fit(CLEAN).n_leaves
    assert_like_clean(write(text_of([HEADER, *ROWS], [*"abcde", "churned"])), header_row=2)


def test_rows_of_empty_cells_are_predicted_when_they_can_be_meant(write):
    tree = penjing.fit({"x": [1, 2, None], "z": [0, 0, 0]}, ["a", "b", "c"], algorithm="cart")
    assert tree.predict(write("x\n1\n\n2\n\n")).tolist() == ["a", "c", "b"]
    assert tree.predict(write("x,z\n1,0\n\n,\n")).tolist() == ["a", "c"]
    assert tree.predict(write("id,x\n7,1\n,\n8,\n")).tolist() == ["a", "c"]


def test_the_schema_and_not_the_batch_decides_the_types(write):
    tree, table = fit(CLEAN), read_columns(CLEAN)
    digits = [i for i, code in enumerate(table["code"]) if code == "340"]
    assert tree.apply(write(text_of([ROWS[i] for i in digits]))).tolist() == tree.apply(CLEAN)[digits].tolist()
    for name in HEADER[:-1]:
        assert (
            tree.apply(write(text_of(changed(name, lambda cell: ""))))
            == tree.apply(table | {name: [np.nan] * len(ROWS)})
        ).all()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("x,churned\n", "no rows"),
        ("x,churned\n1,a\n2,b,extra\n3,a\n", "Row 3 .* has 3 cells"),
        ('x,churned\n1,a\n"2,b\n3,a\n', "Row 3 .* opens a quote"),
        (b"PK\x03\x04junk", "Cannot read"),
        (b"PAR1junk", "Cannot read"),
        (gzip.compress(b"x,churned\n1,a\n")[:-9], "Cannot read"),
        (bytes(range(256)) * 9, "not text"),
        ("@relation r\n@attribute x real\n@data\n1,2\n", "Cannot read"),
        ("@relation r\n@attribute x {a,b}\n@data\n'5%'\n", "5% not found .* line 4"),
        ("@relation r\n@attribute x real\n@data\n1,{2.5}\n", "Row 4 .* weight.*sample_weight"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_gets_an_error_that_says_where(content, message, write):
    with pytest.raises(penjing.Error, match=message):
        fit(write(content))


def test_a_file_that_starts_as_ascii_is_utf8_throughout(write, monkeypatch):
    monkeypatch.setattr("penjing.tables.files.BYTES_TO_DETECT", 2000)
    path = write(penjing.datasets.load("penguins").path.read_text() + "Biscoe,1,1,1,1,male,Adélie\n")
    assert "Adélie" in fit(path, "species").classes


def test_text_is_decoded_strictly(write):
    with pytest.raises(penjing.Error, match=r"not utf-8 text.*`encoding`"):
        fit(write(text_of().encode("cp1252")), encoding="utf-8")


CELLS = st.one_of(
    st.sampled_from(
        [
            "",
            "NA",
            "-",
            "None",
            "007",
            "1,234",
            "1.234",
            "03/04/2021",
            "13/04/2021",
            "25:61",
            "10:30",
            "1e999",
            "Total",
            "²",
            "٣",
        ]
    ),
    st.text('0123456789.,-+eE/: %$()"TZ\n', max_size=12),
    st.text(max_size=4),
    st.floats().map(repr),
    st.datetimes().map(str),
)


@quiet
@settings(max_examples=4 * settings().max_examples)
@given(columns=st.lists(st.lists(CELLS, min_size=1, max_size=14), min_size=2, max_size=2), as_file=st.booleans())
def test_any_text_gives_our_own_error_or_a_tree_that_reads_its_rows_back(columns, as_file, tmp_path_factory):
    rows = [["r", *cells] for cells in zip(columns[0], columns[1] * 14, strict=False)]
    table = {"k": ["r"] * len(rows), "x": [row[1] for row in rows], "y": [row[2] for row in rows]}
    if as_file:
        table = tmp_path_factory.getbasetemp() / "fuzzed.csv"
        table.write_text(text_of(rows, ["k", "x", "y"], quoting=csv.QUOTE_ALL), encoding="utf-8", newline="")
    for target in (np.arange(len(rows)) + 0.5, "y"):
        try:
            tree = penjing.fit(table, target, algorithm="cart", features=["x"])
        except penjing.Error:
            continue
        assert str(tree)
        if not isinstance(target, str):
            leaves, counts = np.unique(tree.apply(table), return_counts=True)
            assert [tree.node(leaf).weight for leaf in leaves] == counts.tolist()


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
