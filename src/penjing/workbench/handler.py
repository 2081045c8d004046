"""The one function that the page talks to, whatever hosts it.

A message is a dict with a `type`, and the arguments of the function of that name. `handle` never blocks for long. If
the answer is not ready, the reply names a `job`, and the page then sends `wait` or `cancel` for it. So a host needs no
threads of its own, and sends nothing that it was not asked for.
"""

import inspect
import itertools
import threading
import weakref
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import msgspec

from penjing import progress
from penjing.api.decision_tree import DecisionTree
from penjing.errors import Error, quoted, warn
from penjing.messages import current_language, language, tr
from penjing.workbench import (
    downloads,
    drafting,
    edits,
    journal,
    node_rows,
    split_editor,
    split_preview,
    tabs,
    tree_view,
)
from penjing.workbench.draft import Draft
from penjing.workbench.inputs import read_model
from penjing.workbench.jobs import Job, Reply, answered
from penjing.workbench.journal import Journal
from penjing.workbench.setup_view import setup_view
from penjing.workbench.start import start_of
from penjing.workbench.storage import Storage
from penjing.workbench.work import Work, repeated

SECONDS_PER_WAIT = 0.25


def _by_name(*functions: Callable[..., Any]) -> dict[str, Callable[..., Any]]:
    return {function.__name__.lstrip("_"): function for function in functions}


# Each of these takes a draft and gives another.
CHOICES = _by_name(
    *(
        drafting.choose_built_in,
        drafting.choose_reading,
        drafting.choose_type,
        drafting.choose_order,
        drafting.choose_target,
    ),
    *(drafting.choose_task, drafting.choose_event, drafting.choose_share, drafting.remove_model),
)
# Each of these takes a work and gives another.
EDITS = _by_name(
    *(edits.split, edits.grow_one_level, edits.grow, edits.collapse),
    *(edits.prune, edits.name_node, edits.set_cutoff, edits.go_to_step),
)
# Each of these takes a work and gives something to show or to download.
QUESTIONS = _by_name(
    *(tree_view.node_view, tree_view.ranking, split_editor.column_view, split_preview.preview),
    *(tabs.segments_tab, tabs.gains_tab, tabs.size_tab, tabs.cutoffs_tab, node_rows.rows_tab),
    *(downloads.download, downloads.download_rows),
)


@dataclass(frozen=True)
class _State:
    """All that the page shows. `version` counts the changes, so that a page can be told when it is out of date."""

    draft: Draft
    work: Work | None = None
    in_setup: bool = True
    version: int = 0


def _called(function: Callable[..., Any], message: Mapping[str, Any], *first: Any) -> Any:
    """Call a function with a message's values for its other parameters, each checked against its annotation."""
    parameters = list(inspect.signature(function).parameters.values())[len(first) :]
    try:
        arguments = {own.name: msgspec.convert(message.get(own.name), own.annotation) for own in parameters}
    except msgspec.ValidationError as error:
        raise Error(tr("The page sent a message that cannot be read: {cause}.", cause=str(error))) from None
    return function(*first, **arguments)


