"""Slides as data: the built-in tour, and the decks that presenters make."""
