"""A deck as one HTML file. It holds every slide under each setting of its controls, so it needs no Python."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from itertools import product

from gnnviz.decks import scenes
from gnnviz.decks.deck import Deck, Slide
from gnnviz.decks.preparer import Pending, Preparer
from gnnviz.exceptions import GnnvizError
from gnnviz.exports.mathml import mathml
from gnnviz.exports.single_page import single_page
from gnnviz.progress import Progress, stage
from gnnviz.views.board import Board, Changes

_POLL_SECONDS = 0.1


def lecture(deck: Deck, preparer: Preparer, progress: Progress | None = None) -> bytes:
    """Whatever the slides lack is trained or worked out first. A slide that can't be drawn is an error, by its title."""
    if not deck.slides:
        raise GnnvizError(f"The deck '{deck.title}' has no slides yet. Add one, and export it then.")
    preparer.open(deck, 0)
    slides, report = [], stage(progress)
    for place, slide in enumerate(deck.slides):

        def board(options: Changes, place: int = place, slide: Slide = slide) -> Board:
            while True:
                report(place / len(deck.slides), f"Slide {place + 1} of {len(deck.slides)}")
                try:
                    if not (found := preparer.board(slide, options)).missing:
                        return found
                except Pending:
                    pass
                except GnnvizError as error:
                    raise GnnvizError(f"Slide {place + 1}, '{slide.title}': {error}") from error
                time.sleep(_POLL_SECONDS)

        slides.append(
            {"first": _key(slide, slide.options, board(slide.options)), "frames": list(_frames(slide, board))}
        )
    content = {"title": deck.title, "summaries": scenes.summaries(deck), "slides": slides}
    return single_page("lecture", deck.title, content)


def _key(slide: Slide, options: Changes, board: Board) -> dict[str, str]:
    """Where each control stands, by its label there."""
    return {each["name"]: each["labels"][each["chosen"]] for each in scenes.controls_of(slide, options, board)}


def _frames(slide: Slide, board_of: Callable[[Changes], Board]) -> Iterator[dict[str, object]]:
    """The buttons decide which sliders are offered, and with what stops."""
    buttons = [control for control in slide.controls if control.buttons]
    for pressed in product(*([(control.name, button.value) for button in control.buttons] for control in buttons)):
        base = {**slide.options, **dict(pressed)}
        first = board_of(base)
        sliders = [(each.name, scenes.values_of(each, first)) for each in slide.offered(base) if not each.buttons]
        for moved in product(*([(name, stop) for stop in stops] for name, stops in sliders if stops)):
            board = board_of(options := base | dict(moved))
            sentences, equation = slide.wording(options)
            yield {
                "at": _key(slide, options, board),
                "home": _key(slide, base, first),
                "sentences": sentences,
                "equation": mathml(equation) if equation else None,
                "controls": scenes.controls_of(slide, options, board),
                "panels": scenes.panels_of(board),
                "live": [panel.on_event is not None for panel in board.panels],
            }
