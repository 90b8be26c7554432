"""The first step of reading: from bytes to tables, whatever the format."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse

import pyarrow as pa

from gnnviz.exceptions import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.note import Note
from gnnviz.graphs.readers import arrays, delimited, jsons, limits, manifest, matrices, pajek, sif, smiles, split_files
from gnnviz.graphs.readers.cells import texts
from gnnviz.graphs.readers.edge_file import SURE, edge_score, layout_of, sort_files
from gnnviz.graphs.readers.gml import read_gml
from gnnviz.graphs.readers.grid import Grid, split_text, split_workbook
from gnnviz.graphs.readers.label_ids import with_labels_as_ids
from gnnviz.graphs.readers.manifest_roles import with_manifest
from gnnviz.graphs.readers.markup import read_xml
from gnnviz.graphs.readers.roles import GUESS, MOLECULES, Roles
from gnnviz.graphs.readers.source import Source, binary_format, decode, unpack
from gnnviz.graphs.readers.tables import Table, Tables
from gnnviz.graphs.readers.vectors import with_blocks
from gnnviz.phrases import listed


def parse(edges: Source, nodes: Sequence[Source] = (), roles: Roles = GUESS) -> Tables:
    """Of the roles, only the encoding, the layout, the headers, ``join_on`` and a matrix's decimal mark matter."""
    edges, packed = sort_files([edges])
    others = [*packed, *(file for source in nodes for file in unpack(source))]
    own = next((file for file in others if file.name == manifest.FILE), None)
    others = [file for file in others if file is not own]
    if own and len(others) == 1 and (tables := _own_tables(edges, others, own)):
        return finished(tables, roles)
    if layout := layout_of([edges, *others]):
        tables, others = layout.read([edges, *others], roles)
    elif parts := split_files.parts_with(edges, [edges, *others]):
        others = [file for file in (edges, *others) if file not in parts.values()]
        tables = split_files.joined(_part_tables(parts, roles), list(filter(split_files.is_companion, others)))
        others = list(filterfalse(split_files.is_companion, others))
    else:
        tables = _graph_tables(edges, roles)
    if tables.format == MOLECULES:
        if others:
            raise GraphError(f"{edges.name} is a table of molecules. Load it on its own, without {others[0].name}.")
        return tables
    for source in others:
        tables = _with_node_file(tables, source, roles)
    return finished(with_labels_as_ids(tables, roles), roles)


def _part_tables(parts: Mapping[str, Source], roles: Roles) -> dict[str, Tables]:
    """Each file of a split, read as that for training is."""
    parts = {part: split_files.without_count(source) for part, source in parts.items()}
    first = _graph_tables(parts["train"], roles)
    if first.declared.layout != "edge list":
        raise GraphError(f"Several files hold edges: {listed([s.name for s in parts.values()])}. Load one of them.")
    alike = replace(roles, layout="edge list", header=first.declared.header)
    return {part: first if part == "train" else _graph_tables(source, alike) for part, source in parts.items()}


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
    return with_manifest(Tables(edge_table, (node_table,)), decode(own).text)


def _graph_tables(source: Source, roles: Roles) -> Tables:
    kind = binary_format(source)
    if kind == "xlsx":
        return _workbook_tables(source, roles)
    if kind:
        return arrays.read_arrays(source, roles)
    text = decode(source, roles.encoding)
    match text.format:
        case "table" if roles.layout is None and sif.is_sif(text):
            tables = sif.read_sif(text)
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
            tables = pajek.read_pajek(text)
        case "mtx":
            tables = arrays.read_market(text, roles)
        case _:
            raise GraphError(f"{source.name} is a Graphviz file, which gnnviz can't read. Convert it with gv2gml.")
    return replace(tables, notes=(*text.notes, *tables.notes))


def _grid_tables(grid: Grid, roles: Roles) -> Tables:
    if molecules := smiles.of_grid(grid, roles):
        return molecules
    if roles.layout == "adjacency list" and len(grid):
        edges, nodes = delimited.adjacency_list(grid.take(slice(int(bool(roles.header)), None)))
        return Tables(edges, (nodes,), replace(matrices.ENDS, layout=roles.layout), notes=grid.notes)
    grid = delimited.trimmed(grid if roles.layout == "edge list" else matrices.tidied(grid))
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
    if edge_score(best) < SURE and (molecules := next(filter(None, (smiles.of_grid(s, roles) for s in sheets)), None)):
        return molecules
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


def _with_node_file(tables: Tables, source: Source, roles: Roles) -> Tables:
    def added(table: Table | None, report: Sequence[Note]) -> Tables:
        node_tables = tables.node_tables if table is None else (*tables.node_tables, table)
        return replace(tables, node_tables=node_tables, notes=(*tables.notes, *report))

    kind = binary_format(source)
    if kind in ("npz", "npy"):
        return added(*arrays.read_node_arrays(source))
    if kind == "xlsx":
        sheets = split_workbook(source)
        if not sheets:
            raise GraphError(f"{source.name} is empty. Give it a row for each node, or leave it out.")
        grid = min(sheets, key=lambda sheet: (sheet.widths.max() < 2, edge_score(sheet)))
        return added(*_node_table(grid, tables, roles))
    text = decode(source, roles.encoding)
    if text.format == "json":
        return added(jsons.read_node_json(text.name, jsons.load(text)), text.notes)
    if text.format == "pajek" and pajek.only_columns(text):
        return pajek.with_columns(tables, text)
    if text.format != "table":
        raise GraphError(f"{source.name} is a whole graph, not a table of nodes. Load it on its own.")
    return added(*_node_table(split_text(text, one_column=True), tables, roles))


def _node_table(grid: Grid, tables: Tables, roles: Roles) -> tuple[Table, tuple[Note, ...]]:
    grid = delimited.trimmed(grid, _edge_cells(tables))
    header = delimited.node_header(grid, _edge_cells(tables)) if roles.node_header is None else roles.node_header
    table, report = delimited.with_lists(delimited.table_of(grid, header))
    return table, (*grid.notes, *report)
