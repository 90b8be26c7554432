"""Writes a run's history and snapshots as it trains, within a byte budget."""

from __future__ import annotations

import json
import math
import time
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from gnnviz import files
from gnnviz.runs.budget import Trim, snapshot_room, stored_size
from gnnviz.runs.run import Run
from gnnviz.runs.snapshot import Snapshot

MOST_SNAPSHOTS = 40
LIVE_SECONDS = 0.12
_MOST_WAITING = 8


def schedule(epochs: int, count: int) -> set[int]:
    """At most ``count`` epochs from 0 to ``epochs``, closer together early on, when most changes."""
    return set(np.round(epochs * np.linspace(0, 1, count) ** 2).astype(int).tolist())


class RunWriter:
    """Writes one run's history and snapshots.

    ``take(epoch)`` makes a snapshot. With ``live``, a fresh one is also kept for whoever is watching.

    In the ``background``, a thread packs and writes snapshots, which takes longer than many epochs on a GPU. They must
    then share no memory with the network, and the writer must be closed.
    """

    def __init__(
        self, run: Run, take: Callable[[int], Snapshot], epochs: int, *, live: bool, background: bool = False
    ) -> None:
        self._thread = ThreadPoolExecutor(1) if background else None
        self._waiting: deque[Future[None]] = deque()
        self._history = run.folder / "history.jsonl"
        self._folder = run.folder / "snapshots"
        self._live = live
        self._live_epoch, self._live_due = 0, 0.0
        first, graph = take(0), run.dataset.graph
        room = snapshot_room(graph, epochs)
        self._take, self._trim = take, Trim.to_fit(first, graph, room)
        first = self._trim(first)
        changing, fixed = first.to_arrays(exact=False)
        files.write_arrays(self._folder / "fixed.npz", fixed)
        # Room is set aside for the live snapshot, and for the best one at full precision.
        self._live_bytes = size = stored_size(changing)
        self._spare = room + 3 * stored_size(first.parameters | first.other_folds) - stored_size(fixed) - size
        self._spare -= stored_size(first.to_arrays(exact=True)[0])
        most = 1 if run.header.get("brief") else MOST_SNAPSHOTS
        self._epochs, self._count = epochs, max(1, min(most, self._spare // size))
        self._kept = schedule(epochs, self._count)
        self._spare = max(self._spare, size)
        self._write(changing, keep=True)

    @property
    def rows(self) -> np.ndarray | None:
        """The nodes whose layers are kept, if not all. ``take`` need give no others."""
        return self._trim.rows

    def epoch(self, epoch: int, figures: Mapping[str, float]) -> None:
        row = {name: float(f"{value:.6g}") for name, value in figures.items() if math.isfinite(value)}
        files.append(self._history, json.dumps({"epoch": epoch, **row}).encode() + b"\n")
        if epoch in self._kept or (self._live and time.monotonic() >= self._live_due):
            self._snapshot(epoch, keep=epoch in self._kept)

    def make_room(self, epoch: int) -> None:
        """Stretch the schedule of snapshots.

        For a loop that may go past its ``epochs``. A schedule four times as long has every other stop of this one.
        """
        if epoch <= self._epochs:
            return
        self._wait()
        self._epochs *= 4
        self._kept = schedule(self._epochs, self._count)
        for path in sorted(self._folder.glob("[0-9]*.npz"), key=lambda path: int(path.stem))[1:]:
            if int(path.stem) not in self._kept:
                with files.reading(path):
                    size = path.stat().st_size
                self._spare += size if files.discard(path) else 0

    def catch_up(self, epoch: int) -> None:
        """Make the live snapshot current, before a pause."""
        if self._live and self._live_epoch != epoch:
            self._snapshot(epoch, keep=False)
        self._wait()

    def finish(self, best_epoch: int) -> None:
        """Write the best epoch's snapshot. The network must have gone back to that epoch's weights."""
        self._wait()
        best = self._trim(self._take(best_epoch))
        files.write_arrays(self._folder / f"{best_epoch}.npz", best.to_arrays(exact=True)[0], "beside")

    def close(self) -> None:
        """Drop whatever is still to be written, so that nothing touches the run's folder afterwards."""
        if self._thread:
            self._thread.shutdown(cancel_futures=True)

    def _wait(self, leaving: int = 0) -> None:
        """Wait until no more than so many snapshots are unwritten, and raise what went wrong with any."""
        while len(self._waiting) > leaving or (self._waiting and self._waiting[0].done()):
            self._waiting.popleft().result()

    def _snapshot(self, epoch: int, *, keep: bool) -> None:
        started, snapshot = time.monotonic(), self._take(epoch)

        def write() -> None:
            self._write(self._trim(snapshot).to_arrays(exact=False)[0], keep=keep)

        if self._thread:
            self._waiting.append(self._thread.submit(write))
            self._wait(_MOST_WAITING)
        else:
            write()
        # Where snapshots are slow, they are spaced out to take a tenth of the time at most.
        self._live_epoch = epoch
        self._live_due = started + max(LIVE_SECONDS, 10 * (time.monotonic() - started))

    def _write(self, arrays: files.Arrays, *, keep: bool) -> None:
        """A snapshot can be larger than the first was, once its values outgrow half precision. It may then not fit."""
        size = stored_size(arrays)
        if self._live and size - self._live_bytes <= self._spare:
            files.write_arrays(self._folder / "live.npz", arrays, "skip")
            self._spare, self._live_bytes = self._spare + self._live_bytes - size, size
        if keep and size <= self._spare:
            files.write_arrays(self._folder / f"{arrays['epoch']}.npz", arrays)
            self._spare -= size
