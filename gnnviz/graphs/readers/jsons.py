"""JSON: node-link, D3, Cytoscape, graphology and JSON Graph Format; bare lists of edges; and node data by id."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gnnviz.exceptions import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.note import Note
from gnnviz.graphs.readers import limits, manifest, words
from gnnviz.graphs.readers.cells import as_text
from gnnviz.graphs.readers.manifest_roles import with_manifest
from gnnviz.graphs.readers.records import Records, layout
from gnnviz.graphs.readers.source import DecodedText
from gnnviz.graphs.readers.tables import Table, Tables

_EDGE_KEYS = ("edges", "links")
_WRAPPERS = ("data", "attributes", "metadata", "properties")


def load(source: DecodedText) -> Any:
    bare = re.sub(r'"[^"\\]*(?:\\.[^"\\]*)*"?', "", source.text).encode()
    codes = np.frombuffer(bare.translate(None, bytes(set(range(256)) - set(b"[]{}"))), dtype=np.uint8)
    depth = np.cumsum(np.where(np.isin(codes, list(b"[{")), np.int8(1), np.int8(-1)), dtype=np.int32)
    limits.check(source.name, depth.max(initial=0), "levels of nesting")
    try:
        if re.match(r"\s*\{.*\}\s*[\r\n]\s*\{", source.text[:100_000]) and (depth == 0).sum() > 1:  # JSON Lines
            return [json.loads(line) for line in source.text.split("\n") if line.strip()]
        return json.loads(source.text)
    except ValueError as error:
        line = f", line {error.lineno}" if getattr(error, "doc", None) is source.text else ""  # type: ignore[attr-defined]
        cause = getattr(error, "msg", error)
        raise GraphError(f"{source.name}{line}: the JSON is broken ({cause}). Mend it, or export it again.") from error


def _get(record: dict[str, Any], *keys: str) -> Any:
    lower = {key.lower(): value for key, value in record.items()}
    return next((lower[key] for key in keys if key in lower), None)


def holds_graph(content: Any) -> bool:
    if isinstance(content, dict):
        return _get(content, *_EDGE_KEYS, "elements", "adjacency", "graph", "graphs") is not None
    edges = (item for item in content if isinstance(item, dict)) if isinstance(content, list) else ()
    return any(_ends(_flat(item)) or item.get("type") == "relationship" for item in edges)


def _flat(item: dict[str, Any]) -> dict[str, Any]:
    """A node's or an edge's attributes, out of the wrappers that Cytoscape, graphology and others put them in."""
    found = {key: value for key, value in item.items() if not isinstance(value, dict) or key in ("source", "target")}
    if isinstance(item.get("data"), dict) and "id" not in item:
        found = {}  # the rest is Cytoscape's view of the element
    for wrapper in _WRAPPERS:
        if isinstance(item.get(wrapper), dict):
            found = found | item[wrapper] | found
    if isinstance(place := item.get("position"), dict):
        found |= layout(place.get("x"), place.get("y"), downwards=True)
    return found


def _ends(edge: dict[str, Any]) -> tuple[str, str] | None:
    if "source" in edge and "target" in edge:
        return "source", "target"
    return words.end_columns(edge)


def read_json(name: str, content: Any, directed: bool | None = None, report: Sequence[Note] = ()) -> Tables:
    """``directed`` holds unless the file says otherwise."""
    if isinstance(content, dict) and _get(content, "nodes", "elements", *_EDGE_KEYS) is None:
        inner = _get(content, "graph", "graphs")
        graphs = inner if isinstance(inner, list) else [inner]
        if graphs and isinstance(graphs[0], dict):  # JSON Graph Format, whose schema has graphs directed by default
            return read_json(name, graphs[0], True, [notes.several_graphs(name, len(graphs))] * (len(graphs) > 1))
    nodes, edges = _parts(name, content)
    records = Records(name, unit=None)
    items = (
        item for item in (*(nodes.values() if isinstance(nodes, dict) else nodes), *edges) if isinstance(item, dict)
    )
    nested = (key for item in items for key, value in item.items() if isinstance(value, dict) and value)
    records.unused = dict.fromkeys(key for key in nested if key not in (*_WRAPPERS, "position", "source", "target"))
    keyed = _add_nodes(records, nodes)
    known = set(records.ids)
    pairs = [_edge(name, place, edge) for place, edge in enumerate(edges, 1)]
    ends = [end for source, target, _ in pairs for end in (source, target)]
    # D3 refers to nodes by their position, and its nodes may have names but no ids.
    by_position = all(type(end) is int and 0 <= end < len(records.ids) for end in ends) and (
        not keyed or not all(str(end) in known for end in ends)
    )
    for source, target, values in pairs:
        if by_position:
            source, target = records.ids[source], records.ids[target]
        arrow = values.pop("directed", None)
        if isinstance(values.get("undirected"), bool):  # graphology's
            arrow = not values.pop("undirected")
        records.edge(source, target, values, directed=arrow if isinstance(arrow, bool) else None)

    about = content if isinstance(content, dict) else {}
    if isinstance(options := about.get("options"), dict) and "type" in options:
        directed = {"directed": True, "mixed": True, "undirected": False}.get(str(options["type"]), directed)
    elif False in records.arrows:
        directed = True  # only the exceptions are marked
    directed = {"true": True, "1": True, "false": False, "0": False}.get(str(_get(about, "directed")).lower(), directed)
    tables = records.tables("JSON", directed, report)
    own = about["graph"].get(manifest.KEY) if isinstance(about.get("graph"), dict) else None
    return with_manifest(tables, own) if own else tables


def _parts(name: str, content: Any) -> tuple[Any, list[Any]]:
    """The nodes and the edges, wherever this kind of JSON keeps them."""
    if isinstance(content, dict) and _get(content, "elements") is not None:
        content = _get(content, "elements")
    if isinstance(content, list) and content and all(map(_is_neo4j, content)):
        found = [(item["type"], _from_neo4j(item)) for item in content]
        return [item for kind, item in found if kind == "node"], [item for kind, item in found if kind != "node"]
    if isinstance(content, list):
        is_node = [isinstance(item, dict) and "data" in item and not _ends(_flat(item)) for item in content]
        nodes = [item for item, node in zip(content, is_node, strict=True) if node]
        return nodes, [item for item, node in zip(content, is_node, strict=True) if not node]
    if isinstance(content, dict):
        nodes, edges = _get(content, "nodes", "vertices"), _get(content, *_EDGE_KEYS)
        if isinstance(adjacency := content.get("adjacency"), list) and isinstance(nodes, list):
            edges = [
                {**other, "source": node.get("id"), "target": other.get("id")}
                for node, others in zip(nodes, adjacency, strict=False)
                if isinstance(node, dict) and isinstance(others, list)
                for other in others
                if isinstance(other, dict)
            ]
        if nodes is None and edges is None and content and all(isinstance(v, list) for v in content.values()):
            return list(content), [[node, other] for node, others in content.items() for other in others]
        if isinstance(nodes or [], list | dict) and isinstance(edges or [], list) and (nodes or edges):
            if edges is None and (others := [k for k, v in content.items() if isinstance(v, list) and v is not nodes]):
                raise GraphError(f"{name} has no 'edges' or 'links'. If '{others[0]}' lists them, rename it.")
            return nodes or [], edges or []
    raise GraphError(f"{name} is JSON, but not a graph. It needs a list of 'nodes' and a list of 'edges' or 'links'.")


def _is_neo4j(item: Any) -> bool:
    """Whether it is a line of APOC's export."""
    if not isinstance(item, dict):
        return False
    ends = all(isinstance(item.get(end), dict) for end in ("start", "end"))
    return (item.get("type") == "node" and "id" in item) or (item.get("type") == "relationship" and ends)


