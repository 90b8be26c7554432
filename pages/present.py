"""The built-in tour, or a deck of the visitor's own, slide by slide."""

from gnnviz.decks import tour
from gnnviz.ui.decks.presented_deck import presented_deck
from gnnviz.ui.present.frame import present

if deck := presented_deck():
    present(deck, exit_to="decks")
else:
    present(tour())