class Handler:
    """One workbench, which keeps to the language that it was made in. With `start`, it skips the set-up page."""

    def __init__(self, given: Draft, *, start: bool = False) -> None:
        self._given, self._state, self._storage = given, _State(given), Storage()
        self.lang = current_language()
        self._jobs: dict[int, Job] = {}
        self._job_numbers, self._lock = itertools.count(1), threading.Lock()
        self.close = weakref.finalize(self, self._storage.close)
        self._changes = _by_name(self._start, self._open_setup, self._close_setup, self._take_upload)
        self._changes |= _by_name(self._repeat_steps, self._restore, self._discard)
        if start:
            for table in filter(None, (given.table, given.holdout)):
                for message in table.warnings:
                    warn(message)
            self._start(self._state)

    @property
    def tree(self) -> DecisionTree:
        """The tree that the page shows."""
        if (work := self._state.work) is None:
            raise Error(tr("There is no tree yet. Choose a target in the workbench, and press Start."))
        return work.step.finished_tree

    def handle(self, message: Mapping[str, Any], data: bytes = b"") -> Reply:
        """Answer one message. `data` is a piece of an upload."""
        with language(self.lang):
            return self._reply_to(message, data)

    def _reply_to(self, message: Mapping[str, Any], data: bytes) -> Reply:
        kind, state = str(message.get("type")), self._state
        if kind in ("wait", "cancel"):
            return self._watch(message.get("job"), cancel=kind == "cancel")
        if kind in ("begin_upload", "add_piece"):
            return answered(partial(self._receive, kind, message, data))
        if kind != "show" and message.get("version") != state.version:
            return Reply({"stale": True})
        job = Job(partial(self._answer, kind, message, state), changes=kind != "show" and kind not in QUESTIONS)
        self._jobs[number := next(self._job_numbers)] = job
        return self._watch(number, cancel=False)

    def _watch(self, number: Any, *, cancel: bool) -> Reply:
        """A job's reply, or else its progress."""
        if not isinstance(number, int) or (job := self._jobs.get(number)) is None:
            return Reply({"stale": True})
        if cancel:
            # A change is made under the same lock, so none can be made after this.
            with self._lock:
                job.is_cancelled = True
        else:
            job.wait(SECONDS_PER_WAIT)
        if job.reply is None and not cancel:
            return Reply({"job": number, "activity": job.activity, "done": job.done})
        self._jobs.pop(number, None)
        return job.reply or Reply({"cancelled": True})

    def _receive(self, kind: str, message: Mapping[str, Any], data: bytes) -> Reply:
        uploads = self._storage.uploads
        if kind == "begin_upload":
            return Reply({"result": _called(uploads.begin, message)})
        return Reply({"result": _called(uploads.add, message, data)})

    def _answer(self, kind: str, message: Mapping[str, Any], state: _State) -> Reply:
        if kind == "show":
            # A page that was reloaded takes up the change that it had been waiting for.
            running = [number for number, job in list(self._jobs.items()) if job.changes and job.reply is None]
            return Reply(self._shown(state).fields | {"running": max(running, default=None)})
        if kind in CHOICES:
            return self._become(replace(state, draft=_called(CHOICES[kind], message, state.draft)))
        if kind in self._changes:
            return _called(self._changes[kind], message, state)
        if state.work is None or kind not in EDITS | QUESTIONS:
            raise Error(tr("The workbench cannot answer a message of type {kind} now.", kind=quoted(kind)))
        if kind in EDITS:
            return self._become(replace(state, work=_called(EDITS[kind], message, state.work)))
        result = _called(QUESTIONS[kind], message, state.work)
        if not isinstance(result, downloads.Download):
            return Reply({"result": result})
        if result.is_saved_tree:
            # This stops a download that was cancelled from counting as made.
            progress.report(tr("saving"), 1)
            self._storage.downloaded = state.work.step
        return Reply({"result": {"name": result.name}}, result.content)

    def _shown(self, state: _State) -> Reply:
        page: dict[str, Any] = {"version": state.version, "hasWork": state.work is not None}
        if state.in_setup or state.work is None:
            page["hasSteps"] = state.work is not None and state.work.position > 0
            page |= {"setup": setup_view(state.draft), "offers": journal.offers(self._given, self._storage.journal)}
        else:
            is_untouched = state.version == 1 and len(state.work.steps) == 1
            page |= {
                "tree": tree_view.tree_view(state.work),
                "offers": journal.offers(self._given, self._storage.journal) if is_untouched else [],
            }
        return Reply({"result": page})

    def _become(self, changed: _State) -> Reply:
        """Make a change, unless it was cancelled or another came first. Nothing can fail once it is made."""
        state = replace(changed, version=changed.version + 1)
        reply = self._shown(state)
        with self._lock:
            progress.report(tr("saving"), 1)
            if self._state.version != changed.version:
                raise Error(tr("Another window changed this workbench meanwhile. Reload the page."))
            if state.work is not None and state.work is not self._state.work:
                self._storage.keep(state.work)
            self._state = state
        return reply

    # The changes that concern more than a draft or a work alone.

    def _start(self, state: _State) -> Reply:
        return self._become(replace(state, work=Work.of(start_of(state.draft)), in_setup=False))

    def _repeat_steps(self, state: _State) -> Reply:
        start = start_of(state.draft)
        work = Work.of(start) if state.work is None else repeated(state.work, start)
        return self._become(replace(state, work=work, in_setup=False))

    def _open_setup(self, state: _State) -> Reply:
        return self._become(replace(state, in_setup=True))

    def _close_setup(self, state: _State) -> Reply:
        kept = state.draft if state.work is None else state.work.start.draft
        return self._become(replace(state, draft=kept, in_setup=False))

    def _take_upload(self, state: _State, upload: int, role: Literal["table", "holdout", "model"]) -> Reply:
        source = self._storage.uploads.finish(upload)
        if role == "model":
            return self._become(
                replace(state, draft=drafting.with_model(state.draft, read_model(source.table, source.name)))
            )
        with_source = drafting.with_table if role == "table" else drafting.with_holdout
        return self._become(replace(state, draft=with_source(state.draft, source)))

    def _restore(self, state: _State, work: str) -> Reply:
        earlier, is_replaced = Journal.named(work), False
        try:
            restored = earlier.restored(self._given, self._storage.uploads)
            reply = self._become(replace(state, draft=restored.start.draft, work=restored, in_setup=False))
            is_replaced = self._storage.is_written
            return reply
        finally:
            earlier.close(keep=not is_replaced)

    def _discard(self, state: _State, work: str) -> Reply:
        Journal.named(work).close(keep=False)
        return self._shown(state)
