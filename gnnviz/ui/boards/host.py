"""Showing a view on a page, and keeping it up to date."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from streamlit.delta_generator import DeltaGenerator

from gnnviz.exceptions import GnnvizError
from gnnviz.figures.types import TimelineScene
from gnnviz.graphs import Dataset
from gnnviz.recipes import Recipe
from gnnviz.runs import Run
from gnnviz.studies import Study
from gnnviz.ui import canvas, pacing, polling, state, text
from gnnviz.ui.boards import address, on_screen, options, previews, status
from gnnviz.ui.boards.elements import Rendering
from gnnviz.ui.server import pool
from gnnviz.views import timeline
from gnnviz.views.board import Board, Event, Timeline
from gnnviz.views.previews import Previews
from gnnviz.views.view import Context, O, View

_MOVING_SECONDS = 0.5  # between polls of a board that is live without a run of its own


def show(
    view: View[O],
    subject: Dataset | Run,
    toolbar: DeltaGenerator | None = None,
    *,
    compared: tuple[Run, ...] = (),
    study: Study | None = None,
    recipe: Recipe | None = None,
    events: Mapping[str, Callable[[Event], None]] | None = None,
) -> O:
    """Draw a view's board here, and its controls in ``toolbar``. Returns the options that are in force.

    ``events`` has handlers for canvases whose clicks change no option, such as one that leads to another page.
    """
    dataset, run = (subject.dataset, subject) if isinstance(subject, Run) else (subject, None)
    current = state.session()
    context = Context(
        pool(), dataset, run, compared, study, recipe, current.set_aside is not None, options.memory(view)
    )
    on_screen.note(shown := on_screen.Shown(view, context, current.page))
    change = partial(options.change, view.options, dataset=dataset, run=run)
    drawing, leads = partial(Rendering, view.name, change, events or {}), on_screen.current() is shown

    def build() -> Previews[O]:
        built = previews.built(view, context, shown.options)
        while leads and (changes := address.next_change(built.board, built.options)):
            change(changes)
            built = previews.built(view, context, shown.options)
        if leads:
            address.follow(built.board, built.options)
        return built

    unused = [build()]
    first = unused[0].board
    if toolbar:
        with toolbar:
            drawing().all(first.toolbar)
    pace = _pace(first, run)

    def body() -> None:
        """A click in here, or a poll, draws only this again."""
        try:
            built = unused.pop() if unused else build()
            board = built.board
            if board is not first and (
                (board.toolbar, board.stage, _pace(board, run)) != (first.toolbar, first.stage, pace)
                or state.session().messages  # the shell shows them
                or state.session().destination
            ):
                state.redraw()
            linked = sum(each.ids is not None for each in board.canvases.values()) > 1
            _draw(board, drawing(previews.stamp(built), linked))
            previews.offer(built)
        except GnnvizError as error:
            if run is not None and not run.exists:
                state.redraw()
            text.error(error)

    polling.every(pace)(body)()
    if first.live and run is not None and pace is None and run.status.active:
        status.wait_for_move(run)
    return shown.options.as_shown(first)


def _pace(board: Board, run: Run | None) -> float | None:
    """The seconds between polls. A board's own slider asks again for one that waits, and so holds a replay back."""
    if board.live and (seconds := status.pace(run) if run else _MOVING_SECONDS):
        return seconds
    return pacing.POLL_SECONDS if board.waiting and not board.find(Timeline) else None


def _draw(board: Board, drawing: Rendering) -> None:
    if any(slider.locked for slider in board.find(Timeline)):
        state.session().epoch = None  # which downloads and the address follow too
    state.sync_address()
    drawing.all(board.body)
    # Last, since the slider asks for the next epoch as soon as it hears that this one is drawn.
    for slider, room in drawing.timelines:
        with room:
            _slider(slider, drawing.stamp, waiting=board.waiting)


def _slider(slider: Timeline, stamp: canvas.Stamp | None, *, waiting: bool) -> None:
    current = state.session()

    def moved(event: dict[str, Any]) -> None:
        state.remember("timeline-answered", event.get("number", 0))
        if "playing" in event:
            current.epoch, current.playing = event.get("epoch"), event["playing"]

    scene: TimelineScene = {
        "kind": "timeline",
        "identity": slider.run.id,
        "epochs": slider.epochs,
        "place": slider.place,
        "live": slider.live,
        "best": slider.best,
        "playing": current.playing and not (slider.live and current.epoch is None),
        "waiting": waiting,
        "brisk": slider.brisk,
        "answered": state.remembered("timeline-answered", 0),
    }
    canvas.show(scene, "timeline", f"{timeline.HEIGHT}px", moved, stamp=stamp)
