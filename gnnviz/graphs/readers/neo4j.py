"""Neo4j's CSV: APOC's export, with nodes and relationships in one table, and the files of ``neo4j-admin import``."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gnnviz.exceptions import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.note import Note
from gnnviz.graphs.readers import delimited
from gnnviz.graphs.readers.cells import empty, mask
from gnnviz.graphs.readers.edges import without_point_zero
from gnnviz.graphs.readers.grid import split_text
from gnnviz.graphs.readers.manifest import EdgeManifest, Manifest
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.source import DecodedText, Source, decode
from gnnviz.graphs.readers.tables import Table, Tables, free_name, own_heading, stacked

_RELATIONSHIPS = rb"(?im):START_ID\b|^(?=.*\b_id\b)(?=.*\b_start\b).*\b_end\b"
_NODES = rb"(?im):ID(\([^)]*\))?(\{[^}]*\})?\"?[ \t]*([,;|\t]|\r?$)"
_FIELD = re.compile(r"(?P<name>.*?):(?P<type>[A-Za-z_]+)(?P<array>\[\])?(\((?P<space>[^)]*)\))?(\{.*\})?")
_ROLES = {"id": "id", "start_id": "source", "end_id": "target", "type": "type", "label": "labels"}
_NUMERIC = ("int", "long", "float", "double", "byte", "short")
_APOC = {"_id": "id", "_labels": "labels", "_start": "source", "_end": "target", "_type": "type"}
_SPACES = {"id": "kind", "source": "source kind", "target": "target kind"}


def _head(source: Source) -> bytes:
    """Its first lines, without the zeros of UTF-16."""
    return b"\n".join(source.content[:100_000].replace(b"\0", b"").splitlines()[:6])


def edge_file(sources: Sequence[Source]) -> Source | None:
    """The first of the files whose header is that of Neo4j's relationships."""
    texts = (source for source in sources if not re.match(rb"PK|\W*[<{\[]", source.content))
    return next((source for source in texts if re.search(_RELATIONSHIPS, _head(source))), None)


def read(sources: Sequence[Source], roles: Roles) -> tuple[Tables, list[Source]]:
    """The graph, and the files that are not Neo4j's."""
    report: list[Note] = []
    found, left = _tables(sources, roles, report)
    nodes, edges, text = list[Table](), list[Table](), set[str]()
    for table in found:
        if {"_start", "_end", "_id"} <= set(map(str.lower, table.columns)):
            own_nodes, own_edges = _exported(table)
            nodes, edges = [*nodes, own_nodes], [*edges, own_edges]
        else:
            table = _imported(table, text, report)
            (edges if "source" in table.columns and "id" not in table.columns else nodes).append(table)
    if not edges or any("target" not in table.columns for table in edges) or any("id" not in t.columns for t in nodes):
        raise GraphError(f"{found[0].name}: Neo4j's relationships need :START_ID and :END_ID, and its nodes an :ID.")
    edge_table = stacked([_with_default(table, "type", len(edges) > 1) for table in edges])
    spaced = any(heading in table.columns for table in (*nodes, *edges) for heading in _SPACES.values())
    declared = Roles(edge_source="source", edge_target="target", directed=True, edge_type=_varied(edge_table, "type"))
    if spaced:
        edge_table = _filled(edge_table, "source kind", "target kind")
        declared = replace(declared, end_kinds=("source kind", "target kind"))
    node_tables = (_node_table(nodes, spaced),) if nodes else ()
    for table in node_tables:
        declared = replace(declared, kind="kind" if spaced else _varied(table, "labels"))
        if spaced:
            _check_spaces(edge_table, table)
    manifest = Manifest(text=sorted(text), edges=EdgeManifest(text=sorted(text)))
    return Tables(edge_table, node_tables, declared, "Neo4j", tuple(dict.fromkeys(report)), manifest), left


def _node_table(nodes: Sequence[Table], spaced: bool) -> Table:
    """All nodes as one table. With id spaces, those are the kinds, and labels that say no more are dropped."""
    table = stacked([table if spaced else _with_default(table, "labels", len(nodes) > 1) for table in nodes])
    columns = dict((_filled(table, "kind") if spaced else table).columns)
    if spaced and "labels" in columns and columns["labels"].equals(columns["kind"]):
        del columns["labels"]
    if {"name", "title"} <= set(columns) and (empty(columns["name"]) | empty(columns["title"])).all():
        columns["name"] = pc.binary_join_element_wise(columns["name"], columns.pop("title"), "")  # of different kinds
    return replace(table, columns=columns, id="id")


