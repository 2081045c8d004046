"""Run the `penjing` command, and capture its exit status and what it writes."""

import contextvars
import subprocess
import sys
import tempfile
import warnings
from contextlib import ExitStack, chdir, contextmanager
from unittest import mock

import penjing.cli


def run(*arguments, stdin=None, cwd=None):
    """Run the command line in this process. An exception that would be a traceback for a user is raised."""
    command = ["penjing", *map(str, arguments)]
    with ExitStack() as stack:
        # Real files, so that `buffer`, `reconfigure` and `fileno` work as they do in a process.
        streams = {
            name: stack.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8", errors=errors))
            for name, errors in (("stdin", "strict"), ("stdout", "strict"), ("stderr", "backslashreplace"))
        }
        streams["stdin"].buffer.write(stdin or b"")
        streams["stdin"].seek(0)
        with mock.patch.multiple(sys, argv=command, **streams), chdir(cwd or "."), _default_warning_filters():
            status = contextvars.copy_context().run(_exit_status)
        return subprocess.CompletedProcess(command, status, _text_of(streams["stdout"]), _text_of(streams["stderr"]))


@contextmanager
def _default_warning_filters():
    """The filters that Python starts with, in place of pytest's, which turn warnings into errors."""
    with warnings.catch_warnings():
        warnings.resetwarnings()
        for category in (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning):
            warnings.simplefilter("ignore", category)
        yield


def _exit_status():
    try:
        penjing.cli.main()
    except SystemExit as stopped:
        if isinstance(stopped.code, int | None):
            return stopped.code or 0
        print(stopped.code, file=sys.stderr)
        return 1
    return 0


def _text_of(stream):
    stream.seek(0)
    return stream.buffer.read().decode()


def run_process(*arguments, stdin=None, cwd=None):
    """Like `run`, in a new process. It is much slower, so keep it for tests of start-up, pipes and signals."""
    command = [sys.executable, "-m", "penjing", *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, cwd=cwd, check=False)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done
