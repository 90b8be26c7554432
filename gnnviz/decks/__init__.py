"""Slides as data: the built-in tour, and the decks that presenters make."""

from gnnviz.decks.deck import Control, Deck, Option, Slide, Subject, tour
from gnnviz.decks.picture import Given, Lab, Panel, Pending, Picture, Reading, View

__all__ = [
    "Control",
    "Deck",
    "Given",
    "Lab",
    "Option",
    "Panel",
    "Pending",
    "Picture",
    "Reading",
    "Slide",
    "Subject",
    "View",
    "tour",
]
