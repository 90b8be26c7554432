"""From rows of cells to a table: titles, footers, comments and the header."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gnnviz.exceptions import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.note import Note
from gnnviz.graphs.readers import limits, words
from gnnviz.graphs.readers.cells import NO_NUMBER, empty, is_number, mask, matches, texts
from gnnviz.graphs.readers.grid import Grid
from gnnviz.graphs.readers.tables import Table, distinct_names
from gnnviz.phrases import counted

SAMPLE = 200  # rows that are looked at to tell a header from data
_TOTAL = r"(?i)(grand )?(totals?|sum|summe|合计|总计):?"
_NO_ID = r"(?i)[-–—]?|units?:?|einheit|unités?|单位|\(.*\)|\[.*\]"


def trimmed(grid: Grid, ids: pa.Array | None = None) -> Grid:
    """Without the rows around and among the data that are not data. A row that begins with one of the ``ids`` is data."""
    if not len(grid):
        raise GraphError(f"{grid.name} has no rows of data. It should list edges, one on each line, such as 'a,b'.")
    grid = _without_glued_comments(grid)
    grid = _without_titles(grid, texts([]) if ids is None else ids)
    return _without_footer(_without_units(grid))


def _usual_width(grid: Grid) -> int:
    counts = Counter(grid.widths[:SAMPLE].tolist())
    return max(counts, key=lambda width: (counts[width], width))


def _without_glued_comments(grid: Grid) -> Grid:
    """'#ai,#ml' is an edge between hashtags. '#1,2' among numbers, and '#note', are comments."""
    first = grid.column(0)
    marked = mask(pc.or_(pc.starts_with(first, "#"), pc.starts_with(first, "%")))
    if not marked.any() or marked.all():
        return grid
    data = grid.take(~marked)
    numeric = len(data) > 1 and matches(data.column(0)[1:], r"^[0-9]+$").all()
    comments = marked & (numeric | (grid.widths < min(2, _usual_width(data))))
    if grid.delimiter == " ":
        comments |= marked & (grid.widths != _usual_width(data))
    above = int(np.argmin(marked)) - 1
    if above >= 0 and _names_columns(grid.row(above)) and not _names_columns(data.row(0)):
        comments[: above + 1] = np.arange(above + 1) < above
    note = notes.comments(comments.sum(), grid.where(comments.argmax()))
    return grid.take(~comments, note) if comments.any() else grid


def _names_columns(row: list[str]) -> bool:
    filled = [cell for cell in row if cell]
    named = words.end_columns(filled) is not None or any(map(words.is_heading, filled)) or _names_things(filled)
    return len(filled) > 1 and named


def _names_things(row: list[str]) -> bool:
    """Whether two of the first cells are such as 'user', 'Items' or 'friend name', and not 'user 7' or 'Item A'."""
    parts = ([part for part in words.tokens(cell) if part not in ("id", "name")] for cell in row[:3])
    return sum(len(part) == 1 and words.thing(part[0]) in words.THINGS | words.PEERS for part in parts) > 1


def _recurs(cells: list[str], grid: Grid) -> bool:
    """Whether one of the cells is also in the first two columns of the grid, as ids are and headings aren't."""
    wanted = texts([cell for cell in cells if cell])
    return any(pc.any(pc.is_in(grid.column(column), wanted)).as_py() for column in (0, 1))


def _without_titles(grid: Grid, ids: pa.Array) -> Grid:
    width = _usual_width(grid)
    rows = [grid.row(row) for row in range(min(len(grid), 12))]
    if width == 1 and grid.delimiter != " ":  # most of the labels may be blank
        width = max(map(len, rows))
    start = 0
    for place, row in enumerate(rows[:-1]):
        filled = [cell for cell in row if cell]
        if row[0] and pc.any(pc.equal(ids, row[0])).as_py():
            break
        if len(row) >= width and _names_columns(row) and (grid.delimiter != " " or len(row) == width):
            if place == 0 or not any(_recurs(above[:2], grid.take(slice(place, None))) for above in rows[:place]):
                start = place
            break
        lone = len(filled) == 1 < width and not (len(row) == width == 2 and not row[0])
        prose = grid.delimiter == " " and not width - 1 <= len(row) <= width and not any(map(is_number, row[:1]))
        if start == place and (lone or prose) and not _recurs(row[:1], grid.take(slice(place + 1, None))):
            start = place + 1
    if not start:
        return grid
    title = " ".join(rows[0]).strip()[:60]
    return grid.take(slice(start, None), notes.title_rows(grid.name, start, title))


