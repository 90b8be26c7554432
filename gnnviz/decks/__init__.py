"""Slides as data: the built-in tour, and the decks that presenters make. Each slide names a view and its options."""

from gnnviz.decks.deck import Button, Control, Deck, Slide, Subject, tour

__all__ = ["Button", "Control", "Deck", "Slide", "Subject", "tour"]
