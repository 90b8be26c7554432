"""Tables from arrays with a row for each node or edge, as NumPy's files, OGB and TU hold them."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa

from gnnviz.exceptions import GraphError
from gnnviz.graphs.array_labels import target_of_array
from gnnviz.graphs.attributes import PART_CELLS
from gnnviz.graphs.readers.cells import array_text, matches, numbers, texts
from gnnviz.graphs.readers.grid import Grid
from gnnviz.graphs.readers.manifest import Group

Columns = dict[str, pa.Array]


def numbers_of(grid: Grid, rows: int | None = None, what: str = "", *, blanks: bool = False) -> np.ndarray:
    """A file of nothing but numbers, as a matrix. With ``blanks``, cells and whole lines may be empty."""
    gapped = blanks and rows is not None and 0 < len(grid) < rows and grid.lines[-1] <= rows
    if rows is not None and len(grid) != rows and not gapped:
        raise GraphError(f"{grid.name} has {len(grid):,} lines, but there are {rows:,} {what}. Give each one line.")
    if not len(grid):
        raise GraphError(f"{grid.name} is empty. Copy the set again.")
    width = int(grid.widths.max())
    cells = grid.rectangle(0, width)
    decimal = "," if grid.delimiter == ";" and matches(cells, ",").any() else "."
    values, bad = (array.reshape(-1, width) for array in numbers(cells, decimal))
    if (wrong := bad.any(axis=1) | ((grid.widths < width) & (not blanks))).any():
        raise GraphError(f"{grid.where(wrong.argmax())}: expected {width} numbers, as on other lines. Correct it.")
    if not gapped:
        return values
    whole = np.full((rows or 0, width), np.nan)
    whole[grid.lines - 1] = values
    return whole


def target_columns(name: str, values: np.ndarray, *, integers: bool) -> tuple[Columns, dict[str, Any]]:
    """An array of labels as columns, and the keywords of a manifest that make those the target."""
    target = target_of_array(name, values, integers=integers)
    if group := target.group:
        columns = dict(zip(group.names, map(array_text, group.values.T), strict=True))
        return columns, {"target": target.name, "group": Group(name, group.kind, list(columns))}
    return {name: array_text(target.labels())}, {"target": name, "classes": target.classes and list(target.classes)}


def of_graphs(labels: tuple[Columns, dict[str, Any]], membership: np.ndarray) -> tuple[Columns, dict[str, Any]]:
    """The ``target_columns`` of a set's graphs, with a row for each node."""
    columns, stated = labels
    return {h: cells.take(membership) for h, cells in columns.items()}, {f"graph_{k}": v for k, v in stated.items()}


def split_columns(splits: np.ndarray | None) -> Columns:
    parts = texts(PART_CELLS)
    return {f"split {number}": parts.take(split) for number, split in enumerate([] if splits is None else splits, 1)}
