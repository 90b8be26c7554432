"""Another target for a graph that has already been read, from the columns that its nodes or edges carry."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from gnnviz.exceptions import GraphError
from gnnviz.graphs.dataset import Dataset
from gnnviz.graphs.edge_table import EdgeTable
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.readers.cells import array_text
from gnnviz.graphs.readers.columns import column_of
from gnnviz.graphs.readers.encoders import targets_of
from gnnviz.graphs.readers.nodes import Nodes
from gnnviz.graphs.readers.roles import GUESS, Roles
from gnnviz.graphs.readers.tables import Table, Tables
from gnnviz.graphs.readers.target_roles import with_group, with_named_group
from gnnviz.graphs.target import Target
from gnnviz.graphs.text_features import Rows, source_column, without_features
from gnnviz.phrases import listed


def with_target(dataset: Dataset, names: Sequence[str]) -> Dataset:
    """The dataset with these columns as the target of its nodes, or else of its edges. They stop being features."""
    graph = dataset.graph
    if not names:
        return dataset
    if dataset.graph_target and (held := _held(dataset.graph_target, names)):
        return replace(dataset, graph_target=held)
    if chosen := _retargeted(graph, _columns(graph), names):
        return replace(dataset, graph=chosen)
    table = graph.records
    weight = _weight_column(dataset)
    columns = _columns(table) | ({} if table.weights is None else {weight: table.weights})
    if edges := _retargeted(table, columns, names):
        edges = replace(edges, weights=None) if weight in names else edges  # they would give the target away
        return replace(dataset, graph=graph.with_edge_table(edges))
    known = [*_names(dataset.target), *_columns(graph), *_names(table.target), *columns]
    if missing := [name for name in names if name not in known]:
        offered = listed(list(dict.fromkeys(known)), 20) or "none"
        raise GraphError(f"{dataset.name} has no column '{missing[0]}' to predict. Its columns are: {offered}.")
    raise GraphError(f"{listed(names)} are not all of the nodes or all of the edges. Predict them one at a time.")


def _names(target: Target | None) -> tuple[str, ...]:
    return () if target is None else (target.group.name, *target.group.names) if target.group else (target.name,)


def _held(target: Target | None, names: Sequence[str]) -> Target | None:
    """What the names pick from the present target: itself, one of its group, or a smaller group."""
    if target is None or not set(names) <= set(_names(target)):
        return None
    group = target.group
    members = [name for name in names if group and name in group.names]
    if not (group and members):
        return target
    if len(members) > 1:
        group = replace(group, names=tuple(members), values=group.values[:, list(map(group.names.index, members))])
    return group.target(members[0])


def _columns(rows: Graph | EdgeTable) -> dict[str, np.ndarray]:
    """What could be predicted. An edge's features are its columns too, as a table of edges doesn't keep them twice."""
    found = dict(rows.columns)
    if isinstance(rows, EdgeTable) and rows.features is not None:
        features = sp.csc_array(rows.features)
        for place, name in enumerate(rows.feature_names):
            values, column = features[:, [place]].toarray()[:, 0], source_column(name)
            if column == name:
                found.setdefault(name, values)
            elif column not in rows.columns:
                labels = found.setdefault(column, np.full(len(rows), "", dtype=object))
                labels[values == 1] = name.removeprefix(f"{column}=")
    if target := rows.target:
        own = dict(zip(target.group.names, target.group.values.T, strict=True)) if target.group else {}
        found |= own or {target.name: target.labels()}
    return found


def _retargeted(rows: Rows, columns: dict[str, np.ndarray], names: Sequence[str]) -> Rows | None:
    """``None`` if the names are not those of the columns. They are read as a file's would be."""
    if held := _held(rows.target, names):
        return replace(rows, target=held)
    count = rows.num_nodes if isinstance(rows, Graph) else len(rows)
    table = Table("The graph", {name: array_text(v) for name, v in columns.items()}, np.arange(1, count + 1), "row")
    tables = Tables(table, (table,))
    roles = with_named_group(tables, Roles(target=names[0], more_targets=tuple(names[1:]) or None))
    if not set(roles.targets) <= set(columns):
        return None
    roles = with_group(roles, {name: column_of(tables, name, GUESS) for name in columns}, guessed=False)
    each_itself = Nodes(table.columns[roles.targets[0]], np.zeros((2, 0)), {table: np.arange(count)})
    return replace(without_features(rows, roles.targets), target=targets_of(tables, roles, each_itself, []))


def _weight_column(dataset: Dataset) -> str:
    taken = (note.arguments["columns"].get("weight", ()) for note in dataset.notes if note.code == "roles")
    return next((name for names in taken for name in names), "weight")
