"""What surrounds every page: navigation, the look, the address bar, and errors as sentences."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

import streamlit as st

from gnnviz.exceptions import GnnvizError
from gnnviz.ui import canvas, guide, state, streamlit_internals, text
from gnnviz.ui.boards import on_screen
from gnnviz.ui.decks import add_button
from gnnviz.ui.navigation import GROUPS, page
from gnnviz.ui.server import ASSETS, page_drawn

_GONE_WIDGETS = 30  # about a page of them


def run() -> None:
    st.set_page_config(page_title="gnnviz", page_icon=str(ASSETS / "icon.svg"), layout="wide")
    st.logo(str(ASSETS / "logo.svg"), size="large")
    st.html(ASSETS / "app.css")
    current = st.navigation({group: list(map(page, names)) for group, names in GROUPS.items()}, position="top")
    name, session = current.url_path or "graph", state.session()
    if session.destination not in (None, name):
        st.switch_page(page(session.destination))
    session.page, session.visit, session.destination = name, session.visit + (name != session.page), None

    def content() -> None:
        add_button.on_page(name)
        current.run()
        guide.onward(name)

    draw(content)
    streamlit_internals.forget_gone_widgets(_GONE_WIDGETS)
    page_drawn.set()


def draw(content: Callable[[], object]) -> None:
    with st.spinner("Opening the run"):  # it shows only once half a second has passed, as it does for a large graph
        state.sync_address()
    canvas.open_with({})
    _show_messages()
    training = _training()
    with on_screen.drawing_page():
        try:
            content()
        except GnnvizError as error:
            text.error(error)
    state.session().pressed.clear()  # of buttons that the page no longer has
    _show_messages()
    if training and not _training():
        state.redraw()  # the run ended halfway down the page, and nothing may be polling any more


def _show_messages() -> None:
    for message in state.take_messages():
        st.toast(text.plain(message), icon=":material/info:", duration="long")


def _training() -> bool:
    with suppress(GnnvizError):
        return (run := state.session().run) is not None and run.status.active
    return False


def show_error(error: Exception) -> bool:
    """For errors in callbacks and fragments, and for faults. Streamlit has already logged the traceback."""
    if isinstance(error, GnnvizError):
        text.error(error)
    else:
        text.error(f"gnnviz hit a fault of its own ({type(error).__name__}). Reload the page; nothing stored is lost.")
    return True
