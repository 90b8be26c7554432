"""Graphs stored as numbers: Matrix Market, and NumPy's npz and npy. Sizes are checked before they are allocated."""

from __future__ import annotations

import io
import math
import re
from collections.abc import Container, Iterable
from dataclasses import replace
from typing import IO, Any

import numpy as np
import pyarrow.compute as pc
import scipy.sparse as sp

from gnnviz.exceptions import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.array_labels import part_named, splits_of
from gnnviz.graphs.note import Note
from gnnviz.graphs.readers import limits
from gnnviz.graphs.readers.array_tables import Columns, split_columns, target_columns
from gnnviz.graphs.readers.cells import NUMBER, array_text, matches, texts
from gnnviz.graphs.readers.manifest import Manifest
from gnnviz.graphs.readers.manifest_roles import target_roles
from gnnviz.graphs.readers.matrices import ENDS, matrix_tables
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.source import DecodedText, Source, binary_format, opened_zip
from gnnviz.graphs.readers.tables import FeatureBlock, Table, Tables
from gnnviz.phrases import listed

Arrays = dict[str, np.ndarray]
_EDGES = ("edge_index", "edges", "edge_list", "edgelist")
_ADJACENCY = ("adj", "adjacency", "adj_matrix", "a", "", "arr_0")
_FEATURES = ("attr", "attr_matrix", "x", "features", "node_features", "node_feat", "feat")
_EDGE_FEATURES = ("edge_attr", "edge_feat", "edge_features")
_OF_EDGES = {
    "type": ("edge_type", "edge_types"),
    "time": ("edge_time", "time", "t", "timestamp", "timestamps"),
    "edge_label": ("edge_label", "edge_labels"),
}
_SPARSE_PARTS = ("shape", "data", "indptr", "indices", "coords", "row", "col", "format", "is_array")
_LABELS = ("labels", "y", "label", "node_labels", "node_label", "target")


def read_market(source: DecodedText, roles: Roles) -> Tables:
    from scipy.io import mmread

    name, lines = source.name, re.split(r"\r\n|\r|\n", source.text.lower())
    banner = next(line for line in lines if line.strip()).partition("matrixmarket")[2].split()
    numbers = [number for number, line in enumerate(lines, 1) if line.strip() and not line.lstrip().startswith("%")]
    sizes = lines[numbers[0] - 1].split() if numbers else []
    sparse = banner[1:2] == ["coordinate"]
    if len(banner) != 4 or len(sizes) != 2 + sparse or not all(re.fullmatch(r"[0-9]{1,30}", n) for n in sizes):
        raise GraphError(
            f"{name}: a Matrix Market file starts with a line such as '%%MatrixMarket matrix coordinate real general', "
            "then the numbers of rows, columns and entries. Correct those two lines."
        )
    height, width, *stated = map(int, sizes)
    limits.check(name, max(height, width), "nodes")
    limits.check(name, stated[0] if sparse else height * width, "edges")
    general, found = banner[3] == "general", len(numbers) - 1
    if not general and height != width:
        raise GraphError(f"{name}, line {numbers[0]}: a {banner[3]} matrix must be square. Correct its size.")
    wanted = stated[0] if sparse else height * width if general else height * (height + 1) // 2
    if found != wanted and (sparse or banner[3] != "skew-symmetric" or found != wanted - height):
        raise GraphError(
            f"{name}, line {numbers[0]} promises {wanted:,} entries, but {found:,} follow. The file may be cut short."
        )
    # Read as "general", the entries keep their order, and so their lines; as "real", 1.5 is never cut to 1.
    kind = "real" if banner[2] == "integer" else banner[2]
    head = f"%%MatrixMarket matrix {banner[1]} {kind} {'general' if sparse else banner[3]}"
    entries = pc.utf8_trim_whitespace(texts([lines[number - 1] for number in numbers]))
    entries = pc.replace_substring(pc.replace_substring(entries, ",", "."), "d", "e")  # Fortran writes 1.5D+02
    if (odd := ~matches(entries, rf"^({NUMBER}(\s+|$))+$")).any():  # SciPy would read 1.5x as 1.5
        raise GraphError(f"{name}, line {numbers[odd.argmax()]}: an entry must be finite numbers only. Correct it.")
    body = "\n".join([head, *entries.to_pylist(), ""])
    try:
        matrix = mmread(io.BytesIO(body.encode()))
    except (ValueError, OverflowError) as error:
        line, _, cause = str(error).partition(": ")
        place = int(line[5:]) - 2 if re.fullmatch(r"Line \d+", line) else -1
        where = f", line {numbers[place]}" if 0 <= place < len(numbers) else ""
        raise GraphError(f"{name}{where}: {(cause or line).rstrip('.')}. Correct it, or export it again.") from error
    skew = banner[3] == "skew-symmetric"
    if sparse and skew:  # only one triangle is listed, and a(j, i) is −a(i, j)
        both = np.r_[matrix.data, -matrix.data], (np.r_[matrix.row, matrix.col], np.r_[matrix.col, matrix.row])
        matrix, numbers = sp.coo_array(both, shape=matrix.shape), numbers + numbers[1:]
    tables = matrix_tables(name, matrix, layout=roles.layout, first_id=1)
    if sparse and tables.declared.layout != "node-edge incidence":
        tables = replace(tables, edges=replace(tables.edges, lines=np.array(numbers)[tables.edges.lines], unit="line"))
    if not general and not skew:
        tables = replace(tables, declared=replace(tables.declared, directed=False), notes=())
    return replace(tables, format="Matrix Market")


