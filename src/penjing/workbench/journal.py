"""Keep each work on disk as its draft and its calls, so that a later start can restore it.

A work has a folder in the user's state directory, with the journal, any uploads, and any tree that it started from.
Its workbench holds a lock on the folder, which the system releases if the process dies.
"""

import json
import shutil
import tempfile
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path

import filelock
import msgspec
import platformdirs

from penjing import progress
from penjing.atomic_write import atomic
from penjing.errors import Error, held_warnings, warn
from penjing.messages import tr, trn
from penjing.readers.built_in import BUILT_IN, Dataset
from penjing.views.format import shown
from penjing.views.viewer.viewer_model import JsonObject
from penjing.workbench.calls import Call
from penjing.workbench.draft import Choices, Draft, holdout_reading
from penjing.workbench.inputs import Source, Table, read_model, read_table
from penjing.workbench.start import start_of
from penjing.workbench.work import Work

JOURNAL_FILE, MODEL_FILE, LOCK_FILE = "journal.json", "start.json", "lock"
MAX_OFFERS = 5


@dataclass(frozen=True)
class _Place:
    """Where a table is found again: in a file, among the built-in tables, or else only if it is given again."""

    name: str
    stamp: str
    path: str | None = None
    is_built_in: bool = False
    is_upload: bool = False
    needs_target: bool = False


@dataclass(frozen=True)
class _Record:
    """The contents of a journal. `steps` has the text and the calls of each step after the start."""

    table: _Place
    holdout: _Place | None
    has_model: bool
    model_name: str | None
    choices: Choices
    steps: list[tuple[str, list[Call]]]
    position: int


def _root() -> Path:
    return platformdirs.user_state_path("penjing", appauthor=False) / "workbench"


def _locked(folder: Path) -> filelock.BaseFileLock:
    lock = filelock.FileLock(folder / LOCK_FILE, thread_local=False)
    lock.acquire(blocking=False)
    return lock


def _record_in(folder: Path) -> _Record:
    # The standard library's JSON keeps text that is not valid Unicode, as a file's name may be.
    return msgspec.convert(json.loads((folder / JOURNAL_FILE).read_text(encoding="ascii")), _Record)


class Journal:
    """The folder of one work, which this workbench holds."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, _locked(folder)

    @staticmethod
    def new() -> "Journal":
        """A journal in an empty folder that only the user can read."""
        _root().mkdir(parents=True, exist_ok=True)
        return Journal(Path(tempfile.mkdtemp(prefix="work-", dir=_root())))

    @staticmethod
    def named(name: str) -> "Journal":
        """A journal that was offered."""
        with suppress(OSError):
            if name in (folder.name for folder in _root().iterdir()):
                return Journal(_root() / name)
        raise Error(tr("That work is gone, or is open in another workbench."))

    def _place(self, table: Table, role: str) -> _Place:
        source = table.source
        path = source.table if isinstance(source.table, Path) else None
        if path is not None and source.is_upload:
            path = self._folder / f"{role}{path.suffix}"
            if not path.exists():
                shutil.copyfile(source.table, path)
        is_built_in, needs_target = isinstance(source.table, Dataset), source.target is not None
        return _Place(
            source.name, table.stamp, str(path) if path else None, is_built_in, source.is_upload, needs_target
        )

    def write(self, work: Work) -> None:
        """Bring the journal up to date."""
        draft = work.start.draft
        if draft.model is not None and not (self._folder / MODEL_FILE).exists():
            draft.model.tree.save(self._folder / MODEL_FILE)
        record = _Record(
            table=self._place(draft.main_table, "table"),
            holdout=self._place(draft.holdout, "holdout") if draft.holdout else None,
            has_model=draft.model is not None,
            model_name=draft.model.name if draft.model else None,
            choices=draft.choices,
            steps=[(str(step.text), list(step.calls)) for step in work.steps[1:]],
            position=work.position,
        )
        with atomic(self._folder / JOURNAL_FILE) as file:
            json.dump(asdict(record), file)

    def restored(self, given: Draft) -> Work:
        """Read the tables again, and take every step again. A table that only Python had is taken from `given`."""
        record = _record_in(self._folder)
        reading, target = record.choices.reading, record.choices.target
        draft = Draft(
            table=_table_at(record.table, given.table, reading, target),
            holdout=_table_at(record.holdout, given.holdout, holdout_reading(reading)) if record.holdout else None,
            choices=record.choices,
        )
        if record.has_model:
            draft = replace(
                draft, model=replace(read_model(self._folder / MODEL_FILE, MODEL_FILE), name=record.model_name)
            )
        # The user has seen these warnings before.
        with held_warnings():
            work = Work.of(start_of(draft))
            for text, calls in progress.each(record.steps, tr("step")):
                try:
                    work = work.then(text, calls)
                except Error as error:
                    raise Error(
                        tr("The step “{step}” cannot be taken again. {cause}", step=text, cause=error.message)
                    ) from None
        return work.at(record.position)

    def close(self, *, keep: bool) -> None:
        """Let go of the folder, and remove it unless it is to be offered again."""
        if not keep:
            (self._folder / JOURNAL_FILE).unlink(missing_ok=True)
        self._lock.release()
        if not keep:
            shutil.rmtree(self._folder, ignore_errors=True)


def _must_be_given(place: _Place) -> bool:
    return place.needs_target or not (place.path or place.is_built_in)


def _is_at_hand(place: _Place | None, given: Table | None) -> bool:
    return place is None or not _must_be_given(place) or (given is not None and given.stamp == place.stamp)


def _table_at(place: _Place, given: Table | None, reading: JsonObject, target: str | None = None) -> Table:
    if _must_be_given(place) and given is not None:
        source = given.source
    elif place.is_built_in and place.name in BUILT_IN:
        source = Source.of(BUILT_IN[place.name])
    elif place.path is not None and Path(place.path).is_file():
        source = Source(place.name, Path(place.path), is_upload=place.is_upload)
    else:
        raise Error(tr("{name} is no longer where it was. Put it back, and restore again.", name=place.name))
    table = read_table(source, reading, target)
    if table.stamp != place.stamp:
        warn(tr("{name} has changed since. The steps were taken on its new rows, so check the tree.", name=place.name))
    return table


def offers(given: Draft) -> list[JsonObject]:
    """The latest works that no workbench has open and that can be restored. With a table, only those on that table."""
    found = []
    for path in _root().glob(f"*/{JOURNAL_FILE}"):
        # A folder may be locked, or be removed meanwhile, or come from a release that wrote another record.
        with suppress(OSError, ValueError, msgspec.ValidationError):
            _locked(path.parent).release()
            record = _record_in(path.parent)
            is_wanted = given.table is None or given.table.source.name == record.table.name
            if is_wanted and _is_at_hand(record.table, given.table) and _is_at_hand(record.holdout, given.holdout):
                found.append((path.stat().st_mtime, path.parent.name, record))
    return [
        {
            "work": name,
            "text": trn(
                "{table}, {count:,} step, {time:%Y-%m-%d %H:%M}",
                "{table}, {count:,} steps, {time:%Y-%m-%d %H:%M}",
                len(record.steps),
                table=shown(record.table.name),
                time=datetime.fromtimestamp(time),
            ),
        }
        for time, name, record in sorted(found, key=lambda offer: offer[:2], reverse=True)[:MAX_OFFERS]
    ]
