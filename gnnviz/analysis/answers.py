"""What a trained ranking answers: a user's best items with the paths behind them, or the likeliest ends of a triple."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp
from scipy.special import softmax

from gnnviz.analysis.tables import Table
from gnnviz.baselines.edges import normalised_history
from gnnviz.caching import cached
from gnnviz.exceptions import GraphError
from gnnviz.files import Arrays
from gnnviz.graphs import Graph
from gnnviz.graphs.attributes import text_array
from gnnviz.phrases import listed
from gnnviz.recipes.queries import Scorer, queries_of, state_scorer
from gnnviz.recipes.tasks.ranking import RankingTask, RecommendTask
from gnnviz.runs import Run

LISTED_ITEMS, LISTED_TRIPLES = 10, 100
_AT_ONCE = 4_000_000


@dataclass(frozen=True, eq=False)
class Answerer:
    """A network's states on a graph, all of whose edges carried messages. What the graph has already is never an answer."""

    graph: Graph
    task: RankingTask
    found: Arrays  # ``states``, and any ``relation_vectors``

    @cached_property
    def facts(self) -> np.ndarray:
        return self.task.all_facts(self.graph)

    @cached_property
    def candidates(self) -> np.ndarray:
        return self.task.candidates(self.graph)

    @cached_property
    def _scorer(self) -> Scorer:
        return state_scorer(self.found["states"], self.found.get("relation_vectors"), self.candidates, self.facts)

    @cached_property
    def history(self) -> sp.csr_array:
        """The steps of a path between users and items, (nodes, candidates)."""
        return normalised_history(self.facts, self.candidates, self.graph.num_nodes)

    @property
    def relation_names(self) -> tuple[str, ...]:
        return self.graph.records.types.names if self.graph.records.types else ()

    def known(self, node: int, relation: int = 0) -> np.ndarray:
        """The answers that the graph has."""
        return np.unique(self.facts[2, (self.facts[0] == node) & (self.facts[1] == relation)])

    def scores(self, nodes: np.ndarray, relations: np.ndarray) -> np.ndarray:
        """(queries, candidates). Those of triples are probabilities."""
        scores = np.array(self._scorer(nodes, relations), dtype=np.float64)
        return scores if self.task.answers_compete else softmax(scores, axis=1)

    def best(self, nodes: np.ndarray, relations: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """So many new facts for each query, (3, facts), in order of query and then best first, and their scores."""
        asked = np.stack([nodes, relations, np.full(len(nodes), self.candidates[0])])
        queries, step = queries_of(asked, self.facts, self.candidates), max(1, _AT_ONCE // len(self.candidates))
        facts, values, count = [asked[:, :0]], [np.zeros(0)], min(count, len(self.candidates))
        for start in range(0, len(queries), step):
            some = queries.take(slice(start, start + step))
            scores = self.scores(some.nodes, some.relations)
            scores[some.excluded.nonzero()] = -np.inf
            top = np.sort(np.argpartition(-scores, count - 1, axis=1)[:, :count], axis=1)
            top = np.take_along_axis(top, np.argsort(-np.take_along_axis(scores, top, 1), axis=1, kind="stable"), 1)
            query, place = np.isfinite(kept := np.take_along_axis(scores, top, 1)).nonzero()
            facts.append(np.stack([some.nodes[query], some.relations[query], self.candidates[top[query, place]]]))
            values.append(kept[query, place])
        return np.hstack(facts), np.concatenate(values)


def answerer_of(run: Run) -> Answerer | None:
    """Of a run that ranks and has ended."""
    return _answerer(run) if "states" in run.result else None


@cached(2)
def _answerer(run: Run) -> Answerer:
    assert isinstance(run.recipe.task, RankingTask)
    return Answerer(run.dataset.graph, run.recipe.task, run.result)


def answer_table(
    answerer: Answerer, node: int | None = None, top: int | None = None, relation: str | None = None
) -> Table:
    """The ``top`` items for one user or for each, or the ``top`` triples that the graph lacks."""
    if isinstance(answerer.task, RecommendTask):
        return _recommendations(answerer, answerer.task, node, top or LISTED_ITEMS)
    return _completions(answerer, node, top or LISTED_TRIPLES, relation)


def _named(graph: Graph, heading: str, name_heading: str, rows: np.ndarray) -> Table:
    return {heading: graph.own_ids[rows]} | ({} if graph.names is None else {name_heading: graph.names[rows]})


def _recommendations(answerer: Answerer, task: RecommendTask, user: int | None, count: int) -> Table:
    graph, users = answerer.graph, np.flatnonzero(task.sides(answerer.graph) == 0)
    if user is not None and user not in users:
        raise GraphError(f"'{graph.ids[user]}' is no {task.nouns(graph)[0]}, so there is nothing to recommend to it.")
    users = users if user is None else np.array([user])
    (users, _, items), scores = answerer.best(users, np.zeros_like(users), count)
    rank = np.arange(len(users)) - np.searchsorted(users, users) + 1
    return {"user": graph.own_ids[users], "rank": rank, **_named(graph, "item", "name", items), "score": scores}


def _completions(answerer: Answerer, head: int | None, count: int, relation: str | None) -> Table:
    """A probability means little for a relation that a head never has, so such are tried only if both are named."""
    graph, names = answerer.graph, answerer.relation_names
    if relation is not None and relation not in names:
        raise GraphError(f"There is no relation '{relation}'. Choose one of: {listed(names, 20)}.")
    heads, relations = answerer.facts[:2]
    kept = (relations < len(names)) if relation is None else relations == names.index(relation)
    kept &= True if head is None else heads == head
    heads, relations = heads[kept], relations[kept]
    if head is not None and relation is not None:
        heads, relations = np.array([head]), np.array([names.index(relation)])
    facts, scores = answerer.best(heads, relations, count)
    order = np.argsort(-scores, kind="stable")
    if not graph.directed:  # each triple once
        order = order[np.sort(np.unique(np.r_[np.sort(facts[::2], 0), facts[1:2]][:, order], True, axis=1)[1])]
    heads, relations, tails = facts[:, order[:count]]
    ends = [_named(graph, end, f"{end}_name", rows) for end, rows in (("head", heads), ("tail", tails))]
    return {**ends[0], "relation": text_array(names)[relations], **ends[1], "probability": scores[order[:count]]}


@dataclass(frozen=True)
class Paths:
    """The paths of three edges from a user to an item: through an item of hers, and another user who has both."""

    items: np.ndarray  # hers, strongest first
    shares: np.ndarray  # of the paths' weight that runs through each
    counts: np.ndarray  # of the paths through each
    users: np.ndarray  # those whom the strongest items' paths pass, strongest first


def paths(answerer: Answerer, user: int, item: int, strongest: int) -> Paths:
    """A path weighs the product of its steps, each 1 / √(d_u d_i), as in LightGCN's propagation."""
    steps, column = answerer.history, np.searchsorted(answerer.candidates, item)
    others, last = (into := sp.coo_array(steps[:, [column]])).row, into.data
    own = steps[[user]]
    through = steps[others][:, own.indices].toarray() * last[:, None] * own.data  # (others, her items)
    weights = through.sum(axis=0)
    order = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
    passing = through[:, order[:strongest]].sum(axis=1)
    users = others[np.argsort(-passing, kind="stable")[: np.count_nonzero(passing)]]
    shares = weights[order] / (weights.sum() or 1)
    return Paths(answerer.candidates[own.indices[order]], shares, np.count_nonzero(through, axis=0)[order], users)
