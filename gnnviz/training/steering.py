"""The loop does what a viewer asks of it through the run's folder: pause, step, slow down or stop.

It looks between epochs, and also within any step that lasts, whose progress it then reports in the same folder.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from gnnviz import files
from gnnviz.heartbeat import listening
from gnnviz.runs import Activity, Run, RunControl

_POLL_SECONDS = 0.02
# A step is left alone for this long, and then looked in on at this interval.
LONG_SECONDS = 0.5

OnActivity = Callable[[Activity], None]


class Stopped(Exception):
    """A viewer has stopped the run in the middle of a step."""


class Steering:
    def __init__(self, run: Run, on_activity: OnActivity | None = None) -> None:
        self._run, self._on_activity = run, on_activity
        self._path = run.folder / "control.json"
        self._version, self._control = (0, 0, 0), RunControl()
        self._last_start = 0.0

    def _current(self) -> RunControl:
        if (version := files.version(self._path)) != self._version:
            self._version, self._control = version, self._run.control
        return self._control

    def may_go_on(self, done: int, before_pause: Callable[[int], None]) -> bool:
        """Wait until the next epoch may start. False if the run is to stop instead."""
        going_on = self._wait(done, before_pause, paced=True)
        self._last_start = time.monotonic()
        return going_on

    def _wait(self, done: int, before_pause: Callable[[int], None] | None = None, *, paced: bool = False) -> bool:
        paused = False
        while not (control := self._current()).stop:
            holding = control.until is not None and done >= control.until
            if holding != paused:
                if holding and before_pause:
                    before_pause(done)
                self._run.update(state="paused" if holding else "running", epochs=done)
                paused = holding
            early = self._last_start + 1 / control.pace - time.monotonic() if paced and control.pace else 0
            if not holding and early <= 0:
                return True
            time.sleep(_POLL_SECONDS if holding else min(early, _POLL_SECONDS))
        return False

    @contextmanager
    def step(self, doing: str, *, after: int | None = None, stoppable: bool = True) -> Iterator[None]:
        """Raises ``Stopped`` from inside the work. The epoch that comes ``after`` so many others can be paused, too."""
        activity, due, reported = Activity(doing), time.monotonic() + LONG_SECONDS, False

        def listen(share: float | None, words: str) -> None:
            nonlocal activity, due, reported
            if words:
                activity = Activity(words, share)
            if time.monotonic() < due:
                return
            self._run.report(activity)
            reported = True
            if self._on_activity:
                self._on_activity(activity)
            if stoppable and (self._current().stop if after is None else not self._wait(after)):
                raise Stopped
            due = time.monotonic() + LONG_SECONDS

        try:
            with listening(listen):
                yield
        finally:
            if reported:
                self._run.report(None)
