"""A graph as the editor holds it. Unlike a ``Graph`` it may be empty, and a node keeps its key when it is renamed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import scipy.sparse as sp

from gnnviz.exceptions import GraphError
from gnnviz.graphs.attributes import Part
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.target import Target

MOST_NODES, MOST_EDGES = 5000, 20_000
# A graph with more features than this keeps them, but they aren't offered for editing.
EDITABLE_FEATURES = 24


@dataclass(frozen=True)
class Node:
    id: str
    x: float
    y: float
    name: str = ""  # shown in place of the id
    label: str = ""  # a class, or a number as text; empty if unknown
    values: Mapping[str, float] = field(default_factory=dict)  # by feature; one that is left out is 0
    row: int = -1  # in the drawing's source, if it came from there


@dataclass(frozen=True)
class Drawing:
    """The nodes and edges that the editor holds."""

    nodes: Mapping[str, Node] = field(default_factory=dict)  # by key
    edges: Mapping[tuple[str, str], float] = field(
        default_factory=dict
    )  # weights, by the ends' keys as they were drawn
    directed: bool = False
    target: str = "class"
    classes: tuple[str, ...] | None = ("A", "B")  # None if labels are numbers
    features: tuple[str, ...] = ()  # those that can be edited
    source: Graph | None = None  # what the editor doesn't show is carried over from here

    @property
    def kept_features(self) -> tuple[str, ...]:
        return self.source.feature_names if self.source and self.source.num_features > EDITABLE_FEATURES else ()


def too_large(nodes: int, edges: int) -> str | None:
    """Why a graph of this size can't be edited, if it can't."""
    if nodes <= MOST_NODES and edges <= MOST_EDGES:
        return None
    return (
        f"The editor takes up to {MOST_NODES:,} nodes and {MOST_EDGES:,} edges, and this graph has {nodes:,} and "
        f"{edges:,}. Draw on a smaller graph, or change this one's files and upload them."
    )


def left_out(graph: Graph) -> str:
    """What a drawing of this graph lacks, in a sentence. Empty if it lacks nothing."""
    table, group = graph.edge_table, graph.target.group if graph.target else None
    lost = ["the nodes' kinds"] if graph.kinds else []
    if graph.target and group and len(group.names) > 1:
        lost.append(f"every target but '{graph.target.name}'")
    if table:
        carried = {"types": table.types, "times": table.times, "features": table.features, "target": table.target}
        carried |= {"split": table.parts, "columns": table.columns or None}
        lost.append(f"the edges' {', '.join(name for name, values in carried.items() if values is not None)}")
    said = f"The copy leaves out {'; '.join(lost)}." if lost else ""
    if graph.num_records > graph.num_edges:
        said += f" Its {graph.num_records:,} edges become {graph.num_edges:,}: one for each joined pair."
    return said


def from_graph(graph: Graph) -> Drawing:
    """The drawing of a graph, which must have positions. Its nodes' keys are their rows."""
    assert graph.positions is not None
    if reason := too_large(graph.num_nodes, graph.num_edges):
        raise GraphError(reason)
    features = graph.feature_names if graph.num_features <= EDITABLE_FEATURES else ()
    values = sp.csr_array(graph.features).toarray() if features else np.zeros((graph.num_nodes, 0))
    # Through text, a 32-bit 0.1 is shown as 0.1.
    values = values.astype(str).astype(float).tolist()
    target = graph.target or Target(Drawing.target, np.full(graph.num_nodes, -1), Drawing.classes)
    labels, known = target.labels().tolist(), target.known
    nodes = {
        str(row): Node(
            id=graph.ids[row],
            x=x,
            y=y,
            name="" if graph.names is None else graph.names[row],
            label=str(labels[row]) if known[row] else "",
            values=dict(zip(features, values[row], strict=True)),
            row=row,
        )
        for row, (x, y) in enumerate(graph.positions.tolist())
    }
    weights = np.ones(graph.num_edges) if graph.weights is None else graph.weights
    edges = {(str(a), str(b)): weight for a, b, weight in zip(*graph.edges.tolist(), weights.tolist(), strict=True)}
    return Drawing(nodes, edges, graph.directed, target.name, target.classes, features, graph)


def to_graph(drawing: Drawing) -> Graph:
    """The graph of a drawing.

    A node that was added to a loaded graph has empty columns, zeros for its kept features, and trains if labelled.
    """
    nodes, source = list(drawing.nodes.values()), drawing.source
    place = {key: row for row, key in enumerate(drawing.nodes)}
    rows = np.array([node.row for node in nodes], dtype=np.int64)
    values = np.array([[node.values.get(name, 0.0) for name in drawing.features] for node in nodes])
    features, splits, columns = values, None, {}
    if source is not None:
        if drawing.kept_features:
            padded = sp.vstack([sp.csr_array(source.features), sp.csr_array((1, source.num_features))], format="csr")
            features = sp.hstack([padded[rows], sp.csr_array(values)])
        if source.splits is not None:
            splits = np.where(rows < 0, Part.TRAIN, source.splits[:, rows])
        for name, column in source.columns.items():
            columns[name] = np.where(rows < 0, "" if column.dtype == object else np.nan, column[rows])
            if name in drawing.features and column.dtype != object:  # a column that is a feature follows its edits
                edited = values[:, drawing.features.index(name)]
                columns[name] = np.where(np.float32(edited) == np.float32(columns[name]), columns[name], edited)
    return Graph(
        ids=np.array([node.id for node in nodes], dtype=object),
        edges=np.array([[place[a], place[b]] for a, b in drawing.edges]).T,
        weights=np.array(list(drawing.edges.values())),
        directed=drawing.directed,
        features=features if nodes else None,
        feature_names=drawing.kept_features + drawing.features,
        target=_target(drawing),
        positions=np.array([[node.x, node.y] for node in nodes]),
        splits=splits,
        names=np.array([n.name or n.id for n in nodes], dtype=object) if any(n.name for n in nodes) else None,
        columns=columns,
    )


def _target(drawing: Drawing) -> Target | None:
    labels = [node.label for node in drawing.nodes.values()]
    if not any(labels):
        return None
    if drawing.classes is None:
        return Target(drawing.target, np.array([float(label or "nan") for label in labels]))
    # An unused class before a used one stays, so that each class keeps its colour on the other pages.
    index = {name: place for place, name in enumerate(drawing.classes)}
    values = np.array([index.get(label, -1) for label in labels])
    return Target(drawing.target, values, drawing.classes[: values.max() + 1])
