"""What each node starts with. Made-up features come from the visible graph alone."""

from __future__ import annotations

from itertools import pairwise
from typing import TypeAlias

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from gnnviz.graphs import Graph
from gnnviz.graphs.structure_features import structure_features
from gnnviz.models.ops.eigenbasis import lowest_eigenpairs
from gnnviz.recipes.recipe import Inputs

# (nodes, features), dense or sparse
Features: TypeAlias = np.ndarray | sp.csr_array

EIGENVECTORS = 16


def adjacency(graph: Graph, inputs: Inputs, *, weighted: bool = True, symmetric: bool = False) -> sp.csr_array:
    """The graph's matrix with the weights that the recipe asks for."""
    matrix = graph.adjacency(weighted=weighted and inputs.edge_weights != "ignore")
    matrix = sp.csr_array((abs(matrix.data), *sp.safely_cast_index_arrays(matrix)), shape=matrix.shape)
    if graph.directed and symmetric:
        matrix = sp.csr_array(matrix.maximum(matrix.T))
    matrix.eliminate_zeros()
    return matrix


def raw_features(graph: Graph, inputs: Inputs, membership: np.ndarray | None = None) -> Features:
    """The features that the recipe asks for, before scaling, then any that are added, and a 1 for the node's kind."""
    features = _chosen_features(graph, inputs, membership)
    if inputs.added_features == "degree" and inputs.added:
        ends = np.concatenate(np.divmod(graph.pair_keys, graph.num_nodes))
        features = joined(features, np.log1p(np.bincount(ends, minlength=graph.num_nodes), dtype=np.float32)[:, None])
    elif inputs.added:
        features = joined(features, structure_features(graph))
    if graph.kinds is None or not (kinds := inputs.kinds(graph)):
        return features
    return joined(features, sp.eye_array(len(kinds), dtype=np.float32, format="csr")[graph.kinds.codes])


def joined(features: Features, more: Features) -> Features:
    if sp.issparse(features):
        return sp.hstack([features, sp.csr_array(more)], format="csr")
    return np.c_[features, sp.csr_array(more).toarray()]


def _chosen_features(graph: Graph, inputs: Inputs, membership: np.ndarray | None) -> Features:
    if inputs.features == "given":
        return graph.features
    if inputs.features == "structure":
        return structure_features(graph)
    if inputs.features == "eigenvectors":
        matrix = adjacency(graph, inputs, symmetric=True)
        starts = [0, graph.num_nodes] if membership is None else np.r_[0, np.cumsum(np.bincount(membership))]
        return np.vstack([_eigenvectors(matrix[a:b, a:b]) for a, b in pairwise(starts)])
    return sp.eye_array(graph.num_nodes, dtype=np.float32, format="csr")


def _eigenvectors(matrix: sp.csr_array) -> np.ndarray:
    """The smoothest eigenvectors that vary, taken in the largest component: the others' would mark a few nodes each."""
    component = connected_components(matrix, directed=False)[1]
    nodes = np.flatnonzero(component == np.bincount(component).argmax())
    vectors = lowest_eigenpairs(matrix[nodes][:, nodes], EIGENVECTORS + 1).eigenvectors[:, 1:]
    features = np.zeros((matrix.shape[0], EIGENVECTORS), dtype=np.float32)
    features[nodes, : vectors.shape[1]] = vectors * np.sqrt(len(nodes))
    return features
