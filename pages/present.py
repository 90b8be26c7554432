"""The built-in tour, slide by slide."""

from gnnviz.decks import tour
from gnnviz.ui.present.frame import present

present(tour())
