"""The error for a file that the system or a library could not read."""

from penjing.errors import Error, cause_of
from penjing.messages import tr


def unreadable(source: str, error: BaseException) -> Error:
    """Our error for another's, of which it quotes the first line."""
    cause = (cause_of(error) if isinstance(error, OSError) else str(error)).partition("\n")[0]
    return Error(tr("Cannot read {source}: {cause}.", source=source[:200], cause=cause.rstrip(".")))
