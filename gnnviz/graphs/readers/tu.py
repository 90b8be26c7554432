"""Sets of graphs in the TU format (Morris et al. 2020): NAME_A.txt, NAME_graph_indicator.txt and their companions."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from gnnviz.errors import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.readers import limits
from gnnviz.graphs.readers.cells import array_text, numbers
from gnnviz.graphs.readers.grid import Grid, split_text
from gnnviz.graphs.readers.manifest import Manifest
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.source import Source, decode
from gnnviz.graphs.readers.tables import FeatureBlock, Table, Tables
from gnnviz.phrases import listed


def edge_file(sources: Sequence[Source]) -> Source | None:
    """The NAME_A.txt among the files, if they are a TU set."""
    names = {source.name.lower() for source in sources}
    found = [
        s for s in sources if s.name.lower().endswith("_a.txt") and f"{s.name.lower()[:-5]}graph_indicator.txt" in names
    ]
    if len(found) > 1:
        raise GraphError(f"There are several sets of graphs: {listed([s.name for s in found])}. Load one at a time.")
    return found[0] if found else None


def _numbers(grid: Grid, rows: int | None = None, what: str = "") -> np.ndarray:
    if rows is not None and len(grid) != rows:
        raise GraphError(f"{grid.name} has {len(grid):,} lines, but there are {rows:,} {what}. Give each one line.")
    if not len(grid):
        raise GraphError(f"{grid.name} is empty. Copy the set again.")
    width = int(grid.widths.max())
    values, bad = (array.reshape(-1, width) for array in numbers(grid.rectangle(0, width)))
    if (wrong := bad.any(axis=1) | (grid.widths < width)).any():
        raise GraphError(f"{grid.where(wrong.argmax())}: expected {width} numbers, as on other lines. Correct it.")
    return values


def read_tu(edges: Source, sources: Sequence[Source]) -> Tables:
    prefix = edges.name.lower()[:-5]
    files = {source.name.lower().removeprefix(prefix).removesuffix(".txt"): source for source in sources}

    def grid(part: str) -> Grid:
        return split_text(decode(files.pop(part)), one_column=True)

    indicator, pairs = grid("graph_indicator"), grid("a")
    graphs, membership = np.unique(_numbers(indicator)[:, 0], return_inverse=True)
    count = len(membership)
    limits.check(indicator.name, count, "nodes")
    ends = _numbers(pairs)
    if ends.shape[1] != 2 or (outside := ~np.isin(ends, np.arange(1, count + 1)).all(axis=1)).any():
        row = outside.argmax() if ends.shape[1] == 2 else 0
        raise GraphError(f"{pairs.where(row)}: an edge must be two node numbers from 1 to {count:,}. Correct it.")
    ends = ends.astype(np.int64).T
    if (across := np.not_equal(*membership[ends - 1])).any():
        raise GraphError(f"{pairs.where(across.argmax())}: the edge joins two different graphs. Correct or remove it.")

    columns: dict[str, pa.Array] = {"id": array_text(np.arange(1, count + 1)), "graph": array_text(membership)}
    blocks, categories = {}, []
    if "node_attributes" in files:
        blocks["attribute"] = FeatureBlock(_numbers(grid("node_attributes"), count, "nodes"))
    if "node_labels" in files:
        for place, labels in enumerate(_numbers(grid("node_labels"), count, "nodes").T):
            categories.append(f"node label {place + 1}" if place else "node label")
            columns[categories[-1]] = array_text(labels)
    part = next((part for part in ("graph_labels", "graph_attributes") if part in files), "")
    heading, classes = part.replace("_", " ").removesuffix("s"), None
    if part:
        labels = _numbers(grid(part), len(graphs), "graphs")[:, 0]
        columns[heading] = array_text(labels[membership])
        if part == "graph_labels" and (labels == np.round(labels)).all():
            classes = array_text(np.unique(labels)).to_pylist()
    return Tables(
        Table(edges.name, {"source": array_text(ends[0]), "target": array_text(ends[1])}, pairs.lines),
        (Table(indicator.name, columns, indicator.lines, blocks=blocks, id="id"),),
        Roles(edge_source="source", edge_target="target", name="", target="", features=(*blocks, *categories)),
        "TU",
        (notes.unused_files([source.name for source in files.values()]),) if files else (),
        Manifest(graph="graph", graph_target=heading, graph_classes=classes, text=categories),
    )
