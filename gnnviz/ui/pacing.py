"""How often live views are drawn. All visitors share one interpreter, so the more who watch, the slower each polls."""

from __future__ import annotations

import threading
import time

POLL_SECONDS, SLOWEST_SECONDS = 0.2, 2.0
# Few steps, since a view has to draw its whole page again to change pace.
_PACES = (POLL_SECONDS, 0.5, 1.0, SLOWEST_SECONDS)
_POLLS_A_SECOND = 20
_GONE_SECONDS = 2 * SLOWEST_SECONDS

_CROWD, _CLICK_SECONDS = 4, 8

_seen: dict[int, float] = {}
_clicked: dict[int, float] = {}
_lock = threading.Lock()


def pace(viewer: int) -> float:
    """The seconds between this viewer's polls. Asking counts as watching."""
    watching = _count(_seen, viewer, _GONE_SECONDS)
    return next((seconds for seconds in _PACES if watching <= seconds * _POLLS_A_SECOND), SLOWEST_SECONDS)


def quiet(visitor: int) -> bool:
    """Whether so few are at work that the server has time to guess at this one's next click."""
    return max(_count(_clicked, visitor, _CLICK_SECONDS), _count(_seen, None, _GONE_SECONDS)) < _CROWD


def _count(times: dict[int, float], newest: int | None, seconds: float) -> int:
    now = time.monotonic()
    with _lock:
        if newest is not None:
            times[newest] = now
        for gone in [other for other, then in times.items() if then < now - seconds]:
            del times[gone]
        return len(times)
