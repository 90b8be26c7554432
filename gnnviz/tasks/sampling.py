"""Neighbour sampling as in GraphSAGE, straight from the CSR arrays."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp


def distinct(values: np.ndarray) -> np.ndarray:
    """``np.unique`` by sorting, which on integers is many times faster than its hashing."""
    ordered = np.sort(values)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


def among(values: np.ndarray, ascending: np.ndarray) -> np.ndarray:
    """``np.isin``, without the copies that it makes of both."""
    if len(ascending) == 0:
        return np.zeros(len(values), dtype=bool)
    return ascending[np.searchsorted(ascending, values).clip(max=len(ascending) - 1)] == values


def sample_rows(adjacency: sp.csr_array, targets: np.ndarray, fanout: int, rng: np.random.Generator) -> sp.csr_array:
    """Row ``i`` holds at most ``fanout`` neighbours of ``targets[i]``, drawn without replacement; 0 takes them all.

    Weights are scaled up by the share left out, so that a sum over the sample estimates the sum over all.
    """
    starts = adjacency.indptr[targets]
    degrees = adjacency.indptr[targets + 1] - starts
    counts = np.minimum(degrees, fanout) if fanout else degrees
    offsets = np.r_[0, np.cumsum(counts)]
    place = np.arange(offsets[-1]) - np.repeat(offsets[:-1], counts)
    crowded = degrees > counts
    if crowded.any():
        place[np.repeat(crowded, counts)] = _distinct_below(degrees[crowded], fanout, rng).ravel()
    picked = np.repeat(starts, counts) + place
    weights = adjacency.data[picked] * np.repeat(degrees / np.maximum(counts, 1), counts)
    return sp.csr_array((weights, adjacency.indices[picked], offsets), shape=(len(targets), adjacency.shape[1]))


def _distinct_below(limits: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """(limits, count) of distinct numbers below each limit, by Floyd's method, whose cost ignores how large a hub is."""
    tops = limits - count + np.arange(count)[:, None]
    drawn = rng.integers(tops + 1)
    for step in range(1, count):
        repeated = (drawn[:step] == drawn[step]).any(axis=0)
        drawn[step, repeated] = tops[step, repeated]
    return drawn.T


def sample_blocks(
    adjacency: sp.csr_array, targets: np.ndarray, fanouts: Sequence[int], rng: np.random.Generator
) -> tuple[np.ndarray, list[sp.csr_array]]:
    """The nodes whose features are needed for distinct ``targets``, and a block of messages for each layer.

    ``fanouts`` start at the targets and blocks at the input. In each block the targets are the first sources.
    """
    # Only the entries of nodes that are reached are ever touched, so the cost ignores how large the graph is.
    local = np.empty(adjacency.shape[0], dtype=np.int32)
    nodes, blocks = targets, []
    for fanout in fanouts:
        rows = sample_rows(adjacency, nodes, fanout, rng)
        reached = distinct(rows.indices)
        local[reached] = -1
        local[nodes] = 0
        nodes = np.concatenate([nodes, reached[local[reached] < 0]])
        local[nodes] = np.arange(len(nodes))
        blocks.append(sp.csr_array((rows.data, local[rows.indices], rows.indptr), shape=(rows.shape[0], len(nodes))))
    return nodes, blocks[::-1]
