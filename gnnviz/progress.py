"""How a long computation reports on itself."""

from __future__ import annotations

from collections.abc import Callable

# Called with the share done, from 0 to 1, and a few words on the stage. It may raise to stop the work.
Progress = Callable[[float, str], None]


def stage(progress: Progress | None, start: float = 0.0, end: float = 1.0) -> Progress:
    """A callback for one part of the work, whose 0 to 1 is ``start`` to ``end`` of the whole."""

    def report(share: float, text: str) -> None:
        if progress is not None:
            progress(min(start + (end - start) * float(share), end), text)

    return report
