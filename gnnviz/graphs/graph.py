"""The graph that every other package works on."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp

from gnnviz.exceptions import GraphError
from gnnviz.files import Arrays, array_json, json_array
from gnnviz.graphs import attributes
from gnnviz.graphs.attributes import Categories, text_array
from gnnviz.graphs.edge_table import EdgeTable
from gnnviz.graphs.target import Target, stored_target

_TABLE = "edge_table."


@dataclass(frozen=True, eq=False)
class Graph:
    """Nodes, edges and whatever is known about them. Row ``i`` of every node array belongs to ``ids[i]``.

    Edges are put in one canonical form on construction: sorted, without repeats (the first weight wins), and on an
    undirected graph listed once, lower index first. An edit is ``dataclasses.replace``, which validates again.

    Edges with types, times, features or targets are the rows of ``edge_table``. ``edges`` and ``weights`` are then the
    simple graph that follows from it, which spectra, layouts and layers use: see ``with_edge_table``.
    """

    ids: np.ndarray  # (nodes,) of str, as the user typed them; as kind:id where kinds share ids
    edges: np.ndarray  # (2, edges): source and target indices
    weights: np.ndarray | None = None  # (edges,)
    directed: bool = False
    features: Any = None  # (nodes, features), ndarray or csr_array; unscaled, NaN where a cell was empty
    feature_names: tuple[str, ...] = ()
    target: Target | None = None
    positions: np.ndarray | None = None  # (nodes, 2), y upwards
    splits: np.ndarray | None = None  # (splits, nodes) of Part: the public splits that come with the data
    names: np.ndarray | None = None  # (nodes,) of str, shown in place of the ids
    columns: Mapping[str, np.ndarray] = field(default_factory=dict)  # other node data: floats, or str with "" for empty
    kinds: Categories | None = None  # (nodes,)
    edge_table: EdgeTable | None = None

    def __post_init__(self) -> None:
        ids = text_array(self.ids)
        if len(ids) == 0:
            raise GraphError("The graph has no nodes. Add at least one.")
        if len(set(ids)) < len(ids):
            values, counts = np.unique(ids, return_counts=True)
            raise GraphError(f"Two nodes share the id '{values[counts > 1][0]}'. Give each node its own id.")
        edges, weights = _canonical_edges(self.edges, self.weights, ids, self.directed)
        features = attributes.canonical_features(self.features)
        canonical = {
            "ids": ids,
            "edges": edges,
            "weights": weights,
            "directed": bool(self.directed),
            "features": features,
            "feature_names": attributes.named_features(features, self.feature_names),
            "positions": None if self.positions is None else np.asarray(self.positions, dtype=np.float64),
            "splits": None if self.splits is None else np.atleast_2d(self.splits).astype(np.int8),
            "names": None if self.names is None else text_array(self.names),
            "columns": {name: attributes.canonical_column(values) for name, values in self.columns.items()},
        }
        for name, value in canonical.items():
            object.__setattr__(self, name, value)
        self._check()

    def _check(self) -> None:
        per_node = [
            ("features", self.features),
            ("target", None if self.target is None else self.target.values),
            ("positions", self.positions),
            ("split", None if self.splits is None else self.splits.T),
            ("names", self.names),
            ("kinds", None if self.kinds is None else self.kinds.codes),
            *self.columns.items(),
        ]
        attributes.check_rows(self.num_nodes, "nodes", per_node)
        if self.edge_table is not None:
            edges, weights = self.edge_table.simple(self.directed)
            if not (np.array_equal(edges, self.edges) and np.array_equal(weights, self.weights)):  # type: ignore[arg-type]
                raise GraphError("The edges or their weights are not those of the graph's table of edges.")
        if self.positions is not None and (self.positions.shape[1:] != (2,) or not np.isfinite(self.positions).all()):
            raise GraphError("Positions must be two finite numbers for each node.")

    def __repr__(self) -> str:
        return f"Graph(nodes={self.num_nodes}, edges={self.num_edges}, features={self.num_features})"

    @property
    def num_nodes(self) -> int:
        return len(self.ids)

    @property
    def num_edges(self) -> int:
        """Distinct edges: loops included, an undirected edge once."""
        return self.edges.shape[1]

    @property
    def records(self) -> EdgeTable:
        """Its edges as a table, also where they carry nothing but weights. Undirected ones then start at the earlier kind."""
        if self.edge_table:
            return self.edge_table
        turned = self.kinds is not None and not self.directed and np.greater(*self.kinds.codes[self.edges])
        return EdgeTable(
            self.edges if turned is False else np.where(turned, self.edges[::-1], self.edges), self.weights
        )

    @property
    def num_records(self) -> int:
        """Edges as the user counts them: those that differ in type, time or anything else that they carry are apart."""
        return self.num_edges if self.edge_table is None else len(self.edge_table)

    @property
    def num_features(self) -> int:
        return len(self.feature_names)

    @property
    def shown_names(self) -> np.ndarray:
        return self.ids if self.names is None else self.names

    @cached_property
    def own_ids(self) -> np.ndarray:
        """Each node's id within its kind, as typed: ``ids`` without what ``qualified_ids`` put before them."""
        if self.kinds is None:
            return self.ids
        pairs = list(zip(text_array(f"{name}:" for name in self.kinds.names)[self.kinds.codes], self.ids, strict=True))
        if not all(node.startswith(prefix) for prefix, node in pairs):
            return self.ids
        return text_array(node[len(prefix) :] for prefix, node in pairs)

    @cached_property
    def index(self) -> dict[str, int]:
        """The row of each id."""
        return {node: row for row, node in enumerate(self.ids)}

    @cached_property
    def pair_keys(self) -> np.ndarray:
        """The pairs of distinct nodes that are joined in either direction, each as ``lower * nodes + higher``, sorted."""
        source, target = (np.minimum(*self.edges), np.maximum(*self.edges)) if self.directed else self.edges
        keys = (source * self.num_nodes + target)[source != target]
        return np.unique(keys) if self.directed else keys

    def adjacency(self, *, weighted: bool = True, symmetric: bool = False) -> sp.csr_array:
        """A, with ``A[v, u]`` the weight of the edge u → v, so that ``A @ x`` gathers messages at each target.

        A loop counts once. ``symmetric`` joins two nodes by the heavier of their two directions.
        """
        source, target = self.edges
        values = self.weights if weighted and self.weights is not None else np.ones(self.num_edges)
        if not self.directed:
            mirrored = source != target
            source, target = np.r_[source, target[mirrored]], np.r_[target, source[mirrored]]
            values = np.r_[values, values[mirrored]]
        matrix = sp.csr_array((values, (target, source)), shape=(self.num_nodes, self.num_nodes))
        return sp.csr_array(matrix.maximum(matrix.T)) if symmetric and self.directed else matrix

    def subgraph(self, nodes: np.ndarray) -> Graph:
        """The given rows, in the given order, and the edges among them."""
        new_index = np.full(self.num_nodes, -1)
        new_index[nodes] = np.arange(len(nodes))
        kept = self.edges_from(nodes)
        kept = kept[new_index[self.edges[1, kept]] >= 0]
        table = self.edge_table and self.edge_table.renumbered(new_index)
        return replace(
            self,
            ids=self.ids[nodes],
            edges=new_index[self.edges[:, kept]],
            weights=None if self.weights is None else self.weights[kept],
            features=None if self.features is None else self.features[nodes],
            target=None if self.target is None else self.target.take(nodes),
            positions=None if self.positions is None else self.positions[nodes],
            splits=None if self.splits is None else self.splits[:, nodes],
            names=None if self.names is None else self.names[nodes],
            columns={name: values[nodes] for name, values in self.columns.items()},
            kinds=self.kinds and self.kinds.take(nodes),
            edge_table=table or None,
        )

    def edges_from(self, nodes: np.ndarray) -> np.ndarray:
        """The columns of ``edges`` whose source is among these rows, without a look at the others."""
        firsts = np.searchsorted(self.edges[0], nodes)
        counts = np.searchsorted(self.edges[0], nodes, "right") - firsts
        return np.arange(counts.sum()) + np.repeat(firsts - np.cumsum(counts) + counts, counts)

    def neighbours(self, nodes: np.ndarray) -> np.ndarray:
        """The other rows, ascending, that are joined to any of these, in either direction."""
        source, target = self.edges
        inside = np.zeros(self.num_nodes, dtype=bool)
        inside[nodes] = True
        return np.setdiff1d(np.r_[target[self.edges_from(nodes)], source[inside[target]]], nodes)

    def keep_edges(self, kept: np.ndarray) -> Graph:
        """The same nodes with some of the columns of ``edges``, and those edges' rows of the table."""
        if self.edge_table is None:
            return self.with_edges(self.edges[:, kept], None if self.weights is None else self.weights[kept])
        rows = np.isin(self.edge_table.edge_of_row(self.directed), np.arange(self.num_edges)[kept])
        return self.with_edge_table(self.edge_table.take(rows))

    def with_edges(self, edges: np.ndarray, weights: np.ndarray | None = None) -> Graph:
        """The same nodes with these plain edges, and no table."""
        return replace(self, edges=edges, weights=weights, edge_table=None)

    def with_edge_table(self, table: EdgeTable, directed: bool | None = None) -> Graph:
        """The same nodes with these edges. The table is kept if it says more than the simple graph does."""
        directed = self.directed if directed is None else directed
        edges, weights = table.simple(directed)
        kept = None if table.plain or not len(table) else table
        return replace(self, edges=edges, weights=weights, directed=directed, edge_table=kept)

    @cached_property
    def digest(self) -> str:
        """A hash of the whole content, which is the key of every cache."""
        return digest_of(self.to_arrays())

    def to_arrays(self) -> Arrays:
        """The graph as plain arrays, with its text as JSON. ``from_arrays`` is the inverse."""
        columns, stored = attributes.stored_attributes(self.features, self.columns)
        target, values = self.target.stored() if self.target else (None, None)
        text: dict[str, Any] = {
            "ids": self.ids.tolist(),
            "directed": self.directed,
            "feature_names": self.feature_names,
            "names": None if self.names is None else self.names.tolist(),
            "target": target,
            "columns": columns,
        }
        # What a graph lacks of these is left out, so that it has the digest that it had in format 1.
        if self.kinds:
            text["kinds"], stored["kinds"] = self.kinds.names, self.kinds.codes
        if self.edge_table:
            stored |= {_TABLE + name: array for name, array in self.edge_table.to_arrays().items()}
        arrays = {
            "text": json_array(text),
            "edges": self.edges,
            "weights": self.weights,
            "target": values,
            "positions": self.positions,
            "splits": self.splits,
        }
        return {name: array for name, array in arrays.items() if array is not None} | stored

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Graph:
        text = array_json(arrays["text"])
        table = {name.removeprefix(_TABLE): array for name, array in arrays.items() if name.startswith(_TABLE)}
        return cls(
            ids=text["ids"],
            edges=arrays["edges"],
            weights=arrays.get("weights"),
            directed=text["directed"],
            target=stored_target(text["target"], arrays.get("target")),
            positions=arrays.get("positions"),
            splits=arrays.get("splits"),
            names=text["names"],
            kinds=Categories(arrays["kinds"], text["kinds"]) if "kinds" in text else None,
            edge_table=EdgeTable.from_arrays(table) if table else None,
            **attributes.restored_attributes(text, arrays),
        )


