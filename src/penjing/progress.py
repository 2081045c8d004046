"""Let long-running work report its progress to a listener, such as the command line's progress bar."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import TypeVar

from penjing.messages import tr

Item = TypeVar("Item")
# A listener is called with the current activity and the share of the work that is done, from 0 to 1.
Listener = Callable[[str, float], None]

listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(activity: str, done: float) -> None:
    """Tell the listener, if there is one, what is under way and what share of it is done."""
    if listen := listener.get():
        listen(activity, done)


@contextmanager
def silenced() -> Iterator[None]:
    """Drop the reports made inside the block, for work that is only a small part of the current step."""
    token = listener.set(None)
    try:
        yield
    finally:
        listener.reset(token)


def each(items: Sequence[Item], noun: str) -> Iterator[Item]:
    """Iterate over some items, so that progress reported during one of them counts as a part of the whole."""
    outer = listener.get()
    if outer is None:
        yield from items
        return

    def report_part(position: int, activity: str, done: float) -> None:
        label = tr(
            "{noun} {number}/{total}, {activity}", noun=noun, number=position + 1, total=len(items), activity=activity
        )
        outer(label, (position + done) / len(items))

    for position, item in enumerate(items):
        listener.set(partial(report_part, position))
        try:
            yield item
        finally:
            listener.set(outer)
