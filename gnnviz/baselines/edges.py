"""Baselines for a target on edges, and for rankings. Each sees what the network sees."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from gnnviz.baselines.labels import trees
from gnnviz.graphs import Dataset, Graph, Part, edge_evidence
from gnnviz.heartbeat import heartbeat
from gnnviz.recipes import Recipe
from gnnviz.recipes.edge_rounds import held_out_rounds, training_rounds
from gnnviz.recipes.edge_splits import edge_split
from gnnviz.recipes.queries import Queries, Scorer, phase_queries, popularity
from gnnviz.recipes.tasks.ranking import RankingTask
from gnnviz.scoring.estimates import Predictions
from gnnviz.scoring.metrics import rare_class
from gnnviz.scoring.rankings import rank_predictions


def of_labels(dataset: Dataset, recipe: Recipe) -> dict[str, list[Predictions]]:
    """By name, each baseline's predictions for the validation edges and for the test edges."""
    graph, target, split = (
        recipe.task.seen(dataset.graph),
        recipe.task.target_of(dataset),
        edge_split(dataset.graph, recipe),
    )
    assert target is not None
    train, *held_out = (np.flatnonzero(split.parts == part) for part in tuple(Part)[1:])
    own = edge_evidence.carried(graph, edge_evidence.carried_names(graph))
    around = np.zeros((graph.num_records, 3 * len(edge_evidence.summary_names(graph, target))), dtype=np.float32)
    for each in (*training_rounds(graph, split, recipe.split_seed), *held_out_rounds(graph, split).values()):
        heartbeat(None, "Summing up the labels around each edge")
        ends, nodes = graph.records.ends[:, each.rows], edge_evidence.node_summaries(each.graph, target)
        around[each.rows] = np.hstack([*nodes[ends], edge_evidence.pair_summaries(each.graph, target, ends)])
    seen = target.values[train]
    constant = np.bincount(seen, minlength=target.width) / len(seen) if target.classes else seen.mean(keepdims=True)
    models = {"commonest_class" if target.classes else "mean": lambda rows: np.tile(constant, (len(rows), 1))}
    balanced = recipe.task.metric in ("balanced_accuracy", "f1")
    for name, table in (("trees", own), ("trees_with_neighbours", np.c_[own, around])):
        if table.shape[1] and np.ptp(seen) > 0:
            heartbeat(None, "Growing trees")
            models[name] = trees(table.__getitem__, target, train, held_out[0], balanced=balanced)
    return {
        name: [Predictions(target.values[rows], model(rows), rare_class(target)) for rows in held_out]
        for name, model in models.items()
    }


def of_queries(graph: Graph, recipe: Recipe) -> dict[str, list[Predictions]]:
    """The same for the validation queries and the test queries."""
    task, split, found = recipe.task, edge_split(graph, recipe), dict[str, list[Predictions]]()
    assert isinstance(task, RankingTask)
    for part in (Part.VALIDATION, Part.TEST):
        queries = phase_queries(graph, recipe, part)
        for name, scorer in _scorers(
            graph, task, queries, task.facts(graph, split.seen(part) & (split.parts > 0))
        ).items():
            found.setdefault(name, []).append(rank_predictions(task.metric, queries.facts[0], queries.ranks(scorer))[1])
    return found


def _scorers(graph: Graph, task: RankingTask, queries: Queries, history: np.ndarray) -> dict[str, Scorer]:
    """Popularity is by relation. Paths run from a user through her items and their other users, as in P³."""
    popular = popularity(history, queries.candidates, task.relations(graph))
    found: dict[str, Scorer] = {"popularity": lambda _, relations: popular[relations].toarray()}
    if task.answers_compete:
        steps = normalised_history(history, queries.candidates, graph.num_nodes)
        found["similar_users"] = lambda nodes, relations: (
            (steps[nodes] @ steps.T @ steps).toarray() + 1e-12 * popular[relations].toarray()
        )
    return found


def normalised_history(facts: np.ndarray, items: np.ndarray, nodes: int) -> sp.csr_array:
    """(nodes, items): 1 / √(d_u d_i) where a user has an item."""
    cells = facts[0], np.searchsorted(items, facts[2])
    has = sp.csr_array((np.ones(facts.shape[1], dtype=bool), cells), (nodes, len(items))).astype(np.float64)
    left, right = (sp.diags_array(has.sum(axis=axis).clip(min=1) ** -0.5) for axis in (1, 0))
    return sp.csr_array(left @ has @ right)
