"""A slide's panels and controls as the browser takes them, in the app and in a lecture file."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from gnnviz.decks.deck import Deck, DeckControl, Slide
from gnnviz.figures.types import SlideControl, SlidePanel, SlideSummary
from gnnviz.views.board import Board, Changes


def summaries(deck: Deck) -> list[SlideSummary]:
    return [{"id": one.id, "title": one.title, "about": " ".join(one.sentences[:1])} for one in deck.slides]


def panels_of(board: Board) -> list[SlidePanel]:
    return [
        {
            "title": panel.title,
            "scene": panel.scene,
            "readings": [[reading.written, reading.words] for reading in panel.readings],
            "share": panel.share,
            "camera": panel.camera and dict(panel.camera),
        }
        for panel in board.panels
    ]


def values_of(control: DeckControl, board: Board) -> Sequence[Any]:
    return [button.value for button in control.buttons] or control.stops or board.stops.get(control.name, ())


def controls_of(slide: Slide, options: Changes, board: Board) -> list[SlideControl]:
    """A slider whose option isn't among its stops, as a run's best epoch needn't be named, stands at its last."""
    offered = [
        (control, list(values_of(control, board)), options.get(control.name)) for control in slide.offered(options)
    ]
    return [
        {
            "name": control.name,
            "label": control.label,
            "kind": control.kind,
            "labels": [button.label for button in control.buttons] or [str(stop) for stop in values],
            "chosen": values.index(value) if value in values else len(values) - 1,
            "pace": control.pace,
        }
        for control, values, value in offered
        if values
    ]
