"""The Open Graph Benchmark's folders (Hu et al. 2020): ``raw`` with edge.csv.gz and its companions, and ``split``.

The files hold only numbers. Nodes count from 0 within each graph and each kind.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from gnnviz.exceptions import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.array_labels import part_named, splits_of
from gnnviz.graphs.readers import limits, words
from gnnviz.graphs.readers.array_tables import Columns, numbers_of, of_graphs, split_columns, target_columns
from gnnviz.graphs.readers.cells import array_text
from gnnviz.graphs.readers.grid import Grid, split_text
from gnnviz.graphs.readers.manifest import Manifest
from gnnviz.graphs.readers.manifest_roles import target_roles
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.source import Source, decode
from gnnviz.graphs.readers.tables import FeatureBlock, Table, Tables, stacked

_COMPANIONS = frozenset(["node-feat", "node-label", "edge-feat", "graph-label"])
_NUMBERS = rb"[^A-Za-z\n]*(\n|$)"


def _stem(source: Source) -> str:
    return source.name.lower().partition(".")[0]


def edge_file(sources: Sequence[Source]) -> Source | None:
    """The first edge.csv among the files, if they are OGB's."""
    stems, first = set(map(_stem, sources)), next((source for source in sources if _stem(source) == "edge"), None)
    sure = {"num-node-list", "num-edge-list"} & stems  # a table with a header may have the other names by chance
    return first if first and (sure or (stems & _COMPANIONS and re.match(_NUMBERS, first.content))) else None


class _Folder:
    """The files by their place below ``raw``, and which of them have not been read."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.left = list(sources)

    def find(self, stem: str, within: str = "") -> Source | None:
        """``within`` is the folder of a kind or a relation."""
        found = (s for s in self.left if _stem(s) == stem and (not within or PurePosixPath(s.folder).name == within))
        return next(found, None)

    def grid(self, source: Source) -> Grid:
        self.left = [other for other in self.left if other is not source]
        return split_text(decode(replace(source, name=source.path)), one_column=True)

    def numbers(self, stem: str, within: str, rows: int, what: str) -> np.ndarray | None:
        source = self.find(stem, within)
        return numbers_of(self.grid(source), rows, what, blanks=True) if source else None

    def counts(self, stem: str, within: str = "") -> np.ndarray | None:
        source = self.find(stem, within)
        return _counts(self.grid(source))[:, 0] if source else None


def _counts(grid: Grid) -> np.ndarray:
    values = numbers_of(grid)
    if (wrong := ~((values >= 0) & (values < 2**40) & (values % 1 == 0)).all(axis=1)).any():
        raise GraphError(f"{grid.where(wrong.argmax())}: expected whole numbers, counted from 0. Correct it.")
    return values.astype(np.int64)


def read(sources: Sequence[Source], roles: Roles) -> tuple[Tables, list[Source]]:
    """The graph or the set of graphs. No file is left over: those that are not used are named."""
    folder, first = _Folder(sources), edge_file(sources)
    assert first
    sizes, relations = _kinds(folder, first)
    limits.check(first.name, sum(int(counts.sum()) for counts in sizes.values()), "nodes")
    edges, declared = _edges(folder, sizes, relations)
    nodes, manifest = _nodes(folder, first.name, sizes)
    declared = replace(declared, name="", features=tuple(nodes.blocks), kind=manifest.kind and "kind")
    declared = target_roles(manifest).over(replace(declared, target=""))
    unused = [source.path for source in folder.left if not _stem(source).startswith(("nodetype-has", "release"))]
    report = (notes.unused_files(unused),) if unused else ()
    return Tables(edges, (nodes,), declared, "OGB", report, replace(manifest, kind="")), []


def _kinds(folder: _Folder, edges: Source) -> tuple[dict[str, np.ndarray], list[tuple[str, ...]]]:
    """Each kind's count of nodes in each graph, and the relations. Without kinds, the names are empty."""
    listed, counted = folder.find("triplet-type-list"), folder.find("num-node-dict")
    if listed and counted:
        grid, triples = folder.grid(counted), folder.grid(listed)
        sizes = dict(zip(grid.row(0), _counts(grid.take(slice(1, None))).T, strict=False))
        relations = [tuple(triples.row(row)) for row in range(len(triples))]
        for row, relation in enumerate(relations):
            if len(relation) != 3 or not {relation[0], relation[2]} <= set(sizes):
                raise GraphError(f"{triples.where(row)} must be a relation between two kinds in {counted.name}.")
        return sizes, relations
    if listed or counted or sum(_stem(source) == "edge" for source in folder.left) > 1:
        raise GraphError(
            "An OGB graph with kinds of node needs all its folders. Load the whole folder, or a zip of it."
        )
    if (counts := folder.counts("num-node-list")) is None:
        described = folder.find("node-feat") or folder.find("node-label")
        grid = split_text(decode(described or edges), one_column=True)
        counts = np.array([len(grid) if described else _counts(grid).max() + 1])
    return {"": counts}, [("", "", "")]


