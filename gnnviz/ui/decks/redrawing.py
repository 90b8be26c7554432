"""A saved view as a slide's picture. Its page is run again offstage, so the slide is as live as the page."""

from __future__ import annotations

import logging
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from gnnviz import files
from gnnviz.decks import Given, Lab, Panel, Pending, Picture, choices, shelf
from gnnviz.decks.own import PageView
from gnnviz.errors import GnnvizError, StoreError
from gnnviz.runs import Store
from gnnviz.ui import offstage, state
from gnnviz.ui.decks import figures
from gnnviz.ui.decks.button import ARRIVAL
from gnnviz.ui.server import pool

# What a page remembers of a click that is under way, or of its own drawing, rather than of what it shows.
FLEETING = ("canvas-", "compare-asked", "fetch-", "pair-waiting", "replay-of", "timeline-")


@dataclass
class _Memory:
    """What one saved view keeps from one drawing to the next."""

    view: PageView
    remembered: dict[str, Any] | None = None  # by the page, so that one epoch's points glide into the next's
    picture: Picture | None = None  # at the saved epoch, once nothing but a new name can change it
    names: tuple[str, ...] = ()  # of the runs in that picture


@lru_cache(maxsize=64)
def _memory(home: Path, written: str) -> _Memory:
    return _Memory(PageView.model_validate_json(written))


def saved_choices(view: PageView) -> dict[str, Any]:
    """Without the filter of Compare's list: a view names its runs by id, and their names and states may change."""
    left_out = (*FLEETING, "compare-filter")
    return choices.read({name: value for name, value in view.choices.items() if not name.startswith(left_out)})


def _session(view: PageView, remembered: dict[str, Any]) -> state.Session:
    run = Store().open(view.run) if view.run else None
    return state.Session(
        state.STORED + view.dataset, run, epoch=view.epoch, selection=view.selection, remembered=dict(remembered)
    )


def rehearse(view: PageView, remembered: dict[str, Any], wanted: Collection[str] = ()) -> offstage.Pass:
    """Run the view's page on these remembered values."""
    return offstage.run(view.page, _session(view, remembered), wanted)


def picture(given: Given) -> Picture:
    return _picture(_memory(files.home(), given.settings["view"]), given.settings["epoch"])


def _picture(memory: _Memory, epoch: int | None) -> Picture:
    view = memory.view
    if lack := shelf.lack(view):
        raise StoreError(lack)
    runs = [Store().open(run) for run in view.runs]
    names = tuple(run.name for run in runs)
    if epoch == view.epoch and memory.picture and names == memory.names:
        return memory.picture
    settled = not view.study and not any(run.status.active for run in runs)
    try:
        made = _draw(memory, epoch)
    except (GnnvizError, Pending):
        raise
    except Exception as error:  # its choices may have come from a file, and be anything
        logging.getLogger(__name__).exception("A saved view can't be drawn.")
        raise StoreError(f"This slide's settings don't fit its page ({view.about}). Add the view again.") from error
    if epoch == view.epoch and settled:
        memory.picture, memory.names = made, names
    return made


def _draw(memory: _Memory, epoch: int | None) -> Picture:
    view = memory.view
    before = saved_choices(view) if epoch == view.epoch or memory.remembered is None else memory.remembered
    unseen = rehearse(view.model_copy(update={"epoch": epoch}), before, [figure.name for figure in view.figures])
    memory.remembered = unseen.session.remembered
    shown = [figure for figure in view.figures if figure.name in unseen.scenes]
    for job in unseen.jobs:
        if job.state in ("failed", "stopped"):
            pool().forget(job)
        if job.state == "failed":
            raise GnnvizError(f"{job.message} Reload the page to try again.")
        # While the epochs play, what the page shows in the meantime is better than a bar.
        if epoch == view.epoch or len(shown) < len(view.figures):
            raise Pending(job.fraction, job.message or "Working out this view")
    if not shown:
        gone = f"The page no longer has this slide's figures ({view.about}). Add the view again."
        raise GnnvizError(unseen.errors[0] if unseen.errors else gone)
    panels = [
        Panel(
            figures.title(name, unseen.scenes[name]) + " · working…" * bool(unseen.jobs),
            figures.for_projector(unseen.scenes[name], first=name == shown[0].name),
            share=figures.share(unseen.scenes[name]),
            camera=camera,
            react=partial(_react, memory, epoch, unseen.handlers[name]) if name in unseen.handlers else None,
        )
        for name, camera in ((figure.name, figure.camera) for figure in shown)
    ]
    run = unseen.session.run
    stops = {"epoch": run.snapshot_epochs} if run else {}
    return Picture(panels, _lab(view, unseen), stops, waiting=bool(unseen.jobs))


def _lab(view: PageView, unseen: offstage.Pass) -> Lab:
    """What the page read and the view doesn't name goes back to its default, whatever the visitor has chosen since."""
    session, graph = unseen.session, state.reference_of(Store().dataset(view.dataset))
    known = unseen.asked | session.remembered
    remembered = {name: value for name, value in known.items() if not name.startswith(FLEETING)}
    remembered[ARRIVAL] = (view.page, graph, {figure.name: figure.camera for figure in view.figures})
    return Lab(view.page, session.run or graph, session.epoch, session.selection, remembered)


def _react(memory: _Memory, epoch: int | None, handler: offstage.Handler, event: dict[str, Any]) -> dict[str, Any]:
    """A click does what it does on the page, to a copy of the view. One that would leave no figure does nothing."""
    view, before = memory.view, saved_choices(memory.view)
    session = offstage.call(lambda: handler(event), _session(view, before)).session
    changed = {name: value for name, value in session.remembered.items() if value is not before.get(name)}
    update = {"selection": session.selection, "choices": view.choices | choices.written(changed, view.runs)}
    written = view.model_copy(update=update).model_dump_json()
    clicked = _memory(files.home(), written)
    clicked.remembered = (memory.remembered or {}) | changed
    try:
        with suppress(Pending):
            _picture(clicked, epoch)
    except GnnvizError:
        return {}
    return {"view": written}
