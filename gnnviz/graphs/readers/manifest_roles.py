"""A file's tables with the roles, ids and order that its manifest states."""

from __future__ import annotations

import json
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pyarrow.compute as pc
from pydantic import TypeAdapter

from gnnviz.exceptions import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.readers.cells import numbers, texts
from gnnviz.graphs.readers.manifest import FORMAT, EdgeManifest, Manifest, TableManifest
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.tables import Table, Tables
from gnnviz.graphs.readers.vectors import block_of_pairs


@cache
def _validator() -> TypeAdapter[Manifest]:
    return TypeAdapter(Manifest)


def with_manifest(tables: Tables, content: Any) -> Tables:
    """Apply a manifest, given as JSON text or parsed. One that no longer fits its file is set aside."""
    name = tables.edges.name
    stale = replace(tables, notes=(*tables.notes, notes.stale_manifest(name)))
    try:
        manifest = _validator().validate_python(json.loads(content) if isinstance(content, str) else content)
    except (ValueError, RecursionError):
        return stale
    if manifest.format > FORMAT:
        raise GraphError(f"{name} was written by a newer gnnviz (format {manifest.format}). Upgrade gnnviz.")
    nodes = None if tables.nodes is None else _fitted(tables.nodes, manifest)
    edges = _fitted(tables.edges, manifest.edges) if manifest.edges else tables.edges
    if nodes is None or edges is None:
        return stale
    added = [heading for heading in nodes.columns if heading not in manifest.headings]
    declared = Roles(
        edge_source="source",
        edge_target="target",
        directed=manifest.directed if tables.declared.directed is None else None,
        kind=manifest.kind,
        name=manifest.name,
        target=None if added else "",
        features=tuple(manifest.features),
        positions=tuple(manifest.positions),
    )
    declared = target_roles(manifest).over(declared)
    if manifest.edges:
        declared = declared.over(_edge_roles(edges, manifest.edges))
        if len(manifest.edges.end_kinds) == 2 and manifest.kind:
            nodes = _qualified(nodes, {"id": manifest.kind})
            edges = _qualified(edges, dict(zip(("source", "target"), manifest.edges.end_kinds, strict=True)))
        edges = _in_order(edges, manifest.edges)
    return replace(
        tables,
        edges=edges,
        node_tables=(replace(nodes, id="id"), *tables.node_tables[1:]),
        declared=declared.over(tables.declared),
        manifest=replace(manifest, columns=[*(manifest.columns or []), *added]),
    )


def target_roles(manifest: Manifest) -> Roles:
    """The roles of the nodes' target, if the manifest has one."""
    if not manifest.targets:
        return Roles()
    if manifest.group is None:
        return Roles(target=manifest.target, target_kind="numbers" if manifest.classes is None else "classes")
    first, *more = manifest.targets
    return Roles(target=first, more_targets=tuple(more), shown_target=manifest.target, target_kind=manifest.group.kind)


def _fitted(table: Table, manifest: TableManifest) -> Table | None:
    """With its empty columns, and its pairs as a block. None if it lacks a column."""
    columns = table.columns | {h: texts([""] * len(table)) for h in manifest.empty if h not in table.columns}
    if not manifest.headings <= set(columns):
        return None
    if not (manifest.sparse_names and manifest.features):
        return replace(table, columns=columns)
    block = block_of_pairs(table.name, columns.pop(manifest.features[0]), tuple(manifest.sparse_names))
    return replace(table, columns=columns, blocks={manifest.features[0]: block})


def _edge_roles(edges: Table, manifest: EdgeManifest) -> Roles:
    """A role that no column had is left to the guess, if a column has been added that may take it."""
    roles: dict[str, Any] = {
        "weight": manifest.weight,
        "edge_type": manifest.kind,
        "time": manifest.time,
        "edge_features": tuple(manifest.features),
        "edge_labels": manifest.targets,
        "edge_split": next(iter(manifest.splits), ""),
    }
    added = set(edges.names) - manifest.headings
    return Roles(repeats=manifest.repeats, **{role: value for role, value in roles.items() if value or not added})


def _qualified(table: Table, kinds: dict[str, str]) -> Table:
    """With each of these columns of ids as ``kind:id``, by its column of kinds."""
    joined = {ids: pc.binary_join_element_wise(table.columns[of], table.columns[ids], ":") for ids, of in kinds.items()}
    return replace(table, columns=table.columns | joined)


def _in_order(edges: Table, manifest: EdgeManifest) -> Table:
    """In the order and the way round that they were written, and without the columns that served only for that."""
    columns = dict(edges.columns)
    if manifest.first_end:
        source, target = columns["source"], columns["target"]
        turned = pc.equal(columns[manifest.first_end], target)
        columns |= {"source": pc.if_else(turned, target, source), "target": pc.if_else(turned, source, target)}
    spent = (manifest.row, manifest.first_end, *manifest.end_kinds)
    table = replace(edges, columns={name: cells for name, cells in columns.items() if name not in spent})
    return table.take(np.argsort(numbers(columns[manifest.row])[0], kind="stable")) if manifest.row else table
