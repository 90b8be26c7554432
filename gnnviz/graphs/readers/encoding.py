"""Node columns as features, a target and positions."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy.sparse as sp

from gnnviz.errors import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.note import Note
from gnnviz.graphs.readers import limits
from gnnviz.graphs.readers.cells import empty, is_number, look_alike, texts
from gnnviz.graphs.readers.columns import Column, column_of
from gnnviz.graphs.readers.nodes import Nodes
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.tables import Tables
from gnnviz.graphs.target import Target


def own_name(tables: Tables, heading: str) -> str:
    return tables.manifest.renamed.get(heading, heading) if tables.manifest else heading


def features_of(tables: Tables, roles: Roles, nodes: Nodes, report: list[Note]) -> tuple[Any, tuple[str, ...]]:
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
                report.append(notes.bad_numbers(column.name, column.bad.sum(), *_first_bad(column)))
        else:
            labels = Target.of_labels(name, nodes.texts(table, column.labels))
            rows, classes = np.flatnonzero(labels.known), labels.classes or ()
            shape = len(labels.values), len(classes)
            parts.append(sp.csr_array((np.ones(len(rows)), (rows, labels.values[rows])), shape=shape))
            names += [f"{name}={value}" for value in classes]
            categories.append(name)
            if pair := look_alike(texts(classes)):
                report.append(notes.similar_classes(name, pair))
    if categories:
        report.append(notes.one_hot(categories))
    if gaps:
        report.append(notes.blank_features(gaps))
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


def _first_bad(column: Column) -> tuple[str, str]:
    """The place and the text of the first cell that is not a number."""
    row = column.bad.argmax()
    return column.table.where(row), str(column.cells[row])[:60]


def targets_of(tables: Tables, roles: Roles, nodes: Nodes, report: list[Note]) -> Target | None:
    if not roles.target:
        return None
    classes = tables.manifest.classes if tables.manifest and tables.manifest.target == roles.target else None
    column, name = column_of(tables, roles.target, roles), own_name(tables, roles.target)
    target = target_of(column, name, roles.target_kind, classes, nodes, report)
    if not target.known.all():
        report.append(notes.unlabelled(name, (~target.known).sum()))
    return target


def target_of(
    column: Column, name: str, kind: str | None, classes: list[str] | None, nodes: Nodes, report: list[Note]
) -> Target:
    """``classes`` are those that the file declares, in their order."""
    if kind == "numbers":
        if column.bad.any():
            where, text = _first_bad(column)
            raise GraphError(
                f"{where}: '{text}' in '{column.name}' is not a number. "
                "Correct it, leave it empty, or read the target as classes."
            )
        return Target(name, nodes.numbers(column.table, column.values))
    labels = nodes.texts(column.table, column.labels)
    if len(dropped := column.cells.filter(empty(column.labels) & ~empty(column.cells))):
        report.append(notes.no_label(name, dropped[0].as_py(), len(dropped)))
    found = set(labels) - {""}
    if classes is not None and found <= set(classes):
        index = {label: place for place, label in enumerate(classes)}
        return Target(name, np.array([index.get(label, -1) for label in labels]), tuple(classes))
    if column.whole and not column.bad.any() and all(map(is_number, found)):
        values = nodes.numbers(column.table, column.values)
        if set(values[values < 0]) == {-1} and {0, 2} <= set(values):
            report.append(notes.no_label(name, "-1", (values == -1).sum()))
            labels[values == -1] = ""
        spelled = {label: label.removesuffix(".0") for label in set(labels)}  # pandas adds it to a column with gaps
        labels = np.array([spelled[label] for label in labels], dtype=object)
    target = Target.of_labels(name, labels)
    if pair := look_alike(texts(target.classes or ())):
        report.append(notes.similar_classes(name, pair))
    return target


def positions_of(tables: Tables, roles: Roles, nodes: Nodes, report: list[Note]) -> np.ndarray | None:
    if not roles.positions:
        return None
    columns = [column_of(tables, name, roles) for name in roles.positions]
    positions = np.column_stack([nodes.numbers(column.table, column.values) for column in columns])
    known = np.isfinite(positions).all(axis=1)
    if known.mean() < 0.5 or (
        not columns[0].exact and len(positions) > 1 and not np.ptp(positions[known], axis=0).any()
    ):
        report.append(notes.unused_positions(roles.positions))
        return None
    if not known.all():
        links = sp.csr_array((np.ones(nodes.pairs.shape[1]), tuple(nodes.pairs)), shape=(len(known), len(known)))
        links = (links + links.T)[~known][:, known]
        # A little of the centre keeps a node off its only neighbour, and places one that has none.
        centre = 0.1 * positions[known].mean(axis=0)
        positions[~known] = (links @ positions[known] + centre) / (links.sum(axis=1)[:, None] + 0.1)
        report.append(notes.filled_positions((~known).sum()))
    return positions