def read_array(name: str, file: IO[bytes], size: int) -> np.ndarray | None:
    """None for an array of Python objects, which only unpickling could read."""
    read_header = np.lib.format.read_array_header_1_0
    if np.lib.format.read_magic(file) != (1, 0):
        read_header = np.lib.format.read_array_header_2_0
    shape, _, dtype = read_header(file)
    if dtype.hasobject:
        return None
    if math.prod(shape) * max(dtype.itemsize, 1) > size:
        raise GraphError(f"{name} claims an array of shape {shape} but is too short to hold it. Save it again.")
    file.seek(0)
    return np.lib.format.read_array(file, allow_pickle=False)


def load(source: Source) -> tuple[Arrays, list[str]]:
    """The arrays by lower-case name, and the names of those that are pickled."""
    if binary_format(source) == "npy":
        try:
            found = {"": read_array(source.name, io.BytesIO(source.content), len(source.content))}
        except ValueError as error:
            raise GraphError(f"{source.name} is damaged ({error}). Save it again.") from error
    else:
        found = {}
        with opened_zip(source) as archive:
            for member in archive.infolist():
                with archive.open(member) as file:
                    found[member.filename[:-4].lower()] = read_array(source.name, file, member.file_size)
    return {k: v for k, v in found.items() if v is not None}, [k or source.name for k, v in found.items() if v is None]


def holds_graph(arrays: Arrays) -> bool:
    return any(key in _EDGES or key.startswith("adj") or key in ("a", "indptr", "row") for key in arrays)


def _matrix(name: str, arrays: Arrays, keys: tuple[str, ...], width_limit: str) -> Any:
    """A dense array, or a sparse one stored in parts as SciPy and gnn-benchmark do. It is taken out of ``arrays``."""
    for key in keys:
        if key in arrays:
            return arrays.pop(key)
        parts = {k[len(key) :].lstrip("_."): v for k, v in arrays.items() if k.startswith(key)}
        if not {"shape", "data"} <= set(parts):
            continue
        for own in [k for k in arrays if k.startswith(key) and k[len(key) :].lstrip("_.") in _SPARSE_PARTS]:
            del arrays[own]
        try:
            height, width = map(int, parts["shape"])
            limits.check(name, height, "nodes")
            limits.check(name, width, width_limit)
            if "indptr" not in parts:
                coordinates = parts["coords"] if "coords" in parts else (parts["row"], parts["col"])
                return sp.coo_array((parts["data"], tuple(coordinates)), shape=(height, width))
            kind = sp.csc_array if "csc" in str(parts.get("format")) else sp.csr_array
            matrix = kind((parts["data"], parts["indices"], parts["indptr"]), shape=(height, width))
            matrix.check_format(full_check=True)  # SciPy's compiled code trusts the indices
            return matrix
        except (KeyError, TypeError, ValueError) as error:
            raise GraphError(f"{name} holds a damaged sparse matrix ({error}). Save it again as CSR.") from error
    return None


