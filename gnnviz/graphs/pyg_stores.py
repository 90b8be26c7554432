"""PyG's objects as NumPy arrays, sorted by what they describe: a kind of node, a type of edge, or whole graphs.

Tensors are read through their methods, so torch isn't imported.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import scipy.sparse as sp

from gnnviz.exceptions import GraphError
from gnnviz.graphs.array_labels import part_named

Relation = tuple[str, str, str]  # the source's kind, the type, the target's kind
ONE_KIND, ONE_TYPE = "", ("", "to", "")
_OF_EDGES = ("weight", "time", "t", "timestamp", "msg")  # these are the edges' if they have a value for each
_COUNTS = ("num_nodes", "num_edges", "num_classes", "ptr")


@dataclass
class Storage:
    """The attributes of some rows. Each is noted when it is taken, so that the rest can be named."""

    title: str  # what stands before an attribute's name in a note
    count: int
    values: dict[str, Any]
    used: set[str] = field(default_factory=set)

    def take(self, *names: str, ndim: int = 2, text: bool = False, rows: bool = True) -> Any:
        """The first of these attributes that has numbers for each row, or with ``text`` anything."""
        for name in names:
            value: Any = self.values.get(name)
            if not (isinstance(value, np.ndarray) or sp.issparse(value)) or (rows and value.shape[0] != self.count):
                continue
            if ndim == 1 and value.shape[1:] == (1,) and not sp.issparse(value):
                value = value[:, 0]
            if value.ndim <= ndim and (text or value.dtype.kind in "biuf"):
                self.used.add(name)
                return value
        return None

    def split_arrays(self) -> dict[str, np.ndarray]:
        """Its masks and lists of rows, as ``splits_of`` takes them. None are taken without one for training."""
        found = {name: bare for name in self.values if part_named(bare := re.sub("edge_", "", name))}
        if not any("train" in name for name in found):
            return {}
        self.used.update(found)
        return {bare: self.values[name] for name, bare in found.items()}

    def unused(self) -> list[str]:
        return [self.title + name for name in self.values if name not in self.used]


@dataclass
class Storages:
    """One graph or several joined end to end. An edge's ends count within their kinds."""

    nodes: dict[str, Storage]
    edges: dict[Relation, Storage]
    graphs: Storage
    membership: np.ndarray  # of the nodes, kind after kind


def stores_of(source: Any) -> Storages:
    """Of a ``Data``, a ``HeteroData``, a ``Batch``, or a dataset or list of them."""
    items = [source] if hasattr(source, "to_dict") else list(source)
    if not items or not all(hasattr(item, "to_dict") and hasattr(item, "num_nodes") for item in items):
        raise GraphError("Expected PyG Data or HeteroData, or a list or a dataset of them.")
    nodes, edges, members = defaultdict(list), defaultdict(list), defaultdict(list)
    whole, graphs, counts = [], 0, defaultdict[str, int](int)
    for item in items:
        own_nodes, own_edges, rest = _parts(item)
        for (start, _, end), values in own_edges.items():
            for ends, kind in zip(values["edge_index"], (start, end), strict=True):
                count = own_nodes[kind][0] if kind in own_nodes else 0
                if len(ends) and not 0 <= ends.min() <= ends.max() < count:
                    raise GraphError(f"An edge refers to a {kind or 'node'} outside 0 to {count - 1}. Set num_nodes.")
            values["edge_index"] = values["edge_index"].T + np.array([counts[start], counts[end]])
        for relation, values in own_edges.items():
            edges[relation].append((len(values["edge_index"]), values))
        batches = {kind: values.pop("batch", np.zeros(count, int)) for kind, (count, values) in own_nodes.items()}
        for kind, (count, values) in own_nodes.items():
            nodes[kind].append((count, values))
            members[kind].append(graphs + batches[kind])
            counts[kind] += count
        whole.append((1 + max((int(batch.max(initial=0)) for batch in batches.values()), default=0), rest))
        graphs += whole[-1][0]
    if ONE_KIND in nodes:
        _deal_out(whole, nodes[ONE_KIND], edges[ONE_TYPE])
    return Storages(
        {kind: _joined(kind and f"{kind}.", parts) for kind, parts in nodes.items()},
        {key: _joined(key[0] and f"{key[1]}.", parts) for key, parts in edges.items()},
        _joined("", whole),
        np.concatenate([np.zeros(0, int), *(batch for batches in members.values() for batch in batches)]),
    )


_Part = tuple[int, dict[str, Any]]  # a count of rows, and attributes


def _parts(item: Any) -> tuple[dict[str, _Part], dict[Relation, dict[str, Any]], dict[str, Any]]:
    """A graph's nodes, its edges and the rest. Of a plain ``Data``, nearly everything is the rest."""
    if hasattr(item, "node_types"):
        stores = {key: _arrays(values) for key, values in item.to_dict().items()}
        nodes = {kind: (item[kind].num_nodes or 0, stores.pop(kind)) for kind in item.node_types}
        edges = {relation: _with_ends(stores.pop(relation)) for relation in item.edge_types}
        for (start, _, end), values in edges.items():
            for kind, ends in zip((start, end), values["edge_index"], strict=True):
                if kind not in item.node_types or not item[kind].num_nodes:  # nothing but edges says how many
                    count, own = nodes.get(kind, (0, {}))
                    nodes[kind] = max(count, int(ends.max(initial=-1)) + 1), own
        return nodes, edges, {name: value for rest in stores.values() for name, value in rest.items()}
    rest = _with_ends(_arrays(item.to_dict()))
    for name in ("node", "edge"):  # to_homogeneous leaves these
        if names := getattr(item, f"_{name}_type_names", None):
            rest[f"{name}_type_names"] = names
    ends = rest.pop("edge_index")
    count = item.num_nodes or int(ends.max(initial=-1)) + 1
    batch = {"batch": rest.pop("batch")} if getattr(rest.get("batch"), "shape", ()) == (count,) else {}
    return {ONE_KIND: (count, batch)}, {ONE_TYPE: {"edge_index": ends}}, rest


