"""What the tour's views share: graphs drawn large, a node to click, and a run's predictions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import cast

import numpy as np

from gnnviz import spectral
from gnnviz.figures import run_scenes, scenes, signals
from gnnviz.figures.types import Common, Fill, GraphScene, KernelScene, Marks, NodeScene, Scene, SignalScene
from gnnviz.graphs import Dataset, Part
from gnnviz.runs import Run, Snapshot
from gnnviz.views.board import Changes, Event
from gnnviz.views.layout import instant_positions
from gnnviz.views.view import Options

_NO_LEGEND: Common = {"legend": False, "title": ""}


class TourOptions(Options):
    radius: float = 8  # of a node, in pixels


def drawing(dataset: Dataset, radius: float, fill: Fill | None = None) -> GraphScene:
    """The graph in the colours of its labels, unless ``fill`` gives others, and with all its nodes of one size."""
    graph = dataset.graph
    scene = scenes.graph_scene(
        graph, instant_positions(dataset), fill or scenes.target_fill(graph.target, graph.num_nodes)
    )
    return scene | {"size": None, "unnamed": True, "bold": True, "radius": radius}


def as_signal(scene: GraphScene) -> SignalScene:
    return cast(SignalScene, {**scene, "kind": "signal"})


def signal(
    dataset: Dataset, radius: float, values: np.ndarray, scale: signals.Scale | None = None, *, reach: bool = False
) -> SignalScene:
    fields = signals.signal_fields("value", values, scale, reach=reach)
    return as_signal(scenes.with_fields(drawing(dataset, radius), fields))


def with_kernel(scene: NodeScene, covered: Sequence[int], written: list[str]) -> KernelScene:
    """The scene with words written on the ``covered`` nodes."""
    return cast(KernelScene, {**scene, "kind": "kernel", "covered": covered, "written": written})


def without_legend(scene: Scene) -> Scene:
    return cast(Scene, {**scene, **_NO_LEGEND})


def picking(ids: np.ndarray) -> Callable[[Event], Changes]:
    """A click selects one node, and a click beside the nodes leaves the selection as it is."""

    def pick(event: Event) -> Changes:
        rows = event.get("selection", ())
        return {"selection": (ids[rows[0]],)} if rows and 0 <= rows[0] < len(ids) else {}

    return pick


@lru_cache(maxsize=16)
def spectrum(dataset: Dataset, kind: spectral.LaplacianKind = "normalized") -> spectral.Spectrum:
    return spectral.spectrum(dataset.graph, kind)


def snapshot_at(run: Run, epoch: int | None) -> Snapshot:
    """Of a finished run. As on a slide's slider, an epoch that the run didn't keep stands for the last."""
    epochs = run.snapshot_epochs
    found = run.snapshot(epoch if epoch in epochs else epochs[-1])
    assert found is not None
    return found


def mistakes(run: Run, shown: Snapshot) -> np.ndarray:
    """For each node, or each graph of a set."""
    assert shown.output is not None and run.dataset.target is not None
    return shown.predicted != run.dataset.target.values


def accuracy(run: Run, shown: Snapshot) -> float:
    """On the test set."""
    return float(1 - mistakes(run, shown)[run.parts == Part.TEST].mean())


def predictions(run: Run, shown: Snapshot, radius: float, rings: np.ndarray, ring: str) -> GraphScene:
    """The nodes in the colours of their predicted classes, with a cross on each test mistake. ``rings`` are larger."""
    assert shown.output is not None
    crosses = scenes.CROSS * (mistakes(run, shown) & (run.parts == Part.TEST))
    marks: Marks = {"index": crosses + scenes.RING * rings, "ring": ring, "cross": "test mistake"}
    fill = run_scenes.prediction_fill(shown.predicted, run.dataset.target)
    return drawing(run.dataset, radius, fill) | {"marks": marks, "size": emphasis(rings)}


def emphasis(chosen: np.ndarray) -> np.ndarray:
    """Sizes at which these nodes stand out from the rest."""
    return np.where(chosen, 230, 30).astype(np.uint8)
