"""The one epoch slider, which every view of a run follows."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import streamlit as st

from gnnviz.errors import GnnvizError
from gnnviz.runs import Run, Snapshot
from gnnviz.ui import canvas, state, text
from gnnviz.ui.panels import watching

_HEIGHT = 32
ROOM = _HEIGHT + 9  # the pixels that the slider takes on a page
RESERVED = 208  # those of a page with a toolbar, the slider and a caption

# Draws a snapshot. It returns True while it waits for a job: it is then drawn again shortly, and a replay holds on.
Draw = Callable[[Snapshot], bool | None]


def follow(run: Run, draw: Draw, *, only_best: str = "") -> None:
    """Show the run's status and its epoch slider, and draw the snapshot that they point at, live while it trains.

    ``only_best`` says why the view can show no epoch but the best, and takes the status line's place.
    """
    began = bool(run.snapshot_epochs)
    if only_best:
        state.session().epoch = None  # which downloads and the address follow too

    def live() -> None:
        snapshot = run.snapshot(state.session().epoch)
        if snapshot and not began:
            st.rerun()  # the page's controls depend on what a snapshot contains
        with st.container(key="timeline"):
            left, right = st.columns([6, 5], vertical_alignment="center")
            right.markdown(only_best or watching.status_line(run), text_alignment="right")
        if snapshot is None:
            return
        waiting = None
        with st.container(key="followed"):
            try:
                waiting = draw(snapshot)
            except GnnvizError as error:
                text.error(error)
        with left:
            slider(run, snapshot, waiting=bool(waiting), only_best=bool(only_best))

    watching.watch(run, live)


def slider(run: Run, snapshot: Snapshot, *, waiting: bool = False, only_best: bool = False) -> None:
    """Its stops are the epochs that the run kept, and while it trains one more, which follows the newest.

    It is the slider that has the view drawn again while that is ``waiting`` for a job.
    """
    current, status, epochs = state.session(), run.status, [snapshot.epoch] if only_best else run.snapshot_epochs
    following = status.active and current.epoch is None
    if status.active:
        epochs = [*epochs, snapshot.epoch if following else len(run.history)]

    def moved(event: dict[str, Any]) -> None:
        state.remember("timeline-answered", event.get("number", 0))
        if "playing" in event:
            current.epoch, current.playing = event.get("epoch"), event["playing"]

    scene = {
        "kind": "timeline",
        "identity": run.id,
        "epochs": epochs,
        "place": epochs.index(snapshot.epoch) if not following and snapshot.epoch in epochs else len(epochs) - 1,
        "live": status.active,
        "best": status.best_epoch,
        "playing": current.playing and not following,
        "waiting": waiting,
        "answered": state.remembered("timeline-answered", 0),
    }
    canvas.show(scene, "timeline", f"{_HEIGHT}px", moved)
