"""The last step of reading: tables and roles become a dataset, with a report of what was done to them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gnnviz.exceptions import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.attributes import Part
from gnnviz.graphs.dataset import Dataset
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.note import Note
from gnnviz.graphs.readers import edge_roles, edges, encoders, smiles
from gnnviz.graphs.readers.columns import column_of, decimal_guess, why_no_feature
from gnnviz.graphs.readers.edge_records import edge_table_of
from gnnviz.graphs.readers.manifest import Manifest
from gnnviz.graphs.readers.node_roles import name_columns, reserved
from gnnviz.graphs.readers.nodes import Nodes, id_column, join
from gnnviz.graphs.readers.records import LAYOUT
from gnnviz.graphs.readers.role_guesses import guess_roles
from gnnviz.graphs.readers.roles import MOLECULES, Roles
from gnnviz.graphs.readers.stated import stated_target, with_stated_kinds
from gnnviz.graphs.readers.tables import Tables, find_column
from gnnviz.graphs.screening import screened
from gnnviz.graphs.target import Target

MOST_COLUMNS = 100  # with more feature columns than this, none is kept for colouring by


def build(tables: Tables, roles: Roles, name: str) -> Dataset:
    """Roles that are still open are guessed. The import report is the dataset's ``notes``."""
    if tables.format == MOLECULES:
        return smiles.build(tables, roles, name)
    chosen, roles = roles, guess_roles(tables, roles)
    report = [*_roles_note(tables, roles), *tables.notes, *_guess_notes(tables, chosen, roles)]
    edges.check_ends(tables, edges.ends_of(tables, roles))
    nodes = join(tables, roles, report)
    table = edge_table_of(tables, roles, nodes, report)
    features, feature_names = encoders.features_of(tables, roles, nodes, report)
    ids = nodes.ids.to_numpy(zero_copy_only=False)
    graph = Graph(
        ids=ids,
        edges=nodes.pairs[:, :0],
        features=features,
        feature_names=feature_names,
        target=_target(tables, roles, nodes, report),
        positions=encoders.positions_of(tables, roles, nodes, report),
        splits=_splits(tables, nodes),
        names=_names(tables, roles, nodes, ids),
        columns=_columns(tables, roles, nodes),
        kinds=nodes.kinds,
    ).with_edge_table(table, bool(roles.directed))
    graph = with_stated_kinds(graph, tables.manifest, roles)
    if graph.kinds:
        report.append(notes.node_kinds(graph.kinds.counts()))
    report += edges.spelling_notes(nodes.ids)
    report += _left_out(tables, roles)
    dataset, manifest = Dataset(name, graph, notes=tuple(report)), tables.manifest
    dataset = _as_set(dataset, tables, manifest, roles, nodes) if manifest and manifest.graph else dataset
    return _without_leaks(tables, roles, nodes, dataset)


def _roles_note(tables: Tables, roles: Roles) -> list[Note]:
    """Which column took which role. A graph format's own ends and ids are no columns to its user."""
    ends = [] if tables.declared.edge_source else [roles.edge_source or "", roles.edge_target or ""]
    taken: dict[str, Sequence[str | None]] = {
        "weight": [roles.weight] * (tables.declared.weight is None),
        "type": [roles.edge_type],
        "time": [roles.time],
        "split": [roles.edge_split],
        "edges' target": roles.edge_labels or (),
        "edges' features": roles.edge_features or (),
        "id": [name for table in tables.node_tables if (name := id_column(tables, table, roles)) != table.id],
        "kind": [roles.kind, *(roles.end_kinds or ())],
        "target": roles.targets,
    }
    named = {role: list(filter(None, columns)) for role, columns in taken.items() if any(columns)}
    return [notes.roles(ends, named)] if ends or named else []


def _guess_notes(tables: Tables, chosen: Roles, roles: Roles) -> list[Note]:
    report, stated = [], chosen.over(tables.declared)
    if tables.declared.directed is None and edge_roles.stated_direction(tables.edges) is None and len(tables.edges):
        directed, reason = edge_roles.guess_direction(tables, roles)
        if directed == roles.directed:
            report.append(reason)
    if unused := edge_roles.unassigned(tables, roles):
        report.append(notes.unused_edge_columns(unused))
    if len(roles.targets) == 1 and stated.target is None:
        report.append(notes.target_column(roles.targets[0], roles.target_kind))
    if roles.decimal is None:
        tested = [*tables.node_tables, *([tables.edges] if roles.weight else [])]
        report += filter(None, (decimal_guess(tables, table)[1] for table in tested))
    return report


