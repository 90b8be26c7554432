"""How much each neighbour counts: GAT's attention, and the weight functions of which MoNet is the general form."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

import numpy as np

from gnnviz import spectral
from gnnviz.analysis import attention
from gnnviz.decks.picture import Given, Lab, Panel, Picture, Reading
from gnnviz.decks.views import parts
from gnnviz.figures import charts, palette, scenes
from gnnviz.graphs import Graph
from gnnviz.runs import Run, Snapshot

_CURVE_POINTS = 121
_RECEDING = {"color": f"{palette.UNKNOWN}aa", "style": "dashed"}
_INFORMANT_COLOR = "#e0457b"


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
    return np.array([(epoch, _trust(run, parts.kept(run, epoch))) for epoch in run.snapshot_epochs]).T


def informants(given: Given) -> Picture:
    """A model's weights on the informants graph at one epoch, and how much of them has gone to informants so far."""
    run = given.runs[given.settings["model"]]
    shown, reliable = parts.snapshot(given, run), _reliable(run.dataset.graph)
    weights = _weights(shown)
    # An informant's own weights would only crowd the picture.
    shares = np.where(reliable[weights.edges[1]], np.nan, weights.shares[:, 0])
    scene = scenes.with_edge_weights(parts.predictions(given, run, shown, reliable, "informant"), weights.edges, shares)
    lines = [
        charts.series(one.recipe.model.label, *_course(one)) | ({} if one == run else _RECEDING)
        for one in given.runs.values()
    ]
    x, y = charts.axis("epoch", 0, whole=True), charts.axis("share of weight", 0, 1, percent=True)
    chart = charts.chart(x, y, lines, marker={"x": shown.epoch, "name": ""})
    score = Reading(parts.accuracy(run, shown), "{:.0%}", "of test nodes are right")
    return Picture(
        [
            Panel("A thicker arrow counts for more", scene, [score], 1.75),
            Panel("Weight given to informants", chart, [Reading(_trust(run, shown), "{:.0%}", "goes to informants")]),
        ],
        Lab("attention", run, shown.epoch),
        {"epoch": run.snapshot_epochs},
    )


def weight_function(given: Given) -> Picture:
    """One node's weights as a trained model gave them, on the curve that the model's equation draws."""
    run = given.runs[given.settings["model"]]
    shown, graph, node = parts.snapshot(given, run), run.dataset.graph, parts.chosen_node(given, run.dataset)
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
    return Picture(
        [
            _heard(given, run, own, node),
            Panel(
                f"{run.recipe.model.label}'s weight function w(u)",
                chart,
                [Reading(len(places), "{}", "messages, its own included")],
            ),
        ],
        Lab("attention", run, shown.epoch, (graph.ids[node],)),
        {"epoch": run.snapshot_epochs},
    )


def _heard(given: Given, run: Run, own: attention.EdgeWeights, node: int) -> Panel:
    """The two hops around a node, with each message's share written on its sender."""
    graph, shares = run.dataset.graph, own.head(attention.MEAN).shares[:, 0]
    near = np.flatnonzero(spectral.hops_from(graph.adjacency(), node) <= 2)
    around, ends = graph.subgraph(near), np.searchsorted(near, own.edges)
    scene = parts.drawing(given, replace(run.dataset, graph=around), kind="kernel", selection=ends[1, :1].tolist())
    scene |= {
        "edges": scene["edges"] | {"ends": around.edges[:, (around.edges != ends[1, 0]).all(axis=0)]},
        "marks": {"index": scenes.RING * _reliable(around), "ring": "informant"},
        "arrows": scenes.with_edge_weights({}, ends, np.where(ends[0] == ends[1], np.nan, 0.3 + 0.6 * shares))["edges"],
        "size": parts.emphasis(np.isin(near, own.edges[0])),
        "covered": ends[0].tolist(),
        "written": [f"{100 * share:.0f}" for share in shares],
    }
    trust = Reading(shares[_reliable(graph)[own.edges[0]]].sum(), "{:.0%}", "of the weight is on informants")
    return Panel("What one node hears, in %. Click another", scene, [trust], 1, around.ids)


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
