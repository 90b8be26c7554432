"""One order of nodes, and the row of each node in every node table."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gnnviz.exceptions import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.attributes import Categories
from gnnviz.graphs.graph import qualified_ids
from gnnviz.graphs.note import Note
from gnnviz.graphs.readers import limits, words
from gnnviz.graphs.readers.cells import array_text, empty, mask, matches, texts
from gnnviz.graphs.readers.edges import ends_of, typed_ends, without_point_zero
from gnnviz.graphs.readers.identity import node_keys
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.tables import Table, Tables
from gnnviz.phrases import listed


@dataclass(frozen=True, eq=False)
class Nodes:
    ids: pa.Array
    pairs: np.ndarray  # (2, edge rows): indices into ``ids``
    rows: dict[Table, np.ndarray]  # (nodes,) for each table: the node's row there, or −1
    kinds: Categories | None = None

    def numbers(self, table: Table, values: np.ndarray) -> np.ndarray:
        return np.append(values, np.nan)[self.rows[table]]

    def texts(self, table: Table, cells: pa.Array) -> np.ndarray:
        return np.append(cells.to_numpy(zero_copy_only=False), "")[self.rows[table]]

    def described_by(self, table: Table) -> np.ndarray:
        """(nodes,): whether the node is of a kind that the table is about."""
        if self.kinds is None:
            return np.ones(len(self.ids), dtype=bool)
        return np.isin(self.kinds.codes, self.kinds.codes[self.rows[table] >= 0])


def places(ids: pa.Array, among: pa.Array) -> np.ndarray:
    """Where each id first is among the others, or −1."""
    return pc.index_in(ids, among).fill_null(-1).to_numpy().astype(np.int64)


def _row_numbers(table: Table, ids: pa.Array) -> pa.Array:
    """From 0, unless the edges count from 1."""
    from_one = places(array_text(np.array([0, len(table)])), ids) >= 0
    return array_text(np.arange(len(table)) + int(from_one[1] and not from_one[0]))


def id_column(tables: Tables, table: Table, roles: Roles) -> str:
    """The column whose values are the ids in the edges, or "" if those are row numbers."""
    if roles.id in table.columns or (roles.id == "" and table is tables.nodes):
        return roles.id or ""
    if table.id is not None:
        return table.id
    key = ("id", table, roles.edge_source, roles.edge_target)
    if key not in tables.cache:
        ends = [name for name in table.columns if name in key[2:] and words.thing(name) and table.delimiter is not None]
        unique = [name for name in ends if len(pc.unique(table.columns[name])) == len(table)]
        tables.cache[key] = unique[0] if table.header and unique else _guess_id(table, typed_ends(tables, roles).ids)
    return tables.cache[key]


def _spelled_as(cells: pa.Array, linked: pa.Array) -> pa.Array:
    """A table's ids as the edges spell them, where they differ only in a trailing .0 or in how an accent is encoded."""
    (cells,) = without_point_zero([cells], linked)
    if pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        return cells
    unmatched = linked.filter(places(linked, cells) < 0)
    found = pc.index_in(pc.utf8_normalize(cells, "NFD"), pc.utf8_normalize(unmatched, "NFD"))
    return pc.if_else(pc.is_in(cells, linked), cells, pc.coalesce(unmatched.take(found), cells))


def _guess_id(table: Table, ids: pa.Array) -> str:
    def share(cells: pa.Array) -> float:
        return float(mask(pc.is_in(ids, _spelled_as(cells, ids))).sum() / max(1, min(len(ids), len(table))))

    named = sorted(filter(words.is_id, table.columns), key=lambda name: words.plain(name) not in words.ID)
    candidates = list(dict.fromkeys([*named, *list(table.columns)[:20], *list(table.columns)[-1:]]))
    shares = {
        name: share(table.columns[name])
        for name in candidates
        if name in named or len(pc.unique(table.columns[name])) >= 0.7 * len(table)
    }
    best = max(shares, key=shares.__getitem__, default="")
    if named and shares[named[0]] >= 0.8 * shares[best]:
        return named[0]
    if best and shares[best] >= 0.9:
        return best
    if not named and len(ids) and mask(pc.is_in(ids, _row_numbers(table, ids))).all():
        return ""
    return best if best and shares[best] else next(iter(candidates), "")


