"""The note that gnnviz leaves in the files that it writes, so that nothing is guessed when they are read back."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace
from typing import Any

from gnnviz.errors import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.readers.cells import texts
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.tables import Tables
from gnnviz.graphs.readers.vectors import block_of_pairs

FORMAT = 1
KEY = "gnnviz"
FILE = "gnnviz.json"


@dataclass(frozen=True)
class Manifest:
    """Each string is the heading of a node column, unless it says otherwise."""

    format: int = FORMAT
    directed: bool = False
    name: str = ""
    target: str = ""
    classes: list[str] | None = None  # in order, with those that no node has; None for numbers
    features: list[str] = field(default_factory=list)
    sparse_names: list[str] = field(default_factory=list)  # the features' names, if one column holds them as pairs
    positions: list[str] = field(default_factory=list)
    columns: list[str] | None = None  # those for ``Graph.columns``; None where the file is not gnnviz's own
    text: list[str] = field(default_factory=list)  # those that are text, however much they look like numbers
    empty: list[str] = field(default_factory=list)  # those without a value, which GraphML and JSON leave no trace of
    renamed: dict[str, str] = field(default_factory=dict)  # the names of those whose heading was taken
    splits: list[str] = field(default_factory=list)
    graph: str = ""  # in a set of graphs, the graph of each node
    graph_target: str = ""
    graph_classes: list[str] | None = None

    @property
    def own(self) -> bool:
        return self.columns is not None


def with_manifest(tables: Tables, content: Any) -> Tables:
    """Apply a manifest, given as JSON text or parsed. One that no longer fits its file is set aside."""
    from pydantic import TypeAdapter

    name, nodes = tables.edges.name, tables.nodes
    stale = replace(tables, notes=(*tables.notes, notes.stale_manifest(name)))
    try:
        manifest = TypeAdapter(Manifest).validate_python(json.loads(content) if isinstance(content, str) else content)
    except (ValueError, RecursionError):
        return stale
    if manifest.format > FORMAT:
        raise GraphError(f"{name} was written by a newer gnnviz (format {manifest.format}). Upgrade gnnviz.")
    needed = {"id", manifest.name, manifest.target, manifest.graph, manifest.graph_target}
    needed.update(manifest.features, manifest.positions, manifest.columns or [], manifest.splits)
    if nodes is not None:
        nodes = replace(
            nodes,
            columns=nodes.columns | {h: texts([""] * len(nodes)) for h in manifest.empty if h not in nodes.columns},
        )
    if nodes is None or not needed - {""} <= set(nodes.columns):
        return stale
    if manifest.sparse_names and manifest.features:
        heading, columns = manifest.features[0], dict(nodes.columns)
        block = block_of_pairs(name, columns.pop(heading), tuple(manifest.sparse_names))
        nodes = replace(nodes, columns=columns, blocks={heading: block})
    added = [heading for heading in nodes.columns if heading not in needed]
    declared = Roles(
        edge_source="source",
        edge_target="target",
        directed=manifest.directed if tables.declared.directed is None else None,
        name=manifest.name,
        target=manifest.target or (None if added else ""),
        target_kind=("numbers" if manifest.classes is None else "classes") if manifest.target else None,
        features=tuple(manifest.features),
        positions=tuple(manifest.positions),
    )
    return replace(
        tables,
        node_tables=(replace(nodes, id="id"), *tables.node_tables[1:]),
        declared=declared.over(tables.declared),
        manifest=replace(manifest, columns=[*(manifest.columns or []), *added]),
    )
