"""Reading in one call: from paths, uploads, data frames, matrices and networkx graphs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse as sp

from gnnviz.exceptions import GraphError
from gnnviz.graphs.dataset import Dataset
from gnnviz.graphs.readers import limits, manifest, smiles
from gnnviz.graphs.readers.builder import build
from gnnviz.graphs.readers.edge_file import sort_files
from gnnviz.graphs.readers.manifest_roles import with_manifest
from gnnviz.graphs.readers.matrices import matrix_tables
from gnnviz.graphs.readers.parser import finished, parse
from gnnviz.graphs.readers.records import Records, table_of_columns
from gnnviz.graphs.readers.roles import GUESS, Roles
from gnnviz.graphs.readers.source import Source, has_content, is_data, is_ogb, left_unread
from gnnviz.graphs.readers.tables import FeatureBlock, Table, Tables, distinct_names

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd


def read_path(
    path: str | Path,
    *,
    nodes: Sequence[str | Path] | str | Path = (),
    target: str | None = None,
    directed: bool | None = None,
    roles: Roles = GUESS,
    name: str | None = None,
) -> Dataset:
    """Read a graph file, or a folder that holds one graph, with any further files of node data."""
    path = Path(path).expanduser()
    extra = [Source.from_path(file) for file in ([nodes] if isinstance(nodes, str | Path) else nodes)]
    if path.is_dir():
        edges, found = sort_files(_folder(path))
        extra = [*extra, *(source for source in found if source not in extra)]
    else:
        edges = Source.from_path(path)
    roles = Roles(target=target, directed=directed).over(roles)
    stem = path.resolve().name if path.is_dir() else _stem(path.name)
    return build(parse(edges, extra, roles), roles, name or stem)


def read_sources(sources: Sequence[Source], roles: Roles = GUESS, name: str | None = None) -> Dataset:
    """Read files that were dropped together, in any order."""
    edges, nodes = sort_files(sources)
    return build(parse(edges, nodes, roles), roles, name or _stem((sources[0] if len(sources) == 1 else edges).name))


def _stem(name: str) -> str:
    return Path(name[:-3] if name.lower().endswith(".gz") else name).stem


def _folder(path: Path) -> list[Source]:
    """Its files. Those in folders within it count only as PyG and OGB keep a data set."""
    root = path.resolve()
    root = root.parent if root.name == "raw" else root
    try:
        files = _data_files(path.iterdir())
        raw = files if root != path.resolve() else _data_files((root / "raw").glob("*"))
        if ogb := is_ogb(file.name for file in raw):
            files = _data_files([*(root / "raw").rglob("*"), *(root / "split").rglob("*")])
        files = files or raw
    except OSError as error:
        raise GraphError(f"Can't read {path}: {error.strerror}. Check the path.") from error
    if not files:
        raise GraphError(f"The folder {path} holds no graph files. Give the folder that has the edge list in it.")
    limits.check(path.name, len(files), "files")
    limits.check(path.name, sum(file.stat().st_size for file in files), "bytes")
    if not ogb:
        return [Source.from_path(file) for file in files]
    return [
        left_unread(inner := file.relative_to(root).as_posix())
        or replace(Source.from_path(file), folder=inner.rpartition("/")[0])
        for file in files
    ]


def _data_files(paths: Iterable[Path]) -> list[Path]:
    return sorted(f for f in paths if f.is_file() and is_data(f.name) and has_content(f.name, f.stat().st_size))


def _frame_table(name: str, frame: pd.DataFrame, *, with_index: bool) -> Table:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise GraphError(f"The {name} must be a pandas DataFrame, not {type(frame).__name__}.")
    headings = distinct_names(str(heading).strip() for heading in frame.columns)
    series = {heading: frame.iloc[:, place] for place, heading in enumerate(headings)}
    if with_index and (frame.index.name is not None or not frame.index.equals(pd.RangeIndex(len(frame)))):
        series = {distinct_names([str(frame.index.name or "index")], headings)[0]: frame.index.to_series()} | series
    values = {
        heading: column.to_numpy()
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf"
        else column.astype(object).where(column.notna(), None).tolist()
        for heading, column in series.items()
    }
    table = table_of_columns(f"The {name}", values, np.arange(len(frame)), "row")
    return replace(table, delimiter="", header=not isinstance(frame.columns, pd.RangeIndex))


def read_frames(
    edges: pd.DataFrame,
    nodes: pd.DataFrame | Sequence[pd.DataFrame] | None = None,
    *,
    target: str | None = None,
    directed: bool | None = None,
    roles: Roles = GUESS,
    name: str = "graph",
) -> Dataset:
    """Read a table of edges and any tables of nodes, whose ids are in a column or in the index."""
    frames: Any = [] if nodes is None else nodes if isinstance(nodes, list | tuple) else [nodes]
    names = distinct_names(["node table"] * len(frames))
    node_tables = tuple(_frame_table(name, frame, with_index=True) for name, frame in zip(names, frames, strict=True))
    table = _frame_table("edge table", edges, with_index=False)
    molecules = None if node_tables else smiles.as_molecules(replace(table, name="The table"), roles)
    return build(
        molecules or finished(Tables(table, node_tables, format="pandas")),
        Roles(target=target, directed=directed).over(roles),
        name,
    )


def read_matrix(
    matrix: Any,
    *,
    features: Any = None,
    labels: Sequence[Any] | np.ndarray | None = None,
    ids: Sequence[Any] | None = None,
    directed: bool | None = None,
    roles: Roles = GUESS,
    name: str = "graph",
) -> Dataset:
    """Read a SciPy or NumPy matrix whose entry (i, j) is the edge from i to j. One that isn't square is two-mode."""
    try:
        # Converting adds up a COO matrix's repeated entries, which is what they mean to SciPy.
        matrix = sp.csr_array(matrix) if sp.issparse(matrix) and max(matrix.shape) <= limits.LIMITS["nodes"] else matrix
        matrix = matrix if sp.issparse(matrix) else np.asarray(matrix)
        if features is not None:
            features = sp.csr_array(features) if sp.issparse(features) else np.asarray(features, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise GraphError(f"The matrix and the features must be tables of numbers ({error}).") from error
    given = {key: list(values) for key, values in (("id", ids), ("label", labels)) if values is not None}
    extra = table_of_columns("The matrix", given, np.arange(0), "row")
    if ids is not None and ("id" not in extra.columns or (len(ids),) != matrix.shape[:1]):
        raise GraphError(f"The matrix has shape {matrix.shape}, but there are {len(ids)} ids. Give each row one.")
    tables = matrix_tables("The matrix", matrix, layout=roles.layout, rows=extra.columns.get("id"))
    nodes, blocks = tables.node_tables[0], dict(extra.blocks)
    if ids is not None and len(extra.columns["id"].unique()) < len(ids):
        raise GraphError("Two rows of the matrix have the same id. Give each its own.")
    if features is not None:
        blocks["x"] = FeatureBlock(features.reshape(-1, 1) if features.ndim == 1 else features)
    for what, values in (("features", features), ("labels", labels)):
        if values is not None and (rows := np.shape(values)[0]) != len(nodes):
            raise GraphError(f"The graph has {len(nodes):,} nodes, but the {what} have {rows:,} rows.")
    nodes = replace(nodes, columns=extra.columns | nodes.columns, blocks=blocks)
    declared = replace(tables.declared, target=None if labels is None else "label")
    tables = finished(replace(tables, node_tables=(nodes,), declared=declared))
    return build(tables, Roles(directed=directed).over(roles), name)


def read_networkx(
    graph: nx.Graph,
    *,
    target: str | None = None,
    directed: bool | None = None,
    roles: Roles = GUESS,
    name: str | None = None,
) -> Dataset:
    """Read any networkx graph. Its node attributes are treated as the columns of a node table."""
    import networkx as nx

    records = Records("The networkx graph", unit=None)
    ids = {node: str(node) for node in graph}
    if len(set(ids.values())) < len(ids):
        raise GraphError("Two nodes are written alike, such as 1 and '1'. Relabel one of them.")
    for node, attributes in graph.nodes(data=True):
        records.node(ids[node], attributes)
    own = graph.graph.get(manifest.KEY)
    both_ways = bool(directed or roles.directed) and not graph.is_directed() and not own
    edges: list[tuple[Any, Any, Mapping[Any, Any]]] = list(graph.edges(data=True))
    if isinstance(graph, nx.MultiGraph) and not all(type(key) is int for _, _, key in graph.edges(keys=True)):
        edges = [(a, b, {"key": key} | data) for a, b, key, data in graph.edges(keys=True, data=True)]
    for source, end, attributes in edges + ([(b, a, data) for a, b, data in edges if a != b] if both_ways else []):
        records.edge(ids[source], ids[end], attributes)
    records.unused = dict.fromkeys(f"graph[{key!r}]" for key in graph.graph if key not in ("name", manifest.KEY))
    tables = records.tables("networkx", graph.is_directed())
    if own:
        tables = with_manifest(tables, own)
    return build(
        finished(tables), Roles(target=target, directed=directed).over(roles), name or str(graph.name or "graph")
    )
