"""The edge table's columns as an ``EdgeTable``: weights, types, times, features, a target and a split."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from gnnviz.exceptions import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.attributes import Categories, Part, natural_order
from gnnviz.graphs.edge_table import BLANK_WEIGHT, EdgeTable
from gnnviz.graphs.note import Note
from gnnviz.graphs.readers import edges, encoders, words
from gnnviz.graphs.readers.cells import look_alike, numbers, texts
from gnnviz.graphs.readers.columns import column_of, table_decimal
from gnnviz.graphs.readers.manifest import EdgeManifest, Manifest
from gnnviz.graphs.readers.nodes import Nodes
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.stated import in_stated_order, stated_target
from gnnviz.graphs.readers.tables import Table, Tables
from gnnviz.graphs.readers.target_roles import target_kind
from gnnviz.graphs.readers.times import Times, read_times
from gnnviz.graphs.target import Target

_NO_TYPE = "none"


def edge_table_of(tables: Tables, roles: Roles, nodes: Nodes, report: list[Note]) -> EdgeTable:
    """With repeated rows merged."""
    table, stated = tables.edges, (tables.manifest and tables.manifest.edges) or EdgeManifest()
    # Features and targets are encoded as a node table's are, with each row standing for itself.
    as_nodes = Tables(
        table, (table,), manifest=Manifest(text=stated.text, renamed=stated.renamed, columns=stated.columns)
    )
    rows = Nodes(table.columns[roles.edge_source or ""], nodes.pairs, {table: np.arange(len(table))})
    encoded: list[Note] = []
    features, names = encoders.features_of(
        as_nodes, Roles(features=roles.edge_features, decimal=roles.decimal), rows, encoded
    )
    times = _times(tables, roles, stated)
    weights = edges.weights_of(tables, roles, report)
    blanks = {BLANK_WEIGHT: np.isnan(weights) * 1.0} if weights is not None and np.isnan(weights).any() else {}
    records = EdgeTable(
        ends=nodes.pairs,
        weights=None if weights is None else np.nan_to_num(weights, nan=1),
        types=_types(table, roles.edge_type, stated),
        times=times.values if times else None,
        dated=bool(times and times.dated),
        features=features,
        feature_names=names,
        target=_target(as_nodes, roles, rows, stated, encoded),
        parts=_parts(table, roles.edge_split),
        columns=_columns(as_nodes, roles, stated) | blanks,
        # Weights that gnnviz wrote as counts have been counted.
        repeats="sum" if roles.repeats == stated.repeats else roles.repeats or "sum",
    )
    if records.types and (pair := look_alike(texts(records.types.names))):
        report.append(notes.similar_classes(roles.edge_type or "", pair))
    report += [note for note in encoded if note.code in ("bad_numbers", "one_hot", "similar_classes")]
    merged = replace(records.merged(bool(roles.directed)), repeats=roles.repeats or "sum")
    if len(merged) < len(records):
        report.append(notes.repeated_edges(len(records) - len(merged), len(merged), bool(roles.directed)))
    if merged.weights is not None and merged.simple(bool(roles.directed))[0].shape[1] < len(records):
        report.append(notes.repeated_weights(merged.repeats))
    source, target = merged.ends
    if loops := len(np.unique(source[source == target])):
        report.append(notes.self_loops(loops))
    return merged


def _types(table: Table, name: str | None, stated: EdgeManifest) -> Categories | None:
    if not name:
        return None
    cells = pc.if_else(pc.equal(table.columns[name], ""), _NO_TYPE, table.columns[name])
    names = natural_order(pc.unique(cells).to_pylist())
    types = Categories(pc.index_in(cells, texts(names)).to_numpy(), tuple(names))
    return in_stated_order(types, stated) if name == stated.kind else types


def _columns(as_nodes: Tables, roles: Roles, stated: EdgeManifest) -> dict[str, np.ndarray]:
    columns = {encoders.own_name(as_nodes, name): column_of(as_nodes, name, roles) for name in stated.columns or ()}
    return {name: c.values if c.numeric else c.cells.to_numpy(zero_copy_only=False) for name, c in columns.items()}


def _times(tables: Tables, roles: Roles, stated: EdgeManifest) -> Times | None:
    if not roles.time:
        return None
    table, cells = tables.edges, tables.edges.columns[roles.time]
    if roles.time == stated.time and stated.time not in stated.text:
        times = Times(*numbers(cells), stated.dated)
    else:
        times = read_times(roles.time, cells, table_decimal(tables, table, roles), roles.day_first)
    if times.bad.any():
        raise GraphError(
            f"{table.where(times.bad.argmax())}: the time '{str(cells[times.bad.argmax()])[:60]}' in '{roles.time}' is "
            "neither a date nor a number. Correct it, or choose another column or none for the times."
        )
    return times


def _target(as_nodes: Tables, roles: Roles, rows: Nodes, stated: EdgeManifest, report: list[Note]) -> Target | None:
    if not roles.edge_labels:
        return None
    if roles.edge_labels == stated.targets:
        return stated_target(as_nodes, stated, roles, rows)
    first, *more = roles.edge_labels
    columns = [column_of(as_nodes, name, roles) for name in roles.edge_labels]
    kind = (None if roles.target else roles.target_kind) or target_kind(columns)
    return encoders.targets_of(
        as_nodes, replace(roles, target=first, more_targets=tuple(more), target_kind=kind), rows, report
    )


def _parts(table: Table, name: str | None) -> np.ndarray | None:
    if not name:
        return None
    cells = pc.utf8_lower(table.columns[name])
    found = [
        pc.is_in(cells, texts(list(spellings))).to_numpy(zero_copy_only=False) for spellings in words.SPLIT.values()
    ]
    return np.select(found, [Part[part.upper()] for part in words.SPLIT], Part.UNUSED)
