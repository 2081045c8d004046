"""The error for a file that the system or a library could not read."""

from penjing.errors import Error
from penjing.messages import tr


def unreadable(source: str, error: BaseException) -> Error:
    """Our error for another's, of which it quotes the first line."""
    cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
    return Error(tr("Cannot read {source}: {cause}.", source=source[:200], cause=cause.rstrip(".")))
