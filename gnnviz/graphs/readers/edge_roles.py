"""The roles of an edge table's other columns: time, type, weight, target, split and features, and the edges' direction."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from gnnviz.graphs import notes
from gnnviz.graphs.note import Note
from gnnviz.graphs.readers import times, words
from gnnviz.graphs.readers.cells import matches, numbers
from gnnviz.graphs.readers.columns import MOST_CATEGORIES, Column, table_decimal, why_no_feature
from gnnviz.graphs.readers.edges import ends_of
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.tables import Table, Tables
from gnnviz.graphs.readers.target_roles import siblings

_SAMPLE = 5_000
_DIRECTION = r"(?i)^(un)?directed$"


def guess_edge_roles(tables: Tables, roles: Roles) -> Roles:
    """``roles`` has the ends already. Each column takes the first role that fits it, judged by its first rows."""
    table, decimal = tables.edges, table_decimal(tables, tables.edges, roles)
    sample = replace(
        table, columns={name: cells[:_SAMPLE] for name, cells in table.columns.items()}, lines=table.lines[:_SAMPLE]
    )
    text = tables.manifest.edges.text if tables.manifest and tables.manifest.edges else ()
    columns = {
        name: Column(name, sample, decimal, False, name in text)
        for name in unassigned(tables, roles)
        if name in table.columns
    }

    def free() -> dict[str, Column]:
        left = set(unassigned(tables, roles))
        return {name: column for name, column in columns.items() if name in left and column.filled}

    if roles.edge_split is None:
        roles = replace(roles, edge_split=next((name for name, column in free().items() if column.is_split), ""))
    if roles.time is None:
        roles = replace(roles, time=_time(free(), table, roles))
    if roles.edge_labels is None:
        roles = replace(roles, edge_labels=_labels(free()))
    if len(labels := roles.edge_labels or ()) == 1 and labels != tables.declared.edge_labels:
        first = Column(labels[0], sample, decimal, False, False)
        group = siblings(first, {first.name: first} | free())
        roles = replace(roles, edge_labels=tuple(column.name for column in group))
    if roles.edge_type is None:
        roles = replace(roles, edge_type=_type(free(), table, roles))
    if roles.weight is None:
        roles = replace(roles, weight=_weight(free(), table))
    if roles.edge_features is None:
        usable = [name for name, column in free().items() if _is_feature(column)]
        roles = replace(roles, edge_features=(*usable, *table.blocks))
    if roles.directed is None:
        stated = stated_direction(table)
        roles = replace(roles, directed=guess_direction(tables, roles)[0] if stated is None else stated)
    return roles


def unassigned(tables: Tables, roles: Roles) -> list[str]:
    """The edge table's columns that have no role."""
    taken = {roles.edge_source, roles.edge_target, roles.weight, roles.edge_type, roles.time, roles.edge_split}
    taken.update(roles.end_kinds or (), roles.edge_labels or (), roles.edge_features or ())
    if tables.manifest and tables.manifest.edges:
        taken.update(tables.manifest.edges.columns or ())
    return [name for name in tables.edges.names if name not in taken and not _states_direction(tables.edges, name)]


def _time(columns: dict[str, Column], table: Table, roles: Roles) -> str:
    measures = words.named(columns, words.WEIGHT | words.MEASURE)
    columns = {
        name: column for name, column in columns.items() if name not in measures and not words.is_identifier(name)
    }
    named = words.named(columns, words.TIME) if table.header else []
    dated = [name for name in dict.fromkeys([*named, *columns]) if times.look_like_times(columns[name].cells)]
    counted = [name for name in named if columns[name].numeric and not columns[name].bad.any()]
    if not table.header and roles.edge_source != (leading := next(iter(table.columns))) and leading in columns:
        counted += [leading] * bool((np.diff(columns[leading].values) >= 0).all())  # as in logs of contacts
    return next(iter([*dated, *counted]), "")


def _labels(columns: dict[str, Column]) -> tuple[str, ...]:
    """A column that is named as an outcome. A 'label' of text names the edge's type, as drawing programs use it."""
    for name in words.named(columns, words.OUTCOME | (words.TARGET - {"target"})):
        column = columns[name]
        caption = not column.numeric and words.plain(name) in ("label", "labels")
        if column.table.header and not caption and 1 < column.distinct <= min(20, column.filled / 2):
            return (name,)
    return ()


def _type(columns: dict[str, Column], table: Table, roles: Roles) -> str:
    kinds = {name: c for name, c in columns.items() if (c.whole or not c.numeric) and not words.is_id(name)}
    named = [name for name in words.named(columns, words.EDGE_TYPE) if columns[name].whole or not columns[name].numeric]
    between = _between_ends(table, roles)
    numbered = roles.edge_split or not table.header  # triples whose relations may be numbers
    for name in [*named, *(name for name in between if name in kinds and (numbered or not kinds[name].numeric))]:
        column = columns[name]
        several = len(pc.unique(table.columns[name])) > 1
        if several and (words.plain(name) != "label" or not column.individual):
            return name
    categories = [
        name for name, c in kinds.items() if not c.numeric and 1 < c.distinct <= min(MOST_CATEGORIES, c.filled / 2)
    ]
    return categories[0] if len(categories) == 1 and table.delimiter is not None else ""


