"""How much each neighbour counts: GAT's attention, and the weight functions of which MoNet is the general form."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

import numpy as np

from gnnviz import spectral
from gnnviz.analysis import attention
from gnnviz.figures import charts, palette, scenes
from gnnviz.graphs import Graph
from gnnviz.runs import Run, Snapshot
from gnnviz.views.attention import ATTENTION
from gnnviz.views.board import Board, Panel, Readout
from gnnviz.views.selection import selected_or_example
from gnnviz.views.tour.panels import (
    TourOptions,
    accuracy,
    drawing,
    emphasis,
    picking,
    predictions,
    snapshot_at,
    with_kernel,
)
from gnnviz.views.view import Context, View

_CURVE_POINTS = 121
_RECEDING = f"{palette.UNKNOWN}aa"
_INFORMANT_COLOR = "#e0457b"


class ModelOptions(TourOptions):
    model: str = "gat"  # the name of the subject that is shown


def _weights(shown: Snapshot) -> attention.EdgeWeights:
    weights = attention.weights_of(shown, 0)
    assert weights is not None
    return weights


def _reliable(graph: Graph) -> np.ndarray:
    return graph.columns["reliable"] == "yes"


def _trust(run: Run, shown: Snapshot) -> float:
    """The share of its weights that a node which isn't an informant gives to those that are, on average."""
    weights, reliable = _weights(shown), _reliable(run.dataset.graph)
    return float(weights.totals(weights.shares * reliable[weights.edges[0], None])[~reliable].mean())


@lru_cache(maxsize=4)
def _course(run: Run) -> np.ndarray:
    """The kept epochs, above the trust at each."""
    return np.array([(epoch, _trust(run, snapshot_at(run, epoch))) for epoch in run.snapshot_epochs]).T


def _informants(context: Context, options: ModelOptions) -> Board:
    """A model's weights on the informants graph at one epoch, and how much of them has gone to informants so far."""
    run = context.runs[options.model]
    shown, reliable = snapshot_at(run, options.epoch), _reliable(run.dataset.graph)
    weights = _weights(shown)
    # An informant's own weights would only crowd the picture.
    shares = np.where(reliable[weights.edges[1]], np.nan, weights.shares[:, 0])
    scene = predictions(run, shown, options.radius, reliable, "informant")
    scene = scenes.with_edge_weights(scene, weights.edges, shares)
    lines = [charts.series(one.recipe.model.label, *_course(one)) for one in context.runs.values()]
    for line, one in zip(lines, context.runs.values(), strict=True):
        if one != run:
            line["color"], line["style"] = _RECEDING, "dashed"
    x, y = charts.axis("epoch", 0, whole=True), charts.axis("share of weight", 0, 1, percent=True)
    chart = charts.chart(x, y, lines, marker={"x": shown.epoch, "name": ""})
    score = Readout(accuracy(run, shown), "{:.0%}", "of test nodes are right")
    panels = [
        Panel("A thicker arrow counts for more", scene, [score], 1.75),
        Panel("Weight given to informants", chart, [Readout(_trust(run, shown), "{:.0%}", "goes to informants")]),
    ]
    return Board(panels, stops={"epoch": run.snapshot_epochs}, link=ATTENTION.link(run, epoch=shown.epoch))


INFORMANTS = View("tour-informants", ModelOptions, _informants, page="present")


