"""A saved view as a board of panels. The view builds it anew, so a slide is as live as the page that it came from."""

from __future__ import annotations

import logging
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from gnnviz import files, studies
from gnnviz.decks import deck_store, panels
from gnnviz.decks.saved_view import SavedView
from gnnviz.exceptions import GnnvizError, StoreError
from gnnviz.runs import Store
from gnnviz.views.board import Board, Canvas, Changes, JobAnswer, Panel, Text
from gnnviz.views.view import Context, Jobs, Memory, View


def board(view: View, saved: SavedView, options: Changes, jobs: Jobs) -> Board:
    """``options`` are the saved ones, with whatever the presenter has changed."""
    if lack := deck_store.lack(saved):
        raise StoreError(lack)
    try:
        return _board(view, saved, options, _context(saved, options, jobs))
    except GnnvizError:
        raise
    except Exception as error:  # its options may have come from a file, and be anything
        logging.getLogger(__name__).exception("A saved view can't be drawn.")
        raise StoreError(f"This slide's settings don't fit its page ({saved.about}). Add the view again.") from error


@lru_cache(maxsize=64)
def _memory(home: Path, saved: str) -> Memory:
    """What one saved view keeps while its epochs play, so that each one's points glide into the next's."""
    return SavedView.model_validate_json(saved).memory()


def _context(saved: SavedView, options: Changes, jobs: Jobs) -> Context:
    store, memory = Store(), _memory(files.home(), saved.model_dump_json())
    if options.get("epoch") == saved.shared.epoch:
        memory.projections = saved.memory().projections
    run = store.open(saved.run) if saved.run else None
    study = studies.open_study(store, saved.study) if saved.study else None
    dataset = run.dataset if run else store.dataset(saved.dataset)
    return Context(jobs, dataset, run, tuple(map(store.open, saved.compared)), study, memory=memory)


def _board(view: View, saved: SavedView, changes: Changes, context: Context) -> Board:
    options, wanted = view.options.model_validate(changes), {figure.name for figure in saved.figures}
    canvases, missing, errors = dict[str, Canvas](), list[JobAnswer](), list[str]()
    for one in view.with_those_below:
        if not wanted <= canvases.keys():
            built = one.board(context, options)
            canvases |= built.canvases
            missing += built.missing
            errors += [text.words for text in built.find(Text) if text.style == "error"]
    shown = [(figure, canvases[figure.name]) for figure in saved.figures if figure.name in canvases]
    if not shown and not missing:
        gone = f"The page no longer has this slide's figures ({saved.about}). Add the view again."
        raise GnnvizError(errors[0] if errors else gone)
    body = [
        Panel(
            panels.title(canvas.name, canvas.scene) + " · working…" * bool(missing),
            panels.for_projector(canvas.scene, first=place == 0),
            share=panels.share(canvas.scene),
            on_event=canvas.on_event,
            camera=figure.camera,
        )
        for place, (figure, canvas) in enumerate(shown)
    ]
    link = replace(view.link(context.run or context.dataset), options=dict(options))
    return Board(body, missing=missing, stops={"epoch": context.run.snapshot_epochs} if context.run else {}, link=link)
