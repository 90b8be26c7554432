"""Between epochs, the loop does what a viewer asks of it through the run's folder: pause, step, slow down or stop."""

from __future__ import annotations

import time
from collections.abc import Callable

from gnnviz import files
from gnnviz.runs import Control, Run

_POLL_SECONDS = 0.02


class Steering:
    def __init__(self, run: Run, before_pause: Callable[[int], None]) -> None:
        self._run, self._before_pause = run, before_pause
        self._path = run.folder / "control.json"
        self._version, self._control = (0, 0), Control()
        self._last_start = 0.0

    def _current(self) -> Control:
        with files.reading(self._path):
            stat = self._path.stat()
        if (stat.st_ino, stat.st_mtime_ns) != self._version:
            self._version, self._control = (stat.st_ino, stat.st_mtime_ns), self._run.control
        return self._control

    def may_go_on(self, done: int) -> bool:
        """Wait until the next epoch may start. False if the run is to stop instead."""
        paused = False
        while not (control := self._current()).stop:
            holding = control.until is not None and done >= control.until
            if holding != paused:
                if holding:
                    self._before_pause(done)
                self._run.update(state="paused" if holding else "running", epochs=done)
                paused = holding
            early = self._last_start + 1 / control.pace - time.monotonic() if control.pace else 0
            if not holding and early <= 0:
                self._last_start = time.monotonic()
                return True
            time.sleep(_POLL_SECONDS if holding else min(early, _POLL_SECONDS))
        return False