def _weight_function(context: Context, options: ModelOptions) -> Board:
    """One node's weights as a trained model gave them, on the curve that the model's equation draws."""
    run = context.runs[options.model]
    shown, graph, node = (
        snapshot_at(run, options.epoch),
        run.dataset.graph,
        selected_or_example(run.dataset.graph, options.selection),
    )
    weights = _weights(shown)
    own, degree = weights.into([node]), np.bincount(weights.edges[1])
    if own.kind == "attention":
        places, at, curves = _attention_curve(shown, node)
        coordinate, name = "u = the score of the two nodes' features", "softmax"
    else:
        places, at = degree[own.edges[0]] ** -0.5, np.linspace(0.2, 0.8, _CURVE_POINTS)
        curves = _gaussians(shown, degree[node], at) if own.kind == "kernels" else at[:, None] * degree[node] ** -0.5
        coordinate, name = "u = 1 / √ of the neighbour's degree", "Gaussians" if own.kind == "kernels" else "fixed"
    lines = [charts.series(name * (index == 0), at, curve) for index, curve in enumerate(curves.T)]
    trusted = _reliable(graph)[own.edges[0]]
    for name, color, rows in (("other nodes", palette.TRAIN, ~trusted), ("informant", _INFORMANT_COLOR, trusted)):
        dots = charts.series(name, np.tile(places[rows], own.heads), own.values[rows].T.ravel(), color, "points")
        lines.append(dots | {"radius": 5.5})
    chart = charts.chart(charts.axis(coordinate), charts.axis("weight w", 0), lines)
    count = Readout(len(places), "{}", "messages, its own included")
    panels = [
        _heard(run, options.radius, own, node),
        Panel(f"{run.recipe.model.label}'s weight function w(u)", chart, [count]),
    ]
    link = ATTENTION.link(run, epoch=shown.epoch, selection=[graph.ids[node]])
    return Board(panels, stops={"epoch": run.snapshot_epochs}, link=link)


WEIGHT_FUNCTION = View("tour-weight-function", ModelOptions, _weight_function, page="present")


def _heard(run: Run, radius: float, own: attention.EdgeWeights, node: int) -> Panel:
    """The two hops around a node, with each message's share written on its sender."""
    graph, shares = run.dataset.graph, own.head(attention.MEAN).shares[:, 0]
    near = np.flatnonzero(spectral.hops_from(graph.adjacency(), node) <= 2)
    around, ends = graph.subgraph(near), np.searchsorted(near, own.edges)
    written = [f"{100 * share:.0f}" for share in shares]
    scene = with_kernel(drawing(replace(run.dataset, graph=around), radius), ends[0].tolist(), written)
    assert scene["edges"]
    scene |= {
        "selection": ends[1, :1].tolist(),
        "edges": scene["edges"] | {"ends": around.edges[:, (around.edges != ends[1, 0]).all(axis=0)]},
        "marks": {"index": scenes.RING * _reliable(around), "ring": "informant"},
        "arrows": scenes.weighted_edges(
            ends, np.where(ends[0] == ends[1], np.nan, 0.3 + 0.6 * shares), scenes.LIVE_EDGES
        )[0],
        "size": emphasis(np.isin(near, own.edges[0])),
    }
    trust = Readout(shares[_reliable(graph)[own.edges[0]]].sum(), "{:.0%}", "of the weight is on informants")
    return Panel("What one node hears, in %. Click another", scene, [trust], 1, picking(around.ids))


def _attention_curve(shown: Snapshot, node: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The scores of a node's messages, a range around them, and there exp(LeakyReLU(u)) over the node's own total."""
    scores, slope = attention.arithmetic(shown, 0, 0, node)["= score"], shown.layers[0]["fixed_slope"]
    margin = 0.03 * np.ptp(scores) + 0.05
    at = np.linspace(scores.min() - margin, scores.max() + margin, _CURVE_POINTS)
    powers, curve = (np.exp(np.maximum(u, slope * u)) for u in (scores, at))
    return scores, at, curve[:, None] / powers.sum()


def _gaussians(shown: Snapshot, degree: int, at: np.ndarray) -> np.ndarray:
    """(points, kernels): the weights that a node of this degree gives a neighbour at each pseudo-coordinate."""
    coordinates = np.c_[np.full(len(at), degree**-0.5), at]
    found = attention.gaussians(Snapshot(shown.epoch, (shown.layers[0] | {"fixed_coordinates": coordinates},)), 0)
    assert found is not None
    seen, means, widths = found
    return np.exp(-0.5 * np.square((seen[:, None] - means) / widths).sum(axis=2)) / degree
