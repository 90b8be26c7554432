"""Edge weights as pictures: on the graph, head by head, by class, and for one node."""

from __future__ import annotations

from dataclasses import dataclass
from typing import cast

import numpy as np

from gnnviz.analysis import attention
from gnnviz.analysis.attention import MEAN, EdgeWeights
from gnnviz.figures import charts, palette, scenes, tables
from gnnviz.figures.types import (
    ChartScene,
    ColumnOptions,
    Fill,
    Gaussian,
    GaussiansScene,
    GraphScene,
    Marker,
    Multiple,
    MultiplesScene,
    TableScene,
)
from gnnviz.graphs import Graph, Target

# What each kind of weight is called, and what its columns are.
NAMES = {
    "attention": "attention",
    "kernels": "kernel weight",
    "reported": "weight",
    "coefficients": "fixed coefficient",
}
PARTS = {"attention": "head", "kernels": "kernel", "reported": "head", "coefficients": "layer"}
MOST_CLASSES = 10
MOST_RANKED = 40
_OVERVIEW_EDGES = 8000


@dataclass(frozen=True)
class WeightFilter:
    """Which weights are drawn, and on what scale."""

    relative: bool = False
    least: float = 0  # on that scale
    top: int = 0  # of each node's messages; 0 is all

    def values(self, weights: EdgeWeights) -> np.ndarray:
        return weights.relative if self.relative else weights.values

    def strengths(self, weights: EdgeWeights) -> np.ndarray:
        """(edges, heads) from 0 to 1, and NaN where hidden. Relative ones rise from half of uniform to four times it."""
        values = self.values(weights)
        if self.relative:
            shown = np.clip(np.log2(np.maximum(2 * values, 1)) / 3, 0, 1) ** 1.5
        else:
            shown = values / max(1, values.max(initial=0))
        hidden = values < self.least
        if self.top:
            hidden |= np.stack([attention.ranks(weights.edges[1], column) for column in values.T], axis=1) >= self.top
        return np.where(hidden, np.nan, shown)


def within(weights: EdgeWeights, rows: np.ndarray) -> EdgeWeights:
    """The weights among some ascending ``rows``, numbered as in a scene of those."""
    if len(rows) == weights.count:
        return weights
    kept = weights.take(np.isin(weights.edges[0], rows) & np.isin(weights.edges[1], rows))
    return EdgeWeights(kept.kind, np.searchsorted(rows, kept.edges), kept.values, len(rows), kept.even, kept.note)


def on_graph(scene: GraphScene, weights: EdgeWeights, weight_filter: WeightFilter, selected: np.ndarray) -> GraphScene:
    """The first head as arrows. However many are left out, those into a few ``selected`` nodes are kept."""
    first = np.isin(weights.edges[1], selected) if 0 < len(selected) <= 5 else None
    return scenes.with_edge_weights(scene, weights.edges, weight_filter.strengths(weights)[:, 0], first=first)


def overview(scene: GraphScene, weights: EdgeWeights, weight_filter: WeightFilter) -> MultiplesScene:
    """The graph once for each head. ``assets/canvas/scenes/multiples.js`` draws it."""
    most, spread = _OVERVIEW_EDGES // weights.heads, attention.entropy(weights)
    panels, note = list[Multiple](), None
    for head, strengths in enumerate(weight_filter.strengths(weights).T):
        edges, thinned = scenes.weighted_edges(weights.edges, strengths, most)
        title = f"{PARTS[weights.kind].capitalize()} {head + 1}"
        panels.append({"title": title + ("" if spread is None else f" · entropy {spread[head]:.0%}"), "edges": edges})
        note = thinned and f"Showing the strongest {most:,} messages of each"
    return cast(MultiplesScene, {**scene, "kind": "multiples", "edges": None, "panels": panels, "note": note})


def verdict(weights: EdgeWeights, spread: np.ndarray | None) -> str:
    if spread is None:
        return "No node has more than one message, so there is nothing to weigh."
    flat = spread.min() >= attention.FLAT_FROM
    if weights.kind == "coefficients":
        return "Fixed, not learned: " + (
            "these weights are nearly flat." if flat else "uneven where degrees or edges differ."
        )
    what = "Attention is" if weights.kind == "attention" else "These weights are"
    if flat:
        return f"{what} nearly flat: each node all but averages its neighbours."
    return f"{what} uneven: nodes prefer some neighbours to others."


def entropy_table(weights: EdgeWeights, spread: np.ndarray, whose: str) -> TableScene:
    names = (
        [f"{PARTS[weights.kind]} {head + 1}" for head in range(weights.heads)] if weights.heads > 1 else ["this layer"]
    )
    colors = [palette.ACCENT] * len(names) + [palette.UNKNOWN]
    return tables.table(
        f"Entropy against uniform{whose}",
        [tables.words("", [*names, "uniform"]), tables.bars("", [*spread, 1], 1, unit="percent", colors=colors)],
        note="100% spreads evenly over the neighbours; 0% listens to one.",
    )


