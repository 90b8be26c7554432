"""The button that downloads a run's replay page."""

from __future__ import annotations

from typing import Any

import streamlit as st

from gnnviz.jobs import cache
from gnnviz.runs import Run
from gnnviz.ui import state, work

_ABOUT = "One page that plays this run in any browser, with no Python and no network"


def button(run: Run, file: str) -> None:
    """The layout and the t-SNE come first, in a worker, and only once they are asked for."""
    from gnnviz.exports import replay

    asked = replay.slow_part(run)
    job = asked.pop("work")
    look: dict[str, Any] = {"help": _ABOUT, "icon": ":material/movie:", "width": "stretch"}
    if state.remembered("replay-of", None) != run and not cache.result_path(cache.key_of(job, asked)).exists():
        st.button("Make a replay", key="make-replay", on_click=state.remember, args=("replay-of", run), **look)
    elif work.result(job, "Make the replay", **asked) is not None:
        st.download_button(
            "Download the replay", lambda: replay.page(run), file, "text/html", "replay", on_click="ignore", **look
        )
