"""Work is offered again after its workbench has gone."""

from pathlib import Path

import pandas as pd
import pytest
from workbench_client import Refused, text_of_tree

import penjing

LOANS = Path(penjing.datasets.load("loans"))


def worked_on(client):
    client.cut(0, "score", 600, 700)
    client.grow(node=0, algorithm="cart", limits={"max_depth": "3"})
    client.set_cutoff(text="10%")
    client.go_to_step(position=2)
    client.handler.close()
    return client


def restored(client):
    (offer,) = client.page["offers"]
    client.restore(work=offer["work"])
    return client


def test_uploads_choices_and_undone_steps_all_come_back(bench):
    first = bench()
    first.upload("mine.csv", LOANS.read_bytes())
    first.upload("test.csv", LOANS.with_name("loans-test.csv").read_bytes(), "holdout")
    first.choose_target(column=first.column("outcome"))
    first.choose_type(column=first.column("income"), column_type="ignore")
    first.start()
    worked_on(first)
    second = restored(bench())
    assert second.page["tree"] == first.page["tree"]
    assert text_of_tree(second.tree) == text_of_tree(first.tree)
    second.go_to_step(position=3)
    assert second.tree.cutoff == 0.1


def test_a_table_that_only_python_had_is_offered_only_when_it_is_given_again(bench):
    table = pd.read_csv(LOANS)
    model = penjing.fit(table, "outcome", algorithm="rpart", max_depth=0)
    first = worked_on(bench(table, tree=model, validation=0.2))
    assert bench().page["offers"] == bench(table.head(500), start=False).page["offers"] == []
    assert text_of_tree(restored(bench(table, start=False)).tree) == text_of_tree(first.tree)


def test_work_is_not_offered_while_it_is_open_or_once_its_tree_is_downloaded(bench, state_folder):
    client = bench("loans")
    client.grow_one_level(node=0)
    assert bench().page["offers"] == []
    client.file("tree.json")
    client.handler.close()
    assert list(state_folder.iterdir()) == []


def test_starting_a_new_tree_keeps_the_old_one_on_offer(bench, state_folder):
    client = bench()
    client.upload("mine.csv", LOANS.read_bytes())
    client.choose_target(column=client.column("outcome"))
    client.start()
    client.grow_one_level(node=0)
    client.open_setup()
    client.start()
    assert client.tree.n_leaves == 1
    client.open_setup()
    assert restored(client).tree.n_leaves == 2
    assert len(list(state_folder.iterdir())) == 1


def test_discarding_removes_the_copy_of_the_table(bench, state_folder):
    worked_on(bench("loans"))
    client = bench()
    with pytest.raises(Refused, match="gone"):
        client.discard(work="..")
    assert client.discard(work=client.page["offers"][0]["work"])["offers"] == []
    assert list(state_folder.iterdir()) == []


def test_a_file_that_moved_or_changed_is_reported_and_the_work_is_kept(bench, tmp_path):
    (path := tmp_path / "mine.csv").write_bytes(LOANS.read_bytes())
    worked_on(bench(path, "outcome"))
    path.unlink()
    with pytest.raises(Refused, match=r"^mine\.csv is no longer where it was"):
        restored(bench())
    pd.read_csv(LOANS).drop(columns="score").to_csv(path, index=False)
    with pytest.raises(Refused, match=r"Split node 0: score.* cannot be taken again"):
        restored(bench())
    pd.read_csv(LOANS).head(5000).to_csv(path, index=False)
    assert "has changed since" in restored(bench()).warnings[0]


def test_a_damaged_journal_is_passed_over(bench, state_folder):
    worked_on(bench("loans"))
    (journal,) = state_folder.glob("*/journal.json")
    journal.write_text('{"table": 3')
    assert bench().page["offers"] == []


def test_work_goes_on_with_a_warning_where_nothing_can_be_written(bench, state_folder):
    state_folder.parent.mkdir(parents=True)
    state_folder.touch()
    client = bench("loans")
    client.grow_one_level(node=0)
    assert "a crash would lose it" in client.warnings[0]
    assert client.tree.n_leaves == 2
