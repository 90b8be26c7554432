"""Datasets as GraphML, node-link JSON and CSV, each of which other tools open and gnnviz reads back unchanged."""

from __future__ import annotations

import io
import json
import re
import zipfile
from collections.abc import Iterator
from dataclasses import asdict
from itertools import pairwise
from typing import TYPE_CHECKING, Any
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import scipy.sparse as sp

from gnnviz.errors import GraphError
from gnnviz.graphs.attributes import Part, text_array
from gnnviz.graphs.dataset import Dataset
from gnnviz.graphs.readers import manifest
from gnnviz.graphs.readers.cells import FORMULA, NUMBER, as_text, texts
from gnnviz.graphs.readers.tables import free_name
from gnnviz.graphs.target import Target

if TYPE_CHECKING:
    import pandas as pd

Columns = dict[str, np.ndarray]  # numbers with NaN for empty, or text with "" for empty
PAIRS_FROM = 100  # this many sparse features are written as one column of 'index:value' pairs
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """A table as CSV, without its index, that is safe to open in a spreadsheet.

    Text that a spreadsheet would run as a formula gets an apostrophe in front, which gnnviz's reader takes off again.
    The byte-order mark tells Excel that the file is UTF-8.
    """
    columns = []
    for _, series in frame.items():
        if series.dtype.kind in "iuf":
            columns.append(pa.array(series, from_pandas=True))
        else:
            columns.append(texts([as_text(value) for value in series.astype(object).where(series.notna(), None)]))
    return _csv([str(heading) for heading in frame.columns], columns)


def _csv(headings: list[str], columns: list[pa.Array]) -> bytes:
    def defused(cells: pa.Array) -> pa.Array:
        runs = pc.and_not(
            pc.match_substring_regex(cells, f"^{FORMULA}"), pc.match_substring_regex(cells, f"^{NUMBER}$")
        )
        return pc.if_else(runs, pc.binary_join_element_wise("'", cells, ""), cells)

    safe = [defused(cells) if cells.type == pa.string() else cells for cells in columns]
    file = io.BytesIO()
    file.write("\ufeff".encode())
    pyarrow.csv.write_csv(pa.table(safe, names=defused(texts(headings)).to_pylist()), file)
    return file.getvalue()


def to_csv(dataset: Dataset) -> bytes:
    """A zip of edges.csv, nodes.csv and a note of the columns' roles."""
    nodes, about = _node_columns(dataset)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        contents = {
            name: _csv(
                list(table), [texts(v) if v.dtype == object else pa.array(v, from_pandas=True) for v in table.values()]
            )
            for name, table in (("edges.csv", _edge_columns(dataset)), ("nodes.csv", nodes))
        }
        for name, content in (contents | {manifest.FILE: json.dumps(about).encode()}).items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)  # undated: same graph, same bytes
    return file.getvalue()


def to_json(dataset: Dataset) -> bytes:
    """Node-link JSON, as networkx reads it."""
    nodes, about = _node_columns(dataset)
    content = {
        "directed": dataset.graph.directed,
        "multigraph": False,
        "graph": {"name": dataset.name, manifest.KEY: about},
        "nodes": list(_records(nodes)),
        "edges": list(_records(_edge_columns(dataset))),
    }
    return json.dumps(content, ensure_ascii=False, allow_nan=False).encode()


def to_graphml(dataset: Dataset) -> bytes:
    nodes, about = _node_columns(dataset)
    edges = _edge_columns(dataset)
    keys = {heading: f"d{place}" for place, heading in enumerate(nodes) if heading != "id"}
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
        f'<key id="about" for="graph" attr.name="{manifest.KEY}" attr.type="string"/>',
        '<key id="weight" for="edge" attr.name="weight" attr.type="double"/>',
    ]
    for heading, key in keys.items():
        kind = "string" if nodes[heading].dtype == object else "double"
        lines.append(f'<key id="{key}" for="node" attr.name={quoteattr(heading)} attr.type="{kind}"/>')
    lines.append(f'<graph edgedefault="{"directed" if dataset.graph.directed else "undirected"}">')
    lines.append(_data("about", json.dumps(about)))
    for node in _records(nodes):
        node_id = quoteattr(node.pop("id"))
        lines.append(f"<node id={node_id}>{''.join(_data(keys[key], value) for key, value in node.items())}</node>")
    quoted = text_array(map(quoteattr, dataset.graph.ids))
    weights = [_data("weight", w) for w in edges["weight"].tolist()] if "weight" in edges else None
    for row, (source, target) in enumerate(zip(*quoted[dataset.graph.edges], strict=True)):
        lines.append(f"<edge source={source} target={target}>{weights[row] if weights else ''}</edge>")
    text = "\n".join([*lines, "</graph>", "</graphml>", ""])
    if found := _NOT_XML.search(text):
        raise GraphError(f"GraphML can't hold the control character {found[0]!r} in this graph. Use JSON or CSV.")
    return text.encode()


