"""The first step of reading: from bytes to tables, whatever the format."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from gnnviz.errors import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.note import Note
from gnnviz.graphs.readers import arrays, delimited, jsons, limits, manifest, matrices, tu
from gnnviz.graphs.readers.cells import texts
from gnnviz.graphs.readers.gml import read_gml
from gnnviz.graphs.readers.grid import Grid, split_text, split_workbook
from gnnviz.graphs.readers.markup import read_xml
from gnnviz.graphs.readers.pajek import read_pajek
from gnnviz.graphs.readers.roles import GUESS, Roles
from gnnviz.graphs.readers.sorting import edge_score, sort_files
from gnnviz.graphs.readers.source import Source, binary_format, decode, unpack
from gnnviz.graphs.readers.tables import Table, Tables
from gnnviz.graphs.readers.vectors import with_blocks


def parse(edges: Source, nodes: Sequence[Source] = (), roles: Roles = GUESS) -> Tables:
    """Of the roles, only the encoding, the layout, the headers and a matrix's decimal mark matter here."""
    edges, packed = sort_files([edges])
    others = [*packed, *(file for source in nodes for file in unpack(source))]
    if tu.edge_file([edges, *others]) is edges:
        return tu.read_tu(edges, [edges, *others])
    own = next((file for file in others if file.name == manifest.FILE), None)
    others = [file for file in others if file is not own]
    tables = _own_tables(edges, others, own) if own and len(others) == 1 else None
    if tables is None:
        tables = _graph_tables(edges, roles)
        for source in others:
            found, report = _node_tables(source, tables, roles)
            tables = replace(tables, node_tables=(*tables.node_tables, *found), notes=(*tables.notes, *report))
    return finished(tables, roles)


def finished(tables: Tables, roles: Roles = GUESS) -> Tables:
    """Check the sizes, gather vectors into blocks, and give every node column a name of its own."""
    limits.check(tables.edges.name, len(tables.edges), "edges")
    done: list[Table] = []
    # A table with several columns sets the order of the nodes, rather than a file of features that comes with it.
    for table in sorted(tables.node_tables, key=lambda t: t.name != tables.edges.name and len(t.columns) < 2):
        limits.check(table.name, len(table), "nodes")
        if done or not (tables.manifest and tables.manifest.own):
            table = with_blocks(table, roles.decimal)
        done.append(table.renamed(name for earlier in done for name in earlier.names))
    return replace(tables, node_tables=tuple(done))


def _own_tables(edges: Source, others: list[Source], own: Source) -> Tables | None:
    """gnnviz's own CSV files, unless a spreadsheet has since saved them in another form."""
    sources = [decode(source, "utf-8") for source in (edges, *others) if source.content.startswith(b'\xef\xbb\xbf"')]
    if len(sources) < 2:
        return None
    grids = [split_text(source, exact=True) for source in sources]
    edge_table, node_table = (replace(delimited.table_of(grid, True, exact=True), delimiter=None) for grid in grids)
    return manifest.with_manifest(Tables(edge_table, (node_table,)), decode(own).text)


def _graph_tables(source: Source, roles: Roles) -> Tables:
    kind = binary_format(source)
    if kind == "xlsx":
        return _workbook_tables(source, roles)
    if kind:
        return arrays.read_arrays(source, roles)
    text = decode(source, roles.encoding)
    match text.format:
        case "table":
            listing = source.suffix == ".adjlist" and roles.layout is None
            return _grid_tables(split_text(text), replace(roles, layout="adjacency list") if listing else roles)
        case "xml":
            tables = read_xml(text)
        case "json":
            tables = jsons.read_json(text.name, jsons.load(text))
        case "gml":
            tables = read_gml(text)
        case "pajek":
            tables = read_pajek(text)
        case "mtx":
            tables = arrays.read_market(text, roles)
        case _:
            raise GraphError(f"{source.name} is a Graphviz file, which gnnviz can't read. Convert it with gv2gml.")
    return replace(tables, notes=(*text.notes, *tables.notes))