def _table_ids(tables: Tables, table: Table, roles: Roles, report: list[Note]) -> pa.Array:
    name = id_column(tables, table, roles)
    if not name:
        ids = _row_numbers(table, typed_ends(tables, roles).ids)
        if len(ids):
            report.append(notes.row_numbers(table.name, ids[0].as_py(), ids[-1].as_py()))
        return ids
    ids = table.columns[name]
    if table.delimiter is not None:
        ids = _spelled_as(ids, typed_ends(tables, roles).ids)
    if (blank := empty(ids)).any():
        raise GraphError(f"{table.where(blank.argmax())}: the node has no id in '{name}'. Give it one, or remove it.")
    return ids


def _check_repeats(table: Table, ids: pa.Array, report: list[Note]) -> None:
    first = places(ids, ids)
    if (repeated := first != np.arange(len(ids))).any():
        for heading, cells in table.columns.items():
            if (differs := mask(pc.not_equal(cells, cells.take(first)))).any() and heading != "unnamed":
                row = differs.argmax()
                raise GraphError(
                    f"{table.where(row)}: the id '{ids[row]}' is already at {table.unit} {table.lines[first[row]]}, "
                    f"with another '{heading}'. Keep one of the two, or choose another id column."
                )
        report.append(notes.repeated_nodes(repeated.sum(), table.where(repeated.argmax())))


def _near_match(unmatched: pa.Array, others: pa.Array) -> tuple[str, str, str] | None:
    """An id of each kind that would match if they were loosened, and what they differ in."""
    looser = {
        "letter case": pc.utf8_lower,
        "how an accent was typed": lambda ids: pc.utf8_normalize(ids, "NFD"),
        "leading zeros, which spreadsheets drop": lambda ids: pc.utf8_ltrim(ids, "0"),
        "a trailing .0": lambda ids: pc.replace_substring_regex(ids, r"\.0$", ""),
    }
    for cause, loosen in looser.items():
        if (found := places(loosen(unmatched), loosen(others))).max(initial=-1) >= 0:
            return unmatched[found.argmax()].as_py(), others[found.max()].as_py(), cause
    return None


def join(tables: Tables, roles: Roles, report: list[Note]) -> Nodes:
    """Nodes come in the order of the node tables, then of the edges; ids that are all numbers, in their own order."""
    ends = ends_of(tables, roles)
    own_ids = {table: _table_ids(tables, table, roles, report) for table in tables.node_tables}
    keys = node_keys(tables, roles, ends, own_ids)
    linked, listed_ids = keys.linked, keys.listed
    for table, own in listed_ids.items():
        _check_repeats(table, own, report)
    ids, place = linked, np.arange(len(linked))
    if listed_ids:
        ids = pc.unique(pa.concat_arrays([*listed_ids.values(), linked]))
        place = places(linked, ids)
    elif matches(ends.ids, r"^[0-9]{1,18}$").all():
        by_kind = [] if ends.kinds is None else [ends.kinds.dictionary_encode().indices.to_numpy()]
        order = np.lexsort([ends.ids.cast(pa.int64()).to_numpy(), *by_kind])
        ids, place[order] = linked.take(order), np.arange(len(linked))
    limits.check(tables.edges.name, len(ids), "nodes")
    if not len(ids):
        raise GraphError(f"{tables.edges.name} has no edges and no nodes. Add a line for each edge, such as 'a,b'.")
    rows = {table: places(ids, own) for table, own in listed_ids.items()}
    kinds, typed = keys.described(ids)
    shown = ids if kinds is None else texts(qualified_ids(kinds, typed.to_numpy(zero_copy_only=False)))
    nodes = Nodes(shown, place[ends.pairs], rows, kinds)
    for table, own in listed_ids.items():
        absent = ids.filter((rows[table] < 0) & nodes.described_by(table))
        if len(linked) and len(own) and (places(linked, own) < 0).all():
            raise GraphError(
                f"No id in {table.name} ({listed(own[:3].to_pylist())}) is in the edges "
                f"({listed(linked[:3].to_pylist())}).{notes.near_match(_near_match(linked, own))} "
                "Correct them, or choose another id column."
            )
        if len(absent):
            report.append(notes.missing_rows(table.name, len(absent), absent[:3].to_pylist(), _near_match(absent, own)))
    if listed_ids and len(lone := ids.filter(places(ids, linked) < 0)):
        report.append(notes.isolated_nodes(len(lone), lone[:3].to_pylist()))
    return nodes
