"""Scenes of a graph that has too many nodes to draw: some of its nodes, or its groups.

``fields`` are those of a scene of the whole graph, with a row for every node.
"""

from __future__ import annotations

from typing import cast

import numpy as np

from gnnviz.analysis.coarsening import Groups
from gnnviz.figures import scenes
from gnnviz.figures.edges import EdgeStyle, edge_style
from gnnviz.figures.types import Fixed, GraphScene, Links, NodeFields, NodeOptions
from gnnviz.graphs import Graph
from gnnviz.graphs.attributes import text_array
from gnnviz.graphs.statistics import degrees

_BY_NODE = ("fill", "confidence", "level", "reached", "marks", "details", "links")


def links_among(links: Links, rows: np.ndarray) -> Links | None:
    """Those with both ends among the ascending ``rows``."""
    ends = links["ends"].array if isinstance(links["ends"], Fixed) else links["ends"]
    ends = ends[:, np.isin(ends, rows).all(axis=0)]
    return links | {"ends": np.searchsorted(rows, ends)} if ends.size else None


def part_scene(
    graph: Graph,
    rows: np.ndarray,
    part: Graph,
    positions: np.ndarray,
    fields: NodeFields,
    note: str,
    most_edges: int = scenes.LIVE_EDGES,
    style: EdgeStyle | None = None,
) -> GraphScene:
    """``part`` is the subgraph of the ascending ``rows``."""
    own = scenes.fill_rows(fields, rows)
    marks, links = fields.get("marks"), fields.get("links")
    details = [line | {"values": Fixed(line["values"].array[rows])} for line in fields.get("details", ())]
    fill = scenes.fill_rows(fields["fill"], rows)
    scene = scenes.graph_scene(part, positions, fill, most_edges=most_edges, style=style or edge_style(graph))
    return scenes.with_fields(scene, own) | {
        "fill": scene["fill"],
        "marks": marks and scenes.fill_rows(marks, rows),
        "details": [*details, scenes.detail("degree", degrees(graph)[rows])],
        "links": links and links_among(links, rows),
        "level": None,  # it is for a crowd
        "note": ". ".join(filter(None, [note, scene["note"], fields.get("note")])),
    }


def overview_scene(graph: Graph, groups: Groups, fields: NodeFields, edges: int | None = None) -> GraphScene:
    """A disc for each group, in the colour of its commonest class or of its mean. ``edges`` counts those a filter left."""
    fill, sizes = fields["fill"], np.bincount(groups.group)
    details = [scenes.detail("nodes", sizes), scenes.detail("mean degree", _means(groups, degrees(graph)))]
    colours: NodeFields = {"fill": scenes.plain_fill(len(sizes))}
    if "values" in fill:
        colours = {"fill": scenes.value_fill(f"{fill['title']}, mean", _means(groups, fill["values"]))}
    elif "names" in fill:
        kinds = len(fill["colors"])
        counts = np.bincount(groups.group * np.int64(kinds) + fill["index"], minlength=len(sizes) * kinds)
        counts = counts.reshape(len(sizes), kinds)
        shares = counts.max(axis=1) / sizes
        commonest = fill | {"title": f"{fill['title']}, commonest", "index": counts.argmax(axis=1)}
        colours = {"fill": commonest, "confidence": scenes.to_bytes(shares)}
        details.insert(0, scenes.detail("its share", _percents(shares)))
    if marks := fields.get("marks"):
        details.append(scenes.detail("mistakes", _percents(_means(groups, marks["index"] >= scenes.CROSS))))
    linked = groups.counts.sum() / max(graph.num_edges if edges is None else edges, 1)
    strength = scenes.to_bytes(np.sqrt(groups.counts / groups.counts.max(initial=1)))
    note = f"Overview: a disc is about {sizes.mean():,.0f} nodes, and the links are {linked:.0%} of the edges"
    return {
        **cast(NodeOptions, {name: value for name, value in fields.items() if name not in _BY_NODE}),
        "kind": "graph",
        "identity": f"{graph.digest} groups",
        "names": Fixed(text_array(f"Around {name}" for name in graph.shown_names[groups.hubs])),
        "positions": Fixed(groups.positions - groups.positions.mean(axis=0)),
        "edges": {"ends": Fixed(groups.links), "directed": False, "strength": Fixed(np.maximum(strength, 1))},
        "unnamed": True,
        "details": details,
        "note": note,
        "fill": colours["fill"],
        "confidence": colours.get("confidence"),
    }


def _means(groups: Groups, values: np.ndarray) -> np.ndarray:
    """Of the values that are known; NaN where none is."""
    known = np.isfinite(values)
    with np.errstate(invalid="ignore"):
        return np.bincount(groups.group, np.where(known, values, 0)) / np.bincount(groups.group, known)


def _percents(shares: np.ndarray) -> np.ndarray:
    return text_array(f"{share:.0%}" for share in shares)
