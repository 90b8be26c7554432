"""Buttons that act once for each press, on what the visitor has entered by then.

Streamlit's own two ways fall short. An ``on_click`` belongs to the draw before, so it misses a value that was typed just
before the click. ``if st.button(...)`` loses the press when another message cuts the draw short. And both see a press
twice when a poll leaves the browser at the same moment. So here a press is only noted, and the next draw to reach the
button acts on it.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

import streamlit as st

from gnnviz.exceptions import GnnvizError
from gnnviz.ui import state

# A second press this soon after an action, with no edit between, is an echo of the first or half of a double click.
DOUBLE_CLICK_SECONDS = 0.5


def button(label: str, act: Callable[[], object], key: str, *, repeatable: bool = False, **look: Any) -> None:
    """If the button was pressed, call ``act`` and draw the page again. A ``GnnvizError`` from it becomes a message.

    ``act`` should change the state or the store, and draw nothing: any call of Streamlit's may be where the script is
    stopped. It leaves the page with ``state.go``. ``repeatable`` is for a button that is pressed in quick succession.
    """
    current = state.session()
    clicked = st.button(label, key=key, on_click=current.pressed.add, args=(key,), **look)
    if not (clicked or key in current.pressed):
        return
    current.pressed.discard(key)
    if look.get("disabled"):  # by an edit that came with the press
        return
    last = current.last_action
    if not repeatable and last and last.key == key and time.monotonic() - last.ended < DOUBLE_CLICK_SECONDS:
        current.destination = last.destination  # the second press came from the old page, and has led back to it
    else:
        try:
            act()
        except GnnvizError as error:
            state.tell(str(error))
        current.last_action = state.Action(key, time.monotonic(), current.destination)
    state.redraw()
