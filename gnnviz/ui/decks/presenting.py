"""Which own deck is being presented. It is in the address, and it outlasts a visit to the lab."""

from __future__ import annotations

import streamlit as st

from gnnviz.decks import Deck, shelf
from gnnviz.ui import state

_PRESENTED = "deck-presented"


def own_deck() -> Deck | None:
    """``None`` stands for the tour, which an address with a slide and no deck always means."""
    deck_id = st.query_params.get("deck") or ("slide" not in st.query_params and state.remembered(_PRESENTED, None))
    put_away()
    if not deck_id:
        return None
    deck = shelf.load(deck_id).deck
    state.remember(_PRESENTED, deck_id)
    if "deck" not in st.query_params:
        st.query_params["deck"] = deck_id
    return deck


def put_away() -> None:
    state.remember(_PRESENTED, None)
