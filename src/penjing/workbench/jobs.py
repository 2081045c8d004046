"""Answer a message in a thread of its own, so that the page can watch its progress and cancel it."""

import json
import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from penjing import progress
from penjing.errors import Error, cause_of, held_warnings
from penjing.messages import current_language, set_language, spelling, tr
from penjing.views.format import shown
from penjing.workbench.option_labels import as_label


@dataclass(frozen=True)
class Reply:
    """What goes back to the page: values for JSON, and the bytes of a file if there is one."""

    fields: dict[str, Any] = field(default_factory=dict)
    data: bytes = b""

    @property
    def text(self) -> str:
        """The values as one line of JSON."""
        return json.dumps(self.fields, allow_nan=False, separators=(",", ":"))


class Cancelled(BaseException):
    """Unwinds a job that was cancelled. Like `KeyboardInterrupt`, it is not for the code in between to catch."""


def answered(answer: Callable[[], Reply]) -> Reply:
    """A reply with the warnings that it gave, or else a reply with its error."""
    with spelling(as_label), held_warnings() as warnings:
        try:
            reply = answer()
        except Error as error:
            return Reply({"error": shown(str(error))})
        except MemoryError:
            return Reply({"error": tr("There is not enough memory. Limit the tree's size, or use fewer rows.")})
        except OSError as error:
            return Reply({"error": tr("A file could not be read or written: {cause}.", cause=cause_of(error))})
        except Exception:
            logging.getLogger("penjing").exception("The workbench could not answer a message.")
            return Reply(
                {"error": tr("That failed because of a fault in penjing, which has been logged. Nothing changed.")}
            )
    return Reply(reply.fields | {"warnings": list(map(shown, dict.fromkeys(warnings)))}, reply.data)


class Job:
    """Some work under way. Once it is cancelled, it stops at its next report of progress."""

    def __init__(self, answer: Callable[[], Reply], *, changes: bool) -> None:
        self.changes, self.is_cancelled = changes, False
        self.activity, self.done = "", 0.0
        self.reply: Reply | None = None
        self._thread = threading.Thread(target=self._run, args=(answer, current_language()), daemon=True)
        self._thread.start()

    def _listen(self, activity: str, done: float) -> None:
        if self.is_cancelled:
            raise Cancelled
        self.activity, self.done = activity, float(done)

    def _run(self, answer: Callable[[], Reply], lang: str) -> None:
        # A new thread starts with none of its maker's context.
        set_language(lang)
        progress.listener.set(self._listen)
        try:
            self.reply = answered(answer)
        except Cancelled:
            self.reply = Reply({"cancelled": True})

    def wait(self, seconds: float) -> None:
        """Wait until there is a reply, or for so long."""
        self._thread.join(seconds)
