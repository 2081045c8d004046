"""Do some jobs at once, each in a process of its own. Only the command line does this.

Threads would gain little on a small table, where a fit spends much of its time in Python. On Linux the processes are
forked, so they start at once and share the memory of the table.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from penjing import progress
from penjing.messages import tr

T = TypeVar("T")

START_METHOD = "fork" if sys.platform == "linux" else "spawn"
# The caller's own work comes first.
NICENESS = 10
SECONDS_BETWEEN_REPORTS = 0.2


def _end_with_caller() -> None:
    """End this process if the one that started it is killed."""
    caller = multiprocessing.parent_process()
    assert caller is not None
    caller.join()
    os._exit(1)


def _work(job: Callable[[], object], sender: Connection) -> None:
    # The caller answers these signals, and stops this process when it ends.
    for number in signal.valid_signals():
        if callable(signal.getsignal(number)):
            signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_end_with_caller, daemon=True).start()
    # If the job fails, the caller does it again, and so gets the error itself.
    with suppress(Exception), progress.silenced():
        if hasattr(os, "nice"):
            os.nice(NICENESS)
        sender.send(job())


def _result(job: Callable[[], T], receiver: Connection) -> T:
    with suppress(EOFError, OSError):
        while not receiver.poll(SECONDS_BETWEEN_REPORTS):
            progress.report(tr("fitting"), 0)
        return receiver.recv()
    return job()


@contextmanager
def in_background(jobs: Sequence[Callable[[], T]]) -> Iterator[list[Callable[[], T]]]:
    """Start some jobs, and give for each a function that waits for its result. Leaving the block stops them all.

    A job whose process cannot start, or ends with no result, is done in this process when it is waited for.
    """
    context: Any = multiprocessing.get_context(START_METHOD)
    results: list[Callable[[], T]] = []
    with ExitStack() as stack:
        for job in jobs:
            receiver, sender = context.Pipe(duplex=False)
            stack.enter_context(receiver)
            process = context.Process(target=_work, args=(job, sender), daemon=True)
            with sender, suppress(OSError):
                process.start()
                stack.callback(process.join)
                stack.callback(process.kill)
            results.append(partial(_result, job, receiver))
        yield results