def class_table(weights: EdgeWeights, target: Target, relative: bool) -> TableScene:
    assert target.classes is not None
    sizes = np.bincount(target.values[target.known], minlength=len(target.classes))
    shown = np.sort(np.argsort(-sizes, kind="stable")[:MOST_CLASSES])
    # The smaller classes are counted together, after the shown ones.
    place = np.full(len(sizes) + 1, len(shown))
    place[shown], place[-1] = np.arange(len(shown)), -1
    shares, even = (part[:-1, :-1] for part in attention.between_classes(weights, place[target.values], len(shown) + 1))
    with np.errstate(invalid="ignore", divide="ignore"):
        cells = shares / even if relative else shares
    scale: ColumnOptions = {"middle": 1, "unit": "times"} if relative else {"unit": "percent"}
    names, colors = [target.classes[index] for index in shown], palette.class_colors(len(sizes))
    columns = [
        tables.numbers(name, column, "heat", 2 if relative else 1, **scale)
        for name, column in zip(names, cells.T, strict=True)
    ]
    return tables.table(
        "Class to class" + f" (the largest {MOST_CLASSES})" * (len(shown) < len(sizes)),
        [tables.words("", names, [colors[index] for index in shown]), *columns],
        note="What each row's class takes from each column's" + (", over uniform." if relative else ", self aside."),
    )


def relation_table(names: tuple[str, ...], counts: np.ndarray, means: np.ndarray) -> TableScene:
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    columns = [tables.words("", [names[index] for index in order]), tables.numbers("messages", counts[order])]
    note = "A message may come by several relations."
    return tables.table("By relation", [*columns, tables.bars("mean weight", means[order])], note=note)


def ranked(own: EdgeWeights, head: int, weight_filter: WeightFilter) -> np.ndarray:
    """The order of one node's messages, strongest first."""
    return np.argsort(-weight_filter.values(own.head(head))[:, 0], kind="stable")[:MOST_RANKED]


def ranking_table(
    graph: Graph,
    fill: Fill,
    node: int,
    own: EdgeWeights,
    head: int,
    weight_filter: WeightFilter,
    steps: dict[str, np.ndarray],
    worked: int,
    relations: np.ndarray | None = None,
) -> TableScene:
    """One node's messages, with the ``relations`` of each. ``steps`` is the arithmetic of the head ``worked``."""
    order, shown = ranked(own, head, weight_filter), weight_filter.values(own.head(head))[:, 0]
    sources, averaged = own.edges[0, order], head == MEAN and own.heads > 1
    names = [graph.shown_names[row] + " (itself)" * (row == node) for row in sources.tolist()]
    listed = {name: values for name, values in steps.items() if name != "α" or averaged or weight_filter.relative}
    heading = "× uniform" if weight_filter.relative else "mean" if averaged else "α" if steps else NAMES[own.kind]
    notes = [f"The strongest {len(order)} of {len(shown):,}."] if len(order) < len(shown) else []
    if steps:
        total = list(steps.values())[-2].sum()
        notes.append(
            f"Head {worked + 1}, the sharpest here: " * averaged + f"α = exp ÷ {total:.3g}, the sum of all exp."
        )
    columns = [
        tables.words("from", names, tables.colors_of(fill, sources)),
        *([] if relations is None else [tables.words("by", relations[order])]),
        *(tables.numbers(name, values[order]) for name, values in listed.items()),
        tables.bars(heading, shown[order], unit="times" if weight_filter.relative else None),
    ]
    title = f"What node {graph.shown_names[node]} receives"
    return tables.table(title, columns, keys=graph.ids[sources].tolist(), note=" ".join(notes))


def history_chart(names: list[str], epochs: list[int], values: np.ndarray, title: str, shown: int) -> ChartScene:
    """The named lines take colours of their own, since neighbours often share a class. The others are grey."""
    colors = palette.class_colors(len(names))
    lines = [charts.series(name, epochs, values[:, index], colors[index]) for index, name in enumerate(names)]
    lines += [charts.series("", epochs, column, palette.UNKNOWN + "55") for column in values.T[len(names) :]]
    marker: Marker | None = {"x": shown, "name": "shown"} if len(epochs) > 1 else None
    x = charts.axis("epoch", 0, max(*epochs, shown, 1), whole=True)
    return charts.chart(x, charts.axis(title, 0), lines, marker=marker, title="Over the epochs")


def gaussians_scene(
    seen: np.ndarray, means: np.ndarray, widths: np.ndarray, head: int, own: np.ndarray
) -> GaussiansScene:
    """``own`` marks the edges into the selection. ``assets/canvas/scenes/gaussians.js`` draws it."""
    colors = palette.class_colors(len(means))
    kernels: list[Gaussian] = [
        {"name": f"kernel {index + 1}", "mean": means[index], "width": widths[index], "color": colors[index]}
        for index in range(len(means))
        if head in (MEAN, index)
    ]
    distinct = np.unique(np.round(seen[:: 1 + len(seen) // 20_000], 2).astype(np.float32).view(np.complex64))
    points = np.stack([distinct.real, distinct.imag], axis=1)
    return {"kind": "gaussians", "points": points, "own": seen[own][:500], "kernels": kernels}
