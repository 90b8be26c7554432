"""Saving a view as a slide, and drawing it again."""

import io

import numpy as np

from gnnviz.decks import archive, deck_store, panels
from gnnviz.decks.own_deck import OwnDeck
from gnnviz.decks.preparer import Preparer
from gnnviz.figures.types import Fixed
from tests.inline import InlinePool


def drawn(own, **changes):
    return Preparer(InlinePool()).board(own.slide, own.slide.options | changes)


def same(a, b):
    a, b = (value.array if isinstance(value, Fixed) else value for value in (a, b))
    if isinstance(a, dict):
        return all(same(a.get(key), b.get(key)) for key in a | b)
    if isinstance(a, np.ndarray) and a.dtype.kind == "f":
        return a.shape == b.shape and np.allclose(a, b, atol=1e-5, equal_nan=True)
    if isinstance(a, list | tuple | np.ndarray):
        return len(a) == len(b) and all(map(same, a, b))
    return a == b or (a != a and b != b)


def assert_shows(own, scenes, **changes):
    """The slide's panels are these scenes of a page."""
    for place, (figure, panel) in enumerate(zip(own.view.figures, drawn(own, **changes).panels, strict=True)):
        assert same(panel.scene, panels.for_projector(scenes[figure.name], first=place == 0)), (own.view, figure.name)


def elsewhere(slides, monkeypatch, folder):
    """The slides, after a journey as a file into an empty store."""
    archive.write(OwnDeck(title="Mine", slides=slides), file := io.BytesIO())
    monkeypatch.setenv("GNNVIZ_HOME", str(folder))
    return deck_store.load(archive.read(file)).slides