def _target(tables: Tables, roles: Roles, nodes: Nodes, report: list[Note]) -> Target | None:
    manifest = tables.manifest
    if manifest and manifest.group and (roles.targets, roles.target_kind) == (manifest.targets, manifest.group.kind):
        return stated_target(tables, manifest, roles, nodes, roles.shown_target or "")
    return encoders.targets_of(tables, roles, nodes, report)


def _names(tables: Tables, roles: Roles, nodes: Nodes, ids: np.ndarray) -> np.ndarray | None:
    if not roles.name:
        return None
    first, *others = (column_of(tables, name, roles) for name in name_columns(tables, roles))
    names = nodes.texts(first.table, first.cells)
    if first.exact:
        return names
    for column in others:
        names = np.where(names == "", nodes.texts(column.table, column.cells), names)
    names = np.where(names == "", ids, names)
    return None if (names == ids).all() else names


def _values(tables: Tables, heading: str, roles: Roles, nodes: Nodes) -> np.ndarray:
    column = column_of(tables, heading, roles)
    if column.numeric and (column.exact or not (column.coded or column.id_like)):
        return nodes.numbers(column.table, column.values)
    return nodes.texts(column.table, column.labels)


def _columns(tables: Tables, roles: Roles, nodes: Nodes) -> dict[str, np.ndarray]:
    if tables.manifest and tables.manifest.columns is not None:
        added = [name for table in tables.node_tables[1:] for name in table.columns]
        keys = reserved(tables, roles)
        kept = [name for name in tables.manifest.columns + added if name not in keys]
    else:
        skipped = reserved(tables, roles) | {roles.name, *roles.targets, *LAYOUT}
        if len(roles.features or ()) > MOST_COLUMNS:
            listed = (name for name in roles.features or () if name in tables.owners[name].columns)
            skipped.update(name for name in listed if not column_of(tables, name, roles).prose)
        kept = [name for name in tables.node_columns if name not in skipped and column_of(tables, name, roles).filled]
    return {encoders.own_name(tables, name): _values(tables, name, roles, nodes) for name in kept}


def _splits(tables: Tables, nodes: Nodes) -> np.ndarray | None:
    if not tables.manifest or not tables.manifest.splits:
        return None
    table = tables.node_tables[0]
    parts = np.stack([nodes.texts(table, table.columns[name]) for name in tables.manifest.splits])
    return np.select([parts == part.name.lower() for part in Part], list(Part))


def _left_out(tables: Tables, roles: Roles) -> list[Note]:
    used = reserved(tables, roles) | {*name_columns(tables, roles), *roles.targets}
    used |= {*(roles.features or ()), *(roles.positions or ())}
    reasons = defaultdict(list)
    for name in tables.node_columns:
        if name not in used and (reason := why_no_feature(column_of(tables, name, roles), roles.targets)):
            reasons[reason].append(name)
    return [notes.unused_columns(names, reason) for reason, names in reasons.items()]


def _without_leaks(tables: Tables, roles: Roles, nodes: Nodes, dataset: Dataset) -> Dataset:
    known = dict.fromkeys((*tables.feature_columns, *dataset.graph.feature_names))
    headings = [
        name if name in known else find_column(name, list(known), "features to keep") for name in roles.keep or ()
    ]
    if dataset.target is None or dataset.graph.features is None:
        return dataset
    values = {
        encoders.own_name(tables, heading): _values(tables, heading, roles, nodes)
        for heading in roles.features or ()
        if heading in tables.owners[heading].columns
    }
    kept = {encoders.own_name(tables, heading) for heading in headings}
    for table in tables.node_tables:
        kept.update(
            name for heading in table.blocks if heading in headings for name in encoders.block_names(tables, heading)
        )
    return screened(dataset, kept, values)


def _as_set(dataset: Dataset, tables: Tables, manifest: Manifest, roles: Roles, nodes: Nodes) -> Dataset:
    """A set of graphs, its nodes listed graph by graph."""
    table = tables.node_tables[0]
    numbers = nodes.numbers(table, column_of(tables, manifest.graph, roles).values)
    if np.isnan(numbers).any():
        node = dataset.graph.ids[np.isnan(numbers).argmax()]
        raise GraphError(f"The node '{node}' belongs to no graph of the set. Give it a row in {table.name}.")
    _, first, membership = np.unique(numbers, return_index=True, return_inverse=True)
    target = stated_target(tables, manifest.of_graphs, roles, nodes).take(first) if manifest.graph_target else None
    order = np.argsort(membership, kind="stable")
    graph = dataset.graph.subgraph(order) if (np.diff(membership) < 0).any() else dataset.graph
    return replace(dataset, graph=graph, membership=membership[order], graph_target=target)
