"""The settings of the tasks that rank every candidate for a query: items for a user, or the missing end of a triple."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar, Literal

import numpy as np

from gnnviz.caching import cached
from gnnviz.graphs import Dataset, Graph
from gnnviz.graphs.readers import words
from gnnviz.graphs.sides import node_sides
from gnnviz.recipes.tasks.base import UNREGULARISED, StepSize, TaskSettings, metric_setting
from gnnviz.settings import Values, setting

_FEWEST = 10
# Among more nodes, a step of training sets each answer against a sample of this size.
RIVALS = 1000
# So many items are drawn for each of a user's own, which is set against the likeliest of them.
DRAWN = 4
# Without mini-batches, a step takes at most so many facts.
STEP_FACTS = 50_000


class RankingTask(TaskSettings):
    """It learns *facts*, each a node, a relation and an answer. A query is the first two."""

    level = "query"
    answers_compete: ClassVar[bool]  # or else each is ranked as if the query had no other

    def facts(self, graph: Graph, records: np.ndarray) -> np.ndarray:
        """(3, facts), from the records that are marked."""
        raise NotImplementedError

    def all_facts(self, graph: Graph) -> np.ndarray:
        return self.facts(graph, self.questions(graph) >= 0)

    def candidates(self, graph: Graph) -> np.ndarray:
        """The nodes that can be answers, ascending."""
        return np.arange(graph.num_nodes)

    def relations(self, graph: Graph) -> int:
        return 1

    def mini_batch_defaults(self) -> Values:
        return {"samples": (5, 3), "epochs": 5}

    def examples(self, graph: Graph) -> int:
        return graph.num_records

    def step_size(self, dataset: Dataset, batch: int) -> StepSize:
        return StepSize(dataset.graph.num_nodes, 3 * min(batch, STEP_FACTS) + RIVALS, paired=8)

    def refusals(self, dataset: Dataset) -> Iterator[str]:
        yield from super().refusals(dataset)
        if self.questions(dataset.graph).max(initial=0) < _FEWEST - 1:
            yield f"This needs at least {_FEWEST} distinct edges, so that some can be held out."


def _for_size(edges: int, most: int) -> Values:
    """With more edges than that, the network is narrower and trains for fewer epochs."""
    if edges <= most:
        return {"width": 128}
    epochs = int(np.clip(float(f"{600 * most / edges:.1g}"), 20, 300))
    return {"width": 64, "epochs": epochs, "patience": max(epochs // 6, 5)}


@cached(4)
def _users_and_items(graph: Graph) -> tuple[int, int] | None:
    """The two sides that most edges join. Users are those who are called so, or else the edges' sources."""
    if (sides := node_sides(graph)) is None:
        return None
    counts = np.zeros((sides.max() + 1,) * 2)
    np.add.at(counts, tuple(sides[graph.records.ends]), 1)
    np.fill_diagonal(counts, 0)
    if not counts.any():
        return None
    pair = map(int, np.unravel_index((counts + counts.T).argmax(), counts.shape))
    names = graph.kinds.names if graph.kinds and len(graph.kinds.names) > 1 else ("",) * len(counts)
    users, items = sorted(pair, key=lambda side: (words.thing(names[side]) not in words.PEOPLE, -counts[side].sum()))
    return users, items


