"""The refits behind the held-out score that `fit` prints."""

import json
import os
import subprocess
import sys

import pytest
from helpers import run

import penjing
from penjing.api import scored_fit

FIT = ("fit", "penguins", "--algorithm", "cart")


@pytest.mark.parametrize("start_method", ["fork", "spawn"])
def test_refits_in_other_processes_give_the_scores_of_cross_validate(monkeypatch, start_method):
    monkeypatch.setattr("penjing.processes.START_METHOD", start_method)
    monkeypatch.setattr(scored_fit, "thread_count", lambda _: 2)
    fitted_in, waited = [], scored_fit.trial_of

    def recording(*arguments):
        monkeypatch.setattr(scored_fit, "fit_fold", lambda *_: fitted_in.append(os.getpid()))
        return waited(*arguments)

    monkeypatch.setattr(scored_fit, "trial_of", recording)
    scores = json.loads(run(*FIT, "--json").stdout)["unseen"]["fold_scores"]
    assert (scores, fitted_in) == (list(penjing.cross_validate("penguins", algorithm="cart", cv=5).fold_scores), [])


@pytest.mark.parametrize(
    ("enough", "words"), [(344, "5-fold cross-validation"), (150, "3 refits that each"), (68, "a refit with a fifth")]
)
def test_a_large_table_uses_only_the_folds_that_test_enough_rows(monkeypatch, enough, words):
    monkeypatch.setattr(scored_fit, "ENOUGH_TEST_ROWS", enough)
    assert words in run(*FIT).stdout.splitlines()[-1]


@pytest.mark.parametrize(("n_events", "n_folds"), [(10_000, 1), (900, 3), (300, 5)])
def test_a_rare_event_keeps_the_folds_that_test_400_events(tmp_path, n_events, n_folds):
    (path := tmp_path / "t.csv").write_text("x,w,y\n" + "1,60,bad\n" * n_events + "0,1,good\n" * (20_000 - n_events))
    printed = run("fit", path, "-t", "y", "--algorithm", "cart", "--sample-weight", "w", "--json").stdout
    assert len(json.loads(printed)["unseen"]["fold_scores"]) == n_folds


def test_the_tree_is_printed_before_the_refits_finish():
    code = (
        "import os, penjing.cli, penjing.api.scored_fit as s; s.trial_of = lambda *_: os._exit(0); penjing.cli.main()"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, *FIT], text=True)
    assert "flipper_length_mm <=" in printed
    assert printed.splitlines()[-1].startswith("Training accuracy")
