"""What the tour's views share: graphs drawn large, and their spectra."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np

from gnnviz import spectral
from gnnviz.decks.picture import Given, Lab
from gnnviz.figures import scenes, signals
from gnnviz.figures.encoding import Scene
from gnnviz.graphs import Dataset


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
    return Lab("spectrum", dataset.name, selection=selection, choices=choices)


def heat_choices(found: spectral.Spectrum, time: float) -> dict[str, Any]:
    """The lab keeps a diffusion time for each order of magnitude of λmax."""
    return {"filter-kind": "heat", f"filter-time-{float(f'{2 / found.lambda_max:.0e}')}": float(time)}
