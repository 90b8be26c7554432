"""GraphML and GEXF. Namespaces are ignored, since tools disagree on them, and entities are refused."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import Element, ParseError, TreeBuilder
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import XMLParser

from gnnviz.exceptions import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.note import Note
from gnnviz.graphs.readers import limits, manifest
from gnnviz.graphs.readers.cells import NUMBER
from gnnviz.graphs.readers.manifest_roles import with_manifest
from gnnviz.graphs.readers.records import Records, layout
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.source import DecodedText
from gnnviz.graphs.readers.tables import Tables

_LINE = "@line"  # no XML attribute can have this name
_ARROWS = {"directed": True, "true": True, "1": True, "undirected": False, "mutual": False, "false": False, "0": False}


class _Tree:
    """Builds elements with bare tag names and their line, and stops at the nesting limit."""

    def __init__(self, name: str, skipped: int) -> None:
        self.name, self.skipped, self.depth = name, skipped, 0
        self.builder = TreeBuilder()
        self.data, self.close = self.builder.data, self.builder.close
        self.parser = XMLParser(target=self)

    def start(self, tag: str, attributes: dict[str, Any]) -> None:
        self.depth += 1
        limits.check(self.name, self.depth, "levels of nesting")
        attributes[_LINE] = self.parser.parser.CurrentLineNumber + self.skipped
        self.builder.start(tag.rpartition("}")[2], attributes)

    def end(self, tag: str) -> None:
        self.depth -= 1
        self.builder.end(tag.rpartition("}")[2])


def read_xml(source: DecodedText) -> Tables:
    text = source.text.lstrip()
    skipped = source.text.count("\n", 0, len(source.text) - len(text))
    parser = _Tree(source.name, skipped).parser
    try:
        parser.feed(text)
        root = parser.close()
    except DefusedXmlException as error:
        raise GraphError(f"{source.name} defines XML entities, which are not read. Remove its DOCTYPE.") from error
    except ParseError as error:
        raise GraphError(
            f"{source.name}, line {error.position[0] + skipped}: the XML is broken ({ErrorString(error.code)}). "
            "Mend that line, or export the file again."
        ) from error
    graphs = root.findall("graph")
    if root.tag not in ("graphml", "gexf") or not graphs:
        raise GraphError(f"{source.name} is XML (<{root.tag}>) with no GraphML or GEXF graph. Export it as either.")
    report = [notes.several_graphs(source.name, len(graphs))] if len(graphs) > 1 else []
    return (_graphml if root.tag == "graphml" else _gexf)(source.name, root, graphs[0], report)


def _line(element: Element) -> int:
    return int(element.attrib[_LINE])


class _Attributes:
    """The declared attributes of nodes or of edges: their headings by id, their defaults, and which are text."""

    def __init__(self, declarations: list[Element], title: str, kind: str) -> None:
        by_id = {element.get("id", ""): element for element in declarations}
        # Ids may share a heading: networkx declares an attribute once for each type that its values have.
        self.headings = {key: element.get(title) or key for key, element in by_id.items()}
        typed = [(self.headings[key], element.get(kind) == "string") for key, element in by_id.items()]
        self.text = {heading for heading, text in typed if text} - {heading for heading, text in typed if not text}
        self.defaults = {
            self.headings[key]: default
            for key, element in by_id.items()
            if (default := (element.findtext("default") or "").strip())
        }

    def heading(self, key: str | None) -> str:
        return self.headings.get(key or "", key or "data")


def _graphml(name: str, root: Element, graph: Element, report: list[Note]) -> Tables:
    keys = root.findall("key")
    of_nodes, of_edges = (
        _Attributes([key for key in keys if key.get("for", "all") in (kind, "all")], "attr.name", "attr.type")
        for kind in ("node", "edge")
    )
    own_keys = {key.get("id") for key in keys if key.get("attr.name") == manifest.KEY and key.get("for") == "graph"}
    own = next((data.text for data in graph.findall("data") if data.get("key") in own_keys), None)

    def values(element: Element, declared: _Attributes) -> dict[str, Any]:
        found: dict[str, Any] = dict(declared.defaults)
        for data in element.findall("data"):
            if len(data) == 0:
                text = data.text or ""
                found[declared.heading(data.get("key"))] = text if own else text.strip()
            elif element.tag == "node":
                found = _yed_drawing(data) | found
        return found

    records = Records(name, node_text=of_nodes.text, edge_text=of_edges.text)
    for node in graph.iter("node"):
        records.node(node.get("id"), values(node, of_nodes), _line(node))
    ids = [edge.get("id", "") for edge in graph.iter("edge")]
    keyed = len(set(ids)) < len(ids) and not all(key.isdigit() or not key for key in ids)  # a multigraph's keys
    for edge in graph.iter("edge"):
        found = ({"key": edge.get("id")} if keyed else {}) | values(edge, of_edges)
        arrow = _ARROWS.get(edge.get("directed", "").lower())
        records.edge(edge.get("source"), edge.get("target"), found, _line(edge), arrow)
    titles = {key.get("id"): key.get("attr.name") for key in keys}
    about = (titles.get(data.get("key")) for data in graph.findall("data") if (data.text or "").strip())
    records.unused = dict.fromkeys(title for title in about if title and title not in ("name", manifest.KEY))
    if groups := len(graph.findall(".//node/graph")):
        report.append(notes.nested_groups(groups))
    if hyperedges := len(graph.findall(".//hyperedge")):
        report.append(notes.hyperedges(hyperedges))
    tables = records.tables("GraphML", _ARROWS.get(graph.get("edgedefault", "").lower()), report)
    return with_manifest(tables, own) if own else tables


def _yed_drawing(data: Element) -> dict[str, Any]:
    found: dict[str, Any] = {}
    if label := (data.findtext(".//NodeLabel") or "").strip():
        found["label"] = label
    if (box := data.find(".//Geometry")) is not None:
        corner = layout(box.get("x"), box.get("y"), downwards=True)
        size = layout(box.get("width"), box.get("height"), downwards=True)
        found |= {axis: start + size.get(axis, 0) / 2 for axis, start in corner.items()}
    return found


def _gexf(name: str, root: Element, graph: Element, report: list[Note]) -> Tables:
    of_nodes, of_edges = (
        _Attributes(graph.findall(f"attributes[@class='{kind}']/attribute"), "title", "type")
        for kind in ("node", "edge")
    )
    special = {"weight": "weight", "networkx_key": "key"}  # a weight that changes over time is an attribute
    of_edges.headings = {key: special.get(title.lower(), title) for key, title in of_edges.headings.items()}
    records = Records(name, node_text=of_nodes.text, edge_text=of_edges.text)

    def values(element: Element, declared: _Attributes, *direct: str) -> dict[str, Any]:
        found: dict[str, Any] = {key: element.get(key) for key in direct if key in element.attrib}
        for heading, value in (declared.defaults | _attvalues(element, declared)).items():
            found[
                f"{heading} (attribute)"
                if heading == "label" and (element.tag == "node" or heading in found)
                else heading
            ] = value
        return found

    for node in graph.iter("node"):
        found = values(node, of_nodes, "label")
        if (place := node.find("position")) is not None:
            found |= layout(place.get("x"), place.get("y"), downwards=False)
        records.node(node.get("id"), found, _line(node))
        if _starts(node):
            records.unused["the nodes' start"] = None
    edges, repeated = list(graph.iter("edge")), False
    default = {"weight": "1"} if any("weight" in edge.attrib for edge in edges) else {}
    for edge in edges:
        arrow, starts = _ARROWS.get(edge.get("type", "").lower()), _starts(edge)
        # networkx writes an attribute named 'type' in the place of the direction.
        found = default | values(edge, of_edges, "weight", "label", "kind", *["type"] * (arrow is None))
        for row in [found | {"start": start} for start in starts] or [found]:
            records.edge(edge.get("source"), edge.get("target"), row, _line(edge), arrow)
        repeated |= len(starts) > 1
    if any("end" in element.attrib for tag in ("node", "edge", "spell") for element in graph.iter(tag)):
        records.unused["end"] = None
    if graph.get("mode") == "dynamic":
        report.append(notes.dynamic_graph())
    tables = records.tables("GEXF", _ARROWS.get(graph.get("defaultedgetype", "").lower(), False), report)
    # An edge that comes and goes has a row for each time, and still one weight.
    timed = Roles(time="start" if "start" in tables.edges.columns else None, repeats="max" if repeated else None)
    return replace(tables, declared=timed.over(tables.declared))


def _starts(element: Element) -> list[str]:
    """Each time at which a node, an edge or a value appears."""
    spans = [element, *element.findall("spells/spell"), *element.findall("slices/slice")]
    found = [span.get("start") or span.get("startopen") or span.get("timestamp") for span in spans]
    found += re.findall(r"[^<>\[\],;\s]+", element.get("timestamps", ""))
    found += re.findall(r"\[\s*([^,\s]+)\s*,", element.get("intervals", ""))
    return list(dict.fromkeys(start for start in found if start and "inf" not in start.lower()))


def _attvalues(element: Element, declared: _Attributes) -> dict[str, str]:
    """Of an attribute's values over time, the latest."""

    def when(value: Element) -> tuple[tuple[float, str], ...]:
        moments = (next(iter(_starts(value)), "-inf"), value.get("end", "inf"))
        # Dates, which are year first, go by their text.
        return tuple((float(text), "") if re.fullmatch(f"{NUMBER}|-?inf", text) else (0, text) for text in moments)

    values = sorted(element.findall("attvalues/attvalue"), key=when)
    return {declared.heading(value.get("for") or value.get("id")): value.get("value", "").strip() for value in values}
