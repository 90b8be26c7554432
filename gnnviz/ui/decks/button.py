"""The part of own decks that is on every page. The rest is imported when it is first needed."""

from __future__ import annotations

import streamlit as st

from gnnviz.ui import canvas, state

ARRIVAL = "slide-cameras"  # remembered on leaving a slide for the lab: the page, the graph, and the cameras by name


def on_page(page: str) -> None:
    """Call it before the page is drawn."""
    destination, graph, cameras = state.remembered(ARRIVAL, ("", "", dict[str, canvas.Camera]()))
    if (destination, graph) == (page, state.session().graph):
        canvas.open_with(cameras)
    else:
        state.remember(ARRIVAL, ("", "", {}))
    with st.container(key="add-to-deck"):
        if page not in ("present", "decks"):
            _button(page)


@st.fragment
def _button(page: str) -> None:
    if st.button("Add to deck", icon=":material/add_to_queue:", type="tertiary", help="Save this view as a slide"):
        from gnnviz.ui.decks import adding

        adding.begin(page)
