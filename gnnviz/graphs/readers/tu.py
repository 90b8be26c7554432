"""Sets of graphs in the TU format (Morris et al. 2020): NAME_A.txt, NAME_graph_indicator.txt and their companions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from gnnviz.exceptions import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.readers import limits
from gnnviz.graphs.readers.array_tables import Columns, numbers_of, of_graphs, target_columns
from gnnviz.graphs.readers.cells import array_text
from gnnviz.graphs.readers.grid import Grid, split_text
from gnnviz.graphs.readers.manifest import EdgeManifest, Manifest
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


def read(sources: Sequence[Source], roles: Roles) -> tuple[Tables, list[Source]]:
    """The set of graphs. No file is left over: those that are not used are named."""
    edges = edge_file(sources)
    assert edges
    prefix = edges.name.lower()[:-5]
    files = {source.name.lower().removeprefix(prefix).removesuffix(".txt"): source for source in sources}

    def grid(part: str) -> Grid:
        return split_text(decode(files.pop(part)), one_column=True)

    indicator, pairs = grid("graph_indicator"), grid("a")
    graphs, membership = np.unique(numbers_of(indicator)[:, 0], return_inverse=True)
    count = len(membership)
    limits.check(indicator.name, count, "nodes")
    ends = numbers_of(pairs)
    if ends.shape[1] != 2 or (outside := ~np.isin(ends, np.arange(1, count + 1)).all(axis=1)).any():
        row = outside.argmax() if ends.shape[1] == 2 else 0
        raise GraphError(f"{pairs.where(row)}: an edge must be two node numbers from 1 to {count:,}. Correct it.")
    ends = ends.astype(np.int64).T
    if (across := np.not_equal(*membership[ends - 1])).any():
        raise GraphError(f"{pairs.where(across.argmax())}: the edge joins two different graphs. Correct or remove it.")

    columns: dict[str, pa.Array] = {"id": array_text(np.arange(1, count + 1)), "graph": array_text(membership)}
    blocks, categories = {}, []
    if "node_attributes" in files:
        blocks["attribute"] = FeatureBlock(numbers_of(grid("node_attributes"), count, "nodes"))
    if "node_labels" in files:
        for place, labels in enumerate(numbers_of(grid("node_labels"), count, "nodes").T):
            categories.append(f"node label {place + 1}" if place else "node label")
            columns[categories[-1]] = array_text(labels)
    stated: dict[str, Any] = {}
    if part := next((part for part in ("graph_labels", "graph_attributes") if part in files), ""):
        labels, heading = numbers_of(grid(part), len(graphs), "graphs", blanks=True), part.replace("_", " ")[:-1]
        found, stated = of_graphs(_target(heading, labels), membership)
        columns |= found

    links, features = {"source": array_text(ends[0]), "target": array_text(ends[1])}, {}
    if "edge_attributes" in files:
        features["attribute"] = FeatureBlock(numbers_of(grid("edge_attributes"), len(pairs), "edges"))
    if "edge_labels" in files:
        for place, labels in enumerate(numbers_of(grid("edge_labels"), len(pairs), "edges").T):
            links[f"edge label {place + 1}" if place else "edge label"] = array_text(labels)
    kind, *more = list(links)[2:] or [""]
    declared = Roles(edge_source="source", edge_target="target", weight="", name="", target="")
    tables = Tables(
        Table(edges.name, links, pairs.lines, blocks=features),
        (Table(indicator.name, columns, indicator.lines, blocks=blocks, id="id"),),
        replace(
            declared, features=(*blocks, *categories), edge_type=kind, edge_features=(*features, *more), edge_labels=()
        ),
        "TU",
        (notes.unused_files([source.name for source in files.values()]),) if files else (),
        Manifest(graph="graph", text=categories, edges=EdgeManifest(text=more), **stated),
    )
    return tables, []


def _target(heading: str, labels: np.ndarray) -> tuple[Columns, dict[str, Any]]:
    """One column of labels is classes, whichever whole numbers stand for them, and one of attributes is a number."""
    if labels.shape[1] > 1:
        return target_columns(heading, labels, integers=False)
    known = labels[~np.isnan(labels)]
    classes = array_text(np.unique(known)).to_pylist() if heading == "graph label" and not (known % 1).any() else None
    return {heading: array_text(labels[:, 0])}, {"target": heading, "classes": classes}
