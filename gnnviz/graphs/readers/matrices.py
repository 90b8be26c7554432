"""Adjacency and incidence matrices, from memory or typed out as a table. Entry (i, j) is the edge from i to j."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from gnnviz.exceptions import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.note import Note
from gnnviz.graphs.readers import limits, words
from gnnviz.graphs.readers.cells import array_text, decimal_mark, empty, is_number, numbers, texts
from gnnviz.graphs.readers.grid import Grid
from gnnviz.graphs.readers.roles import Layout, Roles
from gnnviz.graphs.readers.tables import Table, Tables
from gnnviz.phrases import listed

ENDS = Roles(edge_source="source", edge_target="target")


def matrix_tables(
    name: str,
    matrix: Any,
    *,
    layout: Layout | None = None,
    rows: pa.Array | None = None,
    columns: pa.Array | None = None,
    first_id: int = 0,
) -> Tables:
    """``rows`` and ``columns`` are ids, numbered from ``first_id`` where absent. Edges keep the entries' order."""
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise GraphError(f"{name} must be a matrix of real numbers, not {matrix.dtype} of shape {matrix.shape}.")
    height, width = matrix.shape
    layout = layout or ("adjacency" if height == width else "incidence")
    limits.check(name, height + (width if layout == "incidence" else 0), "nodes")
    limits.check(name, matrix.nnz if sp.issparse(matrix) else int(np.count_nonzero(matrix)), "edges")
    entries = sp.coo_array(matrix if sp.issparse(matrix) else matrix.astype(np.float64))
    places = np.flatnonzero(entries.data)
    source, target, weights = entries.row[places], entries.col[places], entries.data[places].astype(np.float64)
    ids = array_text(np.arange(height) + first_id) if rows is None else rows
    nodes, report, directed = {}, [], False

    if layout == "adjacency":
        if height != width:
            raise GraphError(f"{name} has {height} rows and {width} columns, but an adjacency matrix is square.")
        directed = (entries.tocsr() != entries.T.tocsr()).nnz > 0
        if directed:
            report.append(notes.unsymmetric_matrix())
    elif layout == "incidence":
        others = array_text(np.arange(width) + first_id) if columns is None else columns
        ids, target = pa.concat_arrays([ids, others]), target + height
        nodes["side"] = texts(["row"] * height + ["column"] * width)
        report.append(notes.two_mode_matrix(name, height, width))
    else:
        source, target, weights, directed = _edges_of_columns(name, source, target, weights, width)
        places = np.arange(len(source))
        report.append(notes.node_edge_matrix(name))

    start, end = ("row", "column") if nodes else ("source", "target")  # two kinds are named after their columns
    cells = {start: ids.take(source), end: ids.take(target), "weight": array_text(weights)}
    declared = Roles(edge_source=start, edge_target=end, weight="weight", directed=directed, layout=layout)
    return Tables(
        Table(name, cells, places + 1, "entry"),
        (Table(name, {"id": ids, **nodes}, np.arange(1, len(ids) + 1), "node", id="id"),),
        replace(declared, two_kinds=True, kind="side") if nodes else declared,
        "matrix",
        tuple(report),
    )


def _edges_of_columns(
    name: str, rows: np.ndarray, columns: np.ndarray, values: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, bool]:
    """Each column marks the two ends of an edge; with signs, the edge leaves the negative one."""
    counts = np.bincount(columns, minlength=width)
    if (counts > 2).any():
        raise GraphError(f"{name}: column {(counts > 2).argmax() + 1} marks more than two nodes, so it is no edge.")
    order = np.lexsort((values, columns))
    last = np.cumsum(counts[counts > 0]) - 1
    first = last - counts[counts > 0] + 1
    return rows[order[first]], rows[order[last]], np.abs(values[order[last]]), bool((values < 0).any())


@dataclass(frozen=True, eq=False)
class _Sheet:
    """A grid taken apart as a matrix."""

    body: Grid
    rows: list[str] | None
    columns: list[str] | None
    cells: pa.Array
    values: np.ndarray  # (rows, columns), NaN where empty
    bad: np.ndarray  # (rows, columns)
    notes: tuple[Note, ...]


