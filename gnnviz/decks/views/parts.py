"""What the tour's views share: graphs drawn large, their spectra, and a run's predictions."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np

from gnnviz import spectral
from gnnviz.decks.picture import Given, Lab
from gnnviz.figures import run_scenes, scenes, signals
from gnnviz.figures.types import Scene
from gnnviz.graphs import Dataset, Part
from gnnviz.runs import Run, Snapshot


def drawing(given: Given, dataset: Dataset, fill: Scene | None = None, **more: Any) -> Scene:
    """The graph in the colours of its labels, unless ``fill`` gives others, and with all its nodes of one size."""
    graph = dataset.graph
    fill = fill or scenes.target_fill(graph.target, graph.num_nodes)
    plain = {"size": None, "unnamed": True, "bold": True, "radius": given.settings["radius"]}
    return scenes.graph_scene(graph, given.positions(dataset), fill) | plain | more


def signal(
    given: Given, dataset: Dataset, values: np.ndarray, scale: signals.Scale | None = None, *, reach: bool = False
) -> Scene:
    return drawing(given, dataset, kind="signal") | signals.signal_fields("value", values, scale, reach=reach)


def chosen_node(given: Given, dataset: Dataset) -> int:
    return dataset.graph.index[given.settings["node"]]


@lru_cache(maxsize=16)
def spectrum(dataset: Dataset, kind: spectral.LaplacianKind = "normalized") -> spectral.Spectrum:
    return spectral.spectrum(dataset.graph, kind)


def spectral_lab(dataset: Dataset, section: str, kind: str, choices: dict[str, Any], *selection: str) -> Lab:
    choices = {"spectrum-section": section, "spectrum-laplacian": kind, **choices}
    return Lab("spectrum", dataset.name, selection=selection, choices=choices, section=section)


def heat_choices(found: spectral.Spectrum, time: float) -> dict[str, Any]:
    """The lab keeps a diffusion time for each order of magnitude of λmax."""
    return {"filter-kind": "heat", f"filter-time-{float(f'{2 / found.lambda_max:.0e}')}": float(time)}


def snapshot(given: Given, run: Run) -> Snapshot:
    """At the slide's epoch. As on its slider, one that the run didn't keep stands for the last."""
    epochs, epoch = run.snapshot_epochs, given.settings["epoch"]
    return kept(run, epoch if epoch in epochs else epochs[-1])


def kept(run: Run, epoch: int | None = None) -> Snapshot:
    """Of a finished run, which is sure to have snapshots. By default its best."""
    found = run.snapshot(epoch)
    assert found is not None
    return found


def mistakes(run: Run, shown: Snapshot) -> np.ndarray:
    """For each node, or each graph of a set."""
    assert shown.output is not None and run.dataset.target is not None
    return shown.output.argmax(axis=1) != run.dataset.target.values


def accuracy(run: Run, shown: Snapshot) -> float:
    """On the test set."""
    return float(1 - mistakes(run, shown)[run.parts == Part.TEST].mean())


def predictions(given: Given, run: Run, shown: Snapshot, rings: np.ndarray, ring: str) -> Scene:
    """The nodes in the colours of their predicted classes, with a cross on each test mistake. ``rings`` are larger."""
    assert shown.output is not None
    crosses = scenes.CROSS * (mistakes(run, shown) & (run.parts == Part.TEST))
    marks = {"index": crosses + scenes.RING * rings, "ring": ring, "cross": "test mistake"}
    fill = run_scenes.prediction_fill(shown.output, run.dataset.target)
    return drawing(given, run.dataset, fill, marks=marks, size=emphasis(rings))


def emphasis(chosen: np.ndarray) -> np.ndarray:
    """Sizes at which these nodes stand out from the rest."""
    return np.where(chosen, 230, 30).astype(np.uint8)
