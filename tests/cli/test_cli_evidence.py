"""The commands and flags that give an analyst the evidence."""

import csv
import json

import pandas as pd
import pytest
import xlsxwriter
from command_line import run
from risk_tables import FEATURES, LATER, TRAINING, risk_tree
from sklearn import metrics

import penjing

TREE = risk_tree()


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TREE.save("m.json")
    TRAINING[[*FEATURES, "outcome"]].to_csv("training.csv", index=False)
    LATER.to_csv("later.csv", index=False)
    LATER[FEATURES].to_csv("new.csv", index=False, na_rep="NA")

    def succeed(line):
        done = run(*line.split())
        assert done.returncode == 0, done.stderr
        return done.stdout

    return succeed


def rows_of(text):
    return list(csv.DictReader(text.splitlines()))


def test_the_commands_give_what_the_methods_do(command):
    stability = penjing.stability("training.csv", "outcome", algorithm="cart", max_depth=2, n_repeats=3, cutoff=0.1)
    for line, result in {
        "segments m.json": TREE.segments(),
        "segments m.json later.csv --event good --sample-weight count": TREE.segments(
            LATER, event="good", sample_weight="count"
        ),
        'segments m.json --cutoffs --costs {"bad":{"good":9}}': TREE.segments(costs={"bad": {"good": 9}}).cutoffs,
        "drift m.json new.csv": penjing.load("m.json").drift(LATER),
        "stability training.csv --target outcome --algorithm cart --max-depth 2 --n-repeats 3 --cutoff 10%": stability,
    }.items():
        assert json.loads(command(f"{line} --json")) == result.to_dict()


@pytest.mark.parametrize("line", ["segments m.json", "rules m.json", "drift m.json new.csv"])
def test_tables_are_written_as_csv_and_workbooks(command, line):
    command(f"{line} -o out.xlsx")
    assert (
        len(pd.read_excel("out.xlsx", engine="openpyxl"))
        == len(rows_of(command(f"{line} --format csv")))
        == TREE.n_leaves
    )


def test_edit_sets_a_cutoff_and_labels_that_predict_writes(command):
    command("edit m.json --cutoff 0.1 --label 0=Accept --label 2=Refer=now -o d.json")
    rows = rows_of(command("predict d.json new.csv --leaf"))
    assert list(rows[0]) == [*FEATURES, "prediction", "leaf", "label"]
    assert [int(row["leaf"]) for row in rows] == TREE.apply(LATER).tolist()
    assert [row["prediction"] == "bad" for row in rows] == (TREE.predict_proba(LATER)[:, 0] >= 0.1).tolist()
    assert [row["label"] for row in rows] == [("Accept", "Refer=now")[s] for s in TREE.select(2, LATER).tolist()]
    command("edit d.json --cutoff none --label 0= --label 2= -o d.json")
    assert str(penjing.load("d.json")) == str(TREE)


def test_fit_scores_a_test_table_that_plays_no_part_in_the_fit(command):
    line = "fit training.csv --target outcome --algorithm cart --max-depth 3 --min-samples-leaf 30 --no-score"
    summary = json.loads(command(f"{line} --test later.csv --json -o t.json"))
    auc = metrics.roc_auc_score(LATER["outcome"] == "bad", TREE.predict_proba(LATER)[:, 0])
    assert summary["test"]["auc"] == pytest.approx(auc)
    assert str(penjing.load("t.json")) == str(TREE)
    assert f"AUC {auc:.4f}" in next(
        row for row in command(f"{line} --test later.csv").splitlines() if row.startswith("Test")
    )


def test_a_threshold_may_be_pasted_with_its_separators(command):
    pd.DataFrame({"pay": [1000, 52_000, 53_000, 90_000], "y": list("aabb")}).to_csv("pay.csv", index=False)
    assert "pay <= 52,500" in command("fit pay.csv --target y --algorithm cart --no-score -o p.json")
    assert "pay <= 52,750" in command("edit p.json pay.csv --split 0 --column pay --threshold 52,750")


CELLS = ["=1+1", "@SUM(A1)", "+cmd|x", "-5", "-", "plain"]
WRITTEN = ["'=1+1", "'@SUM(A1)", "'+cmd|x", "-5", "-", "plain"]


def write_workbook(path):
    with xlsxwriter.Workbook(path, {"strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        for column, cells in enumerate([["=note", *CELLS], ["x", *range(-6, 0)], ["z", *range(6)]]):
            sheet.write_column(0, column, cells)


def write_parquet(path):
    pd.DataFrame({"=note": CELLS, "x": range(-6, 0), "z": range(6)}).to_parquet(path)


@pytest.mark.parametrize(
    ("name", "write", "flags"),
    [("t.xlsx", write_workbook, ""), ("t.parquet", write_parquet, ""), ("t.parquet", write_parquet, "--engine duckdb")],
)
def test_a_text_cell_does_not_become_a_formula_in_predicts_csv(command, name, write, flags):
    write(name)
    rows = rows_of(command(f"predict m.json {name} {flags}"))
    assert [row["'=note"] for row in rows] == WRITTEN
    assert [float(row["x"]) for row in rows] == list(range(-6, 0))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("edit m.json --label Refer", "--label takes NODE=TEXT"),
        ("edit m.json --cutoff high", "--cutoff must be a number"),
        ("edit m.json --label 1=a --event bad", "no use without --cutoff"),
        ("segments m.json new.csv", "No column named 'outcome'"),
        ("segments m.json --format xlsx", "cannot be printed"),
        ("segments m.json later.csv -o later.csv", "later.csv"),
        ("fit training.csv --target outcome --algorithm cart --test later.csv -o later.csv", "later.csv"),
        ("export m.json -o t.svg --colors red", "--colors must be colours such as"),
    ],
)
def test_mistakes_are_named(command, line, message):
    done = run(*line.split())
    assert done.returncode == 1
    assert message in done.stderr