def _grid_tables(grid: Grid, roles: Roles) -> Tables:
    if roles.layout == "adjacency list" and len(grid):
        edges, nodes = delimited.adjacency_list(grid.take(slice(int(bool(roles.header)), None)))
        return Tables(edges, (nodes,), replace(matrices.ENDS, layout=roles.layout), notes=grid.notes)
    grid = delimited.trimmed(grid)
    layout = roles.layout or matrices.guess_layout(grid, roles)
    if layout != "edge list":
        return matrices.grid_tables(grid, layout, roles)
    header, doubt = delimited.edge_header(grid) if roles.header is None else (roles.header, None)
    if not header:
        delimited.check_spacing(grid)
    edges = delimited.table_of(grid, header)
    if len(edges.columns) < 2:
        raise GraphError(
            f"{grid.where(0)} has one column ('{grid.row(0)[0][:60]}'), but an edge needs two nodes. "
            "Separate them with a comma, a semicolon, a tab or a space."
        )
    return Tables(edges, (), Roles(layout=layout, header=header), notes=(*grid.notes, *filter(None, [doubt])))


def _workbook_tables(source: Source, roles: Roles) -> Tables:
    """The sheet that looks most like edges, with each other sheet that describes its nodes."""
    sheets = split_workbook(source)
    if not sheets:
        raise GraphError(f"{source.name} is empty. Put the edges in two columns of its first sheet.")
    best = max(sheets, key=edge_score)
    tables = replace(_grid_tables(best, roles), format="Excel")
    ids = set(_edge_cells(tables).unique().to_pylist()) - {""}
    skipped = []
    for sheet in sheets:
        if sheet is best:
            continue
        keys = [[cell for cell in sheet.column(column).to_pylist() if cell in ids] for column in range(3)]
        if edge_score(sheet) < edge_score(best) and any(
            len(k) == len(set(k)) >= min(len(ids), len(sheet)) / 2 for k in keys
        ):
            table, report = _node_table(sheet, tables, roles)
            tables = replace(tables, node_tables=(*tables.node_tables, table), notes=(*tables.notes, *report))
        else:
            skipped.append(sheet.name.rpartition("sheet ")[2][1:-1])
    return replace(tables, notes=(*tables.notes, notes.unused_sheets(best.name, skipped))) if skipped else tables


def _edge_cells(tables: Tables) -> pa.Array:
    return pa.concat_arrays([texts([]), *list(tables.edges.columns.values())[:3]])


def _node_tables(source: Source, tables: Tables, roles: Roles) -> tuple[list[Table], tuple[Note, ...]]:
    kind = binary_format(source)
    if kind in ("npz", "npy"):
        table, _ = arrays.node_table(source.name, arrays.load(source)[0])
        return ([table], ()) if table.names else ([], (notes.no_node_data(source.name),))
    if kind == "xlsx":
        sheets = split_workbook(source)
        if not sheets:
            raise GraphError(f"{source.name} is empty. Give it a row for each node, or leave it out.")
        grid = min(sheets, key=lambda sheet: (sheet.widths.max() < 2, edge_score(sheet)))
    else:
        text = decode(source, roles.encoding)
        if text.format == "json":
            return [jsons.read_node_json(text.name, jsons.load(text))], text.notes
        if text.format != "table":
            raise GraphError(f"{source.name} is a whole graph, not a table of nodes. Load it on its own.")
        grid = split_text(text, one_column=True)
    table, report = _node_table(grid, tables, roles)
    return [table], report


def _node_table(grid: Grid, tables: Tables, roles: Roles) -> tuple[Table, tuple[Note, ...]]:
    grid = delimited.trimmed(grid, _edge_cells(tables))
    header = delimited.node_header(grid, _edge_cells(tables)) if roles.node_header is None else roles.node_header
    table, report = delimited.with_lists(delimited.table_of(grid, header))
    return table, (*grid.notes, *report)
