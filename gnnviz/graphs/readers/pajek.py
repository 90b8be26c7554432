"""Pajek networks and project files, with the list and matrix sections that networkx misreads."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

from gnnviz.exceptions import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.readers import limits
from gnnviz.graphs.readers.cells import is_number, texts
from gnnviz.graphs.readers.records import Records, layout
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.source import DecodedText
from gnnviz.graphs.readers.tables import Tables, free_name


@dataclass
class _Section:
    typed: str  # such as *Vertices
    arguments: list[str]
    line: int
    rows: list[tuple[int, list[str]]] = field(default_factory=list)

    @property
    def kind(self) -> str:
        return self.typed[1:].lower().partition(":")[0]


def _sections(text: str) -> list[_Section]:
    sections: list[_Section] = []
    for line, content in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        parts = [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', content)]
        if not parts or parts[0].startswith("%"):
            continue
        if parts[0].startswith("*"):
            sections.append(_Section(parts[0], parts[1:], line))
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
        self.by_networkx = vertices.typed == "*vertices" and all(
            parts[4:5] == ["ellipse"] for _, parts in vertices.rows
        )
        self.relations: dict[str, str] = {}
        self.values: dict[int, dict[str, Any]] = {}
        for line, parts in vertices.rows:
            found: dict[str, Any] = {"name": parts[1]} if len(parts) > 1 else {}
            if len(parts) > 3:
                found |= layout(parts[2], parts[3], downwards=True)
            self.values[self.vertex(parts[0], line)] = found | self.attributes(parts[5:] if len(parts) > 4 else [])

    def attributes(self, parts: list[str]) -> dict[str, str]:
        """What follows a node's shape or an edge's weight, as names and values, less Pajek's own drawing style."""
        pairs = dict(zip(parts[::2], parts[1::2], strict=False))
        if any(part.startswith("[") for part in parts):
            self.records.unused["time intervals"] = None
        return {"label" if key == "l" else key: value for key, value in pairs.items() if self.by_networkx or key == "l"}

    def vertex(self, text: str, line: int) -> int:
        if not re.fullmatch(r"-?[0-9]{1,30}", text) or not 1 <= abs(int(text)) <= self.count:
            raise GraphError(
                f"{self.name}, line {line}: '{text}' is not a vertex from 1 to {self.count}. Correct it, or *Vertices."
            )
        return abs(int(text))

    def relation(self, section: _Section) -> dict[str, str]:
        """The type of a section's edges, as in *Arcs :1 "likes"."""
        found = re.search(r":\s*([0-9]+)\s*(.*)", " ".join([section.typed, *section.arguments]))
        if not found:
            return {}
        self.relations[found[1]] = found[2] or self.relations.get(found[1], found[1])
        return {"relation": self.relations[found[1]]}

    def add_edges(self, section: _Section) -> None:
        directed, stated = section.kind.startswith("arcs"), self.relation(section)
        for line, cells in section.rows:
            own = re.fullmatch("([0-9]+):", cells[0]) if len(cells) > 1 else None  # a line may give its own relation
            parts = cells[1:] if own else cells
            values = {"relation": self.relations.get(own[1], own[1])} if own else stated
            source = self.vertex(parts[0], line)
            if section.kind.endswith("list"):
                for other in parts[1:]:
                    self.records.edge(source, self.vertex(other, line), values, line, directed)
                continue
            weighted = len(parts) > 2 and is_number(parts[2])
            values = self.attributes(parts[2 + weighted :]) | values | ({"weight": parts[2]} if weighted else {})
            self.records.edge(source, self.vertex([*parts, ""][1], line), values, line, directed)

    def add_matrix(self, section: _Section) -> None:
        height, width = self.first_mode or self.count, self.count - self.first_mode
        cells = [(line, cell) for line, parts in section.rows for cell in parts]
        if len(cells) != height * width:
            raise GraphError(f"{self.name}, line {section.line}: the matrix needs {height} rows of {width} numbers.")
        entries = {divmod(place, width): cell for place, cell in enumerate(cells) if cell[1].strip("0.")}
        symmetric = all(entries.get((j, i), (0, ""))[1] == weight for (i, j), (_, weight) in entries.items())
        relation = self.relation(section)
        for (i, j), (line, weight) in entries.items():
            directed = not (symmetric or self.first_mode)
            self.records.edge(i + 1, j + 1 + self.first_mode, {"weight": weight} | relation, line, directed)


