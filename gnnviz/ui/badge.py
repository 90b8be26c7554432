"""On a shared server: who the visitor is to the others, and the box in which they choose a name."""

from __future__ import annotations

from contextlib import suppress

import streamlit as st

from gnnviz.exceptions import StoreError
from gnnviz.ui import access, roster, state, text


def show() -> None:
    if not access.shared() or not (me := access.visitor()):
        return
    if roster.load().person(me).host != access.is_host():
        with suppress(StoreError):  # a store that can't be written can still be looked at
            roster.change(me, host=access.is_host())
    people = roster.load()

    def rename(name: str) -> None:
        try:
            roster.change(me, name=name)
        except StoreError as error:
            state.tell(str(error))

    with st.popover(text.unseen("Your name"), icon=":material/person:", type="tertiary", help="Your name", key="badge"):
        name = people.person(me).name
        state.controlled(st.text_input, "Your name", "own-name", name, rename, max_chars=roster.LONGEST_NAME)
        text.caption(f"Others see your runs, studies and decks as by {people.called(me)}.")