def _take(arrays: Arrays, keys: Iterable[str], rows: int | None = None, ndim: int = 1) -> np.ndarray | None:
    """The first of these arrays, or with ``rows`` the first that has so many, taken out of ``arrays``."""
    for key in filter(arrays.__contains__, keys):
        values = arrays[key][:, 0] if ndim == 1 and arrays[key].shape[1:] == (1,) and rows else arrays[key]
        if rows is None or (values.shape[:1] == (rows,) and values.ndim <= ndim):
            del arrays[key]
            return values
    return None


def read_arrays(source: Source, roles: Roles) -> Tables:
    name, (arrays, pickled) = source.name, load(source)
    by_column, pairs = "edge_index" in arrays, _take(arrays, _EDGES)
    matrix = _matrix(name, arrays, _ADJACENCY, "nodes") if pairs is None else None
    if isinstance(matrix, np.ndarray) and matrix.ndim == 2 and min(matrix.shape) == 2 < max(matrix.shape):
        pairs = matrix
    if pairs is not None:
        tables = _pair_tables(name, pairs, arrays, by_column)
    elif matrix is not None:
        tables = matrix_tables(name, matrix, layout=roles.layout)
    else:
        cause = f" {listed(pickled)} would need unpickling, which gnnviz never does." if pickled else ""
        raise GraphError(f"{name} holds no edges.{cause} Save them as an array 'edge_index' or a matrix 'adj'.")
    nodes = tables.node_tables[0]
    extra, stated = _node_table(name, arrays, len(nodes), _FEATURES)
    declared = target_roles(stated).over(replace(tables.declared, target=_first_of(_LABELS, extra.columns)))
    return replace(
        tables,
        node_tables=(replace(nodes, columns=nodes.columns | extra.columns, blocks=extra.blocks),),
        declared=declared.over(Roles(kind=_first_of(["node_type"], extra.columns))),
        format="NumPy",
        notes=(*tables.notes, *_left_over(arrays, pickled)),
        manifest=stated,
    )


def read_node_arrays(source: Source) -> tuple[Table | None, list[Note]]:
    """A file of node data that comes beside a graph. A lone array is features, or in one dimension labels."""
    arrays, pickled = load(source)
    table, _ = _node_table(source.name, arrays, None, (*_FEATURES, "", "arr_0"))
    return (table, _left_over(arrays, pickled)) if table.names else (None, [notes.no_node_data(source.name)])


def _first_of(names: Iterable[str], among: Container[str]) -> str | None:
    return next((name for name in names if name in among), None)


def _left_over(arrays: Arrays, pickled: list[str]) -> list[Note]:
    return [notes.pickled_arrays(pickled)] * bool(pickled) + [notes.unused_arrays(list(arrays))] * bool(arrays)


