"""The part of own decks that is on every page. The rest is imported when it is first needed."""

from __future__ import annotations

import streamlit as st

from gnnviz.ui import badge, canvas, guide, navigation, state


def on_page(page: str) -> None:
    """Call it before the page is drawn."""
    destination, graph, cameras = state.remembered(state.ARRIVAL, ("", "", dict[str, canvas.Camera]()))
    if (destination, graph) == (page, state.session().graph):
        canvas.open_with(cameras)
    else:
        state.remember(state.ARRIVAL, ("", "", {}))
    if page in ("present", "decks"):
        state.remember(state.LEFT_SLIDE, None)
    with st.container(key="add-to-deck", horizontal=True, vertical_alignment="center"):
        guide.question(page)
        if page != "present" and (slide := state.remembered(state.LEFT_SLIDE, None)):
            st.page_link(
                navigation.page("present"), label="Back to the slide", icon=":material/slideshow:", query_params=slide
            )
        if page not in ("present", "decks"):
            _button(page)
        if page != "present":
            badge.show()


@st.fragment
def _button(page: str) -> None:
    """The dialog is drawn until it is closed, or a run that ends behind it would take the caption with it."""
    pressed = st.button(
        "Add to deck", icon=":material/add_to_queue:", type="tertiary", help="Save this view as a slide"
    )
    if pressed or state.remembered(state.ADDING, None):
        from gnnviz.ui.decks import add_dialog

        add_dialog.show(page, anew=pressed)
