"""The one epoch slider, which every view of a run follows."""

from __future__ import annotations

from collections.abc import Callable

import streamlit as st

from gnnviz.runs import Run, Snapshot
from gnnviz.ui import state
from gnnviz.ui.panels import watching


def follow(run: Run, draw: Callable[[Snapshot], None]) -> None:
    """Show the run's status and its epoch slider, and draw the snapshot that they point at, live while it trains."""

    def live() -> None:
        current = state.session()
        st.markdown(watching.status_line(run))
        snapshot = run.snapshot(current.epoch)
        if snapshot is None:
            return
        if not run.status.active and len(epochs := run.snapshot_epochs) > 1:
            state.controlled(
                st.select_slider,
                "Epoch",
                "epoch",
                snapshot.epoch,
                lambda e: setattr(current, "epoch", e),
                options=epochs,
            )
        draw(snapshot)

    watching.watch(run, live)
