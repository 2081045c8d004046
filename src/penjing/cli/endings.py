"""End a command cleanly when it is told to stop, or when its output cannot be written."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from penjing.errors import Error, cause_of
from penjing.messages import tr

# Windows has no SIGHUP.
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
# A shell reports a program that a signal ended by this plus the signal's number.
_SIGNAL_STATUS = 128


@contextmanager
def stopping_as_on_ctrl_c() -> Iterator[None]:
    """Unwind on a signal to stop, so that scratch files and half-written outputs are removed."""
    received: list[int] = []

    def stop(number: int, _: object) -> None:
        # A second signal must not interrupt the cleaning up.
        if not received:
            received.append(number)
            raise KeyboardInterrupt

    with ExitStack() as stack:
        for number in _STOP_SIGNALS:
            # `nohup` has a signal ignored, and only the main thread may set a handler.
            if signal.getsignal(number) == signal.SIG_DFL and threading.current_thread() is threading.main_thread():
                stack.callback(signal.signal, number, signal.signal(number, stop))
        try:
            yield
        finally:
            if received:
                sys.exit(_SIGNAL_STATUS + received[0])


def on_hang_up(stop: Callable[[], None]) -> None:
    """Call a function when the terminal closes, in place of unwinding. A server would catch that exception."""
    hang_up = getattr(signal, "SIGHUP", None)
    if hang_up is not None and signal.getsignal(hang_up) != signal.SIG_IGN:
        signal.signal(hang_up, lambda *_: stop())


@contextmanager
def reporting_failed_writes() -> Iterator[None]:
    """Turn a failure to write, as on a full disk, into an error. The readers and `atomic` report their own files'."""
    try:
        try:
            yield
        finally:
            if sys.stdout is not None:
                sys.stdout.flush()
    except OSError as error:
        # Python would try to write the rest again as it exits, and print that failure too.
        with suppress(OSError, ValueError), open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            sys.exit(1)
        place = error.filename or tr("the output")
        raise Error(tr("Cannot write {path}: {cause}.", path=place, cause=cause_of(error))) from None
