"""Work is offered again after its workbench has gone."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from workbench_client import Refused, run_script, text_of_tree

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


def test_work_is_not_offered_to_another_process_while_it_is_open(bench):
    client = bench("loans")
    client.grow_one_level(node=0)
    assert client.page["offers"] == []
    count = "from penjing.workbench import draft, journal; print(len(journal.offers(draft.Draft(), None)))"
    assert subprocess.check_output([sys.executable, "-c", count], text=True) == "0\n"
    client.handler.close()
    assert subprocess.check_output([sys.executable, "-c", count], text=True) == "1\n"


def test_running_a_cell_again_offers_the_work_of_the_widget_that_it_replaces(bench):
    table = pd.read_csv(LOANS)
    bench(table, "outcome").grow_one_level(node=0)
    again = restored(bench(table, "outcome", start=False))
    assert (again.tree.n_leaves, again.warnings) == (2, [])
    other_rows = table.assign(outcome=table.outcome.to_numpy()[::-1])
    assert "have changed since" in restored(bench(other_rows, start=False)).warnings[0]


@pytest.mark.parametrize(("steps_after", "is_kept"), [(0, False), (1, True)])
def test_work_is_removed_only_if_its_last_tree_was_downloaded(steps_after, is_kept, bench, state_folder):
    client = bench("loans")
    client.grow_one_level(node=0)
    client.file("tree.json")
    for _ in range(steps_after):
        client.grow_one_level(node=0)
    client.go_to_step(position=1)
    client.handler.close()
    assert any(state_folder.iterdir()) == is_kept


def test_a_restored_upload_outlasts_the_journal_that_it_came_from(bench):
    first = bench()
    first.upload("mine.csv", LOANS.read_bytes())
    first.choose_target(column=first.column("outcome"))
    first.start()
    worked_on(first)
    second = restored(bench())
    second.go_to_step(position=3)
    second.file("tree.json")
    second.open_setup()
    second.start()
    second.open_setup()
    second.choose_reading(texts={"missing_values": "car"})
    second.start()
    second.grow_one_level(node=0)
    assert second.warnings == []


def test_the_same_sheets_are_read_by_the_page_the_script_and_a_restored_work(bench, tmp_path):
    table = pd.read_csv(LOANS).head(600)
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        table.drop(columns="outcome").to_excel(book, sheet_name="new", index=False)
        table.to_excel(book, sheet_name="past", index=False)
    model = penjing.fit(table, "outcome", algorithm="cart", max_depth=0)
    first = worked_on(bench(path, tree=model, validation=path))
    assert text_of_tree(run_script(first.file("build.py"), tmp_path, tree=model)["tree"]) == text_of_tree(first.tree)
    assert restored(bench()).page["tree"] == first.page["tree"]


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
    assert "have changed since" in restored(bench()).warnings[0]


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
