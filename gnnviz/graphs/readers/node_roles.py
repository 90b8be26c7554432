"""The roles of the node tables' columns: id, name, positions, target and features."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from gnnviz.graphs.readers import words
from gnnviz.graphs.readers.columns import Column, column_of, why_no_feature
from gnnviz.graphs.readers.nodes import id_column
from gnnviz.graphs.readers.records import LAYOUT
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.tables import Tables, own_heading
from gnnviz.graphs.readers.target_roles import guess_target, with_group


def guess_node_roles(tables: Tables, chosen: Roles, roles: Roles) -> Roles:
    """``roles`` are the user's ``chosen`` ones over the file's own, with those of the edges filled in."""
    if tables.nodes is not None:
        roles = roles.over(Roles(id=id_column(tables, tables.nodes, roles), node_header=tables.nodes.header))

    coordinates: list[str] = []  # of every layout in the file, whichever is drawn

    def free() -> dict[str, Column]:
        taken = reserved(tables, roles) | {*name_columns(tables, roles), *roles.targets}
        taken |= {*(roles.positions or ()), *coordinates, *LAYOUT}
        return {name: column_of(tables, name, roles) for name in tables.node_columns if name not in taken}

    if chosen.positions != ():
        coordinates += _coordinates(free())
    if roles.positions is None:
        roles = replace(roles, positions=tuple(coordinates[:2]))
    if roles.name is None:
        roles = replace(roles, name=_name(free()))
    if guessed := roles.target is None:
        open_columns = {name: column for name, column in free().items() if name not in (chosen.features or ())}
        roles = replace(roles, target=guess_target(open_columns))
    if roles.target and roles.target == tables.declared.target:
        roles = roles.over(Roles(more_targets=()))
    unused = set(free()) - set(chosen.features or ()) | set(roles.targets)
    columns = {name: column_of(tables, name, roles) for name in tables.node_columns if name in unused}
    roles = with_group(roles, columns, guessed=guessed)
    features = roles.features
    if features is None:
        usable = {name for name, column in free().items() if why_no_feature(column, roles.targets) is None}
        features = tuple(name for name, table in tables.owners.items() if name in usable or name in table.blocks)
    if roles.targets != tables.declared.targets or chosen.features is not None:
        features = tuple(name for name in features if name not in roles.targets)
    stated = tables.declared.features if tables.manifest and tables.manifest.own else None
    roles = roles.over(Roles(keep=chosen.features or stated or ()))
    return replace(roles, features=features, id=roles.id or "")


def reserved(tables: Tables, roles: Roles) -> set[str]:
    """The columns that identify a node, its kind, its graph or its public splits."""
    names = {id_column(tables, table, roles) for table in tables.node_tables} | {roles.kind or ""}
    if tables.manifest:
        names |= {tables.manifest.graph, *tables.manifest.of_graphs.targets, *tables.manifest.splits}
    return names


def name_columns(tables: Tables, roles: Roles) -> list[str]:
    """The column of names, and those of the other node tables, which name the nodes that it doesn't."""
    if not roles.name:
        return []
    taken = reserved(tables, roles) | set(roles.targets)
    others = (
        _name({name: column_of(tables, name, roles) for name in table.columns if name not in taken})
        for table in tables.node_tables
        if roles.name not in table.columns
    )
    return [roles.name, *filter(None, others)]


def _coordinates(columns: dict[str, Column]) -> Iterator[str]:
    for axes in words.AXES:
        x, y = (next((c for n, c in columns.items() if words.plain(n) in axis and c.numeric), None) for axis in axes)
        # A measured x beside a y of 0s and 1s is a feature and its label.
        if x and y and not (y.whole and not x.whole and y.distinct <= min(10, y.filled / 2)):
            yield from (x.name, y.name)


def _name(columns: dict[str, Column]) -> str:
    # Cytoscape's 'name' is often a number, beside a column of real names.
    for name in sorted(words.named(columns, words.NAME), key=lambda name: columns[name].numeric):
        column = columns[name]
        if words.plain(own_heading(name)) in ("name", "title") and column.filled:
            return name
        if (
            column.individual
            and not column.separator
            and (not column.numeric or (column.whole and column.table.delimiter is None))
        ):
            return name
    texts = (c for c in columns.values() if not c.numeric and c.distinct >= max(5, 0.9 * len(c.table)))
    short = (c for c in texts if not (c.id_like or c.prose or c.separator))
    return next((c.name for c in short if not words.named([c.name], words.TARGET)), "")
