import csv
import io
import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from helpers import DATA, REFERENCE, needs_reference, read_columns, run

import penjing
from penjing.options import Options, ReadingOptions, definitions
from penjing.readers.files import TableFile
from penjing.tables.encoder import Encoder
from penjing.tables.streaming import Stream

FILES = DATA / "cases" / "files"


def rows_of(text, **dialect):
    return list(csv.reader(io.StringIO(text, newline=""), **dialect))


@pytest.fixture
def model(tmp_path):
    penjing.fit(FILES / "clean.csv", "churned", algorithm="cart").save(tmp_path / "m.json")
    return tmp_path / "m.json"


@needs_reference
@pytest.mark.parametrize(
    ("name", "target", "algorithm", "score"),
    [
        ("adult", "income", "c45", "accuracy"),
        ("adult", "income", "cart", "accuracy"),
        ("abalone", "Rings", "cart", "R²"),
    ],
)
def test_fit_and_predict_on_real_tables(name, target, algorithm, score, tmp_path):
    data, model = REFERENCE / "data" / f"{name}.csv", tmp_path / "m.json"
    fitted = run(
        "fit", data, "--target", target, "--algorithm", algorithm, "--prune", "post", "--validation", 0.25, "-o", model
    )
    assert (fitted.returncode, fitted.stderr) == (0, "")
    assert len(fitted.stdout.splitlines()) < 70
    assert f"Validation {score} 0." in fitted.stdout
    assert "used for pruning" in fitted.stdout
    assert run("predict", model, data, "-o", tmp_path / "p.csv").returncode == 0
    written = read_columns(tmp_path / "p.csv")
    predicted, expected = written.pop("prediction"), penjing.load(model).predict(data)
    assert written == read_columns(data)
    assert (np.array(predicted).astype(expected.dtype) == expected).all()


def test_fit_says_what_it_read_and_labels_each_score():
    lines = run(
        "fit", FILES / "semicolon-decimal-comma.csv", "--target", "churned", "--algorithm", "cart"
    ).stdout.splitlines()
    assert lines[0].endswith("(windows-1252, separator ';', decimal comma, dates as dmy)")
    assert lines[1:5] == [
        "  categories (levels): region (3), code (3), plan (3)",
        "  numbers: income",
        "  dates: joined",
        "  target: churned (classification, 2 classes)",
    ]
    assert lines[-2].startswith("Training accuracy 1.0000")
    assert lines[-1].startswith("Held-out accuracy 0.")


def test_built_in_tables_work_by_name_and_show_prints_the_saved_tree(tmp_path):
    options = [
        "--algorithm",
        "id3",
        "--prune",
        "pre",
        "--validation",
        "watermelon-2.0-validation",
        "--features",
        "脐部,色泽",
    ]
    result = json.loads(run("fit", "watermelon-2.0-train", *options, "-o", tmp_path / "m.json", "--json").stdout)
    assert (result["leaves"], result["validation_score_used_for_pruning"]) == (3, 5 / 7)
    assert run("show", tmp_path / "m.json").stdout == f"{penjing.load(tmp_path / 'm.json')}\n"
    assert [row["name"] for row in json.loads(run("datasets", "--json").stdout)] == penjing.datasets.names()


def test_every_option_is_a_flag_and_means_the_same(tmp_path):
    shown = run("fit", "--help").stdout
    assert {f"--{name.replace('_', '-')}" for name in definitions(Options)} <= set(shown.replace(",", " ").split())
    flags = [
        "--levels",
        "island=Dream,Biscoe,Torgersen",
        "--ordered",
        "island",
        "--ignore",
        "sex",
        "--ignore",
        "bill_length_mm",
    ]
    flags += [
        "--class-weight",
        "Gentoo=2,Adelie=0.5",
        "--costs",
        '{"Chinstrap": {"Adelie": 3}}',
        "--cv",
        "3",
        "--cv-rule",
        "1se",
    ]
    assert run("fit", "penguins", *flags, "--no-score", "-o", tmp_path / "m.json").returncode == 0
    expected = penjing.fit(
        penjing.datasets.load("penguins"),
        levels={"island": ["Dream", "Biscoe", "Torgersen"]},
        ordered="island",
        ignore=["sex", "bill_length_mm"],
        class_weight={"Gentoo": 2, "Adelie": 0.5},
        costs={"Chinstrap": {"Adelie": 3}},
        cv=3,
        cv_rule="1se",
    )
    assert str(penjing.load(tmp_path / "m.json")) == str(expected)


def test_scoring_commands_give_what_the_functions_give(model, tmp_path):
    data, tree = FILES / "clean.csv", penjing.load(model)
    assert json.loads(run("evaluate", model, data, "--json").stdout) == tree.evaluate(data).to_dict()
    expected = penjing.cross_validate(data, "churned", algorithm="j48", cv=3).fold_scores
    common = [data, "--target", "churned", "--cv", 3, "--json"]
    assert json.loads(run("cross-validate", *common, "--algorithm", "j48").stdout)["fold_scores"] == expected
    assert json.loads(run("compare", *common, "--algorithms", "cart,j48").stdout)["j48"]["fold_scores"] == expected
    assert run("show", model, "--path").stdout == f"{tree.pruning_path()}\n"
    assert run("prune", model, "--max-leaf-nodes", 2, "-o", tmp_path / "small.json").returncode == 0
    assert str(penjing.load(tmp_path / "small.json")) == str(tree.prune(2))


