"""Datasets as GraphML, node-link JSON, CSV and networkx graphs, which other tools open and gnnviz reads back unchanged."""

from __future__ import annotations

import io
import json
import re
import zipfile
from typing import TYPE_CHECKING, Any
from xml.sax.saxutils import escape, quoteattr

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from gnnviz.exceptions import GraphError
from gnnviz.graphs.dataset import Dataset
from gnnviz.graphs.export_tables import export_tables, records
from gnnviz.graphs.readers import manifest
from gnnviz.graphs.readers.cells import FORMULA, NUMBER, as_text, texts

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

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
    tables, file = export_tables(dataset, typed_ids=True), io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        contents = {
            name: _csv(
                list(table), [texts(v) if v.dtype == object else pa.array(v, from_pandas=True) for v in table.values()]
            )
            for name, table in (("edges.csv", tables.edges), ("nodes.csv", tables.nodes))
        }
        for name, content in (contents | {manifest.FILE: json.dumps(tables.manifest).encode()}).items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)  # undated: same graph, same bytes
    return file.getvalue()


def to_json(dataset: Dataset) -> bytes:
    """Node-link JSON, as networkx reads it."""
    tables, graph = export_tables(dataset), dataset.graph
    content = {
        "directed": graph.directed,
        "multigraph": graph.num_records > graph.num_edges,
        "graph": {"name": dataset.name, manifest.KEY: tables.manifest},
        "nodes": list(records(tables.nodes)),
        "edges": list(records(tables.edges)),
    }
    return json.dumps(content, ensure_ascii=False, allow_nan=False).encode()


def to_networkx(dataset: Dataset) -> nx.Graph:
    """See ``Dataset.to_networkx``."""
    import networkx as nx

    tables, graph = export_tables(dataset, ordered=False), dataset.graph
    simple, multi = (nx.DiGraph, nx.MultiDiGraph) if graph.directed else (nx.Graph, nx.MultiGraph)
    theirs = (multi if graph.num_records > graph.num_edges else simple)(name=dataset.name)
    theirs.graph[manifest.KEY] = json.dumps(tables.manifest)
    theirs.add_nodes_from((node.pop("id"), node) for node in records(tables.nodes))
    theirs.add_edges_from((edge.pop("source"), edge.pop("target"), edge) for edge in records(tables.edges))
    return theirs


def to_graphml(dataset: Dataset) -> bytes:
    tables = export_tables(dataset)
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
        f'<key id="about" for="graph" attr.name="{manifest.KEY}" attr.type="string"/>',
    ]
    body = []
    for tag, columns, fixed in (("node", tables.nodes, ("id",)), ("edge", tables.edges, ("source", "target"))):
        keys = {heading: f"{tag}{place}" for place, heading in enumerate(columns) if heading not in fixed}
        for heading, key in keys.items():
            kind = "string" if columns[heading].dtype == object else "double"
            lines.append(f'<key id="{key}" for="{tag}" attr.name={quoteattr(heading)} attr.type="{kind}"/>')
        for row in records(columns):
            ids = " ".join(f"{name}={quoteattr(row.pop(name))}" for name in fixed)
            body.append(f"<{tag} {ids}>{''.join(_data(keys[key], value) for key, value in row.items())}</{tag}>")
    lines.append(f'<graph edgedefault="{"directed" if dataset.graph.directed else "undirected"}">')
    text = "\n".join([*lines, _data("about", json.dumps(tables.manifest)), *body, "</graph>", "</graphml>", ""])
    if found := _NOT_XML.search(text):
        raise GraphError(f"GraphML can't hold the control character {found[0]!r} in this graph. Use JSON or CSV.")
    return text.encode()


def _data(key: str, value: Any) -> str:
    text = escape(str(value), {"\r": "&#13;"})  # an XML parser would turn a bare one into a line feed
    return f'<data key="{key}">{text}</data>'
