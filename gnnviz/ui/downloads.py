"""A download of what the visitor has entered by the time that they press its button.

Streamlit's deferred download belongs to one draw: it fails if an edit or a poll draws the page again, and it doesn't wait
for an edit that is on its way. Here the press comes to the server first, behind any edit, and the browser fetches after it.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import streamlit as st

from gnnviz.ui import actions, canvas, server, state

_FETCHER = """
export default function (component) {
  load("offered.js").then((module) => module.render(component));
}
"""


def button(label: str, content: Callable[[], bytes], file_name: str, key: str, **look: Any) -> None:
    """``content`` is called on a press, in another thread. A ``GnnvizError`` from it becomes a message."""
    name = f"fetch-{key}"
    offered = state.remembered(name, dict[str, str]())

    def offer() -> None:
        state.remember(name, {"url": server.offer(content), "name": file_name})

    def ended() -> None:
        event = state.component_event(name)
        if event.get("url") == state.remembered(name, dict[str, str]()).get("url"):
            state.remember(name, {})
            if event.get("fault"):
                state.tell(event["fault"])

    actions.button(label, offer, key, icon="spinner" if offered else ":material/download:", **look)
    if offered:
        with st.container(key=f"unseen-{key}"):
            canvas.component("download", _FETCHER)(data=offered, key=name, on_event_change=ended)
