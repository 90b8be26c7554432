"""Baselines for links, worked out from the edges that each phase sees."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from gnnviz.baselines import tables
from gnnviz.graphs import Graph, Part
from gnnviz.heartbeat import heartbeat
from gnnviz.recipes import Recipe
from gnnviz.recipes.link_splits import link_phases
from gnnviz.scoring.estimates import Predictions

# Of a large graph, so many of a phase's pairs are scored.
SCORED_PAIRS = 50_000
_PATHS_AT_ONCE = 5_000_000


def predictions(graph: Graph, recipe: Recipe) -> dict[str, list[Predictions]]:
    """By name, each baseline's scores for the validation pairs and for the test pairs."""
    phases, directed, sides = link_phases(graph, recipe), recipe.task.directed(graph), recipe.task.sides(graph)
    found: dict[str, list[Predictions]] = {"common_neighbours": [], "popularity": []}
    for phase in (phases[Part.VALIDATION], phases[Part.TEST]):
        keys = np.r_[phase.positives, phase.negatives]
        some, visible = tables.spaced(np.arange(len(keys)), SCORED_PAIRS), phase.graph(graph)
        pairs = np.searchsorted(phase.nodes, np.divmod(keys[some], graph.num_nodes))
        joined = tables.neighbours(visible)
        degree = joined.sum(axis=1)
        out, into = (np.bincount(end, minlength=len(degree)) for end in visible.edges) if directed else (degree, degree)
        across = np.zeros(len(some), dtype=bool) if sides is None else np.not_equal(*sides[phase.nodes][pairs])
        popularity = (out[pairs[0]] + 1.0) * (into[pairs[1]] + 1.0)
        for name, scores in zip(found, (common_neighbours(joined, pairs, across), popularity), strict=True):
            found[name].append(Predictions(some < len(phase.positives), np.c_[-scores, scores]))
    return found


def common_neighbours(joined: sp.csr_array, pairs: np.ndarray, across: np.ndarray) -> np.ndarray:
    """How many neighbours each pair shares.

    A user and an item share none, so for a pair that is ``across`` two kinds, paths of three edges count too.
    """
    degree, counts = np.diff(joined.indptr), np.zeros(pairs.shape[1])
    onward = joined @ degree
    near, far = np.where(onward[pairs[0]] <= onward[pairs[1]], pairs, pairs[::-1])
    work = np.cumsum(degree[near] + degree[far] + across * onward[near])
    for piece in np.split(np.arange(len(counts)), np.flatnonzero(np.diff(work // _PATHS_AT_ONCE)) + 1):
        heartbeat(None, "Counting common neighbours")
        reached = joined[near[piece]]
        reached = reached + sp.diags_array(across[piece].astype(np.float32)) @ reached @ joined
        counts[piece] = (reached * joined[far[piece]]).sum(axis=1)
    return counts
