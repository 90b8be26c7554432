"""PyTorch Geometric's ``Data`` and ``HeteroData`` as datasets. ``pyg_export`` goes the other way."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from gnnviz.exceptions import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.array_labels import splits_of, target_of_array
from gnnviz.graphs.attributes import Categories, canonical_column, text_array
from gnnviz.graphs.dataset import Dataset
from gnnviz.graphs.edge_table import EdgeTable, Repeats
from gnnviz.graphs.graph import Graph, qualified_ids
from gnnviz.graphs.note import Note
from gnnviz.graphs.pyg_stores import ONE_KIND, ONE_TYPE, Relation, Storage, Storages, stores_of
from gnnviz.graphs.target import Target, stored_target

KEY = "gnnviz"
REVERSE = "rev_"  # as PyG's ToUndirected names the way back


@dataclass(frozen=True)
class Metadata:
    """What tensors can't say. ``to_pyg`` leaves it in the data as JSON, and whatever no longer fits is passed over."""

    name: str = ""
    directed: bool = False
    many: bool = False
    qualified: bool = False  # whether ids are kind:id
    features: Sequence[str] = ()
    own_features: Mapping[str, Sequence[int]] = field(default_factory=dict)  # those that each kind's ``x`` holds
    blank_features: Mapping[str, Sequence[int]] = field(default_factory=dict)  # of its others, those that aren't 0
    targets: Mapping[str, list[Any]] = field(default_factory=dict)  # of the nodes, edges and graphs, as stored
    types: Sequence[str] = ()
    dated: bool = False
    edge_features: Sequence[str] = ()
    repeats: Repeats = "sum"


def from_pyg(source: Any, *, every_class: bool = False) -> Dataset:
    """One graph, or a batch, dataset or list of them. A graph is undirected if each edge has its equal reverse.

    ``every_class`` keeps each class at the index of its number, which is its column in a model's output.
    """
    stores = stores_of(source)
    reader = _Reader(stores, _legend(stores.graphs), every_class)
    graph = reader.with_edges(reader.nodes())
    many = stores.graphs.count > 1 or bool(reader.legend and reader.legend.many)
    target = reader.graph_target() if many else None
    membership = stores.membership
    if ONE_KIND not in stores.nodes:
        rows = _gathered(stores.nodes.values(), "node_row")
        order = np.lexsort([membership] if rows is None else [rows, membership])
        if (np.diff(order) < 0).any():
            graph, membership = graph.subgraph(order), membership[order]
    every = [*stores.nodes.values(), *stores.edges.values(), stores.graphs]
    if unused := [name for store in every for name in store.unused()]:
        reader.report.append(notes.unused_arrays(list(dict.fromkeys(unused))))
    name = reader.legend.name if reader.legend else "PyG dataset" if many else "PyG graph"
    return Dataset(
        name, graph, notes=tuple(reader.report), membership=membership if many else None, graph_target=target
    )


def _legend(graphs: Storage) -> Metadata | None:
    text = graphs.values.get(KEY)
    with suppress(TypeError, ValueError):
        legend = Metadata(**json.loads(text[0] if isinstance(text, np.ndarray) else text))  # type: ignore[arg-type]
        graphs.used.add(KEY)
        return legend
    return None


def _gathered(stores: Iterable[Storage], *names: str, ndim: int = 1, blank: float = np.nan) -> np.ndarray | None:
    """One attribute of several stores as floats, ``blank`` where a store lacks it."""
    found = [(store.count, store.take(*names, ndim=ndim)) for store in stores]
    found = [(count, values.toarray() if sp.issparse(values) else values) for count, values in found]
    shapes = {values.shape[1:] for _, values in found if values is not None}
    if len(shapes) > 1:
        raise GraphError(f"The kinds of node or types of edge differ in the shape of '{names[0]}'. Make them alike.")
    if not shapes:
        return None
    (shape,) = shapes
    return np.concatenate([np.full((count, *shape), blank) if v is None else v for count, v in found], dtype=float)


def _texts(stores: Iterable[Storage], name: str) -> np.ndarray | None:
    found = [(store.count, store.take(name, ndim=1, text=True)) for store in stores]
    if all(values is None for _, values in found):
        return None
    return np.concatenate([text_array([""] * count if values is None else values) for count, values in found])


def _placed(matrix: Any, columns: Sequence[int] | np.ndarray, width: int) -> sp.csr_array:
    """A matrix's columns at these places of a wider one."""
    entries = sp.coo_array(matrix, dtype=np.float32)
    places = np.asarray(columns, dtype=np.int64)[entries.col]
    return sp.csr_array((entries.data, (entries.row, places)), shape=(entries.shape[0], width))


