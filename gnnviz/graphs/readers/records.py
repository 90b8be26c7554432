"""Tables from typed values: the records of a graph format, a data frame, or a networkx graph."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from gnnviz.exceptions import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.note import Note
from gnnviz.graphs.readers import limits, words
from gnnviz.graphs.readers.cells import array_text, as_text, empty, matches, texts
from gnnviz.graphs.readers.manifest import EdgeManifest, Manifest
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.tables import FeatureBlock, Table, Tables, distinct_names
from gnnviz.graphs.readers.vectors import block_of_lists

_KINDS = frozenset(["nodetype", "nodekind", "ntype", "bipartite"])
_MAYBE_KINDS = words.KIND | {"mode", "labels"}
LAYOUT = ("layout x", "layout y")  # the columns that hold a file's own drawing, y upwards


def table_of_columns(name: str, values: Mapping[str, Any], lines: np.ndarray, unit: str) -> Table:
    """Each column is an array or a list. A column of vectors becomes a block."""
    columns, blocks = {}, {}
    for heading, column in values.items():
        if isinstance(column, np.ndarray) and column.dtype != object:
            columns[heading] = array_text(column)
        elif set(map(type, column)) <= {str}:
            columns[heading] = texts(column)
        elif (block := _block(name, heading, column)) is not None:
            blocks[heading] = block
        else:
            columns[heading] = texts([as_text(_scalar(value)) for value in column])
    return Table(name, columns, lines, unit, blocks)


def _scalar(value: Any) -> Any:
    return value.item() if getattr(value, "ndim", None) == 0 and not isinstance(value, np.floating) else value


def _block(name: str, heading: str, column: Sequence[Any]) -> FeatureBlock | None:
    def is_vector(value: Any) -> bool:
        return isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1

    if not any(map(is_vector, column)) or not all(is_vector(value) or not as_text(value) for value in column):
        return None
    try:
        rows = [np.asarray(value, dtype=np.float64) if is_vector(value) else None for value in column]
    except (TypeError, ValueError, OverflowError):
        return None
    return block_of_lists(name, heading, rows)


@dataclass
class Records:
    """Collects the nodes and edges of a file, whose attributes may differ from one to the next."""

    name: str
    unit: str | None = "line"  # None counts nodes and edges
    ids: list[str] = field(default_factory=list)
    nodes: list[Mapping[Any, Any]] = field(default_factory=list)
    node_lines: list[int] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)
    edges: list[Mapping[Any, Any]] = field(default_factory=list)
    edge_lines: list[int] = field(default_factory=list)
    arrows: list[bool | None] = field(default_factory=list)
    node_text: set[str] = field(default_factory=set)  # the attributes that the file declares to be text
    edge_text: set[str] = field(default_factory=set)
    unused: dict[str, None] = field(default_factory=dict)  # what the file holds besides, in order

    def node(self, node: Any, attributes: Mapping[Any, Any], line: int = 0) -> None:
        self.ids.append(as_text(node))
        self.nodes.append(attributes)
        self.node_lines.append(line or len(self.ids))
        limits.check(self.name, len(self.ids), "nodes")

    def edge(
        self, source: Any, target: Any, attributes: Mapping[Any, Any], line: int = 0, directed: bool | None = None
    ) -> None:
        self.sources.append(as_text(source))
        self.targets.append(as_text(target))
        self.edges.append(attributes)
        self.edge_lines.append(line or len(self.edges))
        self.arrows.append(directed)
        limits.check(self.name, len(self.edges), "edges")

    def tables(self, format: str, directed: bool | None, report: Sequence[Note] = ()) -> Tables:
        """``directed`` is the file's default, which single edges may override."""
        arrows = [directed if arrow is None else arrow for arrow in self.arrows]
        if any(arrows) and not all(arrows):
            both_ways = [
                row for row, arrow in enumerate(arrows) if not arrow and self.sources[row] != self.targets[row]
            ]
            for row in both_ways:
                self.edge(self.targets[row], self.sources[row], self.edges[row], self.edge_lines[row])
            report = [*report, notes.mixed_directions(len(both_ways))]
        if arrows and set(arrows) != {None}:
            directed = any(arrows)
        try:
            ends = {"source": self.sources, "target": self.targets}
            edges = self._table(ends, self.edges, self.edge_lines, self.unit or "edge")
            nodes = self._table({"id": self.ids}, self.nodes, self.node_lines, self.unit or "node")
        except UnicodeError as error:
            raise GraphError(f"{self.name} holds half of a character ({error}). Export it again.") from error
        declared = Roles(
            edge_source="source",
            edge_target="target",
            directed=directed,
            edge_type=_typed_by_key(edges),
            kind=_kind_column(nodes, edges),
            positions=LAYOUT if set(LAYOUT) <= set(nodes.columns) else None,
        )
        manifest = Manifest(
            text=_as_text(nodes, self.node_text), edges=EdgeManifest(text=_as_text(edges, self.edge_text))
        )
        report = [*report, *[notes.unused_arrays(list(self.unused))] * bool(self.unused)]
        return Tables(edges, (replace(nodes, id="id"),) if self.ids else (), declared, format, tuple(report), manifest)

    def _table(self, fixed: dict[str, Any], records: list[Mapping[Any, Any]], lines: list[int], unit: str) -> Table:
        keys = list(dict.fromkeys(key for record in records for key in record))
        limits.check(self.name, len(keys), "columns")
        limits.check(self.name, len(keys) * len(records), "cells")
        headings = distinct_names(map(str, keys), fixed)
        values = {name: [record.get(key) for record in records] for name, key in zip(headings, keys, strict=True)}
        return table_of_columns(self.name, fixed | values, np.array(lines, dtype=np.int64), unit)


