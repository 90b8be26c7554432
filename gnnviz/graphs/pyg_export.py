"""A dataset as PyTorch Geometric's objects. Importing this module imports torch."""

from __future__ import annotations

import json
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch_geometric.data import Data, HeteroData

from gnnviz.graphs.attributes import Categories, Part
from gnnviz.graphs.dataset import Dataset
from gnnviz.graphs.edge_table import EdgeTable
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.pyg import KEY, REVERSE, Metadata
from gnnviz.graphs.pyg_stores import Relation
from gnnviz.graphs.readers.limits import LIMITS
from gnnviz.graphs.target import Target

_MASKS = {"train_mask": Part.TRAIN, "val_mask": Part.VALIDATION, "test_mask": Part.TEST}

_Arrays = dict[str, Any]


def to_pyg(dataset: Dataset) -> Data | HeteroData | list[Data | HeteroData]:
    """See ``Dataset.to_pyg``."""
    graph = dataset.graph
    table = graph.records
    legend = _legend(dataset, table)
    nodes, edges = _node_arrays(graph, "node_y" if dataset.many else "y"), _edge_arrays(graph, table)
    membership = np.zeros(graph.num_nodes, dtype=int) if dataset.membership is None else dataset.membership
    members, text = [], json.dumps(asdict(legend))
    relations = graph.kinds and _relations(graph.kinds, table)
    for index, (own_nodes, own_edges) in enumerate(
        zip(*(_groups(of, dataset.num_graphs) for of in (membership, membership[table.ends[0]])), strict=True)
    ):
        if graph.kinds and relations:
            data, places = _hetero_nodes(graph, graph.kinds, legend, nodes, own_nodes)
            names, codes = relations
            for (start, name, end), own in zip(names, _groups(codes[own_edges], len(names)), strict=False):
                rows = own_edges[own]
                ends, both_ways = places[table.ends[:, rows] - own_nodes[0]], not graph.directed
                data[start, name, end].update(_edge_tensors(edges, rows, ends, both_ways=both_ways and start == end))
                if both_ways and start != end:
                    data[end, REVERSE + name, start].update(_edge_tensors(edges, rows, ends[::-1], both_ways=False))
        else:
            ends = table.ends[:, own_edges] - own_nodes[0]
            data = Data(num_nodes=len(own_nodes), **_tensors(nodes, own_nodes))
            data.update(_edge_tensors(edges, own_edges, ends, both_ways=not graph.directed))
        if dataset.graph_target:
            data.y = _tensor(_labels(dataset.graph_target.take(np.array([index]))))
        setattr(data, KEY, text)
        members.append(data)
    return members if dataset.many else members[0]


def _groups(codes: np.ndarray, count: int) -> list[np.ndarray]:
    """The rows that have each code."""
    return np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes, minlength=count))[:-1])


def _legend(dataset: Dataset, table: EdgeTable) -> Metadata:
    graph = dataset.graph
    targets = {"node": graph.target, "edge": table.target, "graph": dataset.graph_target}
    legend = Metadata(
        name=dataset.name,
        directed=graph.directed,
        many=dataset.many,
        qualified=graph.own_ids is not graph.ids,
        features=graph.feature_names,
        targets={level: target.stored()[0] for level, target in targets.items() if target},
        types=table.types.names if table.types else (),
        dated=table.dated,
        edge_features=table.feature_names,
        repeats=table.repeats,
    )
    if not graph.kinds or graph.features is None:
        return legend
    own, blank = {}, {}
    for kind, rows in zip(graph.kinds.names, _groups(graph.kinds.codes, len(graph.kinds.names)), strict=True):
        entries = sp.coo_array(graph.features[rows])
        filled = np.bincount(entries.col, minlength=graph.num_features)
        empty = np.bincount(entries.col, np.isnan(entries.data), graph.num_features) == len(rows)
        own[kind], blank[kind] = np.flatnonzero((filled > 0) & ~empty).tolist(), np.flatnonzero(empty).tolist()
    return replace(legend, own_features=own, blank_features=blank)