def _columns(sections: list[_Section]) -> tuple[dict[str, _Section], list[_Section]]:
    """The partitions and vectors by their headings, wherever they stand, and the other sections."""
    columns: dict[str, _Section] = {}
    others, heading = [], ""
    for section in sections:
        if section.kind in ("partition", "vector", "permutation", "cluster", "hierarchy"):
            heading = " ".join([*section.arguments, "class" if section.kind == "partition" else section.kind])
        elif section.kind == "vertices" and heading:
            columns[free_name(heading, columns)], heading = section, ""
        else:
            others.append(section)
            heading = ""
    return columns, others


def _values(section: _Section) -> list[str]:
    return ["" if re.fullmatch("9{6,8}[78]", parts[0]) else parts[0] for _, parts in section.rows]  # Pajek's blanks


def only_columns(source: DecodedText) -> bool:
    """Whether it is a partition or a vector on its own, as in a .clu or .vec file."""
    if re.search(r"(?im)^\s*\*(arcs|edges|matrix)", source.text):
        return False
    return all(len(parts) == 1 for section in _sections(source.text) for _, parts in section.rows)


def with_columns(tables: Tables, source: DecodedText) -> Tables:
    """A network with the values of a .clu or .vec file, which has one for each vertex in order."""
    nodes, (columns, others), path = tables.nodes, _columns(_sections(source.text)), PurePosixPath(source.name)
    if nodes is None or tables.format != "Pajek":
        raise GraphError(f"{source.name} belongs to a Pajek network. Load it with its .net file.")
    for section in others:
        whole = path.suffix.lower() != ".vec" and all(value.isdigit() or not value for value in _values(section))
        columns[f"{path.stem} {'class' if whole else 'vector'}"] = section
    added = dict(nodes.columns)
    for heading, section in columns.items():
        if len(section.rows) != len(nodes):
            raise GraphError(
                f"{source.name} has {len(section.rows):,} values, but {nodes.name} has {len(nodes):,} vertices. "
                "Give each vertex one."
            )
        added[free_name(heading, added)] = texts(_values(section))
    return replace(tables, node_tables=(replace(nodes, columns=added), *tables.node_tables[1:]))


def read_pajek(source: DecodedText) -> Tables:
    network, report = None, []
    columns, sections = _columns(_sections(source.text))
    for section in sections:
        if section.kind == "vertices" and network is None:
            network = _Network(source.name, section)
        elif network is None:
            continue
        elif section.kind in ("network", "vertices"):
            report.append(notes.several_graphs(source.name, None))
            break
        elif section.kind in ("edges", "arcs", "edgeslist", "arcslist"):
            network.add_edges(section)
        elif section.kind == "matrix":
            network.add_matrix(section)
        else:
            raise GraphError(f"{source.name}, line {section.line}: {section.typed} is not a section of a Pajek file.")
    if network is None:
        raise GraphError(f"{source.name} has no network with a *Vertices line. Save it from Pajek again.")
    if only_columns(source) and len(set(_values(sections[0]))) < len(sections[0].rows):
        raise GraphError(f"{source.name} is a partition or a vector, with no edges. Load it with its .net file.")
    fitting = {heading: _values(section) for heading, section in columns.items() if len(section.rows) == network.count}
    network.records.unused |= dict.fromkeys(heading for heading in columns if heading not in fitting)
    for vertex in range(1, network.count + 1):
        mode = {"side": "row" if vertex <= network.first_mode else "column"} if network.first_mode else {}
        values = {heading: own[vertex - 1] for heading, own in fitting.items()}
        network.records.node(vertex, network.values.get(vertex, {}) | values | mode)
    if any("weight" in edge for edge in network.records.edges):
        network.records.edges = [{"weight": "1", **edge} for edge in network.records.edges]
    tables = network.records.tables("Pajek", False, report)
    stated = Roles(kind="side" if network.first_mode else None, join_on="label" if network.by_networkx else None)
    return replace(tables, declared=stated.over(tables.declared))