def _side_by_side(stores: Sequence[tuple[str, Storage]], *names: str) -> tuple[Any, list[str]]:
    """The stores' features, with columns of its own for each name among them, and 0 in the others' columns."""
    found = [store.take(*names) for _, store in stores]
    found = [matrix[:, None] if matrix is not None and matrix.ndim == 1 else matrix for matrix in found]
    if len(found) == 1 or all(matrix is None for matrix in found):
        return found[0] if found else None, []
    starts: dict[tuple[str, int], int] = {}
    headings: list[str] = []
    for (name, _), matrix in zip(stores, found, strict=True):
        if matrix is not None and (name, matrix.shape[1]) not in starts:
            starts[name, matrix.shape[1]] = len(headings)
            headings += [f"{name} x{column}".lstrip() for column in range(matrix.shape[1])]
    blocks = [
        sp.csr_array((store.count, len(headings)), dtype=np.float32)
        if matrix is None
        else _placed(matrix, starts[name, matrix.shape[1]] + np.arange(matrix.shape[1]), len(headings))
        for (name, store), matrix in zip(stores, found, strict=True)
    ]
    return sp.vstack(blocks, format="csr"), headings


def _names_for(matrix: Any, *candidates: Sequence[str]) -> tuple[str, ...]:
    return next((tuple(names) for names in candidates if matrix is not None and len(names) == matrix.shape[1]), ())