def _between_ends(table: Table, roles: Roles) -> list[str]:
    """The one column that stands between the ends, as a triple's relation does. Without a header, more may follow."""
    names = [name for name in table.columns if name != roles.edge_split]
    first, last = sorted(names.index(end or "") for end in (roles.edge_source, roles.edge_target))
    return names[first + 1 : last] if (first, last) == (0, 2) and (len(names) == 3 or not table.header) else []


def _weight(columns: dict[str, Column], table: Table) -> str:
    named = words.named(columns, words.WEIGHT)
    if certain := [name for name in named if words.tokens(name)[0] == "weight"]:
        return certain[0]  # even if a cell is no number: that is a fault to report, not a reason to pass it over
    if not table.header:
        named = list(columns)[:1]
    elif table.delimiter is not None and len(columns) == 1 and not named:
        unlike = words.named(columns, words.TIME | words.EDGE_TYPE | words.TARGET | words.CODE | words.ROW)
        named = [name for name in columns if not words.is_identifier(name) and name not in unlike]
    return next(
        (name for name in named if np.isfinite(columns[name].values).sum() >= max(1, columns[name].bad.sum())), ""
    )


def _is_feature(column: Column) -> bool:
    described = words.is_identifier(column.name) or words.plain(column.name) in words.ROW | words.EDGE_STYLE
    if described or column.distinct < 2 or times.look_like_times(column.cells) or why_no_feature(column):
        return False
    return column.numeric or (column.distinct <= MOST_CATEGORIES and not column.individual)


def _states_direction(table: Table, name: str) -> bool:
    """Whether this is Gephi's Type column, or the arrows of 'a -> b'."""
    cells = table.columns.get(name)
    if cells is None or not len(cells):
        return False
    if not table.header:
        return bool(matches(cells[:_SAMPLE], r"^<?[-=]+>?$").all())
    if words.plain(name) not in ("type", "direction") or not matches(cells[:1], _DIRECTION).all():
        return False
    return bool(matches(pc.unique(cells), _DIRECTION).all())


def stated_direction(table: Table) -> bool | None:
    for name, cells in table.columns.items():
        if _states_direction(table, name) and (table.header or cells[0].as_py() == "->"):
            return not table.header or bool(matches(pc.unique(cells), r"(?i)^directed$").any())
    return None


def guess_direction(tables: Tables, roles: Roles) -> tuple[bool, Note]:
    """An undirected graph is written with each edge once, or with each edge both ways. Anything else is directed.

    So are triples, and edges listed once whose ends are named for a direction, as citing and cited are.
    """
    key = (
        "direction",
        roles.edge_source,
        roles.edge_target,
        roles.two_kinds,
        roles.end_kinds,
        roles.weight,
        roles.edge_type,
        roles.decimal,
    )
    if key not in tables.cache:
        mutual, edges, unequal = _mutual_edges(tables, roles)
        ends, directed = [roles.edge_source or "", roles.edge_target or ""], 0 < mutual < edges or unequal
        triples = roles.edge_type in _between_ends(tables.edges, roles) or bool(roles.edge_type and roles.end_kinds)
        implied = not mutual and (triples or (not roles.two_kinds and bool(words.named(ends, words.ONE_WAY))))
        reason = notes.implied_direction(ends) if implied else notes.direction(directed, mutual, edges)
        tables.cache[key] = directed or implied, reason
    return tables.cache[key]


def _mutual_edges(tables: Tables, roles: Roles) -> tuple[int, int, bool]:
    """How many distinct edges have their reverse, how many there are, and if all have it, whether weights differ."""
    ends = ends_of(tables, roles)
    source, target = ends.pairs
    # The lowest bit is the direction, so that an edge and its reverse sort next to each other.
    keys = (np.minimum(source, target) * len(ends.ids) + np.maximum(source, target)) * 2 + (source > target)
    if roles.edge_type:
        types = tables.edges.columns[roles.edge_type].dictionary_encode().indices.to_numpy().astype(np.int64)
        keys += 2 * len(ends.ids) ** 2 * types
    ordered = np.sort(keys[source != target])
    distinct = ordered[np.diff(ordered, prepend=-1) != 0]
    mutual = 2 * int(np.count_nonzero(np.diff(distinct // 2) == 0))
    if not (mutual == len(distinct) > 0 and roles.weight):
        return mutual, len(distinct), False
    values, _ = numbers(tables.edges.columns[roles.weight], table_decimal(tables, tables.edges, roles))
    totals = np.bincount(
        np.searchsorted(distinct, keys[source != target]), np.nan_to_num(values[source != target], nan=1)
    )
    return mutual, len(distinct), not np.allclose(totals[::2], totals[1::2], rtol=1e-12, atol=0)
