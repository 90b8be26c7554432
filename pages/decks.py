"""The visitor's own decks: arrange, present, export and import them."""

from gnnviz.ui.decks import deck_editor
from gnnviz.ui.decks.presented_deck import put_away

put_away()
deck_editor.show()
