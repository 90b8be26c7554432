"""The edge table: its ends, direction and weights."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gnnviz.errors import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.note import Note
from gnnviz.graphs.readers import limits, words
from gnnviz.graphs.readers.cells import NO_NUMBER, empty, look_alike, mask, matches, numbers, texts
from gnnviz.graphs.readers.columns import table_decimal
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.tables import Table, Tables


@dataclass(frozen=True, eq=False)
class Ends:
    ids: pa.Array  # each id once, in order of appearance
    pairs: np.ndarray  # (2, rows): indices into ``ids``


def ends_of(tables: Tables, roles: Roles) -> Ends:
    key = ("ends", roles.edge_source, roles.edge_target)
    if key not in tables.cache:
        rows = len(tables.edges)
        both = pa.concat_arrays([tables.edges.columns[name or ""] for name in key[1:]])
        encoded = both.take(np.arange(2 * rows).reshape(2, rows).T.ravel()).dictionary_encode()
        limits.check(tables.edges.name, len(encoded.dictionary), "nodes")
        tables.cache[key] = Ends(encoded.dictionary, encoded.indices.to_numpy().astype(np.int64).reshape(rows, 2).T)
    return tables.cache[key]


def check_ends(tables: Tables, ends: Ends) -> None:
    table = tables.edges
    if (blank := empty(ends.ids)).any():
        row = blank[ends.pairs].any(axis=0).argmax()
        raise GraphError(
            f"{table.where(row)}: the edge needs both a source and a target. Fill in the missing one or remove it; "
            "a node without edges belongs in a node table."
        )
    if table.delimiter and (broken := mask(pc.match_substring(ends.ids, "\n"))).any():
        row = broken[ends.pairs].any(axis=0).argmax()
        raise GraphError(f'{table.where(row)}: an id runs over several lines. Close or remove its quote (").')


def guess_ends(table: Table, roles: Roles) -> tuple[str, str]:
    names = [name for name in table.columns if name not in (roles.weight, roles.edge_source, roles.edge_target)]
    names = [name for name in names if name.lower() != "weight" and (name != "unnamed" or len(table.columns) == 2)]
    if len(names) > 2 and table.header and words.is_id(names[0]) and not words.is_id(names[1]):
        own_ids = len(pc.unique(table.columns[names[0]])) == len(table) and words.plain(names[0]) in ("id", "edgeid")
        names = names[own_ids:]
    if not table.header and len(names) > 2 and _is_relation(*(table.columns[name][:1_000] for name in names[:3])):
        del names[1]
    found = words.end_columns(table.columns) or (words.twin_columns(names) if table.header else None) or ()
    choices = list(dict.fromkeys([*(name for name in found if name in names), *names]))
    if len(choices) < (not roles.edge_source) + (not roles.edge_target):
        raise GraphError(f"{table.name} needs two columns for the ends of its edges. Choose a source and a target.")
    source = roles.edge_source or choices.pop(0)
    return source, roles.edge_target or choices.pop(0)


def _is_relation(first: pa.Array, middle: pa.Array, last: pa.Array) -> bool:
    """Whether the middle column says how the other two are linked, as in 'a -> b' and 'a cites b'."""
    if matches(middle, r"^<?[-=]+>?$").all():
        return True
    shared = mask(pc.is_in(last, first)).any() and not mask(pc.is_in(middle, first)).any()
    return bool(shared and numbers(middle)[1].all() and len(pc.unique(middle)) <= len(middle) / 2)


def guess_weight(tables: Tables, roles: Roles) -> str:
    table = tables.edges
    others = [name for name in table.columns if name not in (roles.edge_source, roles.edge_target)]
    named = words.named(others, words.WEIGHT)
    if certain := [name for name in named if words.tokens(name)[0] == "weight"]:
        return certain[0]  # even if a cell is no number: that is a fault to report, not a reason to pass it over
    if not table.header:
        named = others[:1]
    elif table.delimiter is not None and len(others) == 1 and not words.is_id(others[0]):
        dated = {"time", "timestamp", "date", "year", "type", "label", "class"}.intersection(words.tokens(others[0]))
        named = [] if dated else others
    for name in named:
        values, bad = numbers(table.columns[name][:1_000], table_decimal(tables, table, roles))
        timestamps = not table.header and (values > 5e8).all()
        if np.isfinite(values).sum() >= max(1, bad.sum()) and not timestamps:
            return name
    return ""


def stated_direction(table: Table) -> bool | None:
    """What Gephi's Type column says, or the arrows of 'a -> b'."""
    for name, cells in table.columns.items():
        if not table.header and len(cells) and cells[0].as_py() == "->":
            return True
        if words.plain(name) in ("type", "direction") and len(cells):
            kinds = set(pc.unique(pc.utf8_lower(cells)).to_pylist())
            if kinds <= {"directed", "undirected"}:
                return "directed" in kinds
    return None


