"""Which own deck is being presented. It is in the address, and it outlasts a visit to the lab."""

from __future__ import annotations

import streamlit as st

from gnnviz.decks import Deck, deck_store
from gnnviz.ui import state

_PRESENTED = "deck-presented"


def presented_deck() -> Deck | None:
    """``None`` stands for the tour, which an address with a slide and no deck always means."""
    deck_id = st.query_params.get("deck") or ("slide" not in st.query_params and state.remembered(_PRESENTED, None))
    put_away()
    if not deck_id:
        return None
    deck = deck_store.presented(deck_id)
    state.remember(_PRESENTED, deck_id)
    if "deck" not in st.query_params:
        st.query_params["deck"] = deck_id
    return deck


def put_away() -> None:
    state.remember(_PRESENTED, None)
