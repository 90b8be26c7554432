"""What joins a node table's row to a node of the edges: its id, and its kind too where kinds share ids."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gnnviz.exceptions import GraphError
from gnnviz.graphs.attributes import Categories
from gnnviz.graphs.readers import kinds, words
from gnnviz.graphs.readers.cells import empty, mask, texts
from gnnviz.graphs.readers.edges import Ends
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.tables import Table, Tables, own_heading
from gnnviz.phrases import listed

_OTHER = "other"  # the kind of a node that nothing gives one


@dataclass(frozen=True, eq=False)
class Keys:
    """Text that is equal for the same node: of the nodes that the edges link, and of each node table's rows."""

    linked: pa.Array
    listed: dict[Table, pa.Array]
    known: tuple[tuple[pa.Array, pa.Array, pa.Array], ...] = ()  # some keys, with their kinds and their ids as typed

    def described(self, keys: pa.Array) -> tuple[Categories | None, pa.Array]:
        """The kinds of these nodes, in order of appearance, and their ids as typed."""
        if not self.known:
            return None, keys
        among, kinds, ids = (pa.concat_arrays(list(part)) for part in zip(*self.known, strict=True))
        rows = pc.index_in(keys, among)
        found = kinds.take(rows).fill_null("")
        encoded = pc.if_else(empty(found), _OTHER, found).dictionary_encode()
        return Categories(encoded.indices.to_numpy(), encoded.dictionary.to_pylist()), pc.coalesce(ids.take(rows), keys)


def node_keys(tables: Tables, roles: Roles, ends: Ends, ids: dict[Table, pa.Array]) -> Keys:
    """``ids`` are each node table's, as typed."""
    of_rows = {table: _kinds_of_rows(table, own, roles, ends) for table, own in ids.items()}
    if ends.kinds is None and not roles.kind and _about_different_things(ids):
        of_rows = {table: _repeated(table.kind or kinds.file_stem(table), len(table)) for table in ids}
    stated = {table: found for table, found in of_rows.items() if found is not None}
    if ends.kinds is None:
        return Keys(ends.ids, ids, tuple((ids[table], found, ids[table]) for table, found in stated.items()))
    shared = len(pc.unique(ends.ids)) < len(ends.ids)
    if len(stated) < len(ids) and not shared:  # an id says enough, so one table may hold every kind
        return Keys(
            ends.ids, ids, ((ends.ids, ends.kinds, ends.ids), *((ids[t], found, ids[t]) for t, found in stated.items()))
        )
    if unclear := [table for table in ids if table not in stated]:
        raise GraphError(
            f"{unclear[0].name} could be about any kind of node ({listed(pc.unique(ends.kinds).to_pylist())}), since "
            f"they share ids. Name its id column as the edges do, such as '{roles.edge_source}' or '{roles.edge_target}'."
        )
    known = [
        (pc.binary_join_element_wise(of, own, ":"), of, own)
        for of, own in [(ends.kinds, ends.ids), *((stated[t], ids[t]) for t in ids)]
    ]
    return Keys(known[0][0], {table: keys for table, (keys, _, _) in zip(ids, known[1:], strict=True)}, tuple(known))


def _repeated(kind: str, rows: int) -> pa.Array:
    return texts([kind]).take(np.zeros(rows, dtype=np.int64))


def _kinds_of_rows(table: Table, ids: pa.Array, roles: Roles, ends: Ends) -> pa.Array | None:
    """By the table's own column, by its name, or by the one kind in the edges whose ids it lists."""
    if roles.kind in table.columns:
        return table.columns[roles.kind]
    if table.kind or ends.kinds is None:
        return _repeated(table.kind, len(table)) if table.kind else None
    names = pc.unique(ends.kinds).to_pylist()
    fitting = [name for name in names if name in table.columns or words.thing(name) == kinds.thing_of(table) != ""]
    if len(fitting) != 1:
        pools = {name: ends.ids.filter(pc.equal(ends.kinds, name)) for name in names}
        common = {name: int(mask(pc.is_in(pool, ids)).sum()) for name, pool in pools.items()}
        # A table of the more numerous kind lists the other's ids too, and many besides.
        fitting = [name for name, pool in pools.items() if common[name] >= 0.9 * max(len(pool), *common.values())]
        if len(pc.unique(ends.ids)) == len(ends.ids):
            fitting = [name for name in names if common[name]]
    return _repeated(fitting[0], len(table)) if len(fitting) == 1 else None


def _about_different_things(ids: dict[Table, pa.Array]) -> bool:
    """Whether several node tables have no node in common, and other columns: one of users, say, and one of products."""
    written = [table for table in ids if table.delimiter is not None and table.header]
    if not 1 < len(written) == len(ids) == len({kinds.file_stem(table) for table in ids}):
        return False
    headings = {frozenset(map(own_heading, table.names)) for table in ids}
    return len(headings) > 1 and not any(mask(pc.is_in(a, b)).any() for a, b in combinations(ids.values(), 2))
