"""Features that come many at a time: lists in a cell, lists of indices, and long runs of numbered columns."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from gnnviz.exceptions import GraphError
from gnnviz.graphs.readers import limits, words
from gnnviz.graphs.readers.cells import NUMBER, array_text, decimal_mark, empty, matches, numbers, texts
from gnnviz.graphs.readers.tables import FeatureBlock, Table, free_name

RUN = 50  # this many numbered columns are one block
_VALUE = rf"(?:{NUMBER}|nan)"
_VECTOR = rf"^(\[\s*({_VALUE}([,;\s]+{_VALUE})*)?\s*\]|\(?{_VALUE}([,;\s]+{_VALUE})+\)?)?$"
_PAIRS = rf"^([0-9]{{1,9}}:{_VALUE}( [0-9]{{1,9}}:{_VALUE})*)?$"
_VECTOR_NAMES = frozenset(["x", "pos", "feature", "features", "feat", "embedding", "embeddings", "vector"])


def block_of_lists(name: str, heading: str, rows: Sequence[np.ndarray | None]) -> FeatureBlock | None:
    """Lists of one length are vectors. Whole numbers in lists of many lengths say which features a node has."""
    present = [row for row in rows if row is not None]
    if not present or any(row.ndim != 1 for row in present):
        return None
    lengths, flat = {len(row) for row in present}, np.concatenate(present)
    if not len(flat):
        return None
    if len(lengths - {0}) == 1 and (0 not in lengths or not _are_indices(flat)):
        limits.check(name, len(rows) * max(lengths), "cells")
        matrix = np.full((len(rows), max(lengths)), np.nan)
        matrix[[row is not None and len(row) > 0 for row in rows]] = flat.reshape(-1, max(lengths))
        return FeatureBlock(matrix)
    if not _are_indices(flat):
        odd = next(place for place, row in enumerate(rows) if row is not None and len(row) != len(present[0]))
        raise GraphError(
            f"{name}: the lists in '{heading}' differ in length, first at node {odd + 1}. Give each as many numbers."
        )
    limits.check(name, int(flat.max()) + 1, "features")
    owners = np.repeat(np.arange(len(rows)), [0 if row is None else len(row) for row in rows])
    marks = sp.csr_array((np.ones(len(flat)), (owners, flat.astype(np.int64))), shape=(len(rows), int(flat.max()) + 1))
    return FeatureBlock(marks.sign())


def _are_indices(values: np.ndarray) -> bool:
    return bool((np.isfinite(values) & (values >= 0) & (values == np.round(values))).all())


def block_of_pairs(name: str, cells: pa.Array, names: tuple[str, ...] = ()) -> FeatureBlock:
    """Sparse rows written as 'index:value index:value'."""
    if not matches(cells, _PAIRS).all():
        raise GraphError(f"{name}: sparse features must be written as 'index:value index:value'.")
    split = pc.split_pattern(pc.replace_substring(cells, " ", ":"), ":")
    filled = ~empty(split.flatten())
    flat = split.flatten().filter(filled).cast(pa.float64()).to_numpy()
    rows, columns = pc.list_parent_indices(split).to_numpy()[filled][::2], flat[::2].astype(np.int64)
    width = max(len(names), int(columns.max(initial=0)) + 1)
    limits.check(name, width, "features")
    return FeatureBlock(sp.csr_array((flat[1::2], (rows, columns)), shape=(len(cells), width)), names)


def with_blocks(table: Table, decimal: str | None = None) -> Table:
    """A node table with its vectors as blocks, and its positions and split masks as plain columns."""
    columns, blocks = dict(table.columns), dict(table.blocks)
    for heading, cells in table.columns.items():
        if heading != table.id and (block := _block_of_text(table.name, heading, cells)) is not None:
            blocks[heading] = block
            del columns[heading]

    runs = defaultdict(list)
    for heading in list(columns)[1 : None if table.header else -1]:
        if numbered := re.fullmatch(r"(.*?)[\s_.]?\d+", heading):
            runs[numbered[1]].append(heading)
    for stem, run in runs.items():
        if len(run) < RUN or stem.casefold() in words.TARGET | words.CLASS:
            continue
        values, bad = numbers(pa.concat_arrays([columns[name] for name in run]), decimal or decimal_mark(table)[0])
        numeric = np.flatnonzero(~bad.reshape(len(run), -1).any(axis=1))
        names = tuple(run[place] for place in numeric)
        if len(names) >= RUN:
            heading = f"{names[0]} to {names[-1]}" if stem else "features"
            blocks[free_name(heading, table.names)] = FeatureBlock(values.reshape(len(run), -1)[numeric].T, names)
            for name in names:
                del columns[name]

    for heading, block in list(blocks.items()):
        width, word = block.matrix.shape[1], words.plain(heading)
        if sp.issparse(block.matrix):
            if word not in words.TARGET:
                continue
            tags = np.split(block.matrix.indices, block.matrix.indptr[1:-1])
            columns[heading] = texts(["|".join(map(str, row)) for row in tags])
        elif word in ("pos", "position", "coords", "coordinates") and width in (2, 3):
            columns |= {
                free_name(f"pos {axis}", columns): array_text(block.matrix[:, i]) for i, axis in enumerate("xy")
            }
        elif word in words.TARGET and width == 1:
            columns[heading] = array_text(block.matrix[:, 0])
        elif word in words.TARGET and np.isin(block.matrix, (0, 1)).all() and (block.matrix.sum(axis=1) <= 1).all():
            columns[heading] = array_text(np.where(block.matrix.any(axis=1), block.matrix.argmax(axis=1), np.nan))
        elif word in words.TARGET:
            columns |= {free_name(f"{heading}_{i}", columns): array_text(block.matrix[:, i]) for i in range(width)}
        else:
            continue
        del blocks[heading]
    return replace(table, columns=_with_split(columns), blocks=blocks)


def _block_of_text(name: str, heading: str, cells: pa.Array) -> FeatureBlock | None:
    first = next((cell for cell in cells[:100].to_pylist() if cell), "")
    named = words.plain(heading) in _VECTOR_NAMES
    if named and ":" in first and matches(cells, _PAIRS).all():
        return block_of_pairs(name, cells)
    # Without brackets, '1,5' and '1 234 567' are numbers, so a bare list must be long or be named as one.
    marks = len(re.findall(r"[,;\s]+", first))
    if not (first[:1] in ("[", "(") or marks >= (2 if named else 5)) or not matches(cells, _VECTOR).all():
        return None
    split = pc.ascii_split_whitespace(pc.replace_substring(pc.replace_substring(cells, ",", " "), ";", " "))
    parts = pc.ascii_trim(split.flatten(), "[]()")
    filled = ~empty(parts)
    counts = np.bincount(pc.list_parent_indices(split).to_numpy()[filled], minlength=len(cells))
    rows = np.split(parts.filter(filled).cast(pa.float64()).to_numpy(), np.cumsum(counts)[:-1])
    return block_of_lists(name, heading, [None if gap else row for row, gap in zip(rows, empty(cells), strict=True)])


def _with_split(columns: dict[str, pa.Array]) -> dict[str, pa.Array]:
    """train_mask, val_mask and test_mask become one column."""
    masks = {
        heading: part
        for heading in columns
        for part, spellings in words.SPLIT.items()
        if words.plain(heading).removesuffix("mask").removeprefix("is") in spellings
        and np.isin(numbers(columns[heading])[0], (0, 1)).all()
    }
    if len(masks) < 2:
        return columns
    split = np.select([numbers(columns[heading])[0] == 1 for heading in masks], list(masks.values()), "")
    kept = {heading: cells for heading, cells in columns.items() if heading not in masks}
    return kept | {free_name("split", kept): texts(split.tolist())}
