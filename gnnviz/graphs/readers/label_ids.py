"""Whether a node table means a graph file's ids or its labels. In GML and Pajek the ids often only count the nodes."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gnnviz.exceptions import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.readers import words
from gnnviz.graphs.readers.cells import empty
from gnnviz.graphs.readers.nodes import places
from gnnviz.graphs.readers.questions import Question, Reading
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.tables import Table, Tables


def with_labels_as_ids(tables: Tables, roles: Roles) -> Tables:
    """The graph under its labels, if the next node table is about those. Asks where both fit and differ."""
    own, heading = tables.nodes, _label_column(tables)
    if own is None or not heading:
        if roles.join_on == "label":
            raise GraphError(f"The nodes of {tables.edges.name} don't each have a label of their own. Join on the id.")
        return tables
    ids, labels = own.columns["id"], own.columns[heading]
    if (roles.join_on or _guess(tables, ids, labels)) == "id":
        return tables
    ends = {end: tables.edges.columns[end] for end in ("source", "target")}
    renamed = {end: pc.coalesce(labels.take(pc.index_in(cells, ids)), cells) for end, cells in ends.items()}
    columns = {name: labels if name == "id" else cells for name, cells in own.columns.items() if name != heading}
    return replace(
        tables,
        edges=replace(tables.edges, columns=tables.edges.columns | renamed),
        node_tables=(replace(own, columns=columns), *tables.node_tables[1:]),
        notes=(*tables.notes, notes.labels_as_ids(own.name)),
    )


def _label_column(tables: Tables) -> str:
    own = tables.nodes
    if own is None or tables.format not in ("GML", "Pajek", "GEXF", "GraphML", "JSON") or own.name != tables.edges.name:
        return ""
    if tables.manifest and tables.manifest.own:
        return ""
    named = ((name, cells) for name, cells in own.columns.items() if name.lower() in ("label", "name"))
    return next((name for name, cells in named if len(pc.unique(cells)) == len(own) and not empty(cells).any()), "")


def _guess(tables: Tables, ids: pa.Array, labels: pa.Array) -> str:
    table = next((table for table in tables.node_tables[1:] if table.columns and table.id != ""), None)
    if table is None:
        return "id"
    by_id, by_label = _rows(table, ids, 1), _rows(table, labels, 3)
    with_id, with_label = np.count_nonzero(by_id >= 0), np.count_nonzero(by_label >= 0)
    if (by_id == by_label).all() or with_label < 0.9 * with_id:
        return "id"
    if tables.declared.join_on or with_label != with_id:
        return tables.declared.join_on or ("label" if with_label > with_id else "id")
    row = int((by_id != by_label).argmax())
    raise Question(
        f"The ids in {table.name} fit both the ids and the labels in {tables.edges.name}, where the node with the id "
        f"'{ids[row]}' has the label '{labels[row]}'. Which do they mean?",
        [Reading(f"the nodes' {choice}s", Roles(join_on=choice)) for choice in ("label", "id")],
    )


def _rows(table: Table, keys: pa.Array, leading: int) -> np.ndarray:
    """Each node's row in the table, or −1, by that of its id columns and leading ones with the most of the keys."""
    names = dict.fromkeys([*filter(words.is_id, table.columns), *list(table.columns)[:leading]])
    return max((places(keys, table.columns[name]) for name in names), key=lambda rows: np.count_nonzero(rows >= 0))
