"""The relations that messages come by: an edge's type and direction, the kinds that it joins, its sign, and its label."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
import scipy.sparse as sp

from gnnviz.caching import cached
from gnnviz.graphs.attributes import text_array
from gnnviz.graphs.graph import Graph

PLAIN_EDGE = "edge"
MOST_LABELS = 20
_SIGNS = ("weight ≥ 0", "weight < 0")

# Some relations' names, and for each record and then for each reversed one, its relation among them or −1.
_Family = tuple[list[str], np.ndarray]


def has_relations(graph: Graph) -> bool:
    """Whether its edges have several types, or its nodes several kinds."""
    return any(each is not None and len(each.names) > 1 for each in (graph.records.types, graph.kinds))


def _both_ways(graph: Graph, names: Sequence[str], codes: np.ndarray) -> _Family:
    if not graph.directed:
        return list(names), np.r_[codes, codes]
    return [*names, *(f"{name}, reversed" for name in names)], np.r_[codes, np.where(codes < 0, -1, codes + len(names))]


def _by_type(graph: Graph) -> _Family:
    """The kinds that an edge joins count too, unless its type and its direction already tell the two ends apart."""
    table, kinds = graph.records, graph.kinds
    types, codes = (table.types.names, table.types.codes) if table.types else (("",), np.zeros(len(table), np.int64))
    if kinds is None or len(kinds.names) < 2 or (graph.directed and len(types) > 1):
        return _both_ways(graph, [name or PLAIN_EDGE for name in types], codes)
    ends, count = table.ends if graph.directed else np.c_[table.ends, table.ends[::-1]], len(kinds.names)
    shape = (len(types), count, count)
    keys = np.ravel_multi_index((np.resize(codes, ends.shape[1]), *kinds.codes[ends]), shape)
    present, codes = np.unique(keys, return_inverse=True)
    names = [
        f"{types[of]}: " * (len(types) > 1) + f"{kinds.names[source]} → {kinds.names[target]}"
        for of, source, target in zip(*np.unravel_index(present, shape), strict=True)
    ]
    return _both_ways(graph, names, codes) if graph.directed else (names, codes)


def _families(graph: Graph, *, signs: bool, labels: bool) -> Iterator[_Family]:
    table = graph.records
    yield _by_type(graph)
    if signs:
        negative = np.zeros(len(table)) if table.weights is None else table.weights < 0
        yield _both_ways(graph, _SIGNS, negative.astype(np.int64))
    if labels and (target := table.target) and target.classes and target.width <= MOST_LABELS:
        yield _both_ways(graph, [f"{target.name}: {name}" for name in target.classes], target.values)


@cached(8)
def relation_names(graph: Graph, signs: bool = True, labels: bool = False) -> tuple[str, ...]:
    """An edge has a relation for its type, another for its sign if any is negative, and another for its label."""
    weights = graph.records.weights
    families = _families(graph, signs=signs and weights is not None and bool((weights < 0).any()), labels=labels)
    return tuple(dict.fromkeys(name for names, _ in families for name in names)) or (PLAIN_EDGE,)


def relation_matrix(graph: Graph, names: Sequence[str], sources: np.ndarray, targets: np.ndarray) -> sp.csr_array:
    """(messages, names): 1 where a message comes by a relation. Messages run both ways, and must be distinct."""
    ends, place = graph.records.ends, {name: column for column, name in enumerate(names)}
    wanted, keys = (a.astype(np.int64) * graph.num_nodes + b for a, b in ((targets, sources), np.c_[ends[::-1], ends]))
    order = np.argsort(wanted)
    found = np.searchsorted(wanted, keys, sorter=order)
    rows = np.where(np.append(wanted[order], -1)[found] == keys, np.append(order, -1)[found], -1)
    cells = []
    for own, codes in _families(graph, signs=_SIGNS[0] in place, labels=True):
        columns = np.array([*(place.get(name, -1) for name in own), -1])[codes]
        cells.append(np.stack([rows, columns])[:, (rows >= 0) & (columns >= 0)])
    joined = np.hstack(cells)
    return sp.csr_array((np.ones(joined.shape[1], dtype=bool), tuple(joined)), (len(wanted), len(names))).astype("f4")


def relations_written(graph: Graph, names: Sequence[str], sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The relations of each of a few messages, as text."""
    matrix = relation_matrix(graph, names, sources, targets)
    return text_array("; ".join(names[each] for each in row) for row in np.split(matrix.indices, matrix.indptr[1:-1]))
