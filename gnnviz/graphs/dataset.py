"""A dataset is one graph or many, with a name. This module also holds its format on disk."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gnnviz import files
from gnnviz.exceptions import GraphError
from gnnviz.graphs.graph import Graph, digest_of
from gnnviz.graphs.note import Note
from gnnviz.graphs.notes import from_format_1
from gnnviz.graphs.target import Target, stored_target

if TYPE_CHECKING:
    import networkx as nx
    from torch_geometric.data import Data, HeteroData

# In format 1, notes were plain sentences, and a part of the hash.
FORMAT = 2


@dataclass(frozen=True, eq=False)
class Dataset:
    """A named graph, or a set of graphs as their disjoint union, with ``membership`` giving the graph of each node."""

    name: str
    graph: Graph
    about: str = ""  # a line on what it is good for
    origin: str = ""  # the built-in or catalogue name, which selects published settings; empty for a user's data
    notes: tuple[Note, ...] = ()  # what was merged, dropped or made up on import; no part of the digest
    membership: np.ndarray | None = None  # (nodes,): 0, 0, ..., 1, 1, ..., with no graph left empty
    graph_target: Target | None = None  # (graphs,)
    hashed_notes: tuple[
        str, ...
    ] = ()  # only of a dataset from format 1: its notes as they stood, which its digest needs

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

    def _repr_mimebundle_(self, **_: object) -> object:
        """In a notebook, the app's own view of it."""
        return import_module("gnnviz.notebook").bundle_of(self, repr(self))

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

    def to_pyg(self) -> Data | HeteroData | list[Data | HeteroData]:
        """PyG's ``Data``, or ``HeteroData`` if the nodes have kinds, or a list of either for a set of graphs.

        Features are unscaled, with NaN for blanks, and an undirected edge is listed both ways. ``gnnviz.load`` gives
        the dataset back, with its numbers in single precision.
        """
        from gnnviz.graphs.pyg_export import to_pyg

        return to_pyg(self)

    def to_networkx(self) -> nx.Graph:
        """A networkx graph with everything as attributes. It is a multigraph if some pair has several edges.

        A set of graphs is their union, with each node's ``graph``. ``gnnviz.load`` gives the dataset back.
        """
        from gnnviz.graphs.writers import to_networkx

        return to_networkx(self)

    @cached_property
    def digest(self) -> str:
        """A hash of the name and the content, which is the dataset's id in the store. It is the same in every format."""
        hashed = self._own_arrays(1, notes=self.hashed_notes)
        return digest_of({"graph": files.json_array(self.graph.digest), **hashed})

    def _own_arrays(self, format: int, **notes: object) -> files.Arrays:
        target, values = self.graph_target.stored() if self.graph_target else (None, None)
        header = {
            "format": format,
            "name": self.name,
            "about": self.about,
            "origin": self.origin,
            **notes,
            "graph_target": target,
        }
        arrays = {"dataset": files.json_array(header)}
        if self.membership is not None:
            arrays["membership"] = self.membership
        if values is not None:
            arrays["graph_target"] = values
        return arrays


def write_dataset(path: Path, dataset: Dataset, if_open: files.IfOpen = "raise") -> None:
    """Store a dataset as an ``.npz`` file of plain arrays, in the newest format."""
    notes = [note.to_json() for note in dataset.notes]
    own = dataset._own_arrays(FORMAT, notes=notes, hashed_notes=dataset.hashed_notes)
    files.write_arrays(path, dataset.graph.to_arrays() | own, if_open)


def read_dataset(path: Path) -> Dataset:
    """Load what ``write_dataset`` stored, in this release or an earlier one."""
    return dataset_of(files.read_arrays(path), path)


def read_header(path: Path) -> dict[str, Any]:
    """A stored dataset's ``name``, ``about``, ``origin`` and ``notes``, without reading its graph."""
    with files.opening(path) as file, np.load(file, allow_pickle=False) as archive:
        return header_of(archive, path)


def header_of(arrays: Mapping[str, np.ndarray], path: Path) -> dict[str, Any]:
    """The header among a stored dataset's arrays, migrated to the newest format."""
    header = files.array_json(arrays["dataset"])
    files.check_version(path, header["format"], FORMAT)
    if header["format"] == 1:
        return header | {"notes": tuple(map(from_format_1, header["notes"])), "hashed_notes": header["notes"]}
    return header | {"notes": tuple(Note(**note) for note in header["notes"])}


def dataset_of(arrays: files.Arrays, path: Path) -> Dataset:
    """The dataset in a file's arrays. ``path`` is what a message calls the file."""
    with files.reading(path):
        header = header_of(arrays, path)
        return Dataset(
            name=header["name"],
            graph=Graph.from_arrays(arrays),
            about=header["about"],
            origin=header["origin"],
            notes=header["notes"],
            membership=arrays.get("membership"),
            graph_target=stored_target(header["graph_target"], arrays.get("graph_target")),
            hashed_notes=tuple(header["hashed_notes"]),
        )
