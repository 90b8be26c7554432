"""From a view that is on screen to one that can be saved."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from gnnviz.decks import panels
from gnnviz.decks.saved_view import Figure, SavedProjection, SavedView
from gnnviz.exceptions import GnnvizError
from gnnviz.figures.encoding import encode
from gnnviz.figures.types import Scene
from gnnviz.graphs import Dataset
from gnnviz.runs import Run, Store
from gnnviz.views.board import Timeline
from gnnviz.views.view import Context, Memory, Options, View

NO_PICTURE = "This page has no picture yet. Add it to a deck once it shows one."


@dataclass(frozen=True)
class Capture:
    """A view as it stood at one moment, whose figures are yet to be chosen."""

    view: View
    context: Context
    options: Options
    scenes: Mapping[str, Scene]
    playable: bool

    @property
    def about(self) -> str:
        return _about(self.context)

    def saved(self, names: Sequence[str], cameras: Mapping[str, Mapping[str, float]]) -> SavedView:
        """With these figures. Its run is left out if they are the same without it, as a filtered feature is."""
        context, options, playable = self.context, self.options, self.playable
        if context.run and self._same_without_run(names):
            context, options, playable = replace(context, run=None), options.changed({"epoch": None}), False
        runs = {run.id for run in _runs(context)}
        return SavedView(
            name=self.view.name,
            options=options.model_dump(mode="json"),
            about=_about(context),
            dataset=Store().keep(_dataset(context)),
            run=context.run.id if context.run else None,
            compared=tuple(run.id for run in context.compared),
            study=context.study.id if context.study else None,
            playable=playable,
            projections=tuple(
                SavedProjection.of(run, name, shown)
                for (run, name), shown in context.memory.projections.items()
                if run in runs
            ),
            figures=tuple(Figure(name=name, camera=dict(cameras.get(name, {}))) for name in names),
        )

    def _same_without_run(self, names: Sequence[str]) -> bool:
        try:
            bare = capture(self.view, replace(self.context, run=None), self.options).scenes
        except GnnvizError:
            return False
        return all(_fingerprint(bare.get(name)) == _fingerprint(self.scenes[name]) for name in names)


def capture(view: View, context: Context, options: Options) -> Capture:
    """Raises if the view shows nothing yet."""
    context = replace(context, memory=Memory(dict(context.memory.projections), job_keys=dict(context.memory.job_keys)))
    options = options.changed({"epoch": _kept_epoch(context.run, options.epoch)})
    boards = [one.board(context, options) for one in view.with_those_below]
    scenes = {name: canvas.scene for board in boards for name, canvas in board.canvases.items()}
    if not (scenes := {name: scene for name, scene in scenes.items() if panels.can_be_shown(name, scene)}):
        raise GnnvizError(NO_PICTURE)
    return Capture(view, context, options.as_shown(*boards), scenes, bool(boards[0].find(Timeline)))


def _kept_epoch(run: Run | None, epoch: int | None) -> int | None:
    """The kept epoch that is nearest to the one on screen, which in a run that is training may not be kept."""
    shown = run and run.snapshot(epoch)
    return min(run.snapshot_epochs, key=lambda kept: abs(kept - shown.epoch)) if run and shown else None


def _fingerprint(scene: Scene | None) -> object:
    return encode(scene, lambda content: hashlib.sha256(content).hexdigest())


def _runs(context: Context) -> Sequence[Run]:
    return [context.run] if context.run else context.compared


def _dataset(context: Context) -> Dataset:
    return context.compared[0].dataset if context.compared else context.dataset


def _about(context: Context) -> str:
    runs, dataset = _runs(context), _dataset(context)
    name = dataset.name.partition(":")[0] if dataset.origin else dataset.name
    models = list(dict.fromkeys(run.recipe.model.label for run in runs))
    return f"{' and '.join(models) if len(models) <= 2 else f'{len(runs)} runs'} on {name}" if runs else name
