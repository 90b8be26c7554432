"""Pajek networks and project files, with the list and matrix sections that networkx misreads."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from gnnviz.errors import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.readers import limits
from gnnviz.graphs.readers.cells import is_number
from gnnviz.graphs.readers.records import Records, layout
from gnnviz.graphs.readers.source import Text
from gnnviz.graphs.readers.tables import Tables


@dataclass
class _Section:
    kind: str
    arguments: list[str]
    line: int
    rows: list[tuple[int, list[str]]] = field(default_factory=list)


def _sections(text: str) -> list[_Section]:
    sections: list[_Section] = []
    for line, content in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        parts = [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', content)]
        if not parts or parts[0].startswith("%"):
            continue
        if parts[0].startswith("*"):
            sections.append(_Section(parts[0][1:].lower(), parts[1:], line))
        else:
            sections[-1].rows.append((line, parts))
    return sections


class _Network:
    def __init__(self, name: str, vertices: _Section) -> None:
        self.records, self.name = Records(name), name
        counts = [int(text) for text in vertices.arguments[:2] if re.fullmatch(r"[0-9]{1,30}", text)]
        if not counts:
            raise GraphError(f"{name}, line {vertices.line}: *Vertices must be followed by the number of nodes.")
        limits.check(name, counts[0], "nodes")
        self.count, self.first_mode = counts[0], counts[1] if len(counts) > 1 else 0
        self.values: dict[int, dict[str, Any]] = {}
        for line, parts in vertices.rows:
            found: dict[str, Any] = {"name": parts[1]} if len(parts) > 1 else {}
            if len(parts) > 3:
                found |= layout(parts[2], parts[3], downwards=True)
            self.values[self.vertex(parts[0], line)] = found

    def vertex(self, text: str, line: int) -> int:
        if not re.fullmatch(r"-?[0-9]{1,30}", text) or not 1 <= abs(int(text)) <= self.count:
            raise GraphError(
                f"{self.name}, line {line}: '{text}' is not a vertex from 1 to {self.count}. Correct it, or *Vertices."
            )
        return abs(int(text))

    def add_edges(self, section: _Section) -> None:
        directed = section.kind.startswith("arcs")
        for line, parts in section.rows:
            source = self.vertex(parts[0], line)
            if section.kind.endswith("list"):
                for other in parts[1:]:
                    self.records.edge(source, self.vertex(other, line), {"weight": "1"}, line, directed)
            else:
                weight = parts[2] if len(parts) > 2 and is_number(parts[2]) else "1"
                self.records.edge(source, self.vertex([*parts, ""][1], line), {"weight": weight}, line, directed)

    def add_matrix(self, section: _Section) -> None:
        height, width = self.first_mode or self.count, self.count - self.first_mode
        cells = [(line, cell) for line, parts in section.rows for cell in parts]
        if len(cells) != height * width:
            raise GraphError(f"{self.name}, line {section.line}: the matrix needs {height} rows of {width} numbers.")
        entries = {divmod(place, width): cell for place, cell in enumerate(cells) if cell[1].strip("0.")}
        symmetric = all(entries.get((j, i), (0, ""))[1] == weight for (i, j), (_, weight) in entries.items())
        for (i, j), (line, weight) in entries.items():
            directed = not (symmetric or self.first_mode)
            self.records.edge(i + 1, j + 1 + self.first_mode, {"weight": weight}, line, directed)

    def add_column(self, heading: str, section: _Section) -> None:
        if len(section.rows) == self.count:
            for vertex, (_, parts) in enumerate(section.rows, 1):
                self.values.setdefault(vertex, {})[heading] = parts[0]


def read_pajek(source: Text) -> Tables:
    network, column, report = None, None, []
    for section in _sections(source.text):
        if section.kind in ("partition", "vector", "permutation", "cluster"):
            kind = "class" if section.kind == "partition" else section.kind
            column = " ".join([*section.arguments, kind])
        elif section.kind == "vertices" and network is None:
            network = _Network(source.name, section)
        elif network is None:
            continue
        elif section.kind == "vertices" and column:
            network.add_column(column, section)
        elif section.kind in ("network", "vertices"):
            report.append(notes.several_graphs(source.name, None))
            break
        elif section.kind in ("edges", "arcs", "edgeslist", "arcslist"):
            network.add_edges(section)
        elif section.kind == "matrix":
            network.add_matrix(section)
        else:
            raise GraphError(f"{source.name}, line {section.line}: *{section.kind} is not a section of a Pajek file.")
    if network is None:
        raise GraphError(f"{source.name} has no *Vertices line. Save it from Pajek again.")
    for vertex in range(1, network.count + 1):
        mode = {"side": "row" if vertex <= network.first_mode else "column"} if network.first_mode else {}
        network.records.node(vertex, network.values.get(vertex, {}) | mode)
    return network.records.tables("Pajek", False, report)
