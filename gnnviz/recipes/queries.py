"""What a ranking task is asked in each phase: a user, or a node and a relation, with the right answers among the candidates."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp

from gnnviz.graphs import Graph, Part
from gnnviz.heartbeat import heartbeat
from gnnviz.recipes.edge_splits import edge_split
from gnnviz.recipes.recipe import Recipe
from gnnviz.recipes.tasks.ranking import RankingTask

# A test scores at most about so many candidates in all, and at least so many queries.
_TESTED_CELLS, _FEWEST_TESTED = 600_000_000, 1000
_AT_ONCE = 4_000_000

# From queries' nodes and relations to a score for each candidate, (queries, candidates).
Scorer = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Queries:
    nodes: np.ndarray  # (queries,)
    relations: np.ndarray  # (queries,), as ``RankingTask.facts`` numbers them
    candidates: np.ndarray  # nodes, ascending
    answers: sp.csr_array  # (queries, candidates)
    excluded: sp.csr_array  # the candidates that don't count against an answer

    def __len__(self) -> int:
        return len(self.nodes)

    def take(self, rows: np.ndarray | slice) -> Queries:
        asked = {name: getattr(self, name)[rows] for name in ("nodes", "relations", "answers", "excluded")}
        return replace(self, **asked)

    def sample(self, most: int) -> Queries:
        """At most so many of them, the same ones each time."""
        return self if len(self) <= most else self.take(np.sort(np.random.default_rng(0).permutation(len(self))[:most]))

    @property
    def facts(self) -> np.ndarray:
        """(3, answers): the node, the relation and the answer."""
        query, answer = self.answers.nonzero()
        return np.stack([self.nodes[query], self.relations[query], self.candidates[answer]])

    def ranks(self, scorer: Scorer) -> np.ndarray:
        """Each answer's place among the candidates that aren't excluded, from 1, with ties counted against it."""
        found, step = [np.zeros(0, dtype=np.int64)], max(1, _AT_ONCE // len(self.candidates))
        for start in range(0, len(self), step):
            heartbeat(start / len(self), "Ranking")
            some = self.take(slice(start, start + step))
            scores = np.array(scorer(some.nodes, some.relations), dtype=np.float64)
            cells = some.answers.nonzero()
            own = np.split(scores[cells], some.answers.indptr[1:-1])
            scores[some.excluded.nonzero()] = -np.inf
            # An answer that is excluded for the sake of the others still takes a place.
            found.append(np.isneginf(scores[cells]).astype(np.int64))
            higher = (np.sort(row[row >= mine.min()]) for row, mine in zip(scores, own, strict=True))
            found[-1] += np.concatenate(
                [len(row) - row.searchsorted(mine) for row, mine in zip(higher, own, strict=True)]
            )
        return np.concatenate(found)


def queries_of(asked: np.ndarray, known: np.ndarray, candidates: np.ndarray) -> Queries:
    """The queries that have the ``asked`` facts for answers, with the ``known`` ones excluded. Both are (3, facts)."""
    base = 1 + max(asked[1].max(initial=0), known[1].max(initial=0))
    keys = np.unique(asked[0] * base + asked[1])

    def matrix(facts: np.ndarray) -> sp.csr_array:
        row = np.searchsorted(keys, own := facts[0] * base + facts[1])
        kept = np.append(keys, -1)[row] == own
        cells = row[kept], np.searchsorted(candidates, facts[2, kept])
        return sp.csr_array((np.ones(kept.sum(), dtype=bool), cells), shape=(len(keys), len(candidates)))

    return Queries(keys // base, keys % base, candidates, matrix(asked), matrix(known))


def phase_graph(graph: Graph, recipe: Recipe, phase: Part) -> Graph:
    """All that a phase sees."""
    return graph.with_edge_table(graph.records.take(np.flatnonzero(edge_split(graph, recipe).seen(phase))))


def phase_queries(graph: Graph, recipe: Recipe, phase: Part, *, hindsight: bool = False) -> Queries:
    """Validation knows nothing of the test edges, even to exclude them. Training asks for a tenth of its own.

    In ``hindsight``, once nothing is left to choose, every true end of a triple is excluded.
    """
    task, parts = recipe.task, edge_split(graph, recipe).parts
    assert isinstance(task, RankingTask)
    asked = parts == phase
    if phase == Part.TRAIN:
        asked &= np.cumsum(asked) % 10 == 1
    known = (
        (parts != Part.UNUSED)
        & ((parts <= phase) | (hindsight and not task.answers_compete))
        & ~(asked & task.answers_compete)
    )
    if phase == Part.TRAIN and task.answers_compete:  # a pair that is listed twice must not exclude itself
        known &= ~np.isin(question := task.questions(graph), question[asked])
    candidates = task.candidates(graph)
    found = queries_of(task.facts(graph, asked), task.facts(graph, known), candidates)
    return found.sample(max(_FEWEST_TESTED, _TESTED_CELLS // len(candidates)))


def popularity(facts: np.ndarray, candidates: np.ndarray, relations: int) -> sp.csr_array:
    """(relations, candidates): how many distinct nodes have each as an answer."""
    relation, answer = np.unique(facts, axis=1)[1:]
    return sp.csr_array(
        (np.ones(len(answer)), (relation, np.searchsorted(candidates, answer))), (relations, len(candidates))
    )


def state_scorer(states: np.ndarray, vectors: np.ndarray | None, candidates: np.ndarray, history: np.ndarray) -> Scorer:
    """Scores from a trained network's ``states``: DistMult with the relations' ``vectors``, or else dot products.

    A user who isn't in the ``history`` of facts has no state to speak of, and is offered what is popular.
    """
    offered = states[candidates].T
    if vectors is not None:
        return lambda nodes, relations: (states[nodes] * vectors[relations]) @ offered
    popular, met = popularity(history, candidates, 1).toarray(), np.bincount(history[0], minlength=len(states)) > 0
    return lambda nodes, _: np.where(met[nodes, None], states[nodes] @ offered, popular)