def _labels(target: Target) -> np.ndarray:
    values = target.stored()[1]
    return values.astype(np.float32) if values.dtype.kind == "f" else values


def _node_arrays(graph: Graph, labels: str) -> _Arrays:
    arrays = {
        "x": graph.features,
        labels: graph.target and _labels(graph.target),
        "pos": None if graph.positions is None else graph.positions.astype(np.float32),
        "node_id": graph.own_ids,
        "node_name": graph.names,
        "node_row": np.arange(graph.num_nodes) if graph.kinds else None,
    }
    if graph.splits is not None:
        splits = graph.splits.T if len(graph.splits) > 1 else graph.splits[0]
        arrays |= {name: splits == part for name, part in _MASKS.items()}
    return arrays | {f"column_{name}": values for name, values in graph.columns.items()}


def _edge_arrays(graph: Graph, table: EdgeTable) -> _Arrays:
    times = table.times
    arrays = {
        "edge_weight": None if table.weights is None else table.weights.astype(np.float32),
        "edge_type": table.types.codes.astype(np.int64) if table.types and not graph.kinds else None,
        # PyG's samplers take times as whole numbers.
        "edge_time": times.astype(np.int64) if times is not None and _whole(times) else times,
        "edge_attr": table.features,
        "edge_label": table.target and _labels(table.target),
        "edge_row": np.arange(len(table)) if graph.edge_table else None,
    }
    if table.parts is not None:
        arrays |= {f"edge_{name}": table.parts == part for name, part in _MASKS.items()}
    return arrays | {f"edge_column_{name}": values for name, values in table.columns.items()}


def _whole(values: np.ndarray) -> bool:
    return bool(((values == np.round(values)) & (abs(values) < 2**63)).all())


def _relations(kinds: Categories, table: EdgeTable) -> tuple[list[Relation], np.ndarray]:
    """The distinct relations, and each row's. Every graph of a set gets them all, as a ``Batch`` needs."""
    types = table.types or Categories(np.zeros(len(table)), ("to",))
    source, target = kinds.codes[table.ends]
    found, codes = np.unique(np.c_[source, types.codes, target], axis=0, return_inverse=True)
    return [(kinds.names[start], types.names[code], kinds.names[end]) for start, code, end in found], codes


def _hetero_nodes(
    graph: Graph, kinds: Categories, legend: Metadata, arrays: _Arrays, rows: np.ndarray
) -> tuple[HeteroData, np.ndarray]:
    """These rows, kind by kind, and the place of each within its kind."""
    data, places = HeteroData(), np.zeros(len(rows), dtype=np.int64)
    for kind, own in zip(kinds.names, _groups(kinds.codes[rows], len(kinds.names)), strict=True):
        places[own] = np.arange(len(own))
        data[kind].num_nodes = len(own)
        data[kind].update(_tensors(arrays | {"x": None}, rows[own]))
        if columns := legend.own_features.get(kind):
            data[kind].x = _tensor(graph.features[rows[own]][:, columns])
    return data, places


def _edge_tensors(arrays: _Arrays, rows: np.ndarray, ends: np.ndarray, *, both_ways: bool) -> _Arrays:
    if both_ways:
        back = ends[0] != ends[1]
        rows, ends = np.r_[rows, rows[back]], np.c_[ends, ends[::-1, back]]
    return {"edge_index": _tensor(ends)} | _tensors(arrays, rows)


def _tensors(arrays: _Arrays, rows: np.ndarray) -> _Arrays:
    return {name: _tensor(values[rows]) for name, values in arrays.items() if values is not None}


def _tensor(values: Any) -> Any:
    """Text becomes a list. Features are dense, as PyG's layers take them, unless they would fill the memory."""
    if sp.issparse(values) and values.shape[0] * values.shape[1] > LIMITS["cells"]:
        entries = values.tocoo()
        places = _tensor(np.stack(entries.coords))
        return torch.sparse_coo_tensor(places, _tensor(entries.data), values.shape, check_invariants=False)
    values = values.toarray() if sp.issparse(values) else values
    return values.tolist() if values.dtype == object else torch.from_numpy(values.copy())
