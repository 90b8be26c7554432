"""How long work shows that it is alive: it calls ``heartbeat`` between its steps, and whoever listens may raise to end it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[float | None, str], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def heartbeat(share: float | None = None, doing: str = "") -> None:
    """Tell the listener, if there is one, that the work goes on.

    With ``doing``, a few words on the stage that the work is in, and the ``share`` of it done if that is known.
    """
    if listener := _listener.get():
        listener(share, doing)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