def _without_units(grid: Grid) -> Grid:
    """A second row such as ',kg,cm': words above numbers, with no id before them."""
    if len(grid) < 4 or (not _names_columns(grid.row(0)) and _names_columns(grid.row(1))):
        return grid
    if any(map(is_number, [*grid.row(0), *(row := grid.row(1))])) or row == grid.row(0):
        return grid
    body = grid.take(slice(2, SAMPLE))
    units = [cell for place, cell in enumerate(row[:50]) if _heads(cell, body.column(place))]
    counted_ids = _heads(row[0], body.column(0)) and len(units) > 1
    if (
        not units
        or not (counted_ids or re.fullmatch(_NO_ID, row[0]) or row[0] == grid.row(0)[0])
        or len(grid.row(0)) < len(row)
    ):
        return grid
    return grid.take(np.delete(np.arange(len(grid)), 1), notes.units_row(grid.where(1), units))


def _without_footer(grid: Grid) -> Grid:
    """A totals row, and notes of one cell that follow a blank row or read like 'Source: ...'."""
    end = len(grid)
    if _usual_width(grid) > 1:
        lone = end
        while lone > max(1, end - 10) and grid.widths[lone - 1] == 1:
            lone -= 1
        gaps = np.diff(grid.lines[:SAMPLE])
        if lone < end and (grid.lines[lone] - grid.lines[lone - 1] > gaps.min() or ": " in grid.row(lone)[0]):
            end = end if _recurs(grid.row(lone), grid.take(slice(lone))) else lone
    last = grid.row(end - 1)
    if end > 2 and re.fullmatch(_TOTAL, last[0]) and not _recurs(last[:1], grid.take(slice(end - 1))):
        end -= not _recurs(last[1:2], grid.take(slice(end - 1)))
    if end == len(grid):
        return grid
    return grid.take(slice(end), notes.footer(grid.where(end), grid.row(end)[0][:60]))


def _heads_numbers(grid: Grid) -> bool:
    """Whether the first row has a word above a column of numbers."""
    body = grid.take(slice(1, SAMPLE))
    return any(_heads(heading, body.column(column)) for column, heading in enumerate(grid.row(0)[:50]))


def _heads(heading: str, cells: pa.Array) -> bool:
    """Whether the heading is a word and the cells are numbers."""
    below = [cell for cell in cells.to_pylist() if cell.casefold() not in NO_NUMBER]
    return heading.casefold() not in NO_NUMBER and not is_number(heading) and bool(below) and all(map(is_number, below))


def edge_header(grid: Grid) -> tuple[bool, Note | None]:
    """Whether the first row of an edge list names its columns, and a note if that is only likely."""
    first, body = grid.row(0), grid.take(slice(1, None))
    ends = words.end_columns(first)
    if ends and all(len(words.plain(end)) > 1 and len(words.tokens(end)) == 1 for end in ends):
        return True, None
    if first == ["", "0", "1", "2"][: max(3, len(first))]:  # pandas' names for unnamed columns
        return True, None
    if all(map(is_number, first[:2])) or _recurs(first[:2], body):
        return False, None
    named = ends or all(map(words.is_heading, first[:2])) or _names_things(first)
    if named or (_heads_numbers(grid) and not is_number(first[-1])):
        return True, None
    sample = body.take(slice(SAMPLE))
    ids = sample.column(0).to_pylist() + sample.column(1).to_pylist()
    if any(map(is_number, first[2:3])):
        return False, None
    if (twins := words.twin_columns(first)) and ids:
        return all(words.stem(node) != words.stem(twins[0]) for node in ids), None
    # Where nearly every edge shares a node with another, a first row that shares none is unlikely to be an edge.
    codes = pa.concat_arrays([body.column(0), body.column(1)]).dictionary_encode().indices.to_numpy().reshape(2, -1)
    header = len(body) >= 20 and (np.bincount(codes.ravel())[codes] == 1).all(axis=0).mean() < 0.02
    return bool(header), notes.first_row(grid.where(0), first[:2], bool(header)) if len(body) else None


def check_spacing(grid: Grid) -> None:
    """Between spaces, and with no header, uneven rows mean names with spaces, lists of neighbours or prose."""
    uneven = grid.widths != grid.widths[0]
    if grid.delimiter == " " and grid.widths.max() > 3 and uneven.any():
        row = uneven.argmax()
        raise GraphError(
            f"{grid.where(row)} has {counted(grid.widths[row], 'word')}, but the first row has {grid.widths[0]}. "
            "Separate names that hold spaces with commas, or choose the adjacency list layout."
        )


def node_header(grid: Grid, ids: pa.Array) -> bool:
    """``ids`` are the cells of the edge table, which no heading is among."""
    first = grid.row(0)
    if not first[0] or words.plain(first[0]) in ("id", "name", "node", "nodeid"):
        return True
    if pc.any(pc.equal(ids, first[0])).as_py() or all(map(is_number, first)):
        return False
    if any(map(words.is_heading, first)) or _heads_numbers(grid):
        return True
    body = grid.take(slice(1, SAMPLE))
    return not any(is_number(cell) or cell in body.column(place).to_pylist() for place, cell in enumerate(first[:50]))