def _sheet(grid: Grid, roles: Roles) -> _Sheet:
    first, below = grid.row(0), grid.take(slice(1, None))
    labels = below.column(0).to_pylist()
    numbered = len(set(first[1:])) > 2 and first[1:] == labels and first[1:] == sorted(set(labels), key=_by_size)
    header = not all(map(is_number, first[1:])) or not first[0] or (numbered and not is_number(first[0]))
    header = header or (len(first) == len(below) > 2 and first in (labels, [str(n) for n in range(len(first))]))
    header = header if roles.header is None else roles.header
    body = below if header else grid
    labels = body.column(0).to_pylist()
    width = max(int(body.widths.max(initial=0)), len(first))
    labelled = not all(is_number(cell) or not cell for cell in labels) or (
        header and (not first[0] or width > len(first) or first[1:] == labels)
    )
    cells = body.rectangle(int(labelled), width)
    mark, doubt = decimal_mark(
        Table(grid.name, {"": cells}, np.repeat(body.lines, width - labelled), grid.unit, delimiter=grid.delimiter)
    )
    values, bad = (array.reshape(len(body), width - labelled) for array in numbers(cells, roles.decimal or mark))
    columns = first[max(0, len(first) - values.shape[1]) :] if header else None
    if columns and labelled and set(columns) != set(labels):
        spelled = {_folded(label): label for label in labels}
        if sorted(spelled) == sorted(_folded(name) for name in columns):
            columns = [spelled[_folded(name)] for name in columns]
    report = (doubt,) if doubt and not roles.decimal else ()
    return _Sheet(body, labels if labelled else None, columns, cells, values, bad, report)


def tidied(grid: Grid) -> Grid:
    """A matrix with one row of headings, and its rows' names first. Any other table is left as it is."""
    if not len(grid) or (width := int(grid.widths.max())) < 3:
        return grid
    cornered = grid.starts[0] >= grid.lines[0]  # blank cells come before it, more than blank lines account for
    if len(grid) == 1 and cornered and not any(map(is_number, grid.row(0))):
        raise GraphError(f"{grid.name} has the headings of a matrix, but no rows. Add a row for each node.")
    return _with_one_header(_with_names_first(grid, width), width)


def _with_names_first(grid: Grid, width: int) -> Grid:
    if len(grid) not in (width - 1, width):
        return grid
    cells = grid.rectangle(0, width)
    names, above = cells[width - 1 :: width].to_pylist()[1 - width :], len(grid) - (width - 1)
    values, bad = (
        found.reshape(-1, width)[above:, :-1] for found in numbers(cells, "," if grid.delimiter == ";" else ".")
    )
    first = grid.row(0)
    headed = above and set(first[: width - 1]) == set(names) and not any(map(is_number, first[width - 1 :]))
    bare = not above and width > 3 and not np.nan_to_num(values).diagonal().any() and not any(map(is_number, names))
    if bad.any() or len(set(names) - {""}) < len(names) or not (headed or bare):
        return grid
    order = np.roll(np.arange(len(cells)).reshape(-1, width), 1, axis=1)
    return replace(grid, cells=cells.take(order.ravel()), starts=order[:, 1].copy(), widths=np.full(len(grid), width))


def _with_one_header(grid: Grid, width: int) -> Grid:
    """Of the rows above the numbers, keep the one that names the columns best: as the rows are, or else each apart."""
    rows = [grid.row(row) for row in range(min(len(grid), 8))]
    labels = set(grid.column(0)[: width + 8].to_pylist())
    start = 0
    while start < len(rows) and (
        (set(rows[start][1:]) <= labels | {""} and not rows[start][0]) or not any(map(is_number, rows[start][1:]))
    ):
        start += 1
    headers = [place for place in range(start) if any(rows[place][1:])]
    if start == len(rows) or start < 2 or not headers or (len(headers) == 1 and headers[0] == start - 1):
        return grid
    best = max(headers, key=lambda place: (len(labels.intersection(rows[place][1:])), len(set(rows[place][1:])), place))
    square = (
        set(rows[best][1:]) == set(grid.column(0)[start : start + width].to_pylist()) and len(grid) - start == width - 1
    )
    cornered = len(headers) > 1 and not any(rows[place][0] for place in headers) and width > 3
    if not square and not (cornered and not numbers(grid.take(slice(start, 200)).rectangle(1, width))[1].any()):
        return grid
    skipped = next(place for place in reversed(range(start)) if place != best)
    return grid.take(np.r_[best, start : len(grid)], notes.extra_header(grid.where(skipped)))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _by_size(text: str) -> tuple[int, str]:
    return len(text), text


