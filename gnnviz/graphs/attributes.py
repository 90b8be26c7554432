"""What nodes and edges carry, in its one form in memory and on disk: text, features, columns and categories."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

import numpy as np
import scipy.sparse as sp

from gnnviz.exceptions import GraphError
from gnnviz.files import Arrays

# Features with fewer non-zero entries than this share are held sparse, which makes training many times faster.
SPARSE_BELOW = 0.15


class Part(IntEnum):
    """The part of a split that a node, an edge or a graph belongs to."""

    UNUSED = 0
    TRAIN = 1
    VALIDATION = 2
    TEST = 3


# Each part as a table's column of splits writes it.
PART_CELLS = np.array(["" if part is Part.UNUSED else part.name.lower() for part in Part], dtype=object)


def text_array(values: Iterable[Any]) -> np.ndarray:
    return np.fromiter(map(str, values), dtype=object)


def natural_order(texts: Iterable[str]) -> list[str]:
    """Sorted, with whole numbers first and 2 before 10."""
    return sorted(texts, key=lambda text: (0, len(text), text) if text.isdecimal() else (1, 0, text))


@dataclass(frozen=True, eq=False)
class Categories:
    """One of some ``names`` for each row: the kind of each node, or the type of each edge."""

    codes: np.ndarray  # (rows,): indices into the names
    names: tuple[str, ...]

    def __post_init__(self) -> None:
        codes, names = np.asarray(self.codes, dtype=np.int32), tuple(map(str, self.names))
        if len(set(names)) < len(names) or codes.ndim != 1 or ((codes < 0) | (codes >= len(names))).any():
            raise GraphError("Each kind of node or type of edge needs a name of its own.")
        object.__setattr__(self, "codes", codes)
        object.__setattr__(self, "names", names)

    @classmethod
    def of_labels(cls, labels: Iterable[Any]) -> Categories:
        texts = text_array(labels)
        index = {name: code for code, name in enumerate(natural_order(set(texts)))}
        return cls(np.array([index[text] for text in texts]), tuple(index))

    def labels(self) -> np.ndarray:
        return text_array(self.names)[self.codes]

    def counts(self) -> dict[str, int]:
        return dict(zip(self.names, np.bincount(self.codes, minlength=len(self.names)).tolist(), strict=True))

    def take(self, rows: np.ndarray) -> Categories:
        return replace(self, codes=self.codes[rows])


def canonical_features(features: Any) -> Any:
    """A matrix in single precision, sparse if it is mostly zeros, or ``None`` if it has no columns."""
    if features is None:
        return None
    sparse = sp.issparse(features)
    with np.errstate(over="ignore"):
        matrix: Any = (
            sp.csr_array(features, dtype=np.float32, copy=True) if sparse else np.asarray(features, np.float32)
        )
    if matrix.ndim != 2:
        raise GraphError(f"Features must be a table with a row for each node or edge, not of shape {matrix.shape}.")
    if matrix.shape[1] == 0:
        return None
    if sparse:
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    values = matrix.data if sparse else matrix
    if np.isinf(values).any():
        raise GraphError("A feature is infinite or beyond 3e38. Rescale it, or leave the cell empty.")
    if np.count_nonzero(values) < SPARSE_BELOW * matrix.shape[0] * matrix.shape[1]:
        return sp.csr_array(matrix)
    return matrix.toarray() if sparse else matrix


def canonical_column(values: Any) -> np.ndarray:
    """Floats, or else text."""
    array = np.asarray(values)
    return array.astype(np.float64) if array.dtype.kind in "fiu" else text_array(array)


def named_features(features: Any, names: Sequence[str]) -> tuple[str, ...]:
    """The names of a matrix's columns: those given, or ``x0``, ``x1`` and so on."""
    width = 0 if features is None else features.shape[1]
    if width and names and len(names) != width:
        raise GraphError(f"There are {width} features, but {len(names)} names for them.")
    return tuple(names or (f"x{index}" for index in range(width))) if width else ()


def check_rows(count: int, what: str, attributes: Iterable[tuple[str, Any]]) -> None:
    for name, values in attributes:
        if values is not None and values.shape[0] != count:
            raise GraphError(f"The graph has {count} {what}, but '{name}' has {values.shape[0]} rows.")


def stored_attributes(features: Any, columns: Mapping[str, np.ndarray]) -> tuple[list[Any], Arrays]:
    """The text of the columns, for JSON, and the arrays of the rest. ``restored_attributes`` is the inverse."""
    arrays = {f"column_{i}": values for i, values in enumerate(columns.values()) if values.dtype != object}
    if sp.issparse(features):
        arrays["feature_values"] = features.data
        arrays["feature_columns"] = features.indices.astype(np.int32)
        arrays["feature_rows"] = features.indptr.astype(np.int64)
    elif features is not None:
        arrays["features"] = features
    return [[name, values.tolist() if values.dtype == object else None] for name, values in columns.items()], arrays


def restored_attributes(text: Mapping[str, Any], arrays: Arrays) -> dict[str, Any]:
    """``features``, ``feature_names`` and ``columns``, as keywords."""
    features, names = arrays.get("features"), tuple(text["feature_names"])
    if "feature_values" in arrays:
        stored = arrays["feature_values"], arrays["feature_columns"], arrays["feature_rows"]
        features = sp.csr_array(stored, shape=(len(stored[2]) - 1, len(names)))
    columns = {
        name: arrays[f"column_{i}"] if values is None else text_array(values)
        for i, (name, values) in enumerate(text["columns"])
    }
    return {"features": features, "feature_names": names, "columns": columns}
