"""Where graph networks fail: with too many layers, and with neighbours that are unlike. And how depth is rescued."""

from __future__ import annotations

from functools import lru_cache
from typing import Literal

import numpy as np
import scipy.sparse as sp

from gnnviz.figures import charts, frequencies, palette, signals
from gnnviz.figures.types import Axis, ChartScene
from gnnviz.graphs.statistics import homophily
from gnnviz.runs import Run
from gnnviz.views.board import Board, Panel, Readout
from gnnviz.views.embeddings import EMBEDDINGS
from gnnviz.views.tour.panels import TourOptions, drawing, snapshot_at
from gnnviz.views.tour.tasks import embedded
from gnnviz.views.training import TRAINING
from gnnviz.views.view import Context, View


class FailuresOptions(TourOptions):
    show: Literal["depth", "unlike"] = "depth"
    depth: int = 2
    rewiring: int = 0  # the place of a graph among those whose neighbours grow unlike


def _failures(context: Context, options: FailuresOptions) -> Board:
    return _too_deep(context, options.depth) if options.show == "depth" else _unlike_neighbours(context, options)


FAILURES = View("tour-failures", FailuresOptions, _failures, page="present")


def _score_chart(x: Axis, at: list[float], runs: dict[str, list[Run]], marked: float) -> ChartScene:
    """A line of test scores for each model, with one run at each point, above the score of a guess."""
    lines = []
    for (name, row), color in zip(runs.items(), (palette.ACCENT, frequencies.CONTRAST), strict=False):
        scores = [run.test or 0 for run in row]
        lines += [charts.series(name, at, scores, color), charts.series("", at, scores, color, "points")]
    target = row[0].dataset.target
    assert target is not None and target.classes is not None
    lines.append(charts.series("a guess", [min(at), max(at)], [1 / len(target.classes)] * 2, palette.UNKNOWN, "dashed"))
    return charts.chart(x, charts.axis("test accuracy", 0, 1, percent=True), lines, marker={"x": marked, "name": ""})


def _too_deep(context: Context, depth: int) -> Board:
    """The subjects ``deep-N`` are GCNs of N layers."""
    runs = {run.recipe.model.depth: run for name, run in context.runs.items() if name.startswith("deep-")}
    chart = _score_chart(charts.axis("layers", 0, whole=True), list(runs), {"GCN": list(runs.values())}, depth)
    score = Readout(runs[depth].test or 0, "{:.0%}", "of test nodes are right")
    panels = [
        _likeness(runs[min(runs)], f"Each pair of nodes, with {min(runs)} layers"),
        _likeness(runs[depth], f"With {depth} layers"),
        Panel("One run at each depth", chart, [score], 1.15),
    ]
    return Board(panels, stops={"depth": list(runs)}, link=EMBEDDINGS.link(runs[depth]))


@lru_cache(maxsize=8)
def _likeness(run: Run, title: str) -> Panel:
    """The cosine between each two nodes' embeddings. The graph lists its nodes class by class."""
    graph, vectors = run.dataset.graph, embedded(run, snapshot_at(run, run.status.best_epoch))
    unit = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
    assert graph.target is not None
    cosines, apart = unit @ unit.T, graph.target.values[:, None] != graph.target.values
    matrix = signals.node_matrix(graph, "cosine", sp.csr_array(cosines.clip(0, 1)))
    return Panel(title, matrix, [Readout(cosines[apart].mean(), "{:.2f}", "alike, across classes")])


class RescueOptions(TourOptions):
    network: Literal["plain", "skip", "both"] = "plain"
    depth: int = 32


def _rescue(context: Context, options: RescueOptions) -> Board:
    """The subject ``skip-N`` is a GCN of N layers with skip connections, and so for the other networks."""
    by_depth = {
        network: {run.recipe.model.depth: run for name, run in context.runs.items() if name.startswith(f"{network}-")}
        for network in dict.fromkeys([options.network, "plain"])
    }
    runs, names = by_depth[options.network], {"plain": "bare layers", "skip": "with skips", "both": "with both"}
    run, lines = runs[options.depth], {names[network]: list(found.values()) for network, found in by_depth.items()}
    sizes = [float(np.linalg.norm(each["embedding"], axis=1).mean()) for each in snapshot_at(run, 0).layers[:-1]]
    growth = charts.chart(
        charts.axis("layer", 0, whole=True),
        charts.axis("size of a state, before training", 1e-6, 1e6, log=True),
        [charts.series("", np.arange(1, len(sizes) + 1), sizes, style=style) for style in ("line", "points")],
    )
    chart = _score_chart(charts.axis("layers", 0, whole=True), list(runs), lines, options.depth)
    panels = [
        _likeness(run, f"Each pair of nodes, with {options.depth} layers"),
        Panel("Layer by layer", growth, [Readout(sizes[-1] / sizes[0], "{:,.3g}×", "the first layer's size")]),
        Panel("One run at each depth", chart, [Readout(run.test or 0, "{:.0%}", "of test nodes are right")], 1.15),
    ]
    return Board(panels, stops={"depth": list(runs)}, link=EMBEDDINGS.link(run))


RESCUE = View("tour-rescue", RescueOptions, _rescue, page="present")


def _unlike_neighbours(context: Context, options: FailuresOptions) -> Board:
    """The graphs of the subjects ``gcn-N`` differ only in their edges, so one ``mlp`` stands beside them all."""
    gcn, mlp = [run for name, run in context.runs.items() if name.startswith("gcn-")], context.runs["mlp"]
    place = options.rewiring
    run, measured = gcn[place], [homophily(one.dataset.graph) or 0 for one in gcn]
    # The nodes stay where the first graph has them, so that only the edges are seen to change.
    scene = drawing(gcn[0].dataset, options.radius)
    assert scene["edges"]
    scene |= {"edges": scene["edges"] | {"ends": run.dataset.graph.edges}, "details": []}
    x = charts.axis("edges within a class", percent=True)
    chart = _score_chart(x, measured, {"GCN": gcn, "MLP, without edges": [mlp] * len(gcn)}, measured[place])
    scores = [Readout(one.test or 0, "{:.0%}", one.recipe.model.label) for one in (run, mlp)]
    within = Readout(measured[place], "{:.0%}", "of edges stay within a class")
    panels = [Panel("The same nodes, rewired", scene, [within], 1.1), Panel("One run on each graph", chart, scores)]
    return Board(panels, stops={"rewiring": range(len(gcn))}, link=TRAINING.link(run))