def _as_text(table: Table, declared: set[str]) -> list[str]:
    """Those of the declared that are codes. Some tools declare everything as text, measurements and places too."""
    measures = (
        words.WEIGHT | words.MEASURE | words.TIME | frozenset().union(*(axis for axes in words.AXES for axis in axes))
    )
    return [
        name
        for name, cells in table.columns.items()
        if name in declared
        and words.plain(name) not in measures
        and not (matches(cells, r"^-?[0-9]*\.[0-9]+$").any() and len(pc.unique(cells)) > 10)
    ]


def _typed_by_key(edges: Table) -> str | None:
    """A multigraph's keys are types if they are words, or repeat and aren't counts, and no attribute is the type."""
    keys = edges.columns.get("key")
    if keys is None or words.named(edges.columns, words.EDGE_TYPE) or matches(keys, "^[0-9]*$").all():
        return None
    distinct = pc.unique(keys)
    return (
        "key"
        if len(distinct) > 1 and (len(distinct) <= len(keys) / 2 or not matches(distinct, "[0-9]").any())
        else None
    )


def _kind_column(nodes: Table, edges: Table) -> str | None:
    """An attribute that can only be the kind; or a 'type' whose values are things, or keep apart as kinds do."""
    for name, cells in nodes.columns.items():
        if words.plain(name) not in _KINDS | _MAYBE_KINDS or empty(cells).any():
            continue
        encoded = cells.dictionary_encode()
        found, codes = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
        if not 1 < len(found) <= 50:
            continue
        if words.plain(name) in _KINDS or sum(words.thing(kind) in words.THINGS for kind in found) > 1:
            return name
        rows = [pc.index_in(edges.columns[end], nodes.columns["id"]) for end in ("source", "target")]
        apart = len(edges) >= 8 and not pc.any(pc.equal(*map(cells.take, rows))).as_py()
        filled = [np.bincount(codes, ~empty(other)) / np.bincount(codes) for other in nodes.columns.values()]
        own_columns = np.bincount(codes).min() > 1 and any(share.max() == 1 and share.min() == 0 for share in filled)
        if 2 * len(found) <= len(nodes) and (apart or own_columns):
            return name
    return None


def layout(x: Any, y: Any, *, downwards: bool) -> dict[str, float]:
    """A node's place in the file's drawing. Screens count y downwards."""
    try:
        return dict(zip(LAYOUT, (float(x), 0.0 - float(y) if downwards else float(y)), strict=True))
    except (TypeError, ValueError, OverflowError):
        return {}
