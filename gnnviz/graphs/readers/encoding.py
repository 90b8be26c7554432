"""Node columns as features, a target and positions."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy.sparse as sp

from gnnviz.errors import GraphError
from gnnviz.graphs.readers import limits
from gnnviz.graphs.readers.cells import empty, is_number, look_alike, texts
from gnnviz.graphs.readers.columns import Column, column_of
from gnnviz.graphs.readers.nodes import Nodes
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.tables import Tables, counted, listed
from gnnviz.graphs.target import Target


def own_name(tables: Tables, heading: str) -> str:
    return tables.manifest.renamed.get(heading, heading) if tables.manifest else heading


def features_of(tables: Tables, roles: Roles, nodes: Nodes, notes: list[str]) -> tuple[Any, tuple[str, ...]]:
    """Numbers as they are, NaN where empty, and categories one-hot."""
    parts: list[Any] = []
    names: list[str] = []
    categories, gaps = [], []
    for heading in roles.features or ():
        table, name = tables.owners[heading], own_name(tables, heading)
        if heading in table.blocks:
            block = table.blocks[heading]
            parts.append(_rows(block.matrix, nodes.rows[table]))
            names += block.names or [f"{name}[{index}]" for index in range(block.matrix.shape[1])]
            continue
        column = column_of(tables, heading, roles)
        if column.numeric and (column.exact or not column.coded):
            parts.append(nodes.numbers(table, column.values)[:, None])
            names.append(name)
            if np.isnan(parts[-1]).any():
                gaps.append(name)
            if column.bad.any():
                notes.append(
                    f"{_first_bad(column)}. {counted(column.bad.sum(), 'such cell')} in that column counted as empty."
                )
        else:
            labels = Target.of_labels(name, nodes.texts(table, column.labels))
            rows, classes = np.flatnonzero(labels.known), labels.classes or ()
            shape = len(labels.values), len(classes)
            parts.append(sp.csr_array((np.ones(len(rows)), (rows, labels.values[rows])), shape=shape))
            names += [f"{name}={value}" for value in classes]
            categories.append(name)
    if categories:
        notes.append(f"Made a feature for each category of {listed(categories, 8)}.")
    if gaps:
        notes.append(f"Some nodes have no value for {listed(gaps, 8)}. Training fills those in.")
    if not names:
        return None, ()
    limits.check(tables.edges.name, len(names), "features")
    if any(map(sp.issparse, parts)):
        return sp.hstack([sp.csr_array(part, dtype=np.float64) for part in parts], format="csr"), tuple(names)
    limits.check(tables.edges.name, len(names) * len(nodes.ids), "cells")
    return np.hstack(parts), tuple(names)


def _rows(matrix: Any, rows: np.ndarray) -> Any:
    """The given rows of a block. Row −1 is a node that the block lacks."""
    if sp.issparse(matrix):
        padded = sp.vstack([matrix, sp.csr_array((1, matrix.shape[1]), dtype=matrix.dtype)], format="csr")
        return padded[rows]
    taken = matrix[rows].astype(np.result_type(matrix.dtype, np.float32))
    taken[rows < 0] = np.nan
    return taken


def _first_bad(column: Column) -> str:
    row = column.bad.argmax()
    return f"{column.table.where(row)}: '{str(column.cells[row])[:60]}' in '{column.name}' is not a number"


def target_of(
    column: Column, name: str, kind: str | None, classes: list[str] | None, nodes: Nodes, notes: list[str]
) -> Target:
    """``classes`` are those that the file declares, in their order."""
    if kind == "numbers":
        if column.bad.any():
            raise GraphError(f"{_first_bad(column)}. Correct it, leave it empty, or read the target as classes.")
        return Target(name, nodes.numbers(column.table, column.values))
    labels = nodes.texts(column.table, column.labels)
    if len(dropped := column.cells.filter(empty(column.labels) & ~empty(column.cells))):
        notes.append(f"'{dropped[0]}' in '{name}' was read as no label, on {counted(len(dropped), 'node')}.")
    found = set(labels) - {""}
    if classes is not None and found <= set(classes):
        index = {label: place for place, label in enumerate(classes)}
        return Target(name, np.array([index.get(label, -1) for label in labels]), tuple(classes))
    if column.whole and not column.bad.any() and all(map(is_number, found)):
        values = nodes.numbers(column.table, column.values)
        if set(values[values < 0]) == {-1} and {0, 2} <= set(values):
            notes.append(f"-1 in '{name}' was read as no label, on {counted((values == -1).sum(), 'node')}.")
            labels[values == -1] = ""
        spelled = {label: label.removesuffix(".0") for label in set(labels)}  # pandas adds it to a column with gaps
        labels = np.array([spelled[label] for label in labels], dtype=object)
    target = Target.of_labels(name, labels)
    if pair := look_alike(texts(target.classes or ())):
        notes.append(
            f"The classes {listed(pair)} of '{name}' look alike but are typed differently, so they stay apart."
        )
    return target


def positions_of(tables: Tables, roles: Roles, nodes: Nodes, notes: list[str]) -> np.ndarray | None:
    if not roles.positions:
        return None
    columns = [column_of(tables, name, roles) for name in roles.positions]
    positions = np.column_stack([nodes.numbers(column.table, column.values) for column in columns])
    known = np.isfinite(positions).all(axis=1)
    if known.mean() < 0.5 or (
        not columns[0].exact and len(positions) > 1 and not np.ptp(positions[known], axis=0).any()
    ):
        notes.append(f"Did not use {listed(roles.positions)} as positions, since they don't place most of the nodes.")
        return None
    if not known.all():
        links = sp.csr_array((np.ones(nodes.pairs.shape[1]), tuple(nodes.pairs)), shape=(len(known), len(known)))
        links = (links + links.T)[~known][:, known]
        # A little of the centre keeps a node off its only neighbour, and places one that has none.
        centre = 0.1 * positions[known].mean(axis=0)
        positions[~known] = (links @ positions[known] + centre) / (links.sum(axis=1)[:, None] + 0.1)
        notes.append(f"Made up positions for {counted((~known).sum(), 'node')} that had none, near their neighbours.")
    return positions
