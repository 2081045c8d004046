"""Jobs that run in other processes."""

import multiprocessing
import os
import time
from functools import partial

import pytest

from penjing.processes import in_background


def dies_in_any_process_but(own):
    return "done here" if os.getpid() == own else os._exit(1)


def test_each_job_runs_in_a_process_of_its_own():
    with in_background([os.getpid] * 3) as results:
        assert len({os.getpid(), *(result() for result in results)}) == 4


def test_a_job_whose_process_dies_is_done_again_and_an_error_reaches_the_caller(capfd):
    with in_background([partial(dies_in_any_process_but, os.getpid()), partial(int, "x")]) as (first, second):
        assert first() == "done here"
        with pytest.raises(ValueError, match="invalid literal"):
            second()
    assert capfd.readouterr().err == ""


def test_leaving_the_block_stops_the_jobs():
    with in_background([partial(time.sleep, 600)]):
        assert len(multiprocessing.active_children()) == 1
    assert not multiprocessing.active_children()
