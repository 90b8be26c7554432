"""Graphs stored as numbers: Matrix Market, and NumPy's npz and npy. Sizes are checked before they are allocated."""

from __future__ import annotations

import io
import math
import re
from dataclasses import replace
from typing import IO, Any

import numpy as np
import scipy.sparse as sp

from gnnviz.errors import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.readers import limits, words
from gnnviz.graphs.readers.cells import array_text, texts
from gnnviz.graphs.readers.manifest import Manifest
from gnnviz.graphs.readers.matrices import ENDS, matrix_tables
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.source import Source, Text, binary_format, opened_zip
from gnnviz.graphs.readers.tables import FeatureBlock, Table, Tables
from gnnviz.phrases import listed

Arrays = dict[str, np.ndarray]
_EDGES = ("edge_index", "edges", "edge_list", "edgelist")
_ADJACENCY = ("adj", "adjacency", "adj_matrix", "a", "", "arr_0")
_FEATURES = ("attr", "attr_matrix", "x", "features", "node_features", "node_feat", "feat")
_LABELS = ("labels", "y", "label", "node_labels", "node_label", "target")


def read_market(source: Text, roles: Roles) -> Tables:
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
    body = "\n".join([head, *(lines[number - 1].strip().replace(",", ".") for number in numbers), ""])
    try:
        matrix = mmread(io.BytesIO(body.encode()))
    except (ValueError, OverflowError) as error:
        line, _, cause = str(error).partition(": ")
        place = int(line[5:]) - 2 if re.fullmatch(r"Line \d+", line) else -1
        where = f", line {numbers[place]}" if 0 <= place < len(numbers) else ""
        raise GraphError(f"{name}{where}: {(cause or line).rstrip('.')}. Correct it, or export it again.") from error
    tables = matrix_tables(name, matrix, layout=roles.layout, first_id=1)
    if sparse and tables.declared.layout != "node-edge incidence":
        tables = replace(tables, edges=replace(tables.edges, lines=np.array(numbers)[tables.edges.lines], unit="line"))
    if not general:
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
    """A dense array, or a sparse one stored in parts as SciPy and gnn-benchmark do."""
    for key in keys:
        if key in arrays:
            return arrays[key]
        parts = {k[len(key) :].lstrip("_."): v for k, v in arrays.items() if k.startswith(key)}
        if not {"shape", "data"} <= set(parts):
            continue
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


def _first(arrays: Arrays, keys: tuple[str, ...]) -> np.ndarray | None:
    return next((arrays[key] for key in keys if key in arrays), None)


def read_arrays(source: Source, roles: Roles) -> Tables:
    name, (arrays, pickled) = source.name, load(source)
    pairs = _first(arrays, _EDGES)
    matrix = _matrix(name, arrays, _ADJACENCY, "nodes") if pairs is None else None
    if isinstance(matrix, np.ndarray) and matrix.ndim == 2 and min(matrix.shape) == 2 < max(matrix.shape):
        pairs = matrix
    if pairs is not None:
        tables = _pair_tables(name, pairs, arrays)
    elif matrix is not None:
        tables = matrix_tables(name, matrix, layout=roles.layout)
    else:
        cause = f" {listed(pickled)} would need unpickling, which gnnviz never does." if pickled else ""
        raise GraphError(f"{name} holds no edges.{cause} Save them as an array 'edge_index' or a matrix 'adj'.")
    nodes = tables.node_tables[0]
    extra, splits = node_table(name, {k: v for k, v in arrays.items() if k not in ("", "arr_0")}, len(nodes))
    report = [notes.pickled_arrays(pickled)] if pickled else []
    return replace(
        tables,
        node_tables=(replace(nodes, columns=nodes.columns | extra.columns, blocks=extra.blocks),),
        declared=replace(tables.declared, target=next((key for key in _LABELS if key in extra.columns), None)),
        format="NumPy",
        notes=(*tables.notes, *report),
        manifest=Manifest(splits=splits) if splits else None,
    )