def _pair_tables(name: str, pairs: np.ndarray, arrays: Arrays, by_column: bool) -> Tables:
    """``by_column`` settles a shape of (2, 2)."""
    if pairs.ndim != 2 or 2 not in pairs.shape or pairs.dtype.kind not in "iuf":
        raise GraphError(f"{name}: edges must be numbers of shape (2, edges) or (edges, 2), not {pairs.shape}.")
    if not (np.isfinite(pairs) & (pairs >= 0) & (pairs == np.round(pairs))).all():
        raise GraphError(f"{name}: edges must be node numbers, counted from 0.")
    pairs = pairs if len(pairs) == 2 and (pairs.shape[1] != 2 or by_column) else pairs.T
    described, rows = _matrix(name, dict(arrays), _FEATURES + _LABELS, "features"), pairs.shape[1]
    count = max(int(pairs.max(initial=0)) + 1, described.shape[0] if described is not None and described.ndim else 0)
    if (stated := arrays.get("num_nodes", np.empty(0))).size == 1 and stated.dtype.kind in "iu":
        count = max(count, arrays.pop("num_nodes").item())
    limits.check(name, count, "nodes")
    limits.check(name, rows, "edges")
    columns, blocks = {"source": array_text(pairs[0]), "target": array_text(pairs[1])}, {}
    weights = _take(arrays, ("edge_weight", "edge_weights", "weights", "weight"))
    if weights is not None and weights.size != rows:
        raise GraphError(f"{name} has {rows:,} edges but {weights.size:,} weights. Give each edge one.")
    numeric = [key for key in _EDGE_FEATURES if key in arrays and arrays[key].dtype.kind in "biuf"]
    if (features := _take(arrays, numeric, rows, ndim=2)) is not None:
        if weights is None and features.ndim == 1 and (features >= 0).all():  # as PyG takes it
            weights = features
        else:
            blocks["features"] = FeatureBlock(features.reshape(rows, features.size // max(rows, 1)))
    found = {"weight": weights if weights is None else weights.ravel()}
    found |= {heading: _take(arrays, keys, rows) for heading, keys in _OF_EDGES.items()}
    columns |= {heading: array_text(values) for heading, values in found.items() if values is not None}
    declared = replace(
        ENDS,
        weight="weight" * ("weight" in columns),
        edge_type="type" * ("type" in columns),
        time="time" * ("time" in columns),
        edge_labels=("edge_label",) * ("edge_label" in columns),
    )
    nodes = Table(name, {"id": array_text(np.arange(count))}, np.arange(count), "row", id="id")
    return Tables(Table(name, columns, np.arange(rows), "edge", blocks), (nodes,), declared)


def _node_table(name: str, arrays: Arrays, count: int | None, feature_keys: tuple[str, ...]) -> tuple[Table, Manifest]:
    """Features, labels, kinds, names, positions and splits, which are taken out of ``arrays``."""
    features = _matrix(name, arrays, feature_keys, "features")
    key = _first_of(_LABELS, arrays) or "label"
    labels = arrays.pop(key, None)
    if labels is None and features is not None and features.ndim == 1:
        features, labels = None, features
    masks = {own: arrays.pop(own) for own in list(arrays) if part_named(own)}
    if count is None:
        sized = [values for values in (features, labels) if values is not None and values.ndim]
        count = sized[0].shape[0] if sized else max((max(mask.shape, default=0) for mask in masks.values()), default=0)
    for what, values in (("features", features), ("labels", labels)):
        if values is not None and (values.shape[:1] != (count,) or values.ndim > 2):
            raise GraphError(f"{name} has {count:,} nodes, but {what} of shape {values.shape}. Give each node a row.")

    columns: Columns = {}
    blocks, stated = {}, dict[str, Any]()
    if features is not None:
        if features.dtype.kind not in "biuf":
            raise GraphError(f"{name}: features must be numbers, not {features.dtype}.")
        matrix = sp.csr_array(features) if sp.issparse(features) else features.reshape(count, -1)
        names = _take(arrays, ["attr_names"], matrix.shape[1])
        blocks["features"] = FeatureBlock(matrix, () if names is None else tuple(map(str, names)))
    if labels is not None and labels.size > count and labels.dtype.kind in "biuf":
        columns, stated = target_columns(key, labels, integers=labels.dtype.kind != "f")
    elif labels is not None:
        classes = arrays.get("class_names", np.empty(0)).ravel()
        if labels.dtype.kind in "iu" and len(classes) > labels.max(initial=0) and labels.min(initial=0) >= -1:
            labels = np.append(arrays.pop("class_names").astype(str), "")[labels]
        columns[key] = array_text(labels.reshape(count, -1)[:, 0])
    for heading, own in (("name", "node_names"), ("node_type", "node_type")):
        if (values := _take(arrays, [own], count)) is not None:
            columns[heading] = array_text(values)
    if np.ndim(arrays.get("pos", 0)) == 2 and (places := _take(arrays, ["pos"], count, ndim=2)) is not None:
        blocks["pos"] = FeatureBlock(places)
    try:
        splits = split_columns(splits_of(masks, count))
    except GraphError as error:
        raise GraphError(f"{name}: {error}") from error
    return Table(name, columns | splits, np.arange(count), "row", blocks, id=""), Manifest(splits=[*splits], **stated)
