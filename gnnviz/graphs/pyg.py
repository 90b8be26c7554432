"""PyTorch Geometric's ``Data`` objects as datasets. Tensors are read through their methods, so torch isn't imported."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from gnnviz.errors import GraphError
from gnnviz.graphs.attributes import Part
from gnnviz.graphs.dataset import Dataset
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.target import Target

MASKS = {"train_mask": Part.TRAIN, "val_mask": Part.VALIDATION, "test_mask": Part.TEST}


def from_pyg(source: Any, *, directed: bool | None = None) -> Dataset:
    """One ``Data``, or a dataset or list of them. A graph is undirected if each edge has its equal reverse."""
    items = [source] if hasattr(source, "to_dict") else list(source)
    if not items or any(hasattr(item, "node_types") or not hasattr(item, "num_nodes") for item in items):
        raise GraphError("Expected PyG Data objects with one kind of node. Convert HeteroData with to_homogeneous().")
    sizes = np.array([item.num_nodes or 0 for item in items])
    edges = [_array(item, "edge_index") for item in items]
    shifted = [own + start for own, start in zip(edges, np.cumsum(sizes) - sizes, strict=True) if own is not None]
    positions = _stacked(items, "pos")
    graph = Graph(
        ids=np.arange(sizes.sum()),
        edges=np.hstack(shifted) if shifted else np.zeros((2, 0)),
        weights=_stacked(items, "edge_weight"),
        directed=True,
        features=_features(items),
        positions=positions[:, :2]
        if positions is not None and positions.ndim == 2 and positions.shape[1] > 1
        else None,
    )
    adjacency = graph.adjacency()
    graph = replace(graph, directed=(adjacency != adjacency.T).nnz > 0 if directed is None else directed)
    target = _target(_stacked(items, "y"))
    if len(items) > 1:
        return Dataset("PyG dataset", graph, membership=np.repeat(np.arange(len(items)), sizes), graph_target=target)
    return Dataset("PyG graph", replace(graph, target=target, splits=_splits(items[0], graph.num_nodes)))


def _array(item: Any, name: str) -> Any:
    value = getattr(item, name, None)
    if value is None or not hasattr(value, "detach"):
        return None if value is None else np.asarray(value)
    value = value.detach().cpu()
    if value.is_sparse or value.is_sparse_csr:
        value = value.to_sparse_coo().coalesce()
        return sp.csr_array((value.values().numpy(), tuple(value.indices().numpy())), shape=tuple(value.shape))
    return value.numpy()


def _stacked(items: list[Any], name: str) -> np.ndarray | None:
    parts = [_array(item, name) for item in items]
    return None if any(part is None for part in parts) else np.concatenate([np.atleast_1d(part) for part in parts])


def _features(items: list[Any]) -> Any:
    features = _array(items[0], "x") if len(items) == 1 else _stacked(items, "x")
    return features[:, None] if features is not None and features.ndim == 1 else features


def _target(y: np.ndarray | None) -> Target | None:
    """Whole numbers are classes, with negative ones unlabelled. Floats are a quantity."""
    if y is None:
        return None
    y = y[:, 0] if y.ndim == 2 and y.shape[1] == 1 else y
    if y.dtype.kind == "f" or y.ndim != 1:
        return Target("y", y)
    return Target.of_labels("class", (int(label) if label >= 0 else None for label in y))


def _splits(item: Any, count: int) -> np.ndarray | None:
    masks = {part: mask for name, part in MASKS.items() if (mask := _array(item, name)) is not None}
    if Part.TRAIN not in masks:
        return None
    if any(len(mask) != count for mask in masks.values()):
        raise GraphError(f"train_mask, val_mask and test_mask must each have a row for all {count} nodes.")
    rows = np.broadcast_arrays(*(mask.reshape(count, -1).T.astype(bool) for mask in masks.values()))
    if (np.sum(rows, axis=0) > 1).any():
        raise GraphError("A node is in two of train_mask, val_mask and test_mask. Make the masks disjoint.")
    return np.select(rows, [int(part) for part in masks])
