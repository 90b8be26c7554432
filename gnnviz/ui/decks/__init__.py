"""Own decks: saving a page's view as a slide, drawing it again, and arranging slides."""