def _pair_tables(name: str, pairs: np.ndarray, arrays: Arrays) -> Tables:
    if pairs.ndim != 2 or 2 not in pairs.shape or pairs.dtype.kind not in "iuf":
        raise GraphError(f"{name}: edges must be numbers of shape (2, edges) or (edges, 2), not {pairs.shape}.")
    if not (np.isfinite(pairs) & (pairs >= 0) & (pairs == np.round(pairs))).all():
        raise GraphError(f"{name}: edges must be node numbers, counted from 0.")
    pairs = pairs if len(pairs) == 2 and (pairs.shape[1] != 2 or "edge_index" in arrays) else pairs.T
    described = _matrix(name, arrays, _FEATURES + _LABELS, "features")
    count = max(int(pairs.max(initial=0)) + 1, described.shape[0] if described is not None and described.ndim else 0)
    limits.check(name, count, "nodes")
    limits.check(name, pairs.shape[1], "edges")
    columns = {"source": array_text(pairs[0]), "target": array_text(pairs[1])}
    weights = _first(arrays, ("edge_weight", "edge_weights", "weights", "weight"))
    if weights is not None:
        if weights.size != pairs.shape[1]:
            raise GraphError(f"{name} has {pairs.shape[1]:,} edges but {weights.size:,} weights. Give each edge one.")
        columns["weight"] = array_text(weights.ravel())
    nodes = Table(name, {"id": array_text(np.arange(count))}, np.arange(count), "row", id="id")
    return Tables(Table(name, columns, np.arange(pairs.shape[1]), "edge"), (nodes,), ENDS)


def node_table(name: str, arrays: Arrays, count: int | None = None) -> tuple[Table, list[str]]:
    """Features, labels, names and masks with a row for each node; and the columns that hold public splits."""
    features = _matrix(name, arrays, (*_FEATURES, "", "arr_0"), "features")
    key = next((key for key in _LABELS if key in arrays), "label")
    labels = arrays.get(key)
    if labels is None and features is not None and features.ndim == 1:
        features, labels = None, features
    masks = {
        part: np.atleast_2d(values)
        for part, spellings in words.SPLIT.items()
        for heading, values in arrays.items()
        if heading.removesuffix("s").removesuffix("_mask") in spellings and np.isin(values, (0, 1)).all()
    }
    if count is None:
        sized = [values for values in (features, labels) if values is not None and values.ndim]
        count = sized[0].shape[0] if sized else max((max(values.shape) for values in masks.values()), default=0)
    for what, values in (("features", features), ("labels", labels)):
        if values is not None and (values.shape[:1] != (count,) or values.ndim > 2):
            raise GraphError(f"{name} has {count:,} nodes, but {what} of shape {values.shape}. Give each node a row.")

    columns, blocks = {}, {}
    if features is not None:
        if features.dtype.kind not in "biuf":
            raise GraphError(f"{name}: features must be numbers, not {features.dtype}.")
        names = arrays.get("attr_names", np.empty(0))
        matrix = sp.csr_array(features) if sp.issparse(features) else features.reshape(count, -1)
        blocks["features"] = FeatureBlock(matrix, tuple(map(str, names)) if names.shape == matrix.shape[1:] else ())
    if labels is not None and labels.ndim == 2 and labels.dtype.kind in "biuf":
        blocks[key] = FeatureBlock(labels.astype(np.float64))
    elif labels is not None:
        classes = arrays.get("class_names", np.empty(0)).ravel()
        if labels.dtype.kind in "iu" and len(classes) > labels.max(initial=0) and labels.min(initial=0) >= -1:
            labels = np.append(classes.astype(str), "")[labels]
        columns[key] = array_text(labels.reshape(count, -1)[:, 0])
    if (names := arrays.get("node_names", np.empty(0))).shape == (count,):
        columns["name"] = array_text(names)
    if (places := arrays.get("pos", np.empty(0))).shape[:1] == (count,) and places.ndim == 2:
        blocks["pos"] = FeatureBlock(places)
    masks = {part: m if m.shape[1] == count else m.T for part, m in masks.items() if count in m.shape and m.ndim == 2}
    splits: list[str] = []
    if len({values.shape for values in masks.values()}) == 1:
        for parts in np.select([values != 0 for values in masks.values()], list(masks), ""):
            splits.append(f"split {len(splits) + 1}")
            columns[splits[-1]] = texts(parts.tolist())
    return Table(name, columns, np.arange(count), "row", blocks, id=""), splits
