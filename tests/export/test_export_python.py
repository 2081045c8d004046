"""The exported Python module."""

import csv
import io
import subprocess
import sys
from datetime import datetime, timedelta, timezone

import export_runs as runs
import pandas as pd
from export_cases import stump
from helpers import quiet

import penjing

pytestmark = quiet


def test_the_python_module_runs_with_no_packages(tmp_path):
    (tmp_path / "model.py").write_text(stump(["低", "高"]).to_python(), encoding="utf-8")
    code = "import sys; sys.path.insert(0, '.'); import model; print(model.predict({'x': '\\u9ad8'}), model.CLASSES)"
    done = subprocess.run([sys.executable, "-I", "-S", "-c", code], cwd=tmp_path, capture_output=True, check=True)
    assert done.stdout.decode().strip() == "high ['high', 'low']"


def test_the_python_module_takes_rows_from_csv_and_pandas(tmp_path):
    text = "x,day,city,y\n1,2020-01-01,Oslo,a\nNA,2020-01-05,Oslo,b\n3,,Lima,c\n3,2020-01-09,,d\n1,2020-01-09,Oslo,e\n"
    (tmp_path / "rows.csv").write_text(text)
    predict = runs.module_of(penjing.fit(tmp_path / "rows.csv", "y", algorithm="cart"))["predict"]
    frame = pd.read_csv(io.StringIO(text), parse_dates=["day"]).convert_dtypes()
    assert [predict(row) for row in csv.DictReader(io.StringIO(text))] == list("abcde")
    assert [predict(row) for _, row in frame.iterrows()] == list("abcde")


def test_the_python_module_keeps_any_label():
    labels = [datetime(2020, 1, 1, hour, tzinfo=timezone(timedelta(hours=8))) for hour in (1, 2)]
    tree = penjing.fit({"x": ["a\0", "\ud800"]}, labels, algorithm="cart", task="classification")
    assert [runs.module_of(tree)["predict"]({"x": cell}) for cell in ("a\0", "\ud800")] == labels