@dataclass
class _Reader:
    stores: Storages
    legend: Metadata | None
    every_class: bool
    report: list[Note] = field(default_factory=list)

    def as_typed(self, values: np.ndarray | None) -> Any:
        """Numbers that ``to_pyg`` gave in single precision, as they were typed: 0.1, and not 0.10000000149."""
        return values if values is None or not self.legend else values.astype(np.float32).astype(str).astype(float)

    def nodes(self) -> Graph:
        stores = list(self.stores.nodes.values())
        counts, hetero = [store.count for store in stores], ONE_KIND not in self.stores.nodes
        kinds: Categories | None
        if hetero:
            kinds = Categories(np.repeat(np.arange(len(stores)), counts), tuple(self.stores.nodes))
        else:
            kinds = self.categories(stores[0], "node_type", ())
        ids = text_array(row for count in counts for row in range(count))
        if self.legend and (given := _texts(stores, "node_id")) is not None:
            ids = given
        if hetero and kinds:
            ids = kinds.labels() + ":" + ids if self.legend and self.legend.qualified else qualified_ids(kinds, ids)
        if kinds:
            self.report.append(notes.node_kinds(kinds.counts()))
        features, names = self.features()
        labelled = sorted(stores, key=lambda store: not store.split_arrays())
        labelled = [store for store in labelled if {"y", "node_y"} & set(store.values)]
        # Each kind's labels count from 0, so those of two kinds mean different things.
        labelled = labelled if self.legend else labelled[:1]
        pooled = [store if any(store is own for own in labelled) else Storage("", store.count, {}) for store in stores]
        positions, columns = self.positions(stores)
        return Graph(
            ids=ids,
            edges=np.zeros((2, 0)),
            features=features,
            feature_names=names,
            target=self.target("node", pooled, "node_y", "y"),
            positions=positions,
            splits=self.splits(stores, "node"),
            names=_texts(stores, "node_name"),
            columns=columns | self.columns(stores, "column_"),
            kinds=kinds,
        )

    def categories(self, store: Storage, name: str, known: Sequence[str]) -> Categories | None:
        values = store.take(name, ndim=1, text=True)
        if values is None or not len(values):
            return None
        self.stores.graphs.used.add(f"{name}_names")
        left = self.stores.graphs.values.get(f"{name}_names", ())
        names = known or [each if isinstance(each, str) else each[1] for each in left]
        if values.dtype.kind in "iu" and 0 <= values.min() <= values.max() < len(names):
            distinct = list(dict.fromkeys(names))
            return Categories(np.array([distinct.index(each) for each in names])[values], tuple(distinct))
        found, codes = np.unique(values, return_inverse=True)
        return Categories(codes, tuple(str(each).removesuffix(".0") for each in found))

    def features(self) -> tuple[Any, tuple[str, ...]]:
        stores, legend = self.stores.nodes, self.legend or Metadata()
        found = {kind: store.take("x") for kind, store in stores.items()}
        widths = {kind: (0,) if x is None else x.shape[1:] for kind, x in found.items()}
        if widths != {kind: (len(own),) for kind, own in legend.own_features.items()}:
            matrix, names = _side_by_side(list(stores.items()), "x")
            return matrix, _names_for(matrix, names or legend.features)
        blocks = []
        for kind, store in stores.items():
            blank, width = legend.blank_features.get(kind, ()), len(legend.features)
            blocks.append(_placed(np.full((store.count, len(blank)), np.nan), blank, width))
            if found[kind] is not None:
                blocks[-1] += _placed(found[kind], legend.own_features[kind], width)
        return sp.vstack(blocks, format="csr"), tuple(legend.features)

    def positions(self, stores: Sequence[Storage]) -> tuple[np.ndarray | None, dict[str, np.ndarray]]:
        """The first two coordinates, and any others as columns."""
        if len({getattr(store.values.get("pos"), "shape", ())[1:] for store in stores}) > 1:
            return None, {}
        places = self.as_typed(_gathered(stores, "pos", ndim=2))
        if places is None or places.ndim < 2 or places.shape[1] < 2 or not np.isfinite(places).all():
            for store in stores:
                store.used.discard("pos")
            return None, {}
        if places.shape[1] > 2:
            self.report.append(notes.flattened_positions(places.shape[1]))
        return places[:, :2], {f"pos[{axis}]": places[:, axis] for axis in range(2, places.shape[1])}

    def columns(self, stores: Sequence[Storage], prefix: str, *, others: bool = True) -> dict[str, np.ndarray]:
        """Those that ``to_pyg`` gave with this prefix, and with ``others`` all else that has a value for each row."""
        left = [Storage("", s.count, {k: v for k, v in s.values.items() if k not in s.used}, s.used) for s in stores]
        found = {}
        for name in dict.fromkeys(name for store in left for name in store.values if name != "node_row"):
            if others or name.startswith(prefix):
                values = _gathered(left, name)
                if (values := _texts(left, name) if values is None else values) is not None:
                    found[name.removeprefix(prefix) if self.legend else name] = canonical_column(values)
        if found and not self.legend:
            self.report.append(notes.kept_columns(list(found)))
        return found

    def splits(self, stores: Sequence[Storage], what: str) -> np.ndarray | None:
        found = [splits_of(store.split_arrays(), store.count, what) if store.count else None for store in stores]
        depths = {len(splits) for splits in found if splits is not None}
        if len(depths - {1}) > 1:
            raise GraphError(f"The masks of the {what}s hold different numbers of splits. Give each as many, or one.")
        if not depths:
            return None
        shapes = [(max(depths), store.count) for store in stores]
        return np.hstack(
            [np.broadcast_to(0 if s is None else s, shape) for s, shape in zip(found, shapes, strict=True)]
        )

    def target(self, level: str, stores: Sequence[Storage], *names: str) -> Target | None:
        values = _gathered(stores, *names, ndim=2)
        if values is None or not values.size:
            texts = _texts(stores, names[-1])
            return None if texts is None else Target.of_labels("class", texts)
        if self.legend and (stated := self.legend.targets.get(level)):
            with suppress(GraphError):
                return stored_target(stated, self.as_typed(values))
        integers = all(own.dtype.kind in "biu" for s in stores if (own := s.take(*names)) is not None)
        target = target_of_array("y", values, integers=integers, every_class=self.every_class)
        if target.classes is None or target.group:
            return target
        if not integers:
            self.report.append(notes.target_column("y", "classes"))
        return replace(target, name="class")

    def graph_target(self) -> Target | None:
        graphs = self.stores.graphs
        y = graphs.values.get("y")
        if isinstance(y, np.ndarray) and y.ndim == 1 and len(y) > graphs.count and not len(y) % graphs.count:
            graphs.values["y"] = y.reshape(graphs.count, -1)  # each graph's several values were not in a row
        return self.target("graph", [graphs], "y")

    def with_edges(self, graph: Graph) -> Graph:
        stores, stated = self.stores.edges, bool(self.legend and self.legend.directed)
        listed = list(stores.items())
        if not any(store.count for store in stores.values()):
            for store in stores.values():
                store.used.update(store.values)
            return replace(graph, directed=stated)
        mirrors = {} if stated else _mirrors(stores)
        reported = len(self.report)
        table = self.edge_table([pair for pair in listed if pair[0] not in mirrors] + list(mirrors.values()))
        directed = stated or not _symmetric(table, graph.num_nodes)
        if directed and mirrors:
            del self.report[reported:]
            table = self.edge_table(listed)
        for start, name, end in mirrors if not directed else ():
            stores[start, name, end].used.update(stores[end, name.removeprefix(REVERSE), start].used)
        merged = table.merged(directed)
        if (repeats := len(table) - (len(merged) if directed else len(table.merged(True)))) and not self.legend:
            self.report.append(notes.repeated_edges(repeats, len(merged), True))
        return graph.with_edge_table(replace(merged, repeats=self.legend.repeats if self.legend else "sum"), directed)

    def edge_table(self, listed: Sequence[tuple[Relation, Storage]]) -> EdgeTable:
        legend, stores = self.legend or Metadata(), [store for _, store in listed]
        counts = [store.count for store in self.stores.nodes.values()]
        starts = dict(zip(self.stores.nodes, np.cumsum(counts) - counts, strict=True))
        ends = [store.take("edge_index") + np.array([starts[a], starts[b]]) for (a, _, b), store in listed]
        relations = [name for (_, name, _), _ in listed]
        if listed[0][0] == ONE_TYPE:
            types = self.categories(stores[0], "edge_type", legend.types)
        elif set(relations) == {"to"} and not legend.types:
            types = None
        else:
            names = list(dict.fromkeys([*legend.types, *relations]))
            codes = np.repeat([names.index(name) for name in relations], [store.count for store in stores])
            types = Categories(codes, tuple(names))
        weights = _gathered(stores, "edge_weight", "weight", blank=1)
        bare = [attr for store in stores if (attr := store.values.get("edge_attr")) is not None]
        headings: list[str] = []
        if weights is None and bare and all(map(_could_weigh, bare)):
            weights, features = _gathered(stores, "edge_attr", blank=1), None
            self.report.append(notes.roles([], {"weight": ["edge_attr"]}))
        else:
            apart = [""] * len(stores) if self.legend else relations
            features, headings = _side_by_side(list(zip(apart, stores, strict=True)), "edge_attr", "msg")
        times, dated = self.times(stores)
        parts = self.splits(stores, "edge")
        if parts is not None and len(parts) > 1:
            self.report.append(notes.first_edge_split(len(parts)))
        table = EdgeTable(
            ends=np.concatenate(ends).T,
            weights=self.as_typed(weights),
            types=types,
            times=times,
            dated=dated,
            features=features,
            feature_names=_names_for(features, legend.edge_features, headings),
            target=self.target("edge", stores, "edge_label", "edge_y", "y"),
            parts=None if parts is None else parts[0],
            columns=self.columns(stores, "edge_column_", others=False),
        )
        rows = _gathered(stores, "edge_row")
        return table if rows is None else table.take(np.argsort(rows, kind="stable"))

    def times(self, stores: Sequence[Storage]) -> tuple[np.ndarray | None, bool]:
        from gnnviz.graphs.readers.times import ticks_of  # brings in Arrow

        times = _gathered(stores, "edge_time", "time", "t", "timestamp")
        if times is None or self.legend:
            return times, bool(self.legend and self.legend.dated)
        ticks = ticks_of(times)
        return times / (ticks or 1), bool(ticks)


