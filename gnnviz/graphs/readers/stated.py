"""The parts of a graph that a manifest states exactly, where roles alone would leave something to a rule of thumb."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from gnnviz.graphs.attributes import Categories
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.readers.columns import column_of
from gnnviz.graphs.readers.encoders import own_name, target_of
from gnnviz.graphs.readers.manifest import Manifest, TableManifest
from gnnviz.graphs.readers.nodes import Nodes
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.tables import Tables
from gnnviz.graphs.target import Target, TargetGroup


def stated_target(tables: Tables, stated: TableManifest, roles: Roles, nodes: Nodes, shown: str = "") -> Target:
    """The target or the group of targets that ``stated`` describes. ``shown`` chooses another of a group."""
    columns = [column_of(tables, heading, roles) for heading in stated.targets]
    names = tuple(own_name(tables, heading) for heading in stated.targets)
    if stated.group is None:
        kind = "numbers" if stated.classes is None else "classes"
        return target_of(columns[0], names[0], kind, stated.classes, nodes, [])
    values = np.column_stack([target_of(column, "", "numbers", None, nodes, []).values for column in columns])
    group = TargetGroup(stated.group.name, names, values, stated.group.kind)
    return group.target(own_name(tables, shown if shown in stated.targets else stated.target))


def in_stated_order(found: Categories, stated: TableManifest) -> Categories:
    """With the stated names first, among them any that no row has."""
    names = list(dict.fromkeys([*stated.kinds, *found.names]))
    return Categories(np.array([names.index(name) for name in found.names])[found.codes], tuple(names))


def with_stated_kinds(graph: Graph, manifest: Manifest | None, roles: Roles) -> Graph:
    """gnnviz's own files have ids that tell kinds apart already, so what building put before them comes off."""
    if not (manifest and manifest.kind and manifest.kind == roles.kind and graph.kinds):
        return graph
    return replace(graph, ids=graph.own_ids, kinds=in_stated_order(graph.kinds, manifest))
