"""GML. networkx refuses repeated edges, repeated labels and any character beyond ASCII, all of which are common."""

from __future__ import annotations

import html
import re
from dataclasses import dataclass, field, replace
from typing import Any

from gnnviz.exceptions import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.readers import limits
from gnnviz.graphs.readers.cells import is_number
from gnnviz.graphs.readers.records import Records, layout
from gnnviz.graphs.readers.source import DecodedText
from gnnviz.graphs.readers.tables import Tables

_TOKEN = re.compile(r'\n|#[^\n]*|"[^"]*"|[\[\]"]|[^\s\[\]"]+')


@dataclass
class _List:
    line: int
    items: list[tuple[str, Any]] = field(default_factory=list)

    def lists(self, key: str) -> list[_List]:
        return [value for name, value in self.items if name.lower() == key and isinstance(value, _List)]

    def values(self) -> dict[str, Any]:
        """The plain values. A repeated key is a vector, which is how networkx writes one."""
        found: dict[str, list[str]] = {}
        for key, value in self.items:
            if isinstance(value, str) and value != "_networkx_list_start":
                key = key.lower() if key.lower() in ("id", "source", "target", "directed", "x", "y") else key
                found.setdefault(key, []).append(value)
        return {key: all_ if len(all_) > 1 and all(map(is_number, all_)) else all_[0] for key, all_ in found.items()}


def _parse(source: DecodedText) -> _List:
    stack, key, line = [_List(1)], None, 1
    for match in _TOKEN.finditer(source.text.replace("\r\n", "\n").replace("\r", "\n")):
        token = match[0]
        if token == "\n" or token[0] == "#":
            line += token == "\n"
        elif token == "]" and key is None and len(stack) > 1:
            stack.pop()
        elif key is None and (token[0].isalpha() or token[0] == "_"):
            key = token
        elif key is None or token in ("]", '"'):
            raise GraphError(
                f"{source.name}, line {line}: unexpected '{token[:40]}'. GML needs a key and then a value; "
                "look for a missing value, quote or bracket."
            )
        elif token == "[":
            stack.append(_List(line))
            stack[-2].items.append((key, stack[-1]))
            limits.check(source.name, len(stack), "levels of nesting")
            key = None
        else:
            # Only complete references: html.unescape alone would also rewrite the '&copy' of an address.
            stack[-1].items.append((key, re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), token.strip('"'))))
            key, line = None, line + token.count("\n")
    if len(stack) > 1:
        raise GraphError(f"{source.name}, line {stack[-1].line}: a '[' is never closed. The file may be cut short.")
    return stack[0]


def read_gml(source: DecodedText) -> Tables:
    whole = _parse(source)
    graphs = whole.lists("graph")
    if not graphs:
        raise GraphError(f"{source.name} has no 'graph [ ... ]'. Export it as GML again.")
    records = Records(source.name)
    for node in graphs[0].lists("node"):
        values = node.values()
        for graphics in node.lists("graphics"):
            values |= layout(graphics.values().get("x"), graphics.values().get("y"), downwards=True)
        records.node(values.pop("id", None), values, node.line)
    for edge in graphs[0].lists("edge"):
        values = edge.values()
        records.edge(values.pop("source", None), values.pop("target", None), values, edge.line)
    report = [notes.several_graphs(source.name, len(graphs))] if len(graphs) > 1 else []
    parts = (part for kind in ("node", "edge") for part in graphs[0].lists(kind))
    nested = (key for part in parts for key, value in part.items if isinstance(value, _List))
    records.unused = dict.fromkeys(key for key in nested if not key.lower().endswith("graphics"))
    tables = records.tables("GML", str(graphs[0].values().get("directed")).lower() in ("1", "true"), report)
    # networkx numbers the nodes from 0, gives each its own id as the label next, and adds no creator.
    counted = records.ids == list(map(str, range(len(records.ids)))) and len(whole.items) == 1
    labelled = all([key for key, _ in node.items[:2]] == ["id", "label"] for node in graphs[0].lists("node"))
    return replace(tables, declared=replace(tables.declared, join_on="label")) if counted and labelled else tables
