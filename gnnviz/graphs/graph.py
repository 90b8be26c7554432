"""The graph that every other package works on."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, Literal

import numpy as np
import scipy.sparse as sp

from gnnviz.errors import GraphError
from gnnviz.files import Arrays, array_json, json_array

# Features with fewer non-zero entries than this share are held sparse, which makes training many times faster.
SPARSE_BELOW = 0.15

TargetKind = Literal["classes", "numbers"]


class Part(IntEnum):
    """The part of a split that a node, an edge or a graph belongs to."""

    UNUSED = 0
    TRAIN = 1
    VALIDATION = 2
    TEST = 3


def text_array(values: Iterable[Any]) -> np.ndarray:
    return np.array([str(value) for value in values], dtype=object)


@dataclass(frozen=True, eq=False)
class Target:
    """What there is to predict.

    With ``classes``, ``values`` are indices into them and −1 means unlabelled. Without, ``values`` are numbers and NaN
    means unlabelled.
    """

    name: str
    values: np.ndarray
    classes: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        values = np.asarray(self.values, dtype=np.float64 if self.classes is None else np.int64)
        if values.ndim != 1:
            raise GraphError(f"The target '{self.name}' must hold one value for each node, not a table of them.")
        if self.classes is None and np.isinf(values).any():
            raise GraphError(f"The target '{self.name}' holds an infinite value. Remove it, or leave the cell empty.")
        if self.classes is not None and ((values < -1) | (values >= len(self.classes))).any():
            raise GraphError(f"The target '{self.name}' refers to a class that it doesn't name.")
        object.__setattr__(self, "values", values)

    @classmethod
    def of_labels(cls, name: str, labels: Iterable[Any]) -> Target:
        """Classes from one label per node. ``None`` and ``""`` mean unlabelled. Class 2 sorts before class 10."""
        texts = ["" if label is None else str(label) for label in labels]
        classes = sorted(set(texts) - {""}, key=lambda text: (0, len(text), text) if text.isdecimal() else (1, 0, text))
        index = {text: position for position, text in enumerate(classes)}
        return cls(name, np.array([index.get(text, -1) for text in texts]), tuple(classes))

    @property
    def kind(self) -> TargetKind:
        return "numbers" if self.classes is None else "classes"

    @property
    def width(self) -> int:
        """How many columns a prediction of it has: one for each class, or one number."""
        return 1 if self.classes is None else len(self.classes)

    def predicted(self, output: np.ndarray) -> np.ndarray:
        """A prediction, (rows, width), in the form of ``values``: each row's likeliest class, or its number."""
        return output[:, 0] if self.classes is None else output.argmax(axis=1)

    @property
    def known(self) -> np.ndarray:
        return ~np.isnan(self.values) if self.classes is None else self.values >= 0

    def labels(self, values: np.ndarray | None = None) -> np.ndarray:
        """The target's own values, or predicted ones, as the user wrote them: class names or numbers."""
        values = self.values if values is None else values
        return values if self.classes is None else text_array([*self.classes, ""])[values]

    def take(self, rows: np.ndarray) -> Target:
        return replace(self, values=self.values[rows])