def _data(key: str, value: Any) -> str:
    text = escape(str(value), {"\r": "&#13;"})  # an XML parser would turn a bare one into a line feed
    return f'<data key="{key}">{text}</data>'


def _records(columns: Columns) -> Iterator[dict[str, Any]]:
    """Each row without its empty cells."""
    # Through text, a 32-bit 0.1 is written as 0.1 rather than 0.10000000149.
    values = [(v.astype(str).astype(float) if v.dtype == np.float32 else v).tolist() for v in columns.values()]
    for row in zip(*values, strict=True):
        yield {heading: value for heading, value in zip(columns, row, strict=True) if value == value and value != ""}


def _edge_columns(dataset: Dataset) -> Columns:
    graph = dataset.graph
    source, target = graph.ids[graph.edges]
    return {"source": source, "target": target} | ({} if graph.weights is None else {"weight": graph.weights})


def _node_columns(dataset: Dataset) -> tuple[Columns, dict[str, Any]]:
    """Everything known about the nodes as one table, and the manifest that gives each column its role."""
    graph = dataset.graph
    table: Columns = {"id": graph.ids}
    renamed = {}

    def add(name: str, values: np.ndarray) -> str:
        heading = free_name(name or "column", table)
        table[heading] = values
        if heading != name:
            renamed[heading] = name
        return heading

    def classes(target: Target | None) -> list[str] | None:
        return None if target is None or target.classes is None else list(target.classes)

    name = "" if graph.names is None else add("name", graph.names)
    columns = {name: add(name, values) for name, values in graph.columns.items()}
    as_pairs = sp.issparse(graph.features) and graph.num_features >= PAIRS_FROM
    features = [add("features", _pairs(graph.features))] if as_pairs else []
    if graph.num_features and not as_pairs:
        dense = graph.features.toarray() if sp.issparse(graph.features) else graph.features
        for feature, values in zip(graph.feature_names, dense.T, strict=True):
            shared = graph.columns.get(feature)
            same = shared is not None and shared.dtype != object and np.array_equal(np.float32(shared), values, True)
            features.append(columns[feature] if same else add(feature, values))
    target = "" if graph.target is None else add(graph.target.name, graph.target.labels())
    positions = [] if graph.positions is None else list(map(add, "xy", graph.positions.T))
    parts = text_array("" if part is Part.UNUSED else part.name.lower() for part in Part)
    splits = [add(f"split {n}", parts[s]) for n, s in enumerate([] if graph.splits is None else graph.splits, 1)]
    member, label = "", ""
    if dataset.membership is not None:
        member = add("graph", dataset.membership)
        if dataset.graph_target is not None:
            label = add(dataset.graph_target.name, dataset.graph_target.labels()[dataset.membership])
    about = manifest.Manifest(
        directed=graph.directed,
        name=name,
        target=target,
        classes=classes(graph.target),
        features=features,
        sparse_names=list(graph.feature_names) if as_pairs else [],
        positions=positions,
        columns=list(columns.values()),
        text=[heading for heading, values in table.items() if values.dtype == object],
        empty=[h for h, v in table.items() if (v == "" if v.dtype == object else np.isnan(v)).all()],
        renamed=renamed,
        splits=splits,
        graph=member,
        graph_target=label,
        graph_classes=classes(dataset.graph_target),
    )
    return table, asdict(about)


def _pairs(features: sp.csr_array) -> np.ndarray:
    pairs = [
        f"{index}:{as_text(value) or 'nan'}"
        for index, value in zip(features.indices.tolist(), features.data, strict=True)
    ]
    return text_array(" ".join(pairs[start:end]) for start, end in pairwise(features.indptr))
