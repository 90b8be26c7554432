"""Kinds of node: whether the two ends of the edges are different things, such as users and films, and what each is called."""

from __future__ import annotations

from pathlib import PurePath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gnnviz.graphs.readers import words
from gnnviz.graphs.readers.cells import empty, mask, matches
from gnnviz.graphs.readers.edges import typed_ends
from gnnviz.graphs.readers.questions import Question, Reading
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.tables import Table, Tables

_UNLIKELY = 5  # that none is seen of so many expected has a chance below 1%


def guess_two_kinds(tables: Tables, roles: Roles) -> bool:
    """Asks where the ends share ids, and neither their names nor the edges show whether those are the same nodes."""
    ends = typed_ends(tables, roles)
    sides = [np.bincount(side, minlength=len(ends.ids)) for side in ends.pairs]
    common, fewest = np.count_nonzero(sides[0] * sides[1]), min(map(np.count_nonzero, sides))
    first, second = (words.thing(name or "") * tables.edges.header for name in (roles.edge_source, roles.edge_target))
    peers = words.end_columns([roles.edge_source or "", roles.edge_target or ""]) or {first, second} & words.PEERS
    differ = bool(first and second and first != second and not {first, second} & words.PEERS)
    known = differ and any(first in group and second in words.THINGS - group for group in words.THING_GROUPS)
    if not common:
        return differ and (known or (len(tables.edges) >= 20 and not peers))
    counting = bool(matches(ends.ids, r"^[0-9]{1,9}$").all())
    if not counting and common > 0.05 * fewest:  # names and long codes don't coincide by chance
        return False
    if known or (differ and _tables_of_both(tables, first, second)):
        return True
    numbers = ends.ids.cast(pa.int64()).to_numpy() if counting else None
    suspect = differ or (numbers is not None and _counted_apart(numbers, sides))
    if not suspect or _one_table_of_all(tables, ends.ids) or _act_as_one_kind(ends.pairs, sides, numbers):
        return False
    names, shared = (roles.edge_source, roles.edge_target), ends.ids[int(np.argmax(sides[0] * sides[1] > 0))]
    raise Question(
        f"The id '{shared}' is in both '{names[0]}' and '{names[1]}' of {tables.edges.name}. Is it the same node?",
        [
            Reading(f"two kinds of node ({len(ends.ids) + common:,} nodes)", Roles(two_kinds=True)),
            Reading(f"one kind ({len(ends.ids):,} nodes)", Roles(two_kinds=False)),
        ],
    )


def _counted_apart(numbers: np.ndarray, sides: list[np.ndarray]) -> bool:
    """Whether an end counts from the start with no gaps, and one end goes much further than the other."""
    nearer, further = pools = sorted((numbers[side > 0] for side in sides), key=np.max)
    whole = any(pool.min() <= 1 and len(pool) >= 0.98 * (np.ptp(pool) + 1) for pool in pools)
    return whole and min(map(len, pools)) >= 10 and further.max() >= 1.25 * nearer.max()


def _act_as_one_kind(pairs: np.ndarray, sides: list[np.ndarray], numbers: np.ndarray | None) -> bool:
    """Whether the edges show a pattern that ids from two separate lists could only have by luck.

    That is no loops where chance would give several or the ends share nearly all ids, many mutual edges, or one end's
    number always the higher.
    """
    (source, target), count = pairs, len(sides[0])
    by_chance = float(sides[0] @ sides[1]) / len(source)  # loops; chance gives its square in mutual edges
    loops = source == target
    same_pool = np.count_nonzero(sides[0] * sides[1]) >= 0.8 * count
    if not loops.any() and (by_chance >= _UNLIKELY or same_pool):
        return True
    keys = np.unique((source * count + target)[~loops])
    if np.isin(keys % count * count + keys // count, keys).sum() > 2 * by_chance**2 + _UNLIKELY:
        return True
    if numbers is None:
        return False
    rising, falling = numbers[source] < numbers[target], numbers[source] > numbers[target]
    return len(source) >= 10 and not (rising.any() and falling.any())


def _tables_of_both(tables: Tables, *things: str) -> bool:
    return set(things) <= {thing_of(table) for table in tables.node_tables}


def _one_table_of_all(tables: Tables, ids: pa.Array) -> bool:
    """Whether a node table that is about neither end in particular lists all the ids."""
    columns = [
        cells for table in tables.node_tables if not thing_of(table) for cells in list(table.columns.values())[:3]
    ]
    return len(tables.node_tables) == 1 and any(mask(pc.is_in(ids, cells)).all() for cells in columns)


def thing_of(table: Table) -> str:
    """What a node table is about, by its id column or else its file's name: 'movie' for movieId or movies.csv."""
    named = (words.thing(name) for name in list(table.columns)[:3] if table.header and words.is_identifier(name))
    return next(filter(None, named), "") or words.thing(file_stem(table))


def file_stem(table: Table) -> str:
    """The name of its file or its sheet, without an ending."""
    return (
        table.name.rpartition("sheet '")[2].rstrip("'")
        if "sheet '" in table.name
        else PurePath(table.name).name.partition(".")[0]
    )


def guess_end_kinds(table: Table, roles: Roles) -> tuple[str, ...]:
    """The columns that give each end's kind, such as x_type and y_type beside x_id and y_id."""
    found = []
    for end in (roles.edge_source or "", roles.edge_target or ""):
        prefix = [token for token in words.tokens(end) if token not in words.IDENTIFIER | {"name"}]
        for name, cells in table.columns.items():
            rest = [token for token in words.tokens(name) if token not in words.KIND]
            if prefix and rest == prefix != words.tokens(name) and not empty(cells).any():
                found.append(name)
                break
    if len(found) < 2:
        return ()
    return tuple(found) if 1 < len(pc.unique(pa.concat_arrays([table.columns[name] for name in found]))) <= 50 else ()


def guess_kind_column(tables: Tables, roles: Roles) -> str:
    """Where the edges give their ends' kinds, the node column that does too. Elsewhere a 'type' is a class to predict."""
    names = ("nodetype", "nodekind", *words.KIND)
    return next((name for name in tables.node_columns if words.plain(name) in names), "") if roles.end_kinds else ""
