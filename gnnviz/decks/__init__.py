"""Slides as data: the built-in tour, and the decks that presenters make. Each slide names a view and its options."""

from gnnviz.decks.deck import Deck, DeckButton, DeckControl, Slide, SlideSubject, tour

__all__ = ["Deck", "DeckButton", "DeckControl", "Slide", "SlideSubject", "tour"]