def _edges(folder: _Folder, sizes: dict[str, np.ndarray], relations: list[tuple[str, ...]]) -> tuple[Table, Roles]:
    tables, features = [], []
    for relation in relations:
        within, (start, name, end) = "___".join(relation) if relation[0] else "", relation
        if (source := folder.find("edge", within)) is None:
            raise GraphError(f"There is no relations/{within}/edge.csv.gz. Load the whole folder, or a zip of it.")
        grid, each = folder.grid(source), folder.counts("num-edge-list", within)
        ends, graphs = _counts(grid), len(sizes[start])
        each = np.array([len(grid)]) if each is None else each
        if ends.shape[1] != 2 or (len(each), each.sum()) != (graphs, len(grid)):
            raise GraphError(
                f"{grid.name} must have two nodes on each line, and as many lines as num-edge-list.csv counts for the "
                f"{graphs:,} in num-node-list.csv. Give all three files, or copy the set again."
            )
        columns, graph = {}, np.repeat(np.arange(graphs), each)
        for heading, kind, own in zip(("source", "target"), (start, end), ends.T, strict=True):
            if (outside := own >= sizes[kind][graph]).any():
                count = sizes[kind][graph[outside.argmax()]]
                raise GraphError(f"{grid.where(outside.argmax())}: a node must be from 0 to {count - 1:,}. Correct it.")
            columns[heading] = array_text(own + (np.cumsum(sizes[kind]) - sizes[kind])[graph])
        if name:
            given = {"type": name, "source kind": start, "target kind": end}
            columns |= {heading: pa.repeat(text, len(grid)) for heading, text in given.items()}
        columns |= _extra_columns(folder, "edge_", within, len(grid))
        features.append(folder.numbers("edge-feat", within, len(grid), "edges"))
        tables.append(Table(grid.name, columns, grid.lines))
    blocks = _features(features, [relation[1] for relation in relations], list(map(len, tables)))
    table = replace(stacked(tables), blocks=blocks)
    extra = [name for name in table.columns if name.startswith("edge_")]
    return table, Roles(
        edge_source="source",
        edge_target="target",
        end_kinds=("source kind", "target kind") if relations[0][0] else (),
        edge_type="type" if relations[0][0] else "edge_reltype" * ("edge_reltype" in extra),
        weight=next(iter(words.named(extra, words.WEIGHT)), ""),
        time=next(iter(words.named(extra, words.TIME)), ""),
        edge_features=tuple(blocks),
    )


def _extra_columns(folder: _Folder, prefix: str, within: str, rows: int) -> Columns:
    """Files such as node_year.csv.gz."""
    columns: Columns = {}
    for stem in dict.fromkeys(stem for stem in map(_stem, folder.left) if stem.startswith(prefix)):
        if (values := folder.numbers(stem, within, rows, f"{prefix[:-1]}s")) is not None:
            several = values.shape[1] > 1
            columns |= {f"{stem}[{i}]" if several else stem: array_text(own) for i, own in enumerate(values.T)}
    return columns


def _features(found: list[np.ndarray | None], owners: list[str], rows: list[int]) -> dict[str, FeatureBlock]:
    """Each kind or relation has columns of its own, which are 0 for the others."""
    if all(values is None for values in found):
        return {}
    if len(found) == 1:
        return {"features": FeatureBlock(found[0])}
    parts = [np.zeros((count, 0)) if values is None else values for values, count in zip(found, rows, strict=True)]
    names = (f"{owner} x{i}" for owner, part in zip(owners, parts, strict=True) for i in range(part.shape[1]))
    return {"features": FeatureBlock(sp.csr_array(sp.block_diag(list(map(sp.coo_array, parts)))), tuple(names))}


def _nodes(folder: _Folder, name: str, sizes: dict[str, np.ndarray]) -> tuple[Table, Manifest]:
    totals = {kind: int(counts.sum()) for kind, counts in sizes.items()}
    graphs, tables = len(next(iter(sizes.values()))), []
    stated: dict[str, Any] = {"kind": "" if "" in sizes else "kind"}
    for kind, count in totals.items():
        columns = {"id": array_text(np.arange(count))} | ({"kind": pa.repeat(kind, count)} if kind else {})
        if "target" not in stated and (labels := folder.numbers("node-label", kind, count, "nodes")) is not None:
            found, about = target_columns("label", labels, integers=_integers(labels))
            columns, stated = columns | found, stated | about
        if graphs == 1 and "splits" not in stated and (found := split_columns(_splits(folder, kind, count))):
            columns, stated["splits"] = columns | found, list(found)
        tables.append(Table(name, columns | _extra_columns(folder, "node_", kind, count), np.arange(count), "node"))
    features = [folder.numbers("node-feat", kind, count, "nodes") for kind, count in totals.items()]
    table = replace(stacked(tables), blocks=_features(features, list(totals), list(totals.values())), id="id")
    if graphs > 1:
        membership = np.concatenate([np.repeat(np.arange(graphs), counts) for counts in sizes.values()])
        columns, stated["graph"] = {"graph": array_text(membership)}, "graph"
        if (labels := folder.numbers("graph-label", "", graphs, "graphs")) is not None:
            found, about = of_graphs(target_columns("graph label", labels, integers=_integers(labels)), membership)
            columns, stated = columns | found, stated | about
        table = replace(table, columns=table.columns | columns)
    return table, Manifest(**stated)


def _integers(labels: np.ndarray) -> bool:
    """Whether they are whole numbers from 0 that repeat, as classes are and counts need not be."""
    known = labels[~np.isnan(labels)]
    return bool(len(known) and not (known % 1).any() and known.min() >= -1 and known.max() < len(known))


def _splits(folder: _Folder, kind: str, count: int) -> np.ndarray | None:
    """One for each folder below ``split``."""
    ways: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
    for source in list(folder.left):
        listed = part_named(_stem(source)) and source.suffix == ".csv"
        if listed and (not kind or PurePosixPath(source.folder).name == kind):
            ways[source.folder][f"{_stem(source)}_idx"] = _counts(folder.grid(source))[:, 0]
    found = [splits for way in ways.values() if (splits := splits_of(way, count)) is not None]
    return np.vstack(found) if found else None
