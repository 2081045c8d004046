"""Receive a file from the page in pieces, since a notebook's connection cannot carry a large message."""

import re
import shutil
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from penjing import limits
from penjing.errors import Error
from penjing.messages import tr
from penjing.workbench.inputs import Source

PIECE_BYTES = 1 << 22


@dataclass
class _Upload:
    name: str
    path: Path
    n_waiting: int


class Uploads:
    """The files that one workbench has been given, in a folder that lasts as long as it does."""

    def __init__(self) -> None:
        self._count = 0
        self._current: _Upload | None = None

    @cached_property
    def _folder(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(prefix="penjing-", ignore_cleanup_errors=True)

    def _new_path(self, name: str) -> Path:
        # The user's name for the file is only shown. Nothing of it but a plain suffix reaches the disk.
        suffix = "".join(re.findall(r"\.[A-Za-z0-9]{1,10}$", name))
        self._count += 1
        return Path(self._folder.name, f"{self._count}{suffix}")

    def copy_of(self, path: Path, name: str) -> Source:
        """Take in a file that was uploaded to an earlier workbench."""
        return Source(name, shutil.copyfile(path, self._new_path(name)), is_upload=True)

    def begin(self, name: str, size: int) -> dict[str, int]:
        """Make room for a file, or refuse it before any of it is sent. This ends any upload that is under way."""
        name = re.split(r"[/\\]", name)[-1][:200]
        if not 0 <= size <= limits.UPLOAD_BYTES:
            raise Error(
                tr(
                    "{name} is larger than the limit of {limit:g} GiB for an upload. "
                    "Name it on the command line instead, or upload a sample.",
                    name=name,
                    limit=limits.UPLOAD_BYTES / 2**30,
                )
            )
        if self._current is not None:
            self._current.path.unlink()
        self._current = _Upload(name, self._new_path(name), size)
        self._current.path.touch()
        return {"upload": self._count, "pieceBytes": PIECE_BYTES}

    def _numbered(self, upload: int) -> _Upload:
        if self._current is None or upload != self._count:
            raise Error(tr("The upload was interrupted. Choose the file again."))
        return self._current

    def add(self, piece: bytes, upload: int) -> None:
        """Append the next piece."""
        current = self._numbered(upload)
        if len(piece) > current.n_waiting:
            raise Error(tr("{name} is larger than it was said to be. Choose the file again.", name=current.name))
        with current.path.open("ab") as file:
            current.n_waiting -= file.write(piece)

    def finish(self, upload: int) -> Source:
        """The file, once all of it has come."""
        current = self._numbered(upload)
        if current.n_waiting:
            raise Error(tr("The upload was interrupted. Choose the file again."))
        self._current = None
        return Source(current.name, current.path, is_upload=True)

    def close(self) -> None:
        """Remove the files."""
        if self._count:
            self._folder.cleanup()
