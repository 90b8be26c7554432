"""Writes a run's history and snapshots as it trains, within a byte budget."""

from __future__ import annotations

import json
import math
import time
from collections.abc import Callable, Mapping

import numpy as np

from gnnviz import files
from gnnviz.runs.run import Run
from gnnviz.runs.snapshot import Snapshot

SNAPSHOT_BYTES = 48 * 2**20
MOST_SNAPSHOTS = 40
LIVE_SECONDS = 0.12


def schedule(epochs: int, count: int) -> set[int]:
    """At most ``count`` epochs from 0 to ``epochs``, closer together early on, when most changes."""
    return set(np.round(epochs * np.linspace(0, 1, count) ** 2).astype(int).tolist())


class Recorder:
    """``take(epoch)`` makes a snapshot. With ``live``, a fresh one is also kept for whoever is watching."""

    def __init__(self, run: Run, take: Callable[[int], Snapshot], epochs: int, *, live: bool) -> None:
        self._history = run.folder / "history.jsonl"
        self._folder = run.folder / "snapshots"
        self._take, self._live = take, live
        self._live_epoch, self._live_due = 0, 0.0
        changing, fixed = take(0).to_arrays(exact=False)
        files.write_arrays(self._folder / "fixed.npz", fixed)
        self._write(changing, keep=True)
        # Room is left for the live snapshot, and for the best one at full precision.
        room = SNAPSHOT_BYTES // (self._folder / "0.npz").stat().st_size - 3
        most = 1 if run.header.get("brief") else MOST_SNAPSHOTS
        self._kept = schedule(epochs, max(1, min(most, room)))

    def epoch(self, epoch: int, figures: Mapping[str, float]) -> None:
        row = {name: float(f"{value:.6g}") for name, value in figures.items() if math.isfinite(value)}
        with files.writing(self._history), self._history.open("a") as file:
            file.write(json.dumps({"epoch": epoch, **row}) + "\n")
        if epoch in self._kept or (self._live and time.monotonic() >= self._live_due):
            self._snapshot(epoch, keep=epoch in self._kept)

    def catch_up(self, epoch: int) -> None:
        """Make the live snapshot current, before a pause."""
        if self._live and self._live_epoch != epoch:
            self._snapshot(epoch, keep=False)

    def finish(self, best: Snapshot) -> None:
        files.write_arrays(self._folder / f"{best.epoch}.npz", best.to_arrays(exact=True)[0])

    def _snapshot(self, epoch: int, *, keep: bool) -> None:
        started = time.monotonic()
        self._write(self._take(epoch).to_arrays(exact=False)[0], keep=keep)
        # Where snapshots are slow, they are spaced out to take a tenth of the time at most.
        self._live_epoch = epoch
        self._live_due = started + max(LIVE_SECONDS, 10 * (time.monotonic() - started))

    def _write(self, arrays: files.Arrays, *, keep: bool) -> None:
        if self._live:
            files.write_arrays(self._folder / "live.npz", arrays)
        if keep:
            files.write_arrays(self._folder / f"{arrays['epoch']}.npz", arrays)
