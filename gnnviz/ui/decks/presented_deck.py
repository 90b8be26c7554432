"""Which own deck is being presented. It is in the address, and it outlasts a visit to the lab."""

from __future__ import annotations

import streamlit as st

from gnnviz.decks import Deck, deck_store
from gnnviz.decks.own_deck import OwnSlide
from gnnviz.runs import Store
from gnnviz.ui import state

_PRESENTED = "deck-presented"


def presented_deck() -> Deck | None:
    """``None`` stands for the tour, which an address with a slide and no deck always means."""
    deck_id = st.query_params.get("deck") or ("slide" not in st.query_params and state.remembered(_PRESENTED, None))
    put_away()
    if not deck_id:
        return None
    own = deck_store.load(deck_id)
    state.remember(_PRESENTED, deck_id)
    if "deck" not in st.query_params:
        st.query_params["deck"] = deck_id
    return own.model_copy(update={"slides": tuple(map(_at_kept_epoch, own.slides))}).deck


def _at_kept_epoch(slide: OwnSlide) -> OwnSlide:
    """A run thins its snapshots as it trains, so the epoch of a view that was saved meanwhile may have gone."""
    if not (view := slide.view) or not view.run or (wanted := view.shared.epoch) is None or deck_store.lack(view):
        return slide
    epoch = min(Store().open(view.run).snapshot_epochs, key=lambda kept: abs(kept - wanted), default=wanted)
    return slide.model_copy(update={"view": view.model_copy(update={"options": view.options | {"epoch": epoch}})})


def put_away() -> None:
    state.remember(_PRESENTED, None)