def qualified_ids(kinds: Categories, own_ids: np.ndarray) -> np.ndarray:
    """Ids for ``Graph``, from each node's id within its kind: as they are, or as ``kind:id`` if two kinds share one."""
    ids, labels = text_array(own_ids), kinds.labels()
    look_qualified = all(node.startswith(f"{kind}:") for kind, node in zip(labels, ids, strict=True))
    return labels + ":" + ids if look_qualified or len(set(ids)) < len(ids) else ids


def digest_of(arrays: Arrays) -> str:
    digest = hashlib.sha256()
    for name, values in sorted(arrays.items()):
        digest.update(f"{name}{values.dtype}{values.shape}".encode())
        digest.update(values.tobytes())
    return digest.hexdigest()[:24]


def _canonical_edges(edges: Any, weights: Any, ids: np.ndarray, directed: bool) -> tuple[np.ndarray, np.ndarray | None]:
    edges = np.asarray(edges, dtype=np.int64)
    if edges.size == 0:
        return np.zeros((2, 0), dtype=np.int64), None
    if edges.ndim != 2 or len(edges) != 2:
        raise GraphError(f"Edges must have the shape (2, edges), not {edges.shape}.")
    if edges.min() < 0 or edges.max() >= len(ids):
        raise GraphError(f"An edge refers to a node outside 0 to {len(ids) - 1}.")
    source, target = edges if directed else (np.minimum(*edges), np.maximum(*edges))
    keys = source * len(ids) + target
    if weights is None:
        if (keys[1:] > keys[:-1]).all():  # as in every stored graph
            return np.stack([source, target]), None
        keys = np.sort(keys)
        return np.stack(np.divmod(keys[np.r_[True, keys[1:] != keys[:-1]]], len(ids))), None
    weights = np.asarray(weights, dtype=np.float64)
    if weights.shape != keys.shape:
        raise GraphError(f"There are {len(keys)} edges, but {weights.size} weights.")
    if not np.isfinite(weights).all():
        a, b = ids[edges[:, np.argmin(np.isfinite(weights))]]
        raise GraphError(f"The weight of the edge from '{a}' to '{b}' is not a finite number.")
    keys, first = np.unique(keys, return_index=True)
    return np.stack(np.divmod(keys, len(ids))), None if (weights[first] == 1).all() else weights[first]
