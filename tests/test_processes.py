"""Jobs that run in other processes."""

import multiprocessing
import os
import subprocess
import sys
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


@pytest.mark.parametrize("ending", ["os.kill(os.getpid(), signal.SIGKILL)", "os.killpg(0, signal.SIGHUP)"])
def test_jobs_end_in_silence_with_a_caller_that_is_killed(ending):
    code = f"""if True:
        import os, signal, time
        from penjing.cli.endings import stopping_as_on_ctrl_c
        from penjing.processes import in_background
        with stopping_as_on_ctrl_c(), in_background([os.getpid, *[lambda: time.sleep(600)] * 2][::-1]) as results:
            results[-1]()
            time.sleep(0.2)
            {ending}
            time.sleep(600)"""
    # The call returns only once every process has closed the pipes.
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, start_new_session=True, timeout=60)
    assert ended.returncode
    assert b"Process" not in ended.stderr
