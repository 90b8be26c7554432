"""How often live views are drawn. All visitors share one interpreter, so the more who watch, the slower each polls."""

from __future__ import annotations

import threading
import time

POLL_SECONDS, SLOWEST_SECONDS = 0.2, 2.0
# Few steps, since a view has to draw its whole page again to change pace.
_PACES = (POLL_SECONDS, 0.5, 1.0, SLOWEST_SECONDS)
_POLLS_A_SECOND = 20
_GONE_SECONDS = 2 * SLOWEST_SECONDS

_seen: dict[int, float] = {}
_lock = threading.Lock()


def pace(viewer: int) -> float:
    """The seconds between this viewer's polls. Asking counts as watching."""
    now = time.monotonic()
    with _lock:
        _seen[viewer] = now
        for gone in [other for other, then in _seen.items() if then < now - _GONE_SECONDS]:
            del _seen[gone]
        return next((seconds for seconds in _PACES if len(_seen) <= seconds * _POLLS_A_SECOND), SLOWEST_SECONDS)
