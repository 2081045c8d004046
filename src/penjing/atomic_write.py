"""Write a file atomically, so that a failure never leaves it half written."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from penjing.errors import Error, cause_of, quoted
from penjing.messages import tr


@contextmanager
def atomic(path: str | os.PathLike[str], encoding: str | None = "utf-8") -> Iterator[IO[Any]]:
    """Open a temporary file that replaces `path` if the block succeeds. With no encoding, the file is binary."""
    given = Path(path).expanduser()
    # A device or a pipe cannot be replaced, so it is written directly.
    direct = given.exists() and not given.is_file()
    final = Path(os.path.realpath(given))
    draft = given if direct else final.with_name(f".penjing-{secrets.token_hex(8)}.tmp")
    try:
        with open(draft, "w" if encoding else "wb", encoding=encoding, newline="" if encoding else None) as file:
            yield file
            if direct:
                return
            file.flush()
            os.fsync(file.fileno())
        if final.exists():
            shutil.copymode(final, draft)
        os.replace(draft, final)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise Error(tr("Cannot write {path}: {cause}.", path=path, cause=cause_of(error))) from error
    finally:
        if not direct and draft.exists():
            draft.unlink()


def output_suffix(path: str | os.PathLike[str]) -> str:
    """The suffix of a file to write, in lower case."""
    if not isinstance(path, str | os.PathLike):
        raise Error(tr("The path must be a file's name, not {path}.", path=quoted(path)))
    return Path(path).suffix.lower()
