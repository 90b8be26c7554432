"""A dataset from whatever a program or the command line hands over. The app loads by name only: see ``named``."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from gnnviz.exceptions import GraphError
from gnnviz.graphs import catalogue, notes, readers
from gnnviz.graphs.dataset import Dataset
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.named import is_named, load_named
from gnnviz.graphs.pyg import from_pyg
from gnnviz.graphs.readers.roles import GUESS, Roles
from gnnviz.graphs.retargeting import with_target
from gnnviz.graphs.screening import screened
from gnnviz.graphs.text_features import source_column, without_features

_KEYWORDS = {"from_": "edge_source", "from": "edge_source", "to": "edge_target"}
_ROLES = (
    "weight",
    "edge_type",
    "time",
    "id",
    "join_on",
    "repeats",
    "encoding",
    "two_kinds",
    "day_first",
    "directed",
    "keep",
)


def roles_of(target: str | Sequence[str] | None = None, **keywords: Any) -> Roles:
    """The keywords of ``gnnviz.load``, which are the command's flags, as the reader's roles."""
    if unknown := [name for name in keywords if name not in (*_KEYWORDS, *_ROLES)]:
        raise GraphError(f"'{unknown[0]}' is not a way to read a graph. Choose from: from_, to, {', '.join(_ROLES)}.")
    targets = (target,) if isinstance(target, str) else tuple(target or ())
    chosen = {_KEYWORDS.get(name, name): value for name, value in keywords.items() if value not in (None, ())}
    return Roles(target=next(iter(targets), None), more_targets=targets[1:] or None, **chosen)


def load_any(
    source: Any, *, nodes: Any = None, roles: Roles = GUESS, progress: catalogue.Progress | None = None
) -> Dataset:
    """Text is a name if gnnviz knows it and a path otherwise, so ``./cora`` is a file and ``cora`` the catalogue's."""
    if isinstance(source, os.PathLike) or (isinstance(source, str) and not is_named(source) and _is_path(source)):
        if _made_by(nodes, "pandas"):
            raise GraphError("A file of edges takes its nodes from a file. For a DataFrame, pass the edges as one too.")
        return readers.read_path(Path(source), nodes=nodes or (), roles=roles)
    if isinstance(source, list | tuple) and source and all(isinstance(each, str) for each in source):
        import pandas as pd

        return readers.read_frames(pd.DataFrame({"smiles": source}), roles=roles, name="molecules")
    if _made_by(source, "pandas"):
        frames = [] if nodes is None else nodes if isinstance(nodes, list | tuple) else [nodes]
        if not all(_made_by(frame, "pandas") for frame in frames):
            raise GraphError("A DataFrame of edges takes its nodes from other DataFrames.")
        return readers.read_frames(source, frames, roles=roles)
    if _made_by(nodes, "pandas") or nodes:
        raise GraphError("A node table goes with a file or a table of edges. This graph already has its nodes.")
    if _made_by(source, "networkx"):
        return readers.read_networkx(source, roles=roles)
    if stray := [role for role in roles.chosen() if role not in ("target", "more_targets", "directed", "keep")]:
        raise GraphError(f"This graph is not read from tables, so it has no '{stray[0].replace('_', ' ')}' to set.")
    unscreened = False
    if sp.issparse(source) or isinstance(source, np.ndarray):
        dataset = readers.read_matrix(source, directed=roles.directed)
    elif isinstance(source, str):
        dataset = load_named(source, progress)
    elif isinstance(source, Dataset | Graph):
        dataset = source if isinstance(source, Dataset) else Dataset("graph", source)
    elif _made_by(source[0] if isinstance(source, list | tuple) and source else source, "torch_geometric"):
        dataset, unscreened = from_pyg(source), True
    else:
        raise GraphError(
            f"A {type(source).__name__} is not a graph. Pass a name, a path, a networkx graph, PyG data, a pandas "
            "table of edges or a SciPy matrix."
        )
    chosen = with_target(dataset, roles.targets)
    if unscreened or (chosen.target and chosen.target.name) != (dataset.target and dataset.target.name):
        chosen = _screened(chosen, roles.keep or ())
    elif roles.keep:
        raise GraphError(
            "This graph has been read already, so there is nothing to keep. Read its files again with that."
        )
    return _adjusted(chosen, roles.directed)


def _screened(dataset: Dataset, keep: Sequence[str]) -> Dataset:
    """Screened anew, since a warning about another target no longer holds."""
    known = list(dict.fromkeys([*map(source_column, dataset.graph.feature_names), *dataset.graph.feature_names]))
    if unknown := [name for name in keep if name not in known]:
        raise GraphError(f"'{unknown[0]}' is not among the features, which are: {', '.join(known[:20]) or 'none'}.")
    return screened(replace(dataset, notes=tuple(note for note in dataset.notes if note.code != "leak")), keep)


def _is_path(text: str) -> bool:
    return any(sign in text for sign in "./\\") or os.path.lexists(text)


def _made_by(value: Any, package: str) -> bool:
    """``isinstance`` without importing the package."""
    return any(kind.__module__.partition(".")[0] == package for kind in type(value).__mro__)


def _adjusted(dataset: Dataset, directed: bool | None) -> Dataset:
    graph = dataset.graph
    if directed is not None and directed != graph.directed and graph.edge_table:
        graph = graph.with_edge_table(graph.edge_table.merged(directed), directed)
    elif directed is not None and directed != graph.directed:
        entries = graph.adjacency(symmetric=True).tocoo()
        graph = replace(graph, edges=np.stack([entries.col, entries.row]), weights=entries.data, directed=directed)
    return dataset if graph is dataset.graph else replace(dataset, graph=graph)


def without_columns(dataset: Dataset, columns: str | Sequence[str]) -> Dataset:
    """Leave columns out of the features, and with them any warning that they give the target away."""
    for column in [columns] if isinstance(columns, str) else columns:
        graph = without_features(dataset.graph, [column])
        if graph.num_features == dataset.graph.num_features and column not in notes.leaks_left_out(dataset.notes):
            known = list(dict.fromkeys(map(source_column, graph.feature_names)))
            raise GraphError(f"'{column}' is not among the features, which are: {', '.join(known[:20]) or 'none'}.")
        kept = [note for note in dataset.notes if (note.code, note.arguments.get("column")) != ("leak", column)]
        dataset = replace(dataset, graph=graph, notes=(*kept, notes.dropped_column(column)))
    return dataset
