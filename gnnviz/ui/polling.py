"""A fragment that keeps polling on a busy server.

Streamlit sends a fragment's timer to the browser once, with the whole page. If a poll of the page before is handled just
as that page ends, whatever the server has not yet passed on is dropped, the timer with it, and the view would stand still.
So every poll sends the timer again.

The browser also sends whatever changed in one instant as one message, which runs only a fragment if any part came from
one. A press on the page around it would then wait until something else drew the whole page.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps

import streamlit as st

from gnnviz.ui import state, streamlit_internals

Draw = Callable[[], None]


def every(seconds: float | None) -> Callable[[Draw], Draw]:
    """A decorator that makes a fragment which is drawn this often, as ``st.fragment(run_every=seconds)`` does."""

    def decorate(draw: Draw) -> Draw:
        @wraps(draw)
        def poll() -> None:
            if seconds:
                streamlit_internals.resend_timer(seconds)
            draw()
            if streamlit_internals.runs_alone() and state.session().pressed:
                state.redraw()

        return st.fragment(poll, run_every=seconds)

    return decorate
