"""Which relation each message of a run's snapshots came by."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from gnnviz.analysis.attention import EdgeWeights
from gnnviz.caching import cached
from gnnviz.graphs import Graph, Part
from gnnviz.graphs.relations import has_relations, relation_matrix, relations_written
from gnnviz.recipes.edge_rounds import held_out_rounds
from gnnviz.recipes.edge_splits import edge_split
from gnnviz.recipes.link_splits import link_phases
from gnnviz.recipes.queries import phase_graph
from gnnviz.runs import Run


def tells_relations(run: Run) -> bool:
    graph, recipe = run.dataset.graph, run.recipe
    return not recipe.own and (
        has_relations(graph) or (recipe.model.reads_relations and len(recipe.relations(graph)) > 1)
    )


@cached(2)
def _shown_graph(run: Run) -> Graph:
    """The graph that the snapshots were taken on, which lacks what was held out."""
    graph, recipe = run.dataset.graph, run.recipe
    if recipe.task.level == "edge":
        return held_out_rounds(recipe.task.seen(graph), edge_split(graph, recipe))[Part.TEST].graph
    if recipe.task.level == "pair":
        return link_phases(graph, recipe)[Part.TEST].graph(graph)
    return phase_graph(graph, recipe, Part.TEST) if recipe.task.on_edges else graph


def written(run: Run, edges: np.ndarray) -> np.ndarray:
    """The relations of each of one node's messages."""
    return relations_written(_shown_graph(run), run.recipe.relations(run.dataset.graph), *edges)


@cached(2)
def _matrix(run: Run, edges: bytes) -> sp.csr_array:
    sources, targets = np.frombuffer(edges, dtype=np.int64).reshape(2, -1)
    return relation_matrix(_shown_graph(run), run.recipe.relations(run.dataset.graph), sources, targets)


def shares(run: Run, weights: EdgeWeights) -> tuple[tuple[str, ...], np.ndarray, np.ndarray]:
    """The relations, how many messages come by each, and their mean weight."""
    matrix = _matrix(run, weights.edges.astype(np.int64).tobytes())
    counts = matrix.sum(axis=0)
    return run.recipe.relations(run.dataset.graph), counts, weights.values.mean(axis=1) @ matrix / counts.clip(min=1)
