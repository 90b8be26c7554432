"""The edge table's ends as ids, and its weights."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gnnviz.exceptions import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.note import Note
from gnnviz.graphs.readers import limits, words
from gnnviz.graphs.readers.cells import NO_NUMBER, empty, look_alike, mask, matches, numbers, texts
from gnnviz.graphs.readers.columns import table_decimal
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.tables import Table, Tables

_WHOLE_FLOAT = r"^-?[0-9]+\.0$"


@dataclass(frozen=True, eq=False)
class Ends:
    ids: pa.Array  # each node once, in order of appearance, by its id as typed
    pairs: np.ndarray  # (2, rows): indices into ``ids``
    kinds: pa.Array | None = None  # of each node; two kinds may then share an id


def without_point_zero(columns: list[pa.Array], others: pa.Array | None = None) -> list[pa.Array]:
    """Columns of ids, with 101 for 101.0 where a whole column is so, as pandas leaves one that once had a gap.

    Nothing changes if a column, or the ``others`` that they are to match, has such ids among different ones.
    """
    floats = [
        bool(len(cells) and matches(cells[:1], _WHOLE_FLOAT).all() and matches(cells, _WHOLE_FLOAT).all())
        for cells in columns
    ]
    rest = [cells for cells, whole in zip(columns, floats, strict=True) if not whole] + (
        [] if others is None else [others]
    )
    if not any(floats) or any(matches(cells, _WHOLE_FLOAT).any() for cells in rest):
        return columns
    return [
        pc.utf8_slice_codeunits(cells, 0, -2) if whole else cells for cells, whole in zip(columns, floats, strict=True)
    ]


def typed_ends(tables: Tables, roles: Roles) -> Ends:
    """The ends as one kind of node."""
    key = ("ends", roles.edge_source, roles.edge_target)
    if key not in tables.cache:
        columns = [tables.edges.columns[name or ""] for name in key[1:]]
        encoded = _interleaved(columns if tables.edges.delimiter is None else without_point_zero(columns))
        limits.check(tables.edges.name, len(encoded.dictionary), "nodes")
        tables.cache[key] = Ends(encoded.dictionary, encoded.indices.to_numpy().astype(np.int64).reshape(-1, 2).T)
    return tables.cache[key]


def _interleaved(columns: list[pa.Array]) -> pa.DictionaryArray:
    rows = len(columns[0])
    return pa.concat_arrays(columns).take(np.arange(2 * rows).reshape(2, rows).T.ravel()).dictionary_encode()


def kind_names(table: Table, roles: Roles) -> tuple[str, str]:
    """What the sources and the targets are called, as two kinds: 'user' and 'movie' for userId and movieId."""
    source, target = roles.edge_source or "", roles.edge_target or ""
    things = words.thing(source), words.thing(target)
    return (
        things if all(things) and things[0] != things[1] else (source, target) if table.header else ("source", "target")
    )


def ends_of(tables: Tables, roles: Roles) -> Ends:
    """The ends with their kinds, if the edges give them any."""
    ends, key = typed_ends(tables, roles), ("kinds", roles.edge_source, roles.edge_target, roles.end_kinds)
    if not (roles.two_kinds or roles.end_kinds):
        return ends
    if key not in tables.cache:
        if roles.end_kinds:
            encoded = _interleaved([tables.edges.columns[name] for name in roles.end_kinds])
            names, codes = encoded.dictionary, encoded.indices.to_numpy()
        else:
            names, codes = texts(kind_names(tables.edges, roles)), np.tile([0, 1], len(tables.edges))
        nodes = pa.array(ends.pairs.T.ravel() * len(names) + codes).dictionary_encode()
        own, kind = np.divmod(nodes.dictionary.to_numpy(), max(1, len(names)))
        pairs = nodes.indices.to_numpy().astype(np.int64).reshape(-1, 2).T
        tables.cache[key] = Ends(ends.ids.take(own), pairs, names.take(kind))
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


def weights_of(tables: Tables, roles: Roles, report: list[Note]) -> np.ndarray | None:
    """With NaN for a blank."""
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
    if (negative := values < 0).any():
        row, handling = negative.argmax(), roles.negative_weights
        report.append(notes.negative_weights(negative.sum(), values[row], table.where(row), handling))
        return None if handling == "ignore" else np.abs(values) if handling == "absolute" else values
    return values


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
