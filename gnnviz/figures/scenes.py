"""Scenes of nodes and edges for the canvas. ``assets/canvas/scenes/graph.js`` documents their fields."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar, Unpack, cast

import numpy as np

from gnnviz.figures import palette
from gnnviz.figures.edges import EdgeStyle, edge_style, lanes, lines
from gnnviz.figures.types import Detail, Fill, Fixed, GraphScene, Marks, NodeFields, NodeOptions, SceneEdges
from gnnviz.graphs import Graph, Target, molecules
from gnnviz.graphs.statistics import degrees

# What a browser without a GPU can draw: several times a second, and standing still.
LIVE_EDGES = 5500
STILL_EDGES = 20_000
_RAMP_STEPS = 63

RING, CROSS = 1, 2
ByNode = TypeVar("ByNode", Fill, Marks, NodeFields)


def plain_fill(count: int) -> Fill:
    return {"colors": [palette.ACCENT], "index": np.zeros(count, dtype=np.uint8)}


def class_fill(title: str, classes: Sequence[str], values: np.ndarray, unknown: str = "unlabelled") -> Fill:
    """Colour by class; −1 is grey."""
    names = [*classes, unknown] if (values < 0).any() else list(classes)
    colors = [*palette.class_colors(len(classes)), palette.UNKNOWN]
    return {"title": title, "names": names, "colors": colors, "index": np.where(values < 0, len(classes), values)}


def value_fill(
    title: str, values: np.ndarray, *, signed: bool | None = None, limits: tuple[float, float] | None = None
) -> Fill:
    """Colour by a number; NaN is grey. Values of both signs get a diverging scale, centred on zero."""
    known = np.isfinite(values)
    low, high = limits or ((values[known].min(), values[known].max()) if known.any() else (0, 0))
    if signed := low < 0 < high if signed is None else signed:
        high = max(abs(low), abs(high))
        low = -high
    share = (np.where(known, values, low) - low) / (high - low) if high > low else np.full(len(values), 0.5)
    return {
        "title": title,
        "colors": [*palette.ramp(palette.DIVERGING if signed else palette.SEQUENTIAL, _RAMP_STEPS), palette.UNKNOWN],
        "index": np.where(known, np.round(np.clip(share, 0, 1) * (_RAMP_STEPS - 1)), _RAMP_STEPS).astype(np.uint8),
        "range": [float(low), float(high)],
        "values": values.astype(np.float32),
    }


def target_fill(target: Target | None, count: int) -> Fill:
    if target is None:
        return plain_fill(count)
    if target.kind == "numbers":
        return value_fill(target.name, target.values)
    return class_fill(target.name, target.classes or (), target.values)


def kind_fill(graph: Graph) -> Fill:
    """By kind, if the nodes have any. Among thousands of nodes, a shape is too small to see."""
    return class_fill("kind", graph.kinds.names, graph.kinds.codes) if graph.kinds else one_colour(graph)


def one_colour(graph: Graph) -> Fill:
    """A colour that none of the graph's edges has."""
    fill = plain_fill(graph.num_nodes)
    return fill if edge_style(graph).by == "none" else fill | {"colors": [palette.SLATE]}


def column_fill(name: str, values: np.ndarray) -> Fill:
    return (
        target_fill(Target.of_labels(name, values), len(values)) if values.dtype == object else value_fill(name, values)
    )


def fill_rows(fill: ByNode, rows: np.ndarray) -> ByNode:
    """The fill, the marks or the fields of some of the nodes."""
    return cast(ByNode, {name: value[rows] if isinstance(value, np.ndarray) else value for name, value in fill.items()})


def with_fields(scene: GraphScene, fields: NodeFields) -> GraphScene:
    """The scene with these fields in place of its own."""
    return cast(GraphScene, {**scene, **fields})


def detail(label: str, values: np.ndarray, names: Sequence[str] | None = None) -> Detail:
    """A line of the tooltip that doesn't change with time: a number, a text, or an index into ``names``."""
    return {"label": label, "values": Fixed(values), "names": None if names is None else list(names)}


def target_detail(target: Target | None) -> list[Detail]:
    return [] if target is None else [detail(f"true {target.name}", target.values, target.classes)]


def to_bytes(shares: np.ndarray) -> np.ndarray:
    return np.round(255 * np.clip(np.nan_to_num(shares), 0, 1)).astype(np.uint8)


def points_scene(
    identity: str, names: np.ndarray, positions: np.ndarray, fill: Fill, **more: Unpack[NodeOptions]
) -> GraphScene:
    """Points that may move between updates. The camera is kept for as long as ``identity`` stays the same."""
    return {"kind": "graph", "identity": identity, "names": Fixed(names), "positions": positions, "fill": fill, **more}