def _check_spaces(edges: Table, nodes: Table) -> None:
    for heading in ("source kind", "target kind"):
        if (unknown := ~mask(pc.is_in(edges.columns[heading], nodes.columns["kind"]))).any():
            space = edges.columns[heading][unknown.argmax()]
            raise GraphError(
                f"{edges.where(unknown.argmax())}: no file of nodes has the id space '{space}'. "
                "Add that file, or spell the space alike in both headers."
            )


def _tables(sources: Sequence[Source], roles: Roles, report: list[Note]) -> tuple[list[Table], list[Source]]:
    """A header in a file of its own goes on each file whose name begins as its own does."""
    headed = [s for s in sources if re.search(_RELATIONSHIPS, _head(s)) or re.search(_NODES, _head(s))]
    texts = [decode(source, roles.encoding) for source in headed]
    headers = {
        re.sub(r"(?i)[-_. ]?headers?[-_ ]?|\.\w+$", "", t.name): t
        for t in texts
        if not re.search("[\r\n]", t.text.strip())
    }
    tables, left = [_table(text, report) for text in texts if text not in headers.values()], []
    for source in (source for source in sources if source not in headed):
        fitting = [stem for stem in headers if source.name.startswith(stem)]
        if not fitting:
            left.append(source)
            continue
        rows = decode(source, roles.encoding)
        table = _table(replace(rows, text=f"{headers[max(fitting, key=len)].text.strip()}\n{rows.text}"), report)
        tables.append(replace(table, lines=table.lines - 1))
    if not tables:
        raise GraphError(f"{headed[0].name} is only a header. Give the file of its rows too, named alike.")
    return tables, left


def _table(text: DecodedText, report: list[Note]) -> Table:
    grid = delimited.trimmed(split_text(text))
    report += grid.notes
    return delimited.table_of(grid, True)


def _exported(table: Table) -> tuple[Table, Table]:
    """The rows of nodes and those of relationships, each with the columns that they fill."""
    named = {_APOC.get(heading.lower(), ""): cells for heading, cells in table.columns.items()}
    is_edge = ~(empty(named["source"]) & empty(named["target"]))
    parts = []
    for rows, fixed in ((~is_edge, ("id", "labels")), (is_edge, ("source", "target", "type"))):
        part = table.take(np.flatnonzero(rows))
        columns = {role: named[role].filter(rows) for role in fixed if role in named}
        if "labels" in columns:
            columns["labels"] = pc.utf8_ltrim(columns["labels"], ":")
        for heading, cells in part.columns.items():
            if heading.lower() not in _APOC and not empty(cells).all():
                columns[free_name(own_heading(heading), {*columns, *fixed, *_SPACES.values()})] = cells
        parts.append(replace(part, columns=columns))
    return parts[0], parts[1]


def _imported(table: Table, text: set[str], report: list[Note]) -> Table:
    """With plain headings in place of such as ``movieId:ID(Movie)`` and ``year:int``."""
    fields = {heading: _FIELD.fullmatch(heading) for heading in table.columns}
    taken = {role for field in fields.values() if field and (role := _ROLES.get(field["type"].lower()))}
    taken |= {*_SPACES.values(), "id", *(("type",) if "source" in taken else ("labels",))}
    columns = {}
    for (heading, cells), field in zip(table.columns.items(), fields.values(), strict=True):
        kind = field["type"].lower() if field else ""
        if kind == "ignore":
            report.append(notes.unused_arrays([heading]))
        elif field and kind in _ROLES and _ROLES[kind] not in columns:
            columns[role := _ROLES[kind]] = (
                pc.replace_substring(cells, ";", ":") if kind == "label" else without_point_zero([cells])[0]
            )
            if field["space"] and role in _SPACES:
                columns[_SPACES[role]] = pa.repeat(field["space"], len(table))
        else:
            name = free_name((field and field["name"]) or heading, {*taken, *columns})
            vector = field and field["array"] and kind in _NUMERIC
            columns[name] = pc.replace_substring_regex(cells, "^(.+)$", r"[\1]") if vector else cells
            if kind in ("string", "char"):
                text.add(name)
    return replace(table, columns=columns)


def _with_default(table: Table, heading: str, several: bool) -> Table:
    """Where the import command would give a whole file's label or type, the file's name stands for it."""
    if heading in table.columns or not several:
        return table
    stem = re.sub(r"(?i)[-_]?(part)?[-_]?\d*\.\w+$", "", table.name) or table.name
    return replace(table, columns=table.columns | {heading: pa.repeat(stem, len(table))})


def _filled(table: Table, *headings: str) -> Table:
    """Ids outside any named space share one."""
    cells = {heading: table.columns.get(heading, pa.repeat("", len(table))) for heading in headings}
    return replace(table, columns=table.columns | {h: pc.if_else(empty(c), "node", c) for h, c in cells.items()})


def _varied(table: Table, heading: str) -> str:
    return heading if heading in table.columns and len(pc.unique(table.columns[heading])) > 1 else ""