class RecommendTask(RankingTask):
    label, answers_compete = "Recommend", True

    name: Literal["recommend"] = "recommend"
    metric: Literal["recall@20", "ndcg@20"] = metric_setting("recall@20")
    swap_kinds: bool = setting(False, "Swap the kinds", "Recommend users for an item, in place of items for a user.")

    @staticmethod
    def suits(graph: Graph) -> bool:
        """Whether there are two kinds of node, and every edge joins one of each."""
        kinds = graph.kinds
        if kinds is None or len(kinds.names) != 2 or graph.num_edges < _FEWEST:
            return False
        return bool(np.not_equal(*kinds.codes[graph.edges]).all())

    def sides(self, graph: Graph) -> np.ndarray:
        """0 for a user, 1 for an item, and 2 for any other node."""
        sides, pair = node_sides(graph), _users_and_items(graph)
        if sides is None or pair is None:
            return np.full(graph.num_nodes, 2)
        users, items = pair[::-1] if self.swap_kinds else pair
        return np.select([sides == users, sides == items], [0, 1], 2)

    def nouns(self, graph: Graph) -> tuple[str, str]:
        """What this graph calls a user and an item."""
        if graph.kinds is None or len(graph.kinds.names) < 2 or (pair := _users_and_items(graph)) is None:
            return "user", "item"
        user, item = (graph.kinds.names[side] for side in pair)
        return (item, user) if self.swap_kinds else (user, item)

    def question_keys(self, graph: Graph) -> np.ndarray:
        ends = graph.records.ends
        return np.where(self.sides(graph)[ends].sum(axis=0) == 1, ends.min(0) * graph.num_nodes + ends.max(0), -1)

    def facts(self, graph: Graph, records: np.ndarray) -> np.ndarray:
        ends = graph.records.ends[:, records]
        users, items = np.where(self.sides(graph)[ends[0]] == 0, ends, ends[::-1])
        return np.stack([users, np.zeros_like(users), items])

    def candidates(self, graph: Graph) -> np.ndarray:
        return np.flatnonzero(self.sides(graph) == 1)

    def defaults(self) -> Values:
        data = {"train_share": 0.85, "validation_share": 0.05, "features": "one-hot", "direction": "ignore"}
        training = {"learning_rate": 0.03, "epochs": 300, "patience": 40, "batch_size": 0}
        return UNREGULARISED | data | training | {"edge_weights": "ignore"}

    def dataset_defaults(self, dataset: Dataset) -> Values:
        """The loss is a mean over the edges, so the penalty that balances it falls as they grow."""
        edges = max(dataset.graph.num_edges, 100)
        return {"weight_decay": float(f"{0.1 / edges:.1g}")} | _for_size(edges, 150_000)

    def refusals(self, dataset: Dataset) -> Iterator[str]:
        if not dataset.many and _users_and_items(dataset.graph) is None:
            yield (
                "Recommending needs two kinds of node, such as users and films, with edges between them. "
                "Read the ends as two kinds, or predict links instead."
            )
        yield from super().refusals(dataset)

    def remarks(self, graph: Graph) -> list[str]:
        user, item = self.nouns(graph)
        rated = ", whatever its weight" * (graph.weights is not None)
        return [f"Each edge counts as a {user}'s interest in a {item}{rated}."]


class CompleteTask(RankingTask):
    label, answers_compete = "Complete triples", False

    name: Literal["complete"] = "complete"
    metric: Literal["mrr", "hits@10", "hits@1"] = metric_setting("mrr")

    @staticmethod
    def suits(graph: Graph) -> bool:
        """Whether the edges are triples: directed, of several types, and without weights."""
        table = graph.records
        typed = table.types is not None and len(table.types.names) > 1
        return typed and graph.directed and table.weights is None and graph.num_edges >= _FEWEST

    def relations(self, graph: Graph) -> int:
        """Each type asks for a tail. On a directed graph, as many again ask for a head."""
        types = graph.records.types
        return (len(types.names) if types else 1) * (1 + graph.directed)

    def _types(self, graph: Graph) -> np.ndarray:
        types = graph.records.types
        return types.codes.astype(np.int64) if types else np.zeros(graph.num_records, dtype=np.int64)

    def question_keys(self, graph: Graph) -> np.ndarray:
        heads, tails = graph.records.ends if graph.directed else np.sort(graph.records.ends, axis=0)
        return (heads * graph.num_nodes + tails) * self.relations(graph) + self._types(graph)

    def facts(self, graph: Graph, records: np.ndarray) -> np.ndarray:
        (heads, tails), types = graph.records.ends[:, records], self._types(graph)[records]
        back = types + graph.directed * self.relations(graph) // 2
        return np.c_[np.stack([heads, types, tails]), np.stack([tails, back, heads])]

    def examples(self, graph: Graph) -> int:
        return 2 * graph.num_records

    def defaults(self) -> Values:
        data = {"train_share": 0.8, "validation_share": 0.1, "features": "one-hot", "batch_size": 0}
        return UNREGULARISED | data | {"depth": 1, "learning_rate": 0.01, "epochs": 300, "patience": 50}

    def dataset_defaults(self, dataset: Dataset) -> Values:
        return _for_size(dataset.graph.num_records, 15_000)

    def modern_defaults(self) -> Values:
        return {"network": "modern", "skip": True, "norm": "layer", "activation": "relu", "dropout": 0.4}

    def refusals(self, dataset: Dataset) -> Iterator[str]:
        if not dataset.many and dataset.graph.records.types is None:
            yield "Completing triples needs edges with types. Choose the column of relations, or predict links instead."
        yield from super().refusals(dataset)