def _could_weigh(values: Any) -> bool:
    """Whether an ``edge_attr`` is one plain number for each edge, as PyG's own functions take weights."""
    return getattr(values, "ndim", 0) == 1 and values.dtype.kind in "iuf" and bool((values >= 0).all())


def _mirrors(stores: Mapping[Relation, Storage]) -> dict[Relation, tuple[Relation, Storage]]:
    """Each relation that is only another one's way back, as that one turned round."""
    found = {}
    for (start, name, end), store in stores.items():
        forward = name.removeprefix(REVERSE)
        other = stores.get((end, forward, start)) if forward != name else None
        ends = store.values["edge_index"]
        if other and np.array_equal(ends, other.values["edge_index"][:, ::-1]):
            values = other.values | {"edge_index": ends}
            found[start, name, end] = (start, forward, end), Storage("", store.count, values)
    return found


def _symmetric(table: EdgeTable, nodes: int) -> bool:
    """Whether each edge has its reverse, with the same weight and all else that it carries."""
    edges, weights = table.simple(True)
    matrix = sp.csr_array((np.ones(edges.shape[1]) if weights is None else weights, tuple(edges)), shape=(nodes, nodes))
    if abs(matrix - matrix.T).max() > 1e-12 * abs(matrix).max():
        return False
    one_way, both_ways = table.merged(False), table.merged(True)
    return 2 * len(one_way) - np.count_nonzero(np.equal(*one_way.ends)) == len(both_ways)
