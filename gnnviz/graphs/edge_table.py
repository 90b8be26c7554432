"""Edges as records, with all that they carry, and how repeated ones become one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

import numpy as np
import scipy.sparse as sp

from gnnviz.exceptions import GraphError
from gnnviz.files import Arrays, array_json, json_array
from gnnviz.graphs import attributes
from gnnviz.graphs.attributes import Categories
from gnnviz.graphs.target import Target, stored_target

Repeats = Literal["sum", "count", "mean", "max", "first"]
# The column that is 1 where a weight was left blank, and is only taken to be 1.
BLANK_WEIGHT = "blank weight"
REPEATS: tuple[Repeats, ...] = get_args(Repeats)

_Simple = tuple[np.ndarray, np.ndarray | None]


@dataclass(frozen=True, eq=False)
class EdgeTable:
    """A row for each edge, in the user's order and with its ends the way round that they were given."""

    ends: np.ndarray  # (2, rows): source and target indices
    weights: np.ndarray | None = None  # (rows,)
    types: Categories | None = None
    times: np.ndarray | None = None  # (rows,), NaN where unknown
    dated: bool = False  # whether the times are seconds since 1970 in UTC, rather than plain numbers such as steps
    features: Any = None  # (rows, features), as a graph's
    feature_names: tuple[str, ...] = ()
    target: Target | None = None
    parts: np.ndarray | None = None  # (rows,) of Part: the split that comes with the data
    columns: Mapping[str, np.ndarray] = field(default_factory=dict)  # other data, as a graph's
    repeats: Repeats = "sum"  # how the weights of rows that join one pair make its weight

    def __post_init__(self) -> None:
        ends = np.asarray(self.ends, dtype=np.int64)
        if ends.ndim != 2 or len(ends) != 2 or (ends < 0).any():
            raise GraphError("The ends of edges must be two rows of node indices.")
        if self.repeats not in REPEATS:
            raise GraphError(f"Repeats can't be merged by '{self.repeats}'. Choose one of: {', '.join(REPEATS)}.")
        features = attributes.canonical_features(self.features)
        canonical: dict[str, Any] = {
            "ends": ends,
            "weights": None if self.weights is None else np.asarray(self.weights, dtype=np.float64),
            "times": None if self.times is None else np.asarray(self.times, dtype=np.float64),
            "features": features,
            "feature_names": attributes.named_features(features, self.feature_names),
            "parts": None if self.parts is None else np.asarray(self.parts, dtype=np.int8),
            "columns": {name: attributes.canonical_column(values) for name, values in self.columns.items()},
            "_simple": {},
        }
        for name, value in canonical.items():
            object.__setattr__(self, name, value)
        attributes.check_rows(len(self), "edges", [("weights", self.weights), *self._carried()])
        if self.times is not None and np.isinf(self.times).any():
            raise GraphError("An edge's time is infinite. Remove it, or leave the cell empty.")

    def __len__(self) -> int:
        return self.ends.shape[1]

    def __repr__(self) -> str:
        return f"EdgeTable(rows={len(self)}, with {', '.join(name for name, _ in self._carried()) or 'only ends'})"

    def _carried(self) -> Iterator[tuple[str, Any]]:
        """Everything that tells one edge between a pair from another."""
        found: list[tuple[str, Any]] = [
            ("types", self.types.codes if self.types else None),
            ("times", self.times),
            ("features", self.features),
            ("target", self.target.stored()[1] if self.target else None),
            ("split", self.parts),
            *self.columns.items(),
        ]
        return ((name, values) for name, values in found if values is not None)

    @property
    def plain(self) -> bool:
        """Whether the edges carry no more than weights."""
        return next(self._carried(), None) is None

    def take(self, rows: np.ndarray) -> EdgeTable:
        def taken(values: Any) -> Any:
            return None if values is None else values[rows]

        return replace(
            self,
            ends=self.ends[:, rows],
            weights=taken(self.weights),
            types=self.types and self.types.take(rows),
            times=taken(self.times),
            features=taken(self.features),
            target=self.target and self.target.take(rows),
            parts=taken(self.parts),
            columns={name: values[rows] for name, values in self.columns.items()},
        )

    def renumbered(self, new_index: np.ndarray) -> EdgeTable:
        """With each node's new index. The rows of a node whose index is −1 are dropped."""
        kept = self.take(np.flatnonzero((new_index >= 0)[self.ends].all(axis=0)))
        return replace(kept, ends=new_index[kept.ends])

    def merged(self, directed: bool) -> EdgeTable:
        """With rows that differ in nothing but weight made one, by ``repeats``. A reader calls this once.

        Rows without weights stay so, unless they are counted. An undirected edge whose rows are the same each way was
        only listed twice, so one way is dropped. Rows with a target stay apart otherwise: were a pair left with one row of
        each class, that of one would tell the other's.
        """
        first, group = self._alike(directed)
        if len(first) == len(self):
            return replace(self, weights=np.ones(len(self))) if self.repeats == "count" else self
        values = np.ones(len(self)) if self.weights is None else self.weights
        rows = np.arange(len(self))
        if not directed:
            back = self.ends[0] != self.ends[0, first][group]
            sign = np.where(back, -1.0, 1.0)
            mirrored = np.ones(len(first), dtype=bool)
            for moment in (sign, sign * values, sign * values**2):
                mirrored &= abs(np.bincount(group, moment)) <= 1e-12 * np.bincount(group, abs(moment))
            rows = rows[~(back & mirrored[group])]
        weights: np.ndarray | None
        if self.target:
            return replace(self.take(rows), weights=np.ones(len(rows))) if self.repeats == "count" else self.take(rows)
        if self.repeats == "count":
            weights = np.bincount(group[rows]).astype(float)
        else:
            weights = None if self.weights is None else _combined(values[rows], group[rows], self.repeats)
        return replace(self.take(first), weights=weights)

    def copies(self, directed: bool) -> np.ndarray:
        """A number for each row, shared by those that have the same ends, weight, type, time and features."""
        weights = {} if self.weights is None else {"weight": self.weights}
        return replace(self, target=None, parts=None, columns=weights)._alike(directed)[1]

    def _alike(self, directed: bool) -> tuple[np.ndarray, np.ndarray]:
        """The first row of each group of rows that differ in nothing but weight, and each row's group."""
        keys, leaders = self._keys(directed)[0], np.arange(len(self))
        ordered = np.sort(keys)
        repeated = np.append(ordered[1:][ordered[1:] == ordered[:-1]], np.iinfo(np.int64).max)
        shared = np.flatnonzero(repeated[np.searchsorted(repeated, keys)] == keys)
        first, group = _grouped(keys[shared])
        for _, values in self._carried():
            first, group = _grouped(group * len(shared) + _codes(values[shared])) if len(shared) else (first, group)
        leaders[shared] = shared[first][group]
        leading = leaders == np.arange(len(self))
        return np.flatnonzero(leading), (np.cumsum(leading) - 1)[leaders]

    def _keys(self, directed: bool) -> tuple[np.ndarray, int]:
        """Each row's pair as ``source * base + target``, and that base."""
        base = int(self.ends.max(initial=0)) + 1
        source, target = self.ends if directed else (np.minimum(*self.ends), np.maximum(*self.ends))
        return source * base + target, base

    def edge_of_row(self, directed: bool) -> np.ndarray:
        """(rows,): the column of the simple graph's ``edges`` that each row belongs to."""
        return _grouped(self._keys(directed)[0])[1]

    def simple(self, directed: bool) -> _Simple:
        """The ``edges`` and ``weights`` of the graph that has one edge for each pair that some row joins."""
        known: dict[bool, _Simple] = vars(self)["_simple"]
        if directed not in known:
            keys, base = self._keys(directed)
            if self.weights is None:
                keys, weights = np.sort(keys), None
                keys = keys[np.diff(keys, prepend=-1) != 0]
            else:
                keys, group = np.unique(keys, return_inverse=True)
                weights = _combined(self.weights, group, self.repeats)
            plain = weights is None or (weights == 1).all()
            known[directed] = np.stack(np.divmod(keys, base)), None if plain else weights
        return known[directed]

    def to_arrays(self) -> Arrays:
        """The table as plain arrays, with its text as JSON. ``from_arrays`` is the inverse."""
        columns, stored = attributes.stored_attributes(self.features, self.columns)
        target, values = self.target.stored() if self.target else (None, None)
        text = {
            "types": self.types and self.types.names,
            "dated": self.dated,
            "feature_names": self.feature_names,
            "target": target,
            "columns": columns,
            "repeats": self.repeats,
        }
        arrays = {
            "text": json_array(text),
            "ends": self.ends,
            "weights": self.weights,
            "types": self.types.codes if self.types else None,
            "times": self.times,
            "target": values,
            "parts": self.parts,
        }
        return {name: array for name, array in arrays.items() if array is not None} | stored

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> EdgeTable:
        text = array_json(arrays["text"])
        return cls(
            ends=arrays["ends"],
            weights=arrays.get("weights"),
            types=Categories(arrays["types"], text["types"]) if "types" in arrays else None,
            times=arrays.get("times"),
            dated=text["dated"],
            target=stored_target(text["target"], arrays.get("target")),
            parts=arrays.get("parts"),
            repeats=text["repeats"],
            **attributes.restored_attributes(text, arrays),
        )


def _grouped(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each distinct key, in the keys' order, and each row's place in that."""
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


def _codes(values: Any) -> np.ndarray:
    """A number below the count of rows for each row, the same for equal rows. Blanks equal each other."""
    if sp.issparse(values):
        spans = zip(values.indptr[:-1], values.indptr[1:], strict=True)
        values = np.array([values.indices[a:b].tobytes() + values.data[a:b].tobytes() for a, b in spans], dtype=object)
    elif values.ndim == 2:
        rows = np.ascontiguousarray(np.where(np.isnan(values), np.inf, values + 0))
        values = rows.view(f"V{rows[0].nbytes}")[:, 0]
    return np.unique(values, return_inverse=True)[1]


def _combined(weights: np.ndarray, group: np.ndarray, repeats: Repeats) -> np.ndarray:
    """One weight for each group. Counts add up."""
    if repeats == "first":
        return weights[_grouped(group)[0]]
    if repeats == "max":
        highest = np.full(group.max(initial=-1) + 1, -np.inf)
        np.maximum.at(highest, group, weights)
        return highest
    return np.bincount(group, weights) / (np.bincount(group) if repeats == "mean" else 1)
