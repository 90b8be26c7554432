"""A fragment that keeps polling on a busy server.

Streamlit sends a fragment's timer to the browser once, with the whole page. If a poll of the page before is handled just
as that page ends, whatever the server has not yet passed on is dropped, the timer with it, and the view would stand still.
So every poll sends the timer again. The browser ignores one that it has.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps

import streamlit as st
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.scriptrunner_utils.script_run_context import ThreadState, get_script_run_ctx

Draw = Callable[[], None]


def every(seconds: float | None) -> Callable[[Draw], Draw]:
    """As ``st.fragment(run_every=seconds)``."""

    def decorate(draw: Draw) -> Draw:
        @wraps(draw)
        def poll() -> None:
            context = get_script_run_ctx()
            if seconds and context and context.fragment_ids_this_run:
                timer = ForwardMsg()
                timer.auto_rerun.interval, timer.auto_rerun.fragment_id = seconds, ThreadState.get().fragment_id or ""
                context.enqueue(timer)
            draw()

        return st.fragment(poll, run_every=seconds)

    return decorate
