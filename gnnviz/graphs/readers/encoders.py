"""Node columns as features, a target and positions."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow.compute as pc
import scipy.sparse as sp

from gnnviz.exceptions import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.note import Note
from gnnviz.graphs.readers import limits
from gnnviz.graphs.readers.cells import UNKNOWN, empty, is_number, look_alike, mask, texts
from gnnviz.graphs.readers.columns import Column, column_of
from gnnviz.graphs.readers.nodes import Nodes
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.tables import Tables
from gnnviz.graphs.readers.target_roles import group_name, is_one_hot
from gnnviz.graphs.target import Target, TargetGroup
from gnnviz.graphs.text_features import count_words, word_feature


def own_name(tables: Tables, heading: str) -> str:
    return tables.manifest.renamed.get(heading, heading) if tables.manifest else heading


def features_of(tables: Tables, roles: Roles, nodes: Nodes, report: list[Note]) -> tuple[Any, tuple[str, ...]]:
    """Numbers as they are, NaN where empty, a 1 for each category or tag, and the counts of free text's words."""
    parts: list[Any] = []
    names: list[str] = []
    categories, gaps, prose = [], [], []
    for heading in roles.features or ():
        table, name = tables.owners[heading], own_name(tables, heading)
        if heading in table.blocks:
            parts.append(_rows(table.blocks[heading].matrix, nodes.rows[table]))
            names += block_names(tables, heading)
            continue
        column = column_of(tables, heading, roles)
        if column.numeric and (column.exact or not column.coded):
            parts.append(nodes.numbers(table, column.values)[:, None])
            names.append(name)
            if np.isnan(parts[-1][nodes.described_by(table)]).any():
                gaps.append(name)
            if column.bad.any():
                report.append(notes.bad_numbers(column.name, column.bad.sum(), *_first_bad(column)))
        elif column.prose:
            counts, found = count_words(nodes.texts(table, column.labels))
            parts.append(counts)
            names += [word_feature(name, word) for word in found]
            prose.append((name, len(found)))
        else:
            marks, classes = column.marks
            parts.append(_rows(marks, nodes.rows[table]))
            names += [f"{name}={value}" for value in classes]
            categories.append(name)
            if pair := look_alike(texts(classes)):
                report.append(notes.similar_classes(name, pair))
    if categories:
        report.append(notes.one_hot(categories))
    report += [notes.word_features(name, count) for name, count in prose]
    if gaps:
        report.append(notes.blank_features(gaps))
    if not names:
        return None, ()
    limits.check(tables.edges.name, len(names), "features")
    if any(map(sp.issparse, parts)):
        return sp.hstack([sp.csr_array(part, dtype=np.float64) for part in parts], format="csr"), tuple(names)
    limits.check(tables.edges.name, len(names) * len(nodes.ids), "cells")
    return np.hstack(parts), tuple(names)


def block_names(tables: Tables, heading: str) -> tuple[str, ...]:
    block, name = tables.owners[heading].blocks[heading], own_name(tables, heading)
    return block.names or tuple(f"{name}[{index}]" for index in range(block.matrix.shape[1]))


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
    """The target, with its ``group`` where it is one of several labels or numbers."""
    if not roles.target:
        return None
    columns = {own_name(tables, name): column_of(tables, name, roles) for name in roles.targets}
    name, column = next(iter(columns.items()))
    if len(columns) > 1 and roles.target_kind == "classes" and is_one_hot(list(columns.values())):
        target = _one_hot(columns, nodes)
        report.append(notes.one_hot_target(list(columns), target.name))
    elif len(columns) > 1 or roles.target_kind == "labels":
        listed = len(columns) == 1 and (column.flags is None or not column.filled)
        group = _tags(name, column, nodes) if listed else _group(columns, roles.target_kind, nodes)
        commonest = group.names[np.nansum(group.values, axis=0).argmax()] if listed else None
        shown = own_name(tables, roles.shown_target or "")
        target = group.target(shown if shown in group.names else commonest)
        report.append(notes.target_group(group.names, group.kind, target.name))
    else:
        classes = tables.manifest.classes if tables.manifest and tables.manifest.target == roles.target else None
        target = target_of(column, name, roles.target_kind, classes, nodes, report)
    if unknown := (~target.known & nodes.described_by(column.table)).sum():
        report.append(notes.unlabelled(target.name, unknown))
    return target


def _group(columns: dict[str, Column], kind: str | None, nodes: Nodes) -> TargetGroup:
    labels = kind != "numbers" and all(column.flags is not None for column in columns.values())
    values = []
    for name, column in columns.items():
        if column.flags is None and (column.bad.any() or kind == "labels"):
            held = "{}: '{}' in".format(*_first_bad(column)) if column.bad.any() else "A number in"
            raise GraphError(
                f"{held} '{name}' doesn't fit. Several targets must all be numbers, or all be labels such as 0 and 1 "
                "or yes and no. Correct it, or predict that column on its own."
            )
        values.append(nodes.numbers(column.table, column.values if column.flags is None else column.flags))
    names = tuple(columns)
    return TargetGroup(group_name(names), names, np.column_stack(values), "labels" if labels else "numbers")


def _tags(name: str, column: Column, nodes: Nodes) -> TargetGroup:
    """A label for each tag. A node with an empty cell is unlabelled."""
    marks, tags = column.marks
    limits.check(column.table.name, len(tags) * len(nodes.ids), "cells")
    kept = [place for place, tag in enumerate(tags) if tag.casefold() not in UNKNOWN]
    if not kept:
        raise GraphError(f"'{name}' in {column.table.name} holds no labels. Fill some in, or choose another target.")
    values = marks[:, kept].astype(np.float32).toarray()
    values[empty(column.labels) | _unknown(column)] = np.nan
    return TargetGroup(name, tuple(tags[place] for place in kept), _rows(values, nodes.rows[column.table]), "labels")


def _one_hot(columns: dict[str, Column], nodes: Nodes) -> Target:
    """Each column is a class, named by the end of its heading. A node with none is unlabelled."""
    group = _group(columns, "labels", nodes)
    marks = group.values == 1
    ends = tuple(name.removeprefix(group.name).strip(" _.:=[]-") for name in columns)
    classes = ends if all(ends) and len(set(ends)) == len(ends) else group.names
    return Target(group.name, np.where(marks.any(axis=1), marks.argmax(axis=1), -1), classes)


def _unknown(column: Column) -> np.ndarray:
    """The rows whose class is a word such as 'unknown'. Beside one other class, that is the thing to predict."""
    lower = pc.utf8_lower(column.labels)
    unknown = mask(pc.is_in(lower, texts(list(UNKNOWN))))
    return unknown & (not column.exact and len(pc.unique(lower.filter(~unknown & ~empty(lower)))) > 1)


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
    cells = column.labels if classes else pc.if_else(_unknown(column), "", column.labels)
    labels = nodes.texts(column.table, cells)
    if len(dropped := column.cells.filter(empty(cells) & ~empty(column.cells))):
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
