import pytest
from drawn import PENGUIN, Picture, fitted
from helpers import run

import penjing


def test_jupyter_shows_the_picture():
    tree = fitted("penguins", "rpart")
    assert "flipper_length_mm" in Picture(tree._repr_svg_()).texts


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_depth": -1}, "max_depth must be a whole number"),
        ({"direction": "up"}, "direction must be one of 'auto', 'down', 'right'"),
        ({"row": [PENGUIN, PENGUIN]}, "one row, and `row` has 2"),
        ({"row": {"island": "Dream"}}, "No column named 'bill_length_mm'"),
        ({"table": "x.csv"}, r"A \.svg file has no option 'table'"),
    ],
)
def test_bad_options_are_named_and_leave_the_file_alone(options, message, tmp_path):
    (tmp_path / "t.svg").write_text("old")
    with pytest.raises(penjing.Error, match=message):
        fitted("penguins", "rpart").export(tmp_path / "t.svg", **options)
    assert (tmp_path / "t.svg").read_text() == "old"


@pytest.mark.parametrize(
    ("name", "start"), [("t.svg", b"<svg"), ("t.PNG", b"\x89PNG"), ("t.dot", b"digraph"), ("t.html", b"<!doctype")]
)
def test_export_picks_by_suffix(name, start, tmp_path):
    fitted("penguins", "rpart").export(tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_the_export_command(tmp_path):
    tree = fitted("penguins", "rpart")
    tree.save(tmp_path / "m.json")
    cells = [f"--set={name}={value}" for name, value in PENGUIN.items() if value]
    done = run("export", "m.json", "-o", "t.svg", "--direction", "right", "--max-depth", 1, *cells, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr) == (0, "Saved to t.svg\n", "")
    assert (tmp_path / "t.svg").read_text(encoding="utf-8") == tree.to_svg(1, direction="right", row=PENGUIN)
    refused = run("export", "m.json", "-o", "t.gif", cwd=tmp_path)
    assert refused.returncode == 1
    assert "t.gif" in refused.stderr and "'.svg'" in refused.stderr
    assert not (tmp_path / "t.gif").exists()