@pytest.mark.parametrize(
    ("name", "encoding", "separator"), [("padded.csv", "utf-8", ","), ("semicolon-decimal-comma.csv", "cp1252", ";")]
)
def test_predict_reads_standard_input_and_keeps_every_cell(name, encoding, separator, model):
    content = (FILES / name).read_bytes()
    written = rows_of(run("predict", model, "-", stdin=content).stdout, delimiter=separator)
    assert [row[:-1] for row in written] == rows_of(content.decode(encoding), delimiter=separator)
    assert [row[-1] for row in written] == ["prediction", *read_columns(FILES / "clean.csv")["churned"]]


def test_predict_writes_no_formula_of_its_own_and_overwrites_no_column(tmp_path):
    penjing.fit({"x": [1, 2]}, ["=1+1", "@x"], algorithm="cart").save(tmp_path / "m.json")
    penjing.fit({"x": [1, 2]}, [-1.5, 2.5], algorithm="cart").save(tmp_path / "r.json")
    data = b'x,prediction\n1,=A1\n2,"two\rlines"\n'
    assert rows_of(run("predict", tmp_path / "m.json", "-", stdin=data).stdout) == [
        ["x", "prediction", "prediction_2"],
        ["1", "=A1", "'=1+1"],
        ["2", "two\rlines", "'@x"],
    ]
    assert run("predict", tmp_path / "r.json", "-", stdin=b"x\n1\n").stdout == "x,prediction\n1,-1.5\n"
    as_json = json.loads(run("predict", tmp_path / "m.json", "-", "--json", "--proba", stdin=b"x\n1\n").stdout)
    assert as_json == [{"x": "1", "prediction": "=1+1", "probability_=1+1": 1, "probability_@x": 0}]


def test_a_file_streams_in_pieces_and_a_late_row_settles_the_early_ones(tmp_path, monkeypatch):
    monkeypatch.setattr("penjing.tables.streaming.ROWS_AT_ONCE", 100)
    tree = penjing.fit({"day": ["2021-01-01", "2021-06-01"]}, ["a", "b"], algorithm="cart")._tree
    (tmp_path / "days.csv").write_text("day\n" + "01/02/1970\n" * 999 + "01/13/1970\n")
    encoder = Encoder(tree.schema, tree.used_columns, ReadingOptions())
    pieces = [
        values
        for _, values in Stream(TableFile(tmp_path / "days.csv", ReadingOptions(), encoder.expected_columns), encoder)
    ]
    assert len(pieces) > 5
    assert np.concatenate(pieces)[:, 0].tolist() == [1] * 999 + [12]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fit", "nope.csv", "--target", "y"], "Cannot read nope.csv"),
        (["fit", "penguins", "--target", "specis"], "Did you mean 'species'?"),
        (["fit", "penguins", "--max-depth", "deep"], "--max-depth must be a whole number of 0 or more, not 'deep'"),
        (["fit", "penguins", "--prune", "post"], "--prune post needs --validation"),
        (["fit", "concrete", "--algorithm", "id3"], "regression target"),
        (["predict", "m.json", "late-fault.csv"], "row 30002 of late-fault.csv has 'tall'"),
        (["predict", "late-fault.csv", "penguins"], "not valid JSON"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_no_output(arguments, message, tmp_path):
    penjing.fit({"x": [1, 2]}, ["a", "b"], algorithm="cart").save(tmp_path / "m.json")
    (tmp_path / "late-fault.csv").write_text("x\n" + "1\n" * 30_000 + "tall\n")
    before = set(tmp_path.iterdir())
    for output in ([], ["-o", "out"]):
        result = run(*arguments, *output, cwd=tmp_path)
        assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
        assert message in result.stderr
    assert set(tmp_path.iterdir()) == before


def test_a_long_run_shows_progress_on_a_terminal_and_stops_at_ctrl_c(tmp_path):
    np.savetxt(
        tmp_path / "t.csv", np.random.default_rng(0).random((5000, 3)), delimiter=",", header="a,b,y", comments=""
    )
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "penjing", "fit", "t.csv", "--target", "y", "--cv", "5000", "-o", "m.json"]
    # A shell starts background jobs with Ctrl-C ignored.
    process = subprocess.Popen(
        command,
        stderr=terminal,
        cwd=tmp_path,
        env=os.environ | {"TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(terminal)
    shown = b""
    # Rich starts a thread just after the first frame, and CPython can turn Ctrl-C at that moment into a RuntimeError.
    while shown.count(b"/5000") < 2:
        shown += os.read(screen, 4096)
    process.send_signal(signal.SIGINT)
    # Once a closed terminal has been read to its end, Linux raises an error.
    with suppress(OSError):
        while more := os.read(screen, 4096):
            shown += more
    assert process.wait() == 130, shown.decode()
    assert b"Traceback" not in shown
    assert shown.rindex(b"\x1b[?25h") > shown.rindex(b"\x1b[?25l"), "the cursor is left hidden"
    assert not (tmp_path / "m.json").exists()
    os.close(screen)
