"""Choosing a table, its types, the target and the hold-out."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import run
from workbench_client import Refused, run_script, text_of_tree

import penjing
from penjing import limits

LOANS = Path(penjing.datasets.load("loans"))
SMALL = "zip,when,size,y\n" + "".join(f"{1000 + n % 4},0{1 + n % 9}/03/2021,{n},{'ab'[n % 4 < 1]}\n" for n in range(40))


def test_a_column_that_cannot_be_read_is_marked_and_an_option_mends_it(bench, tmp_path):
    client = bench()
    columns = client.upload("small.csv", SMALL.encode())["setup"]["columns"]
    assert [own["inferred"] for own in columns] == ["number", "cannot be read", "number", "category, 2 levels"]
    assert "Date order" in columns[1]["problem"]
    assert "Date order" in client.choose_target(column=3)["setup"]["problem"]
    setup = client.choose_reading(texts={"date_order": "dmy", "missing_values": "7, 8"})["setup"]
    assert "problem" not in setup
    assert (setup["columns"][1]["inferred"], setup["columns"][2]["missing"]) == ("date", "5.0%")

    client.choose_type(column=0, column_type="categorical")
    client.choose_type(column=2, column_type="ignore")
    client.choose_event(event="a")
    client.start()
    client.grow_one_level(node=0)
    assert (client.tree.features, client.tree.event) == (["zip", "when"], "a")
    assert {own.condition for own in client.tree.root.children} == {"zip = 1000", "zip in {1001, 1002, 1003}"}
    (tmp_path / "small.csv").write_text(SMALL)
    assert text_of_tree(run_script(client.file("build.py"), tmp_path)["tree"]) == text_of_tree(client.tree)


def test_whole_numbers_can_be_taken_as_a_quantity(bench):
    client = bench({"x": range(30), "y": [1, 2, 3] * 10}, "y", start=False)
    assert client.page["setup"]["target"]["task"] == "classification"
    client.choose_task(task="regression")
    client.start()
    assert client.tree.root.prediction == 2


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_other_formats_upload_and_their_rows_download(suffix, bench):
    table, file = pd.read_csv(LOANS).head(200), io.BytesIO()
    (table.to_excel if suffix == "xlsx" else table.to_parquet)(file, index=False)
    client = bench()
    client.upload(f"loans.{suffix}", file.getvalue())
    client.choose_target(column=client.column("outcome"))
    client.choose_share(percentage=None)
    client.start()
    assert client.download_rows(node=0, held_out=False)["name"] == "loans_node_0_training.csv"
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(client.data)), table, check_dtype=False)


def test_the_hold_out_has_each_class_in_proportion_but_never_all_of_one(bench):
    labels = np.array(["common"] * 900 + ["rare"] * 100 + [f"single {n}" for n in range(6)])
    table = {"x": np.arange(len(labels)) % 7, "y": labels}
    client = bench(table, "y", validation=0.5)
    in_training = run_script(client.file("build.py"), table=table)["in_training"]
    assert pd.Series(in_training).groupby(labels).sum().tolist() == [450, 50, 1, 1, 1, 1, 1, 1]


@pytest.mark.parametrize("row", range(4))
def test_a_column_has_the_same_type_whichever_rows_are_held_out(row, bench):
    cells = ["1", "2", "3", "4"]
    cells[row] = "007"
    client = bench(
        io.StringIO("x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(cells, "aabb", strict=True))), "y", validation=0.5
    )
    assert "levels" in client.column_view(node=0, column=0)


@pytest.mark.parametrize(
    ("content", "role"),
    [
        (b"", "table"),
        (b"PAR1 not really PAR1", "table"),
        (b"PK\x03\x04 broken", "holdout"),
        (b"{}", "model"),
        (b"\xff", "model"),
    ],
)
def test_a_bad_file_is_named_without_its_path_and_changes_nothing(content, role, bench):
    client = bench("loans", start=False)
    before = client.page
    with pytest.raises(Refused, match=r"bad\.file") as refusal:
        client.upload("C:\\secret\\bad.file", content, role)
    assert "penjing-" not in str(refusal.value)
    assert "secret" not in str(refusal.value)
    assert client.show() == before


def test_no_reply_has_the_path_of_the_table(bench, tmp_path):
    (path := tmp_path / "loans.csv").write_bytes(LOANS.read_bytes())
    client = bench(path, "outcome", validation=path)
    replies = [client.page, client.file("build.py"), client.file("report.html"), client.open_setup()]
    assert tmp_path.name not in repr(replies)


def test_an_upload_past_the_limit_is_refused_before_it_is_sent_and_cannot_outgrow_its_size(bench):
    client = bench()
    with pytest.raises(Refused, match=r"large\.csv is larger than the limit of 1 GiB"):
        client.begin_upload(name="large.csv", size=limits.UPLOAD_BYTES + 1)
    upload = client.begin_upload(name="small.csv", size=3)["upload"]
    with pytest.raises(Refused, match="larger than it was said"):
        client.send("add_piece", b"four", upload=upload)
    with pytest.raises(Refused, match="interrupted"):
        client.take_upload(upload=upload, role="table")


def test_going_back_from_the_set_up_keeps_the_tree(bench):
    client = bench("penguins")
    client.grow_one_level(node=0)
    before = client.page["tree"]
    client.open_setup()
    client.choose_built_in(name="concrete")
    assert client.close_setup()["tree"] == before
    assert client.open_setup()["setup"]["table"]["name"] == "penguins"


def test_a_saved_tree_opens_as_it_is_and_says_when_its_rows_were_others(bench, tmp_path):
    penjing.fit("loans", algorithm="cart", max_depth=2).save(tmp_path / "model.json")
    client = bench("loans-test", tree=str(tmp_path / "model.json"))
    assert client.file("tree.json") == (tmp_path / "model.json").read_bytes()
    assert "grown on other rows" in client.page["tree"]["notes"][0]
    client.grow_one_level(node=0)
    assert (client.page["tree"]["notes"], client.tree.root.weight) == ([], 3000)
    assert text_of_tree(run_script(client.file("build.py"), tmp_path)["tree"]) == text_of_tree(client.tree)


def test_a_cell_that_looks_like_a_formula_stays_text_in_the_rows_download(bench):
    client = bench(io.StringIO('=name,y\n=1+1,a\n"@SUM(1,2)",b\n-5,a\n'), "y")
    client.download_rows(node=0, held_out=False)
    assert client.data.decode("utf-8-sig") == "'=name,y\n'=1+1,a\n\"'@SUM(1,2)\",b\n-5,a\n"


def test_the_function_gives_a_widget_whose_tree_follows_the_page():
    widget = penjing.workbench("penguins", validation=0.25)
    assert (widget.tree.n_leaves, widget.tree.root.weight) == (1, 258)
    assert penjing.workbench("penguins").tree.root.weight == 344
    with pytest.raises(penjing.Error, match="no tree yet"):
        _ = penjing.workbench({"x": [1, 2], "y": [1, 2]}).tree
    with pytest.raises(penjing.Error, match="Did you mean 'species'"):
        penjing.workbench("penguins", "specis")
    with pytest.raises(penjing.Error, match="must be a tree"):
        penjing.workbench("penguins", tree=3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.csv", "absent.csv"),
        ("loans --target outcom", "Did you mean 'outcome'"),
        ("loans --model absent.json", "absent.json"),
    ],
)
def test_the_command_refuses_bad_input_before_it_serves(arguments, message):
    done = run("workbench", "--no-browser", *arguments.split())
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr


def test_a_tree_that_the_workbench_made_gets_its_hold_out_back(bench):
    first = bench("loans", validation=0.25)
    first.grow_one_level(node=0)
    again = bench("loans", tree=first.tree, start=False)
    page = again.start()["tree"]
    assert (page["history"][0]["scores"], page["notes"]) == (first.page["tree"]["history"][1]["scores"], [])
    other = penjing.fit(pd.read_csv(LOANS).head(4500), "outcome", algorithm="cart", max_depth=1)
    assert bench("loans", tree=other, start=False).page["setup"]["holdout"] == "none"


def test_steps_are_repeated_with_another_set_up_as_far_as_they_still_apply(bench):
    client = bench("loans")
    client.cut(0, "score", 600, 700)
    client.name_node(node=1, text="Decline")
    client.cut(2, "income", 40000)
    client.open_setup()
    client.choose_share(percentage="50")
    client.choose_type(column=client.column("income"), column_type="ignore")
    client.repeat_steps()
    assert (client.tree.root.weight, client.tree.root.thresholds, client.tree.labels) == (
        3000,
        [600, 700],
        {1: "Decline"},
    )
    assert client.warnings[0].startswith("The steps stop before “Split node 2: income")


def test_a_step_is_not_repeated_on_another_node_that_has_the_same_id(bench):
    client = bench("loans")
    client.grow_one_level(node=0)
    client.name_node(node=1, text="Decline")
    first_column = client.tree.root.column
    client.open_setup()
    client.choose_type(column=client.column(first_column), column_type="ignore")
    client.repeat_steps()
    assert (client.tree.n_leaves, client.tree.labels) == (2, {})


def test_an_ordered_categorys_levels_can_be_put_in_order(bench):
    table = {"risk": ["low", "mid", "high"] * 10, "y": ["a", "b", "b"] * 10}
    client = bench(table, "y", start=False)
    assert client.choose_type(column=0, column_type="ordered")["setup"]["columns"][0]["order"] == ["high", "low", "mid"]
    client.choose_order(column=0, levels=["low", " mid", "high", ""])
    client.start()
    client.cut(0, "risk", "low")
    assert [own.weight for own in client.tree.root.children] == [10, 20]
    assert text_of_tree(run_script(client.file("build.py"), table=table)["tree"]) == text_of_tree(client.tree)


def test_a_hold_out_whose_classes_are_spelled_otherwise_is_refused(bench):
    table = pd.read_csv(LOANS)
    client = bench("loans", validation=table.assign(outcome=table.outcome.str.title()), start=False)
    assert "it has 'Bad', 'Good'" in client.page["setup"]["problem"]


def test_a_workbook_that_starts_with_notes_gets_the_default_hold_out_and_can_be_one(bench, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame({"note": ["See the next sheet."]}).to_excel(book, sheet_name="notes", index=False)
        pd.read_csv(LOANS).head(300).to_excel(book, sheet_name="data", index=False)
    client = bench(path, start=False)
    assert client.choose_reading(texts={"sheet": "data"})["setup"]["holdout"] == "share"
    client.upload("book.xlsx", path.read_bytes(), "holdout")
    client.choose_target(column=client.column("outcome"))
    assert client.start()["tree"]["subtitle"].endswith("300 held out")


def test_a_target_is_found_by_position_and_a_mistyped_one_can_be_put_right_in_the_page(bench):
    assert bench([[1, 5, "a"], [2, 6, "b"]], -1).tree.classes == ["a", "b"]
    client = bench(None, "Outcom")
    assert client.choose_built_in(name="loans")["setup"]["table"]["name"] == "loans"
    assert "Did you mean 'outcome'" in client.warnings[0]


def test_a_hold_out_without_the_target_is_refused(bench):
    assert "needs the target too" in bench("loans", validation="loans-new", start=False).page["setup"]["problem"]
