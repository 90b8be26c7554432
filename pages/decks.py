"""The visitor's own decks: arrange, present, export and import them."""

from gnnviz.ui.decks import arranging
from gnnviz.ui.decks.presenting import put_away

put_away()
arranging.show()
