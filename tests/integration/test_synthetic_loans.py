import runpy

from helpers import ROOT

import penjing


def test_the_loans_that_ship_are_those_that_the_script_writes(tmp_path):
    runpy.run_path(ROOT / "tools" / "make_loans.py")["write_tables"](tmp_path)
    for name in ("loans", "loans-test", "loans-new"):
        dataset = penjing.datasets.load(name)
        assert dataset.path.read_bytes() == (tmp_path / f"{name}.csv").read_bytes()
        assert "synthetic" in dataset.credit.lower()
