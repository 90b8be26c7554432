"""The roles of the node tables' columns: id, name, positions, target and features."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np

from gnnviz.graphs.readers import words
from gnnviz.graphs.readers.cells import matches
from gnnviz.graphs.readers.columns import MOST_CATEGORIES, Column, column_of
from gnnviz.graphs.readers.nodes import id_column
from gnnviz.graphs.readers.records import LAYOUT
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.tables import Tables


def guess_node_roles(tables: Tables, chosen: Roles, roles: Roles) -> Roles:
    """``roles`` are the user's ``chosen`` ones over the file's own, with those of the edges filled in."""
    if tables.nodes is not None:
        roles = roles.over(Roles(id=id_column(tables, tables.nodes, roles), node_header=tables.nodes.header))

    coordinates: list[str] = []  # of every layout in the file, whichever is drawn

    def free() -> dict[str, Column]:
        taken = reserved(tables, roles) | {roles.name, roles.target, *(roles.positions or ()), *coordinates, *LAYOUT}
        return {name: column_of(tables, name, roles) for name in tables.node_columns if name not in taken}

    if chosen.positions != ():
        coordinates += _coordinates(free())
    if roles.positions is None:
        roles = replace(roles, positions=tuple(coordinates[:2]))
    if roles.name is None:
        roles = replace(roles, name=_name(free()))
    if roles.target is None:
        roles = replace(roles, target=_target({n: c for n, c in free().items() if n not in (chosen.features or ())}))
    if roles.target and roles.target_kind is None:
        roles = replace(roles, target_kind=target_kind(column_of(tables, roles.target, roles)))
    features = roles.features
    if features is None:
        usable = {name for name, column in free().items() if why_no_feature(column) is None}
        features = tuple(name for name, table in tables.owners.items() if name in usable or name in table.blocks)
    if roles.target != tables.declared.target or chosen.features is not None:
        features = tuple(name for name in features if name != roles.target)
    return replace(roles, features=features, id=roles.id or "")


def reserved(tables: Tables, roles: Roles) -> set[str]:
    """The columns that identify a node, its kind, its graph or its public splits."""
    names = {id_column(tables, table, roles) for table in tables.node_tables} | {roles.kind or ""}
    if tables.manifest:
        names |= {tables.manifest.graph, tables.manifest.graph_target, *tables.manifest.splits}
    return names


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
        if words.plain(name) in ("name", "title") and column.filled:
            return name
        if column.individual and (not column.numeric or (column.whole and column.table.delimiter is None)):
            return name
    texts = (c for c in columns.values() if not c.numeric and c.distinct >= max(5, 0.9 * len(c.table)))
    return next((c.name for c in texts if not c.id_like and not words.named([c.name], words.TARGET)), "")


def _target(columns: dict[str, Column]) -> str:
    """A column named as a target or as classes; else the likeliest categories; else a wide table's last column."""
    usable = {
        name: column
        for name, column in columns.items()
        if column.distinct > 1
        and not column.is_split
        and not column.id_like
        and (column.numeric or not column.individual)
    }
    classes = {name: column for name, column in usable.items() if target_kind(column) == "classes"}
    if named := [*words.named(usable, words.TARGET), *words.named(classes, words.CLASS | {"value"})]:
        return named[0]
    typed = [column for column in usable.values() if column.table.delimiter is not None]
    last = next((column for column in typed if column.name == list(column.table.columns)[-1]), None)
    if last and (not last.table.header or (not last.numeric and last.distinct <= last.filled / 2)):
        return last.name
    groups = [
        column
        for column in classes.values()
        if (column.coded or not column.numeric)
        and why_no_feature(column) is None
        and column.name != "side"
        and 2 * column.filled >= len(column.table)
        and column.distinct <= column.filled / 2
        and column.counts.max() <= 0.9 * column.filled
    ]
    if groups:
        return min(groups, key=lambda column: column.distinct).name
    if last and len(typed) > 3 and not any(words.stem(c.name) == words.stem(last.name) != "" for c in typed[:-1]):
        return last.name
    return ""


def target_kind(column: Column) -> Literal["classes", "numbers"]:
    if not column.numeric or column.coded:
        return "classes"
    if not column.whole:
        return "numbers"
    if words.named([column.name], words.CLASS | {"label", "labels"}):
        return "classes"
    known = column.values[np.isfinite(column.values)]
    consecutive = np.ptp(known) < 1.2 * column.distinct and known.min() in (-1, 0, 1)
    few = column.distinct <= 2 or (column.distinct <= 10 and column.distinct <= column.filled / 3)
    return (
        "classes"
        if few or (consecutive and column.distinct <= min(MOST_CATEGORIES, 0.75 * column.filled))
        else "numbers"
    )


def why_no_feature(column: Column) -> str | None:
    """Why a column is not a feature by default, as the end of "Left out of the features as ..."."""
    if column.is_split:
        return "a split"
    if not column.filled:
        return "empty"
    if column.id_like or (words.tokens(column.name)[-1:] == ["name"] and column.individual and column.numeric):
        return "ids"
    if _is_style(column):
        return "drawing style"
    if column.numeric and not column.coded:
        return None
    if column.individual or column.distinct > MOST_CATEGORIES or words.plain(column.name) == "name":
        return "names or free text"
    return "the same for every node" if column.distinct == 1 and column.filled == len(column.table) else None


def _is_style(column: Column) -> bool:
    if column.table.delimiter is not None:
        return False
    if column.name in words.GEPHI_STYLE:
        return words.GEPHI_STYLE.issubset(column.table.columns)
    return words.plain(column.name) in words.STYLE or bool(matches(column.cells, r"^#[0-9a-fA-F]{6}$").all())