def graph_scene(
    graph: Graph,
    positions: np.ndarray,
    fill: Fill,
    *,
    most_edges: int = STILL_EDGES,
    moving: bool = False,
    style: EdgeStyle | None = None,
    **more: Unpack[NodeOptions],
) -> GraphScene:
    """The graph, with its edges as ``drawn_edges`` gives them: by default all, in the colours of their types or signs."""
    drawn, note = drawn_edges(graph, most_edges, style or edge_style(graph))
    degree = degrees(graph)
    scene: GraphScene = {
        "kind": "graph",
        "identity": graph.digest,
        "names": Fixed(graph.shown_names),
        "positions": _centred(positions) if moving else Fixed(_centred(positions)),
        "fill": fill,
        "size": Fixed(to_bytes(np.sqrt(degree / (degree.max() or 1)))) if np.ptp(degree) > 4 else None,
        "edges": drawn,
        "note": note,
        **more,
        "details": [*more.get("details", ()), detail("degree", degree)],
    }
    if molecules.is_molecular(graph):
        scene["symbols"] = Fixed(graph.columns[molecules.ELEMENT])
        if graph.num_edges <= most_edges and not (style and style.filters):
            scene["edges"] = {
                "ends": Fixed(graph.edges),
                "directed": False,
                "orders": Fixed(molecules.bond_orders(graph)),
            }
    return with_kinds(scene, graph)


def with_kinds(scene: GraphScene, graph: Graph, rows: np.ndarray | slice = slice(None)) -> GraphScene:
    """The scene of these rows of a graph, with their kinds if it has any."""
    if (kinds := graph.kinds) is None:
        return scene
    ids = Fixed(graph.own_ids[rows])
    return scene | {"kinds": {"names": list(kinds.names), "index": Fixed(kinds.codes[rows]), "ids": ids}}


def drawn_edges(graph: Graph, most_edges: int, style: EdgeStyle) -> tuple[SceneEdges, str | None]:
    """At most ``most_edges`` lines, the heaviest or else a random few, and a note on any that were left out."""
    ends, weights, shades = lines(graph, style)
    shown, note = np.arange(count := ends.shape[1]), None
    if count > most_edges:
        shown = np.random.default_rng(0).permutation(shown) if weights is None else np.argsort(-np.abs(weights))
        shown = shown[:most_edges]
        unit = "edges" if count == graph.num_records or graph.edge_table is None else "lines"
        note = f"Showing {'a random' if weights is None else 'the heaviest'} {most_edges:,} of {count:,} {unit}"
    strength = None
    if weights is not None:
        sizes = np.abs(weights[shown])
        strength = np.maximum(to_bytes(0.75 * np.sqrt(sizes / (sizes.max() or 1))), 1)
    drawn: SceneEdges = {"ends": Fixed(ends[:, shown]), "directed": graph.directed, "strength": strength}
    if shades is not None:
        drawn["fill"] = {"names": list(style.names), "colors": list(style.colors), "index": Fixed(shades[shown])}
        drawn["lanes"] = lanes(ends[:, shown])
    return drawn, note


def _centred(positions: np.ndarray) -> np.ndarray:
    """The browser holds single precision, in which far-off coordinates such as a map's would lose their detail."""
    return positions - positions.mean(axis=0)


def with_edge_weights(
    scene: GraphScene,
    edges: np.ndarray,
    shares: np.ndarray,
    *,
    most_edges: int = LIVE_EDGES,
    first: np.ndarray | None = None,
) -> GraphScene:
    """Draw directed ``edges`` as thick as their ``shares`` of 0 to 1, and each loop as a halo around its node.

    A share of NaN hides its edge. Where there are too many, the strongest are drawn, after those marked ``first``.
    """
    drawn, note = weighted_edges(edges, shares, most_edges, first)
    return scene | {"edges": drawn, "note": note}


def weighted_edges(
    edges: np.ndarray, shares: np.ndarray, most_edges: int, first: np.ndarray | None = None
) -> tuple[SceneEdges, str | None]:
    """The edges of ``with_edge_weights``, and a note on any that were left out."""
    strength, note = np.maximum(to_bytes(shares), ~np.isnan(shares)), None
    between = np.flatnonzero((edges[0] != edges[1]) & (strength > 0))
    if len(between) > most_edges:
        priority = shares if first is None else shares + first
        strength[between[np.argpartition(-priority[between], most_edges)[most_edges:]]] = 0
        note = f"Showing the strongest {most_edges:,} of {len(between):,} messages"
    ends: np.ndarray | Fixed = Fixed(edges)
    if len(strength) > 8 * max(
        most_edges, int(np.count_nonzero(strength))
    ):  # listing the few is less than a byte for each
        ends, strength = edges[:, strength > 0], strength[strength > 0]
    return {"ends": ends, "directed": True, "messages": True, "strength": strength}, note