def _with_ends(values: dict[str, Any]) -> dict[str, Any]:
    """With an ``edge_index``, whichever way the edges were given."""
    matrix = next((name for name in ("adj_t", "adj") if getattr(values.get(name), "ndim", 0) == 2), None)
    if "edge_index" not in values and matrix:
        entries = sp.coo_array(values.pop(matrix))
        values["edge_index"] = np.stack(entries.coords[:: -1 if matrix == "adj_t" else 1])
        if (entries.data != 1).any():
            values.setdefault("edge_weight", entries.data)
    elif "edge_index" not in values and {"src", "dst"} <= set(values):  # TemporalData
        values["edge_index"] = np.stack([values.pop("src"), values.pop("dst")])
    ends = np.asarray(values.get("edge_index", ()))
    if ends.size and (ends.ndim != 2 or len(ends) != 2):
        raise GraphError(f"edge_index must have the shape (2, edges), not {ends.shape}. Transpose it.")
    if np.array_equal(values.get("edge_label_index", ends), ends):
        values.pop("edge_label_index", None)
    elif "edge_label" in values:  # they are about other pairs than the edges, as after RandomLinkSplit
        values["edge_label"] = None
    return values | {"edge_index": ends.reshape(2, -1).astype(np.int64)}


def _deal_out(whole: Sequence[_Part], nodes: Sequence[_Part], edges: Sequence[_Part]) -> None:
    """Move each attribute of plain ``Data`` to the nodes or the edges, if it has a row for each in every graph."""
    for name in dict.fromkeys(name for _, rest in whole for name in rest):
        lengths = [getattr(rest.get(name), "shape", (None,))[0] for _, rest in whole]
        of_graphs, of_nodes, of_edges = (lengths == [count for count, _ in parts] for parts in (whole, nodes, edges))
        single = len(whole) == whole[0][0] == 1
        if of_edges and ("edge" in name.split("_")[:2] or name in _OF_EDGES):
            home = edges
        elif name.startswith("edge_") or (name == "y" and of_graphs and not single):
            continue
        elif of_nodes or (single and part_named(name) and not of_edges):
            home = nodes
        elif of_edges and (name == "y" or part_named(name)) and not of_graphs:
            home = edges
        else:
            continue
        for (_, rest), (_, values) in zip(whole, home, strict=True):
            values[name] = rest.pop(name)


def _joined(title: str, parts: Sequence[_Part]) -> Storage:
    """An attribute that some graphs lack, or have in another shape, has no value."""
    values: dict[str, Any] = {}
    for name in dict.fromkeys(name for _, own in parts for name in own):
        found: list[Any] = [own.get(name) for count, own in parts if count or name in own]
        if len(found) == 1 or not hasattr(found[0], "shape"):
            values[name] = found[0]
        elif len({getattr(value, "shape", (0, None))[1:] for value in found}) > 1:
            values[name] = None
        else:
            values[name] = sp.vstack(found, format="csr") if any(map(sp.issparse, found)) else np.concatenate(found)
    return Storage(title, sum(count for count, _ in parts), values)


def _arrays(values: dict[str, Any]) -> dict[str, Any]:
    return {name: _array(value) for name, value in values.items() if value is not None and name not in _COUNTS}


def _array(value: Any) -> Any:
    """A tensor, a list or a number as an array or a sparse matrix. Anything else stays as it is."""
    if hasattr(value, "to_scipy"):  # torch_sparse's
        return sp.csr_array(value.to_scipy(layout="csr"))
    if hasattr(value, "detach"):
        value = value.detach().cpu()
        value = value.float() if value.is_floating_point() and value.element_size() < 4 else value
        if "sparse" not in str(value.layout):
            return np.atleast_1d((value.as_tensor() if hasattr(value, "as_tensor") else value).numpy())
        value = value.to_sparse_coo().coalesce()
        if value.sparse_dim() != 2 or value.dense_dim():
            return value.to_dense().numpy()
        return sp.csr_array((value.values().numpy(), tuple(value.indices().numpy())), shape=tuple(value.shape))
    if isinstance(value, list | tuple) and value and all(isinstance(each, list) for each in value):
        texts = [text for each in value for text in each]  # as a Batch holds each graph's names
        value = texts if _all(texts, str) else value
    if isinstance(value, list | tuple) and _all(value, str | int | float):
        return np.array(value, dtype=object if _all(value, str) else None)
    if sp.issparse(value):
        return sp.csr_array(value)
    return np.atleast_1d(value) if isinstance(value, np.ndarray | np.number | int | float) else value


def _all(values: Iterable[Any], kind: Any) -> bool:
    return all(isinstance(value, kind) for value in values)
