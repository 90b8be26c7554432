"""What the visitor is looking at, as a view that can be saved."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gnnviz.decks import choices
from gnnviz.decks.own import Figure, PageView
from gnnviz.errors import GnnvizError
from gnnviz.figures.encoding import encode
from gnnviz.figures.types import Scene
from gnnviz.graphs import Dataset
from gnnviz.runs import Run, Store
from gnnviz.ui import canvas, state
from gnnviz.ui.decks import figures, redrawing
from gnnviz.ui.panels import graph_picker, run_controls
from gnnviz.ui.panels.compare import SECTIONS
from gnnviz.ui.panels.draw import editor
from gnnviz.ui.panels.upload import preview

# These pages show a graph of their own, in the canvas of this name. It is saved as the Graph page would show it.
_OWN_GRAPH = {"draw": "editor", "upload": "upload"}
_ANY_FIGURE = (Figure(name="graph"),)


@dataclass(frozen=True)
class Captured:
    """A view whose figures are yet to be chosen."""

    source: str  # the page that it was taken from
    view: PageView
    scenes: Mapping[str, Scene]

    def showing(self, names: Sequence[str], cameras: Mapping[str, canvas.Camera]) -> PageView:
        """With these figures. Its run is left out if they are the same without it, as the graph's spectrum is."""
        chosen = [Figure(name=name, camera=cameras.get(_OWN_GRAPH.get(self.source, name), {})) for name in names]
        view = self.view.model_copy(update={"figures": tuple(chosen)})
        if not view.run:
            return view
        remembered = choices.written(redrawing.saved_choices(view), view.compared)
        bare = view.model_copy(update={"run": None, "epoch": None, "playable": False, "choices": remembered})
        scenes = redrawing.rehearse(bare, redrawing.saved_choices(bare), names).scenes
        if any(_fingerprint(scenes.get(name)) != _fingerprint(self.scenes[name]) for name in names):
            return view
        return bare.model_copy(update={"about": _about([], Store().dataset(view.dataset))})


def _fingerprint(scene: Scene | None) -> Any:
    return encode(scene, lambda content: hashlib.sha256(content).hexdigest())


def capture(page: str) -> Captured:
    """Raises if the page shows nothing yet."""
    current, store = state.session(), Store()
    own = page in _OWN_GRAPH
    remembered = {} if own else {n: v for n, v in current.remembered.items() if not n.startswith(redrawing.FLEETING)}
    run = None if own or page in ("graph", "compare") else run_controls.current_run()
    compared, study = _compared(remembered) if page == "compare" else ([], None)
    runs = [run] if run else compared
    dataset = runs[0].dataset if runs else _dataset(page)
    view = PageView(
        page="graph" if own else page,  # type: ignore[arg-type]
        about=_about(runs, dataset),
        dataset=store.keep(dataset),
        run=run.id if run else None,
        compared=tuple(one.id for one in compared),
        study=study,
        epoch=_epoch(run),
        selection=current.selection,
        figures=_ANY_FIGURE,
    )
    unseen = redrawing.rehearse(view, remembered)
    scenes = {name: scene for name, scene in unseen.scenes.items() if figures.can_be_shown(name, scene)}
    if not scenes:
        raise _nothing()
    # A control that stands at its default is saved too, since a default may change.
    known = remembered | unseen.controls
    kept = choices.written({name: known[name] for name in unseen.asked if name in known}, view.runs)
    return Captured(page, view.model_copy(update={"choices": kept, "playable": "timeline" in unseen.scenes}), scenes)


def _nothing() -> GnnvizError:
    return GnnvizError("This page has no picture yet. Add it to a deck once it shows one.")


def _dataset(page: str) -> Dataset:
    if not canvas.drawn():
        raise _nothing()
    if page == "draw":
        dataset = draft.dataset if (draft := editor.current()).drawing.nodes else None
    else:
        dataset = preview.dataset() if page == "upload" else graph_picker.current()
    if dataset is None:
        raise _nothing()
    return dataset


def _epoch(run: Run | None) -> int | None:
    """The kept epoch that is nearest to the one on screen, which in a run that is training may not be kept."""
    shown = run and run.snapshot(state.session().epoch)
    return min(run.snapshot_epochs, key=lambda epoch: abs(epoch - shown.epoch)) if run and shown else None


def _compared(remembered: dict[str, Any]) -> tuple[list[Run], str | None]:
    """The runs or the study on the Compare page. Curves that are shown for being the newest are ticked, so they stay."""
    section, on_screen = SECTIONS.current(), {drawn.name for drawn in canvas.drawn()}
    if "overlay" in on_screen:
        remembered["compare-ticked"] = remembered["compare-overlaid"]
        return [Store().open(run) for run in remembered["compare-ticked"]], None
    if "differences" in on_screen:
        return [Store().open(run) for run in remembered["compare-pair"]], None
    if "study" in on_screen:
        return [], remembered[f"study-{section}"]
    raise GnnvizError("Nothing is compared yet. Add this page to a deck once it shows runs or a study.")


def _about(runs: Sequence[Run], dataset: Dataset) -> str:
    name = dataset.name.partition(":")[0] if dataset.origin else dataset.name
    models = list(dict.fromkeys(run.recipe.model.label for run in runs))
    return f"{' and '.join(models) if len(models) <= 2 else f'{len(runs)} runs'} on {name}" if runs else name