def guess_layout(grid: Grid, roles: Roles) -> Layout:
    first, width = grid.row(0), int(grid.widths.max())
    ends = words.end_columns(first)
    if len(grid) < 2 or width < 3 or (width < 5 and len(grid) > 5_000) or grid.take(slice(1, 2)).row(0) == first[:2]:
        return "edge list"
    if ends and not all(grid.column(0)[1:].index(end).as_py() >= 0 for end in ends):
        return "edge list"
    sheet = _sheet(grid, roles)
    values = np.nan_to_num(sheet.values)
    height, width = values.shape
    if sheet.rows and sheet.columns and set(sheet.rows) == set(sheet.columns):
        return "adjacency"
    if sheet.rows and sheet.columns and height > 2 and set(sheet.rows) < set(sheet.columns) and sheet.bad.any():
        return "adjacency"  # with a column of remarks, which reading it will point out
    if sheet.bad.mean() > 0.1 or not values.size:
        return "edge list"
    binary = np.isin(values, (-1, 0, 1)).all() and (values == 0).any()
    if height == width and not (sheet.rows and sheet.columns):
        hollow, symmetric = not values.diagonal().any(), (values == values.T).all()
        if (symmetric and not values.all()) or (values[:, :2] % 1).any():
            return "adjacency"
        if (hollow and binary) or (width > 3 and (hollow or symmetric or binary)) or width > 5:
            return "adjacency"
    if sheet.rows and sheet.columns and height == width and len(set(sheet.rows) & set(sheet.columns)) > width / 2:
        return "adjacency"  # with a mistyped name, which reading it will point out
    pairs = binary and height > 2 and (np.count_nonzero(values, axis=0) == 2).all()
    if pairs and (
        not sheet.columns or (values < 0).any() or all(re.match(r"(?i)e(dge)?.?\d", name) for name in sheet.columns)
    ):
        return "node-edge incidence"
    if sheet.rows and sheet.columns and len(set(sheet.rows)) == height:
        indexed = sheet.rows in ([str(row + start) for row in range(height)] for start in (0, 1))
        if (binary and (width > 2 or not first[0])) or (not first[0] and not indexed):
            return "incidence"
    return "incidence" if binary and width > 3 and not sheet.rows else "edge list"


def grid_tables(grid: Grid, layout: Layout, roles: Roles) -> Tables:
    sheet = _sheet(grid, roles)
    if sheet.bad.any():
        row, column = np.argwhere(sheet.bad)[0]
        cell = sheet.cells[row * sheet.bad.shape[1] + column]
        raise GraphError(f"{sheet.body.where(row)}: '{cell}' is not a number. A matrix holds only numbers and blanks.")
    if sheet.columns is not None and len(sheet.columns) != sheet.values.shape[1]:
        row = sheet.body.widths.argmax()
        raise GraphError(f"{sheet.body.where(row)} has more cells than the header has names. Name every column.")
    if not sheet.values.size:
        raise GraphError(f"{grid.name} has no numbers to read as a matrix. Choose another layout.")
    for labels in (sheet.rows or [], sheet.columns or []):
        if len(set(labels) - {""}) < len(labels):
            raise GraphError(f"{grid.name}: a row or column has no name, or another's. Give each its own name.")
    values, blank, rows = np.nan_to_num(sheet.values), empty(sheet.cells).reshape(sheet.bad.shape), sheet.rows
    if layout == "adjacency" and sheet.rows and sheet.columns:
        if odd := sorted(set(sheet.rows) ^ set(sheet.columns)):
            raise GraphError(
                f"{grid.name}: {listed(odd)} must name both a row and a column. "
                "Correct the names, or choose the incidence layout if rows and columns are different things."
            )
        place = {name: column for column, name in enumerate(sheet.columns)}
        values = values[:, [place[name] for name in sheet.rows]]
    elif layout == "adjacency":
        rows = sheet.rows or sheet.columns
    tables = matrix_tables(
        grid.name,
        values,
        layout=layout,
        rows=texts(rows) if rows else None,
        columns=texts(sheet.columns) if sheet.columns else None,
    )
    declared, report = replace(tables.declared, header=sheet.columns is not None), tables.notes
    if layout == "adjacency":
        upper = np.triu_indices(len(values), 1)
        if blank[upper].all() != blank.T[upper].all() and (not blank[upper].any() or not blank.T[upper].any()):
            declared = replace(declared, directed=False)
            report = (notes.triangular_matrix(),)
        report = (notes.adjacency_matrix(grid.name), *report)
    edges = tables.edges
    if layout != "node-edge incidence":
        edges = replace(edges, lines=sheet.body.lines[np.nonzero(values)[0]], unit=grid.unit)
    return replace(tables, edges=edges, declared=declared, notes=(*grid.notes, *sheet.notes, *report))