def _from_neo4j(item: dict[str, Any]) -> dict[str, Any]:
    if item["type"] == "node":
        labels = item.get("labels")
        own = {"id": item["id"], "node_type": ":".join(map(str, labels)) if isinstance(labels, list) else labels}
    else:
        own = {"source": item["start"].get("id"), "target": item["end"].get("id"), "directed": True}
        own["type"] = item.get("label")
    return own | {"properties": item.get("properties") or {}}


def _add_nodes(records: Records, nodes: Any) -> bool:
    """Add the nodes, and say whether they came with ids."""
    if isinstance(nodes, dict):
        for node, values in nodes.items():
            found = (
                _flat(values)
                if isinstance(values, dict)
                else {"features" if isinstance(values, list) else "label": values}
            )
            records.node(node, {key: value for key, value in found.items() if key != "id"})
        return True
    flat = [_flat(node) if isinstance(node, dict) else {"id": node} for node in nodes]
    for word in ("id", "key", "name", "label"):
        key = next((key for node in flat[:1] for key in node if key.lower() == word), None)
        if key and (word == "id" or len({as_text(node.get(key)) for node in flat} - {""}) == len(flat)):
            for node in flat:
                records.node(node.pop(key, None), node)
            return word in ("id", "key")
    for place, node in enumerate(flat):
        records.node(place, node)
    return False


def _edge(name: str, place: int, edge: Any) -> tuple[Any, Any, dict[str, Any]]:
    if isinstance(edge, list) and len(edge) in (2, 3):
        extra = edge[2] if len(edge) == 3 else {}
        return edge[0], edge[1], extra if isinstance(extra, dict) else {"weight": extra}
    if isinstance(edge, dict) and (ends := _ends(values := _flat(edge))):
        # A running D3 simulation replaces each end by the node itself.
        source, target = (
            _get(end, "id", "index", "name") if isinstance(end, dict) else end for end in map(values.pop, ends)
        )
        return source, target, values
    raise GraphError(f"{name}, edge {place}: it has no source and target. Give it both, or remove it.")


def read_node_json(name: str, content: Any) -> Table:
    """Node data: an object from each id to a list, a label or a record, or a list of records."""
    nodes = (_get(content, "nodes") or content) if isinstance(content, dict) else content
    if not isinstance(nodes, list | dict) or not nodes:
        raise GraphError(f'{name} holds no node data. It should give each id its features, as in {{"a": [1, 2]}}.')
    if isinstance(nodes, list) and all(isinstance(node, list) for node in nodes):
        nodes = [{"features": node} for node in nodes]
    records = Records(name, unit=None)
    _add_nodes(records, nodes)
    return replace(records.tables("JSON", None).node_tables[0], id="id")
