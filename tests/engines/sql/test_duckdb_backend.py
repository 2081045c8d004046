"""DuckDB cleans up and explains itself, however its work ends."""

import signal
import tempfile
import threading

import duckdb
import pytest
from engine_checks import DUCKDB, TRAINING, columns_for

import penjing
from penjing import progress
from penjing.engines.dispatch import connected
from penjing.engines.sql.backend import Query
from penjing.options import EngineOptions


@pytest.mark.parametrize("ending", [None, KeyboardInterrupt, MemoryError])
def test_nothing_is_left_behind_however_a_fit_ends(tmp_path, monkeypatch, ending):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    with duckdb.connect(tmp_path / "own.duckdb") as writer:
        writer.from_df(TRAINING).create("loans")
    before, used = (tmp_path / "own.duckdb").read_bytes(), []

    def listen(doing, _):
        if doing == "depth 2":
            used.extend(scratch.glob("*/*"))
            if ending:
                raise ending

    token = progress.listener.set(listen)
    with duckdb.connect(tmp_path / "own.duckdb", read_only=True) as own:
        try:
            penjing.fit(own.table("loans"), max_depth=2, **columns_for("grade"))
        except (KeyboardInterrupt, MemoryError) as error:
            assert type(error) is ending
        finally:
            progress.listener.reset(token)
        assert own.sql("SHOW ALL TABLES").select("name").fetchall() == [("loans",)]
    assert used
    assert not list(scratch.iterdir())
    assert (tmp_path / "own.duckdb").read_bytes() == before


def test_ctrl_c_during_a_query_is_a_keyboard_interrupt(tmp_path, monkeypatch, request):
    # Whatever started the tests may ignore SIGINT.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(KeyboardInterrupt), connected("duckdb", None, EngineOptions()) as backend:
        threading.Timer(0.1, signal.pthread_kill, [threading.main_thread().ident, signal.SIGINT]).start()
        backend.fetch_rows(Query("(SELECT sum(hash(range)) FROM range(3000000000))"))
    assert not list(tmp_path.iterdir())


def test_too_little_memory_for_duckdb_is_an_error_with_a_way_out(long_frame):
    with pytest.raises(penjing.Error, match="Raise memory_limit"):
        penjing.fit(long_frame, "y", memory_limit="1MB", **DUCKDB)
