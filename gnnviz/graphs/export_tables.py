"""A dataset as a table of nodes and a table of edges, with the manifest that gives each column its role."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
import scipy.sparse as sp

from gnnviz.graphs.attributes import PART_CELLS, Categories, text_array
from gnnviz.graphs.dataset import Dataset
from gnnviz.graphs.edge_table import EdgeTable
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.readers.cells import as_text
from gnnviz.graphs.readers.manifest import EdgeManifest, Group, Manifest
from gnnviz.graphs.readers.tables import free_name
from gnnviz.graphs.target import Target

Columns = dict[str, np.ndarray]  # numbers with NaN for empty, or text with "" for empty
PAIRS_FROM = 100  # this many sparse features are written as one column of 'index:value' pairs
_MEANT_BY_OTHERS = ("weight", "key", "directed")  # other tools act on an edge's attribute of these names


@dataclass(frozen=True)
class ExportTables:
    nodes: Columns
    edges: Columns
    manifest: dict[str, Any]


def export_tables(dataset: Dataset, *, typed_ids: bool = False, ordered: bool = True) -> ExportTables:
    """With ``typed_ids``, kinds that share ids have them as typed, beside the kind, and not as ``kind:id``.

    For a format that is not ``ordered``, each edge also says which row it is and which end came first.
    """
    graph = dataset.graph
    apart = typed_ids and graph.own_ids is not graph.ids
    ids = graph.own_ids if apart else graph.ids
    edges, of_edges = _edges(graph, ids, apart=apart, ordered=ordered)
    nodes = _Sheet({"id": ids})
    about = nodes.categories("kind", graph.kinds)
    about["name"] = "" if graph.names is None else nodes.add("name", graph.names)
    about |= nodes.attributes(graph)
    about["positions"] = [] if graph.positions is None else list(map(nodes.add, "xy", graph.positions.T))
    splits = enumerate([] if graph.splits is None else graph.splits, 1)
    about["splits"] = [nodes.add(f"split {number}", PART_CELLS[split]) for number, split in splits]
    if dataset.membership is not None:
        about["graph"] = nodes.add("graph", dataset.membership)
        label = nodes.target(dataset.graph_target and dataset.graph_target.take(dataset.membership))
        about |= {f"graph_{role}": value for role, value in label.items()}
    manifest = Manifest(directed=graph.directed, edges=of_edges, **about, **nodes.described())
    return ExportTables(nodes.columns, edges, asdict(manifest))


def _edges(graph: Graph, ids: np.ndarray, *, apart: bool, ordered: bool) -> tuple[Columns, EdgeManifest]:
    table = graph.records
    sheet = _Sheet(dict(zip(("source", "target"), ids[table.ends], strict=True)), _MEANT_BY_OTHERS)
    about: dict[str, Any] = {"dated": table.dated, "repeats": table.repeats}
    if apart and graph.kinds:
        about["end_kinds"] = list(map(sheet.add, ("source_kind", "target_kind"), graph.kinds.labels()[table.ends]))
    if table.weights is not None:
        about["weight"], sheet.columns["weight"] = "weight", table.weights
    about |= sheet.categories("type", table.types)
    if table.times is not None:
        about["time"] = sheet.add("time", _dates(table.times) if table.dated else table.times)
    about |= sheet.attributes(table)
    if table.parts is not None:
        about["splits"] = [sheet.add("split", PART_CELLS[table.parts])]
    if graph.edge_table and not ordered:
        about["row"] = sheet.add("row", np.arange(len(table)))
        about["first_end"] = "" if graph.directed else sheet.add("from", sheet.columns["source"])
    return sheet.columns, EdgeManifest(**about, **sheet.described())


def _dates(seconds: np.ndarray) -> np.ndarray:
    """As people read them, unless that would lose a fraction of a second or is beyond what pandas parses."""
    blank = np.isnan(seconds)
    if (seconds[~blank] % 1).any() or (abs(seconds[~blank]) > 4e9).any():
        return seconds
    written = np.datetime_as_string(np.nan_to_num(seconds).astype(np.int64).astype("datetime64[s]"), timezone="UTC")
    return np.where(blank, "", written.astype(object))


@dataclass
class _Sheet:
    """A table that grows by columns. Methods return their part of the manifest, as keywords."""

    columns: Columns
    reserved: tuple[str, ...] = ()
    renamed: dict[str, str] = field(default_factory=dict)

    def add(self, name: str, values: np.ndarray) -> str:
        heading = free_name(name or "column", self.columns, 1 + (name in self.reserved))
        self.columns[heading] = values
        if heading != name:
            self.renamed[heading] = name
        return heading

    def categories(self, name: str, found: Categories | None) -> dict[str, Any]:
        return {"kind": self.add(name, found.labels()), "kinds": list(found.names)} if found else {}

    def attributes(self, rows: Graph | EdgeTable) -> dict[str, Any]:
        columns = {name: self.add(name, values) for name, values in rows.columns.items()}
        about: dict[str, Any] = {"columns": list(columns.values()), "features": []}
        if sp.issparse(rows.features) and len(rows.feature_names) >= PAIRS_FROM:
            about |= {"features": [self.add("features", _pairs(rows.features))], "sparse_names": [*rows.feature_names]}
        elif rows.features is not None:
            dense = rows.features.toarray() if sp.issparse(rows.features) else rows.features
            for name, values in zip(rows.feature_names, dense.T, strict=True):
                kept = rows.columns.get(name)
                same = kept is not None and kept.dtype != object and np.array_equal(np.float32(kept), values, True)
                about["features"].append(columns[name] if same else self.add(name, values))
        return about | self.target(rows.target)

    def target(self, target: Target | None) -> dict[str, Any]:
        if target is None:
            return {}
        if group := target.group:
            headings = list(map(self.add, group.names, group.values.T))
            return {
                "target": headings[group.names.index(target.name)],
                "group": Group(group.name, group.kind, headings),
            }
        classes = None if target.classes is None else list(target.classes)
        return {"target": self.add(target.name, target.labels()), "classes": classes}

    def described(self) -> dict[str, Any]:
        blank = {h: v == "" if v.dtype == object else np.isnan(v) for h, v in self.columns.items()}
        return {
            "text": [heading for heading, values in self.columns.items() if values.dtype == object],
            "empty": [heading for heading, cells in blank.items() if cells.all()],
            "renamed": self.renamed,
        }


def _pairs(features: sp.csr_array) -> np.ndarray:
    pairs = [
        f"{index}:{as_text(value) or 'nan'}"
        for index, value in zip(features.indices.tolist(), features.data, strict=True)
    ]
    return text_array(" ".join(pairs[start:end]) for start, end in pairwise(features.indptr))


def records(columns: Mapping[str, np.ndarray]) -> Iterator[dict[str, Any]]:
    """Each row without its empty cells."""
    # Through text, a 32-bit 0.1 is written as 0.1 rather than 0.10000000149.
    values = [(v.astype(str).astype(float) if v.dtype == np.float32 else v).tolist() for v in columns.values()]
    for row in zip(*values, strict=True):
        yield {heading: value for heading, value in zip(columns, row, strict=True) if value == value and value != ""}
