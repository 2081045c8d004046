"""`test_docs.py` runs the guide's commands. These tests follow its Python to the files that it hands over."""

import shlex
import subprocess
import sys

import duckdb
from helpers import ROOT, blocks, run

import penjing

GUIDE = ROOT / "docs" / "start" / "credit-policy.md"


def test_the_guide_makes_its_policy_with_no_pandas(tmp_path):
    program = "\n".join(["import sys; sys.modules['pandas'] = None", *blocks(GUIDE, "python"), "policy.save('p.json')"])
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True, capture_output=True)

    for command in "".join(blocks(GUIDE, "console")).splitlines():
        if command.startswith(("$ penjing fit", "$ penjing edit")):
            run(*shlex.split(command)[2:], *["--no-score"] * ("fit" in command), cwd=tmp_path)
    assert (tmp_path / "policy.json").read_bytes() == (tmp_path / "p.json").read_bytes()

    policy, new = penjing.load(tmp_path / "p.json"), penjing.datasets.load("loans-new")
    with duckdb.connect() as connection:
        connection.read_csv(str(new.path)).create("applications")
        found = connection.sql((tmp_path / "policy.sql").read_text(encoding="utf-8")).fetchnumpy()
    assert found["label"].tolist() == policy.predict_label(new).tolist()
    assert set(zip(found["prediction"], found["label"], strict=True)) == {
        ("good", "Accept"),
        ("bad", "Refer"),
        ("bad", "Decline"),
    }