def table_of(grid: Grid, header: bool, *, exact: bool = False) -> Table:
    body = grid.take(slice(1, None)) if header else grid
    names = grid.row(0) if header else _commented_names(grid)
    if header and names[0][:1] in ("#", "%") and len(names[0]) > 1 and _names_columns(names):
        names[0] = names[0][1:]
    if header and len(body) and not exact:
        first = body.column(0)
        if _usual_width(body) == len(names) + 1 and first[:SAMPLE].to_pylist() == _counting(min(len(body), SAMPLE)):
            names = ["", *names]  # R writes row names under no heading
        if len(grid.row(0)) > 1:
            body = body.take(~_repeats(body, grid.row(0), first))
    width = max(len(names), _usual_width(body) if len(body) and (not header or not grid.delimiter) else 0)
    if not grid.delimiter or (not header and width < 3 and _third_is_weight(body)):
        width = max(width, int(body.widths.max(initial=0)))
    if (long := body.widths > width).any():
        row = long.argmax()
        raise GraphError(
            f"{body.where(row)} has {body.widths[row]} cells, but the table has {counted(width, 'column')}. "
            'Name every column in the header, and put "quotes" around a value that holds the separator.'
        )
    limits.check(grid.name, width * len(body), "cells")
    names += [""] * (width - len(names))
    columns = {
        name: cells
        for place, name in enumerate(distinct_names(names))
        if not empty(cells := body.column(place)).all() or names[place]
    }
    if header and not names[0] and "column 1" in columns:  # a data frame's index
        columns = {("unnamed" if name == "column 1" else name): cells for name, cells in columns.items()}
    return Table(grid.name, columns, body.lines, grid.unit, header=header, delimiter=grid.delimiter)


def with_lists(table: Table) -> tuple[Table, tuple[Note, ...]]:
    """A node table in which many nodes have several rows that differ in one column, as a row and a list for each."""
    if len(table.columns) < 2 or words.end_columns(table.columns):
        return table, ()
    distinct = {name: len(pc.unique(table.columns[name])) for name in list(table.columns)[:2]}
    key = min(distinct, key=lambda name: (words.plain(name) not in words.ID, -distinct[name]))
    if distinct[key] == len(table):
        return table, ()
    first = pc.index_in(table.columns[key], table.columns[key]).to_numpy()
    differs = {name: mask(pc.not_equal(cells, cells.take(first))) for name, cells in table.columns.items()}
    varying = [name for name, rows in differs.items() if rows.any()]
    if len(varying) != 1 or len(np.unique(first[differs[varying[0]]])) < max(2, 0.02 * distinct[key]):  # or a slip
        return table, ()
    tags = table.columns[varying[0]]
    if len(pc.unique(tags)) > len(table) / 2 or matches(tags, r"\d[.,]\d").any():
        return table, ()
    rows, counts = np.unique(first, return_counts=True)
    lists = pa.ListArray.from_arrays(np.r_[0, np.cumsum(counts)], tags.take(np.argsort(first, kind="stable")))
    columns = {name: cells.take(rows) for name, cells in table.columns.items()}
    columns[varying[0]] = pc.binary_join(lists, "|")
    listed = replace(table, columns=columns, lines=table.lines[rows], id=key, lists=(varying[0],))
    return listed, (notes.rows_as_lists(table.name, varying[0]),)


def _counting(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]


def _repeats(body: Grid, header: list[str], first: pa.Array) -> np.ndarray:
    """The rows that repeat the header, as they do in files that were joined end to end."""
    same = mask(pc.equal(first, header[0])).copy()
    if not header[0] or not _names_columns(header):
        return np.zeros_like(same)
    for row in np.flatnonzero(same):
        same[row] = body.row(row) == header
    return same


def _third_is_weight(body: Grid) -> bool:
    long = body.take(body.widths > 2)
    return bool((long.widths == 3).all()) and all(map(is_number, long.take(slice(SAMPLE)).column(2).to_pylist()))


def _commented_names(grid: Grid) -> list[str]:
    names = [name.strip() for name in grid.comment.split(grid.delimiter.strip() or None)]
    return names if len(names) == _usual_width(grid) and _names_columns(names) else []


def adjacency_list(grid: Grid) -> tuple[Table, Table]:
    """The edges and the nodes of rows that each give a node and then its neighbours."""
    rows = np.repeat(np.arange(len(grid)), grid.widths - 1)
    steps = np.arange(len(rows)) - np.searchsorted(rows, rows) + 1
    ends = grid.cells.take(grid.starts[rows] + steps)
    heads = pc.utf8_rtrim(grid.column(0), ":")
    kept = ~empty(ends)
    edges = Table(grid.name, {"source": heads.take(rows[kept]), "target": ends.filter(kept)}, grid.lines[rows[kept]])
    ids = pc.unique(pa.concat_arrays([heads, ends.filter(kept)]))
    return replace(edges, unit=grid.unit), Table(grid.name, {"id": ids}, np.arange(1, len(ids) + 1), "node", id="id")