@dataclass(frozen=True, eq=False)
class Graph:
    """Nodes, edges and whatever is known about them. Row ``i`` of every node array belongs to ``ids[i]``.

    Edges are put in one canonical form on construction: sorted, without repeats (the first weight wins), and on an
    undirected graph listed once, lower index first. An edit is ``dataclasses.replace``, which validates again.
    """

    ids: np.ndarray  # (nodes,) of str, exactly as the user typed them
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

    def __post_init__(self) -> None:
        ids = text_array(self.ids)
        if len(ids) == 0:
            raise GraphError("The graph has no nodes. Add at least one.")
        if len(set(ids)) < len(ids):
            values, counts = np.unique(ids, return_counts=True)
            raise GraphError(f"Two nodes share the id '{values[counts > 1][0]}'. Give each node its own id.")
        edges, weights = _canonical_edges(self.edges, self.weights, ids, self.directed)
        features = _canonical_features(self.features)
        width = 0 if features is None else features.shape[1]
        canonical = {
            "ids": ids,
            "edges": edges,
            "weights": weights,
            "directed": bool(self.directed),
            "features": features,
            "feature_names": tuple(self.feature_names or (f"x{index}" for index in range(width))) if width else (),
            "positions": None if self.positions is None else np.asarray(self.positions, dtype=np.float64),
            "splits": None if self.splits is None else np.atleast_2d(self.splits).astype(np.int8),
            "names": None if self.names is None else text_array(self.names),
            "columns": {name: _canonical_column(values) for name, values in self.columns.items()},
        }
        for name, value in canonical.items():
            object.__setattr__(self, name, value)
        self._check_shapes(width)

    def _check_shapes(self, width: int) -> None:
        per_node = [
            ("features", self.features),
            ("target", None if self.target is None else self.target.values),
            ("positions", self.positions),
            ("split", None if self.splits is None else self.splits.T),
            ("names", self.names),
            *self.columns.items(),
        ]
        for name, values in per_node:
            if values is not None and values.shape[0] != self.num_nodes:
                raise GraphError(f"The graph has {self.num_nodes} nodes, but '{name}' has {values.shape[0]} rows.")
        if len(self.feature_names) != width:
            raise GraphError(f"There are {width} features, but {len(self.feature_names)} names for them.")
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
    def num_features(self) -> int:
        return len(self.feature_names)

    @property
    def shown_names(self) -> np.ndarray:
        return self.ids if self.names is None else self.names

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
        return self._part(nodes, new_index[self.edges[:, kept]], kept)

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

    def _part(self, nodes: np.ndarray, edges: np.ndarray, kept: np.ndarray) -> Graph:
        return replace(
            self,
            ids=self.ids[nodes],
            edges=edges,
            weights=None if self.weights is None else self.weights[kept],
            features=None if self.features is None else self.features[nodes],
            target=None if self.target is None else self.target.take(nodes),
            positions=None if self.positions is None else self.positions[nodes],
            splits=None if self.splits is None else self.splits[:, nodes],
            names=None if self.names is None else self.names[nodes],
            columns={name: values[nodes] for name, values in self.columns.items()},
        )

    def keep_edges(self, kept: np.ndarray) -> Graph:
        return replace(self, edges=self.edges[:, kept], weights=None if self.weights is None else self.weights[kept])

    @cached_property
    def digest(self) -> str:
        """A hash of the whole content, which is the key of every cache."""
        return digest_of(self.to_arrays())

    def to_arrays(self) -> Arrays:
        """The graph as plain arrays, with its text as JSON. ``from_arrays`` is the inverse."""
        text = {
            "ids": self.ids.tolist(),
            "directed": self.directed,
            "feature_names": self.feature_names,
            "names": None if self.names is None else self.names.tolist(),
            "target": None if self.target is None else [self.target.name, self.target.classes],
            "columns": [[name, v.tolist() if v.dtype == object else None] for name, v in self.columns.items()],
        }
        arrays = {
            "text": json_array(text),
            "edges": self.edges,
            "weights": self.weights,
            "target": None if self.target is None else self.target.values,
            "positions": self.positions,
            "splits": self.splits,
        }
        if sp.issparse(self.features):
            arrays["feature_values"] = self.features.data
            arrays["feature_columns"] = self.features.indices.astype(np.int32)
            arrays["feature_rows"] = self.features.indptr.astype(np.int64)
        else:
            arrays["features"] = self.features
        arrays |= {f"column_{i}": values for i, values in enumerate(self.columns.values()) if values.dtype != object}
        return {name: values for name, values in arrays.items() if values is not None}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Graph:
        text = array_json(arrays["text"])
        features = arrays.get("features")
        if "feature_values" in arrays:
            stored = arrays["feature_values"], arrays["feature_columns"], arrays["feature_rows"]
            features = sp.csr_array(stored, shape=(len(text["ids"]), len(text["feature_names"])))
        return cls(
            ids=text["ids"],
            edges=arrays["edges"],
            weights=arrays.get("weights"),
            directed=text["directed"],
            features=features,
            feature_names=tuple(text["feature_names"]),
            target=stored_target(text["target"], arrays.get("target")),
            positions=arrays.get("positions"),
            splits=arrays.get("splits"),
            names=text["names"],
            columns={
                name: arrays[f"column_{i}"] if values is None else text_array(values)
                for i, (name, values) in enumerate(text["columns"])
            },
        )


def stored_target(text: list[Any] | None, values: np.ndarray | None) -> Target | None:
    if text is None or values is None:
        return None
    name, classes = text
    return Target(name, values, None if classes is None else tuple(classes))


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


def _canonical_features(features: Any) -> Any:
    if features is None:
        return None
    sparse = sp.issparse(features)
    with np.errstate(over="ignore"):
        matrix: Any = (
            sp.csr_array(features, dtype=np.float32, copy=True) if sparse else np.asarray(features, np.float32)
        )
    if matrix.ndim != 2:
        raise GraphError(f"Features must be a table with a row for each node, not of shape {matrix.shape}.")
    if matrix.shape[1] == 0:
        return None
    if sparse:
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    values = matrix.data if sparse else matrix
    if np.isinf(values).any():
        raise GraphError("A feature is infinite or beyond 3e38. Rescale it, or leave the cell empty.")
    if np.count_nonzero(values) < SPARSE_BELOW * matrix.shape[0] * matrix.shape[1]:
        return sp.csr_array(matrix)
    return matrix.toarray() if sparse else matrix


def _canonical_column(values: Any) -> np.ndarray:
    array = np.asarray(values)
    return array.astype(np.float64) if array.dtype.kind in "fiu" else text_array(array)
