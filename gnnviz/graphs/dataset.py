"""A dataset is one graph or many, with a name. This module also holds its format on disk."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from gnnviz import files
from gnnviz.errors import GraphError
from gnnviz.graphs.graph import Graph, digest_of
from gnnviz.graphs.target import Target, stored_target

FORMAT = 1


@dataclass(frozen=True, eq=False)
class Dataset:
    """Many graphs are held as their disjoint union, with ``membership`` giving the graph of each node."""

    name: str
    graph: Graph
    about: str = ""  # a line on what it is good for
    origin: str = ""  # the built-in or catalogue name, which selects published settings; empty for a user's data
    notes: tuple[str, ...] = ()  # what was merged, dropped or made up on import
    membership: np.ndarray | None = None  # (nodes,): 0, 0, ..., 1, 1, ..., with no graph left empty
    graph_target: Target | None = None  # (graphs,)

    def __post_init__(self) -> None:
        if self.membership is None:
            return
        membership = np.asarray(self.membership, dtype=np.int64)
        object.__setattr__(self, "membership", membership)
        if len(membership) != self.graph.num_nodes or membership[0] or not np.isin(np.diff(membership), (0, 1)).all():
            raise GraphError("The nodes of a set of graphs must be listed graph by graph, with no graph left empty.")
        if np.not_equal(*membership[self.graph.edges]).any():
            raise GraphError("An edge joins two different graphs of the set.")
        if self.graph_target is not None and len(self.graph_target.values) != self.num_graphs:
            raise GraphError(f"There are {self.num_graphs} graphs, but {len(self.graph_target.values)} labels.")

    def __repr__(self) -> str:
        return f"Dataset({self.name!r}, graphs={self.num_graphs}, {self.graph!r})"

    @property
    def many(self) -> bool:
        return self.membership is not None

    @property
    def num_graphs(self) -> int:
        return 1 if self.membership is None else int(self.membership[-1]) + 1

    @property
    def target(self) -> Target | None:
        """The label of each graph of a set, or of each node of a single graph."""
        return self.graph_target if self.many else self.graph.target

    def nodes_of(self, graphs: np.ndarray) -> np.ndarray:
        """The rows, ascending, of the nodes of some of the graphs."""
        if self.membership is None:
            return np.arange(self.graph.num_nodes)
        return np.flatnonzero(np.isin(self.membership, graphs))

    def member(self, index: int) -> Graph:
        return self.graph.subgraph(self.nodes_of(np.array([index]))) if self.many else self.graph

    @cached_property
    def digest(self) -> str:
        return digest_of({"graph": files.json_array(self.graph.digest), **self._own_arrays()})

    def _own_arrays(self) -> files.Arrays:
        target, values = self.graph_target.stored() if self.graph_target else (None, None)
        header = {
            "format": FORMAT,
            "name": self.name,
            "about": self.about,
            "origin": self.origin,
            "notes": self.notes,
            "graph_target": target,
        }
        arrays = {"dataset": files.json_array(header)}
        if self.membership is not None:
            arrays["membership"] = self.membership
        if values is not None:
            arrays["graph_target"] = values
        return arrays


def write_dataset(path: Path, dataset: Dataset) -> None:
    files.write_arrays(path, dataset.graph.to_arrays() | dataset._own_arrays())


def read_dataset(path: Path) -> Dataset:
    return dataset_of(files.read_arrays(path), path)


def dataset_of(arrays: files.Arrays, path: Path) -> Dataset:
    """``path`` is what a message calls the file."""
    with files.reading(path):
        header = files.array_json(arrays["dataset"])
        files.check_version(path, header["format"], FORMAT)
        return Dataset(
            name=header["name"],
            graph=Graph.from_arrays(arrays),
            about=header["about"],
            origin=header["origin"],
            notes=tuple(header["notes"]),
            membership=arrays.get("membership"),
            graph_target=stored_target(header["graph_target"], arrays.get("graph_target")),
        )
