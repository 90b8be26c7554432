"""What a file says of its columns beyond their roles. gnnviz leaves one in the files that it writes, so that nothing is
guessed when they are read back. Format 2 added kinds, groups of targets and all about the edges.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from gnnviz.graphs.edge_table import Repeats

FORMAT = 2
KEY = "gnnviz"
FILE = "gnnviz.json"


@dataclass(frozen=True)
class Group:
    """Several labels or numbers that are one target."""

    name: str
    kind: Literal["labels", "numbers"]
    headings: list[str]


@dataclass(frozen=True)
class TableManifest:
    """Each string is the heading of a column, unless it says otherwise."""

    kind: str = ""  # of each node, or the type of each edge
    kinds: list[str] = field(default_factory=list)  # their names in order, with those that no row has
    target: str = ""  # of a group, the one that is shown
    classes: list[str] | None = None  # in order, with those that no row has; None for numbers
    group: Group | None = None
    features: list[str] = field(default_factory=list)
    sparse_names: list[str] = field(default_factory=list)  # the features' names, if one column holds them as pairs
    columns: list[str] | None = None  # those for ``Graph.columns``; None where the file is not gnnviz's own
    text: list[str] = field(default_factory=list)  # those that are text, however much they look like numbers
    empty: list[str] = field(default_factory=list)  # those without a value, which GraphML and JSON leave no trace of
    renamed: dict[str, str] = field(default_factory=dict)  # the names of those whose heading was taken
    splits: list[str] = field(default_factory=list)

    @property
    def own(self) -> bool:
        return self.columns is not None

    @property
    def targets(self) -> tuple[str, ...]:
        return tuple(self.group.headings if self.group else filter(None, [self.target]))

    @property
    def headings(self) -> set[str]:
        """Those that the table must have."""
        return {self.kind, *self.targets, *self.features, *(self.columns or []), *self.splits} - {""}


@dataclass(frozen=True)
class EdgeManifest(TableManifest):
    weight: str = ""
    repeats: Repeats = "sum"
    time: str = ""
    dated: bool = False
    end_kinds: list[str] = field(default_factory=list)  # with these, ids are as typed, and kinds share them
    row: str = ""  # where the format loses the edges' order, each one's place
    first_end: str = ""  # and where it turns undirected edges round, the source

    @property
    def headings(self) -> set[str]:
        own = {"source", "target", self.weight, self.time, self.row, self.first_end, *self.end_kinds}
        return super().headings | own - {""}


@dataclass(frozen=True)
class Manifest(TableManifest):
    """Of the main node table, and in ``edges`` of the edges."""

    format: int = FORMAT
    directed: bool = False
    name: str = ""
    positions: list[str] = field(default_factory=list)
    graph: str = ""  # in a set of graphs, the graph of each node
    graph_target: str = ""
    graph_classes: list[str] | None = None
    graph_group: Group | None = None
    edges: EdgeManifest | None = None

    @property
    def of_graphs(self) -> TableManifest:
        """The target of a set of graphs, which each of a graph's nodes repeats."""
        return TableManifest(target=self.graph_target, classes=self.graph_classes, group=self.graph_group)

    @property
    def headings(self) -> set[str]:
        return super().headings | {"id", self.name, self.graph, *self.positions, *self.of_graphs.targets} - {""}
