"""A saved view as a slide's picture. Its page is run again offstage, so the slide is as live as the page."""

from __future__ import annotations

import logging
from collections import OrderedDict
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import lru_cache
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
FLEETING = ("canvas-", "compare-asked", "compare-leaving", "fetch-", "pair-waiting", "replay-of", "timeline-")
_KEPT_PICTURES = 4


@dataclass
class _Memory:
    """What one saved view keeps from one drawing to the next."""

    view: PageView
    remembered: dict[str, Any] | None = None  # by the page, so that one epoch's points glide into the next's
    pictures: OrderedDict[tuple[int | None, str | None], Picture] = field(default_factory=OrderedDict)


@lru_cache(maxsize=64)
def _memory(home: Path, written: str) -> _Memory:
    return _Memory(PageView.model_validate_json(written))


def saved_choices(view: PageView) -> dict[str, Any]:
    return choices.read({name: value for name, value in view.choices.items() if not name.startswith(FLEETING)})


def rehearse(view: PageView, remembered: dict[str, Any], wanted: Collection[str] = ()) -> offstage.Pass:
    """Run the view's page on these remembered values."""
    run = Store().open(view.run) if view.run else None
    session = state.Session(
        state.STORED + view.dataset, run, epoch=view.epoch, selection=view.selection, remembered=dict(remembered)
    )
    return offstage.run(view.page, session, wanted)


def picture(given: Given) -> Picture:
    """The presenter may have moved its epoch, or clicked a node."""
    memory = _memory(files.home(), given.settings["view"])
    view, moment = memory.view, (given.settings["epoch"], given.settings.get("node"))
    if lack := shelf.lack(view):
        raise StoreError(lack)
    if found := memory.pictures.get(moment):
        return found
    runs = [Store().open(run) for run in view.runs]
    settled = not view.study and not any(run.status.active for run in runs)
    try:
        made = _draw(memory, *moment)
    except (GnnvizError, Pending):
        raise
    except Exception as error:  # its choices came from a file, and may be anything
        logging.getLogger(__name__).exception("A saved view can't be drawn.")
        raise StoreError(f"This slide's settings no longer fit its page ({view.about}). Add the view again.") from error
    if settled and not made.waiting:
        memory.pictures[moment] = made
        if len(memory.pictures) > _KEPT_PICTURES:
            memory.pictures.popitem()  # the newest, so that the view as it was saved stays
    return made


def _draw(memory: _Memory, epoch: int | None, node: str | None) -> Picture:
    view = memory.view
    as_saved = epoch == view.epoch and node is None
    selection = view.selection if node is None else (node,)
    before = saved_choices(view) if epoch == view.epoch or memory.remembered is None else memory.remembered
    moved = view.model_copy(update={"epoch": epoch, "selection": selection})
    unseen = rehearse(moved, before, [figure.name for figure in view.figures])
    memory.remembered = after = unseen.session.remembered
    shown = [figure for figure in view.figures if figure.name in unseen.scenes]
    for job in unseen.jobs:
        if job.state in ("failed", "stopped"):
            pool().forget(job)
        if job.state == "failed":
            raise GnnvizError(f"{job.message} Reload the page to try again.")
        if as_saved or len(shown) < len(view.figures):
            raise Pending(job.fraction, job.message or "Working out this view")
    if not shown:
        gone = f"The page no longer has this slide's figures ({view.about}). Add the view again."
        raise GnnvizError(unseen.errors[0] if unseen.errors else gone)
    panels = [
        Panel(
            figures.title(figure.name, scene := unseen.scenes[figure.name]) + " · working…" * bool(unseen.jobs),
            figures.for_projector(scene),
            picks=unseen.nodes.get(figure.name),
            camera=figure.camera,
        )
        for figure in shown
    ]
    run, graph = unseen.session.run, state.reference_of(Store().dataset(view.dataset))
    # Whatever the page read and the view doesn't name goes back to its default, whatever the visitor has chosen since.
    remembered = {name: value for name, value in (unseen.asked | after).items() if not name.startswith(FLEETING)}
    remembered[ARRIVAL] = (view.page, graph, {figure.name: figure.camera for figure in view.figures})
    stops = {"epoch": sorted({*run.snapshot_epochs, view.epoch or 0})} if run else {}
    return Picture(panels, Lab(view.page, run or graph, epoch, selection, remembered), stops, waiting=bool(unseen.jobs))
