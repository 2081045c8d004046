"""Let long work say how far it is, to whoever listens."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

listener: ContextVar[Callable[[str, float], None] | None] = ContextVar("listener", default=None)


def report(doing: str, done: float) -> None:
    """Say what is under way, and what share of it is done."""
    if listen := listener.get():
        listen(doing, done)


@contextmanager
def unheard() -> Iterator[None]:
    """Drop the reports of some work that is only a small part of a step."""
    token = listener.set(None)
    try:
        yield
    finally:
        listener.reset(token)


def each(items: Sequence[Item], noun: str) -> Iterator[Item]:
    """Go through some items, so that what is reported during each counts as a part of the whole."""
    outer = listener.get()
    if outer is None:
        yield from items
        return
    for place, item in enumerate(items):

        def listen(doing: str, done: float, place: int = place) -> None:
            outer(f"{noun} {place + 1}/{len(items)}, {doing}", (place + done) / len(items))

        listener.set(listen)
        try:
            yield item
        finally:
            listener.set(outer)
