"""Keep each work on disk as its draft and its calls, so that a later start can restore it.

A work has a folder in the user's state directory, with the journal, any uploads, and any tree that it started from.
Its workbench holds a lock on the folder, which the system releases if the process dies. The lock keeps out only other
processes, so that running a notebook's cell again offers the work of the widget that this replaces.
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
from penjing.readers.raw import unnamed_source
from penjing.views.format import shown
from penjing.views.viewer.viewer_model import JsonObject
from penjing.workbench.calls import Call
from penjing.workbench.draft import Choices, Draft
from penjing.workbench.drafting import with_holdout
from penjing.workbench.inputs import Source, Table, read_model, read_table
from penjing.workbench.start import start_of
from penjing.workbench.step_text import StepText, in_current_language
from penjing.workbench.uploads import Uploads
from penjing.workbench.work import Work

JOURNAL_FILE, MODEL_FILE, LOCK_FILE = "journal.json", "start.json", "lock"
MAX_OFFERS = 5


@dataclass(frozen=True)
class _Place:
    """Where a table is found again: in a file, among the built-in tables, or else only if it is given again."""

    name: str
    shape: str
    path: str | None = None
    is_built_in: bool = False
    is_upload: bool = False
    needs_target: bool = False

    @property
    def has_name(self) -> bool:
        """Whether the table is a file or a built-in table."""
        return bool(self.path) or self.is_built_in

    @property
    def shown_name(self) -> str:
        """What to call the table. One with no name was recorded as "the table", perhaps in another language."""
        return self.name if self.has_name else unnamed_source()

    def is_named_as(self, source: Source) -> bool:
        """Whether a source has the same name, or neither has one."""
        return self.has_name == source.has_name and (not self.has_name or self.name == source.name)


@dataclass(frozen=True)
class _Record:
    """The contents of a journal. `steps` has the text and the calls of each step after the start."""

    table: _Place
    holdout: _Place | None
    has_model: bool
    model_name: str | None
    choices: Choices
    steps: list[tuple[StepText, list[Call]]]
    position: int
    checksum: int


def _root() -> Path:
    return platformdirs.user_state_path("penjing", appauthor=False) / "workbench"


def _locked(folder: Path) -> filelock.BaseFileLock:
    lock = filelock.FileLock(folder / LOCK_FILE, thread_local=False, is_singleton=True)
    lock.acquire(blocking=False)
    return lock


def _record_in(folder: Path) -> _Record:
    # The standard library's JSON keeps text that is not valid Unicode, as a file's name may be.
    return msgspec.convert(json.loads((folder / JOURNAL_FILE).read_text(encoding="ascii")), _Record)


class Journal:
    """The folder of one work, which this workbench holds."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, _locked(folder)
        self.name = folder.name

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
            source.name, table.shape, str(path) if path else None, is_built_in, source.is_upload, needs_target
        )

    def write(self, work: Work) -> None:
        """Bring the journal up to date."""
        draft = work.start.draft
        # Another widget in this process may have restored or discarded the work.
        self._folder.mkdir(mode=0o700, exist_ok=True)
        if draft.model is not None and not (self._folder / MODEL_FILE).exists():
            draft.model.tree.save(self._folder / MODEL_FILE)
        record = _Record(
            table=self._place(draft.main_table, "table"),
            holdout=self._place(draft.holdout, "holdout") if draft.holdout else None,
            has_model=draft.model is not None,
            model_name=draft.model.name if draft.model else None,
            choices=replace(draft.choices, reading=work.start.reading),
            steps=[(step.texts, list(step.calls)) for step in work.steps[1:]],
            position=work.position,
            checksum=work.start.checksum,
        )
        with atomic(self._folder / JOURNAL_FILE) as file:
            json.dump(asdict(record), file)

    def restored(self, given: Draft, uploads: Uploads) -> Work:
        """Read the tables again, and take every step again. A table that only Python had is taken from `given`.

        The work does not depend on this journal's folder, since any upload in it is copied to `uploads`.
        """
        record, model = _record_in(self._folder), None
        if record.has_model:
            model = replace(read_model(self._folder / MODEL_FILE, MODEL_FILE), name=record.model_name)
        draft = Draft(model=model, choices=record.choices)
        table = read_table(_source_at(record.table, given.table, uploads), draft.choices.reading, draft.target_name)
        draft = replace(draft, table=table)
        if record.holdout is not None:
            draft = with_holdout(draft, _source_at(record.holdout, given.holdout, uploads))
        # The user has seen these warnings before.
        with held_warnings():
            work = Work.of(start_of(draft))
            for texts, calls in progress.each(record.steps, tr("step")):
                try:
                    work = work.then(texts, calls)
                except Error as error:
                    text = in_current_language(texts)
                    raise Error(
                        tr("The step “{step}” cannot be taken again. {cause}", step=text, cause=error.message)
                    ) from None
        if work.start.checksum != record.checksum:
            warn(
                tr(
                    "The rows of {name} have changed since. The steps were taken on the new ones, so check the tree.",
                    name=record.table.shown_name,
                )
            )
        return work.at(record.position)

    def close(self, *, keep: bool) -> None:
        """Let go of the folder, and remove it unless it is to be offered again."""
        if not keep:
            (self._folder / JOURNAL_FILE).unlink(missing_ok=True)
        self._lock.release()
        if not keep:
            shutil.rmtree(self._folder, ignore_errors=True)


def _must_be_given(place: _Place) -> bool:
    return place.needs_target or not place.has_name


def _is_at_hand(place: _Place | None, given: Table | None) -> bool:
    return place is None or not _must_be_given(place) or (given is not None and given.shape == place.shape)


def _source_at(place: _Place, given: Table | None, uploads: Uploads) -> Source:
    if _must_be_given(place) and given is not None:
        return given.source
    if place.is_built_in and place.name in BUILT_IN:
        return Source.of(BUILT_IN[place.name])
    if place.path is None or not (path := Path(place.path)).is_file():
        raise Error(tr("{name} is no longer where it was. Put it back, and restore again.", name=place.name))
    return uploads.copy_of(path, place.name) if place.is_upload else Source(place.name, path)


def offers(given: Draft, own: Journal | None) -> list[JsonObject]:
    """The latest works, besides a workbench's own, that can be restored. With a table, only those on that table."""
    found = []
    for path in _root().glob(f"*/{JOURNAL_FILE}"):
        if own is not None and path.parent.name == own.name:
            continue
        # A folder may be locked, or be removed meanwhile, or come from a release that wrote another record.
        with suppress(OSError, ValueError, msgspec.ValidationError):
            _locked(path.parent).release()
            record = _record_in(path.parent)
            is_wanted = given.table is None or record.table.is_named_as(given.table.source)
            if is_wanted and _is_at_hand(record.table, given.table) and _is_at_hand(record.holdout, given.holdout):
                found.append((path.stat().st_mtime, path.parent.name, record))
    return [
        {
            "work": name,
            "lastStep": shown(in_current_language(record.steps[-1][0])) if record.steps else "",
            "text": trn(
                "{table}, {count:,} step, {time:%Y-%m-%d %H:%M}",
                "{table}, {count:,} steps, {time:%Y-%m-%d %H:%M}",
                len(record.steps),
                table=shown(record.table.shown_name),
                time=datetime.fromtimestamp(time),
            ),
        }
        for time, name, record in sorted(found, key=lambda offer: offer[:2], reverse=True)[:MAX_OFFERS]
    ]