def guess_direction(tables: Tables, roles: Roles) -> tuple[bool, Note]:
    """An undirected graph is written with each edge once, or with each edge both ways. Anything else is directed."""
    key = ("direction", roles.edge_source, roles.edge_target, roles.weight, roles.decimal)
    if key in tables.cache:
        return tables.cache[key]
    ends = ends_of(tables, roles)
    source, target = ends.pairs
    # The lowest bit is the direction, so that an edge and its reverse sort next to each other.
    keys = (np.minimum(source, target) * len(ends.ids) + np.maximum(source, target)) * 2 + (source > target)
    ordered = np.sort(keys[source != target])
    distinct = ordered[np.diff(ordered, prepend=-1) != 0]
    mutual = 2 * int(np.count_nonzero(np.diff(distinct // 2) == 0))
    directed = 0 < mutual < len(distinct)
    if mutual == len(distinct) > 0 and roles.weight:
        values, _ = numbers(tables.edges.columns[roles.weight], table_decimal(tables, tables.edges, roles))
        _, first = np.unique(keys[source != target], return_index=True)
        there, back = values[source != target][first].reshape(-1, 2).T
        directed = not np.array_equal(there, back, equal_nan=True)
    tables.cache[key] = directed, notes.direction(directed, mutual, len(distinct))
    return tables.cache[key]


def weights_of(tables: Tables, roles: Roles, report: list[Note]) -> np.ndarray | None:
    table = tables.edges
    if not roles.weight:
        return None
    cells = table.columns[roles.weight]
    values, bad = numbers(cells, table_decimal(tables, table, roles))
    if bad.any():
        raise GraphError(
            f"{table.where(bad.argmax())}: the weight '{cells[bad.argmax()]}' is not a finite number. "
            "Correct it, or choose another column or none for the weights."
        )
    if (blank := np.isnan(values)).any():
        report.append(notes.blank_weights(blank.sum(), table.where(blank.argmax())))
        values[blank] = 1
    if (negative := values < 0).any():
        row, handling = negative.argmax(), roles.negative_weights
        report.append(notes.negative_weights(negative.sum(), values[row], table.where(row), handling))
        return None if handling == "ignore" else np.abs(values) if handling == "absolute" else values
    return values


def merge_notes(table: Table, pairs: np.ndarray, weights: np.ndarray | None, directed: bool, kept: int) -> list[Note]:
    """What became of the rows that repeat an edge, given that ``kept`` edges are left."""
    report = []
    source, target = pairs
    if kept < len(source):
        report.append(notes.repeated_edges(len(source) - kept, kept, directed))
    if kept < len(source) and weights is not None:
        low, high = pairs if directed else (np.minimum(source, target), np.maximum(source, target))
        _, first, group = np.unique(low * (pairs.max() + 1) + high, return_index=True, return_inverse=True)
        if (differs := weights != weights[first][group]).any():
            report.append(notes.repeated_weights(differs.sum(), table.where(differs.argmax())))
    if loops := len(np.unique(source[source == target])):
        report.append(notes.self_loops(loops))
    return report


def spelling_notes(ids: pa.Array) -> list[Note]:
    """Point out the ids that may not be meant as they stand, since all are taken as typed."""
    report = []
    if pair := look_alike(ids):
        report.append(notes.similar_ids(pair))
    if len(blank := ids.filter(pc.is_in(pc.utf8_lower(ids), texts(list(NO_NUMBER))))):
        report.append(notes.blank_like_id(blank[0].as_py()))
    if len(rounded := ids.filter(matches(ids, r"^[0-9][.,][0-9]+E\+[0-9]+$"))):
        report.append(notes.rounded_ids(rounded[0].as_py()))
    return report
