"""Ranking every candidate for a query.

An item scores z_u · z_i for a user, and is trained to outscore one that she lacks (BPR, Rendle 2009). The answer to a node and
a relation scores Σ z_h ⊙ r ⊙ z_t (DistMult, Yang 2015), and is trained by a softmax over the nodes.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from gnnviz.files import Arrays
from gnnviz.graphs import Dataset, Part
from gnnviz.models.network import Network, to_numpy
from gnnviz.recipes import Recipe
from gnnviz.recipes.edge_splits import edge_split
from gnnviz.recipes.queries import Queries, phase_graph, phase_queries, popularity, state_scorer
from gnnviz.recipes.tasks.ranking import DRAWN, RIVALS, STEP_FACTS, RankingTask
from gnnviz.scoring.metrics import METRICS
from gnnviz.scoring.rankings import TOP, rank_predictions
from gnnviz.tasks.pairs import pair_scores
from gnnviz.tasks.task import SCRIPT_PHASES, Outcome, ScriptGroups, Task, make_network
from gnnviz.tasks.visible_graph import VisibleGraph

# The curves are drawn from a sample of the queries that has about so many scores.
_CURVE_CELLS = {Part.TRAIN: 1_000_000, Part.VALIDATION: 8_000_000}
_FEWEST_QUERIES = 100


class RelationVectors(nn.Module):
    def __init__(self, relations: int, width: int) -> None:
        super().__init__()
        self.vectors = nn.Parameter(torch.randn(relations, width) / width**0.5)


@dataclass(frozen=True)
class Asked:
    """Some queries on the device, and the graph that they are answered on."""

    visible: VisibleGraph
    nodes: Tensor
    relations: Tensor
    answers: Tensor  # (2, answers): the query and the candidate
    excluded: Tensor  # the same
    strangers: Tensor  # whether each query's node has no history
    popular: Tensor  # (candidates,)
    rivals: Tensor  # a random candidate for each answer


class Ranking(Task):
    def __init__(self, dataset: Dataset, recipe: Recipe, device: torch.device) -> None:
        super().__init__(dataset, recipe, device)
        assert isinstance(recipe.task, RankingTask)
        graph, self.settings, self.split = dataset.graph, recipe.task, edge_split(dataset.graph, recipe)
        self.parts = np.zeros(graph.num_nodes, dtype=np.int8)
        training = self.visible_graph(phase_graph(graph, recipe, Part.TRAIN))
        self.start(training)
        self.shown = training
        if self.split.timed:
            self.shown = self.visible_graph(phase_graph(graph, recipe, Part.TEST), training.scaler)
        self.facts = self.tensor(facts := self._history(Part.TRAIN))
        self.candidates = self.tensor(self.settings.candidates(graph))
        self._taken = self.tensor(np.unique(facts[0] * graph.num_nodes + facts[2]))
        # By time, an item that hasn't appeared yet must not be learned as one that nobody wants.
        self._rivals = self.tensor(np.unique(facts[2])) if self.split.timed else self.candidates
        self.curves: dict[Part, Asked] = {}
        for part, cells in _CURVE_CELLS.items():
            if len(queries := phase_queries(graph, recipe, part)):
                each = len(self.candidates) * (
                    1 if self.settings.answers_compete else queries.answers.nnz / len(queries)
                )
                self.curves[part] = self._asked(queries.sample(max(_FEWEST_QUERIES, int(cells / each))), part, training)

    @classmethod
    def network(cls, dataset: Dataset, recipe: Recipe, in_width: int) -> Network:
        task = recipe.task
        assert isinstance(task, RankingTask)
        network = make_network(dataset, recipe, in_width, recipe.model.width)
        if not task.answers_compete:
            network.head = RelationVectors(task.relations(dataset.graph), network.out_width)
        return network

    def _history(self, part: Part) -> np.ndarray:
        """The distinct facts that a phase sees."""
        return np.unique(
            self.settings.facts(self.dataset.graph, self.split.seen(part) & (self.split.parts > 0)), axis=1
        )

    def _asked(self, queries: Queries, part: Part, visible: VisibleGraph) -> Asked:
        history, count = self._history(part), self.settings.relations(self.dataset.graph)
        arrays = (
            queries.nodes,
            queries.relations,
            *(np.stack(each.nonzero()).astype(np.int64) for each in (queries.answers, queries.excluded)),
            ~np.isin(queries.nodes, history[0]),
            popularity(history, queries.candidates, count).sum(axis=0),
            np.random.default_rng(0).integers(len(queries.candidates), size=queries.answers.nnz),
        )
        return Asked(visible, *map(self.tensor, arrays))

    def losses(self, fold: int) -> Iterator[Tensor]:
        pairwise = self.settings.answers_compete
        for batch in self.batches(self.facts.shape[1], 0 if pairwise else STEP_FACTS):
            yield (self._pairwise_loss if pairwise else self._softmax_loss)(*self.facts[:, batch])

    def _pairwise_loss(self, users: Tensor, _: Tensor, items: Tensor) -> Tensor:
        """Each item stands against the highest scoring of a few random ones that its user lacks."""
        visible = self.curves[Part.TRAIN].visible
        drawn = self._rivals[torch.randint(len(self._rivals), (DRAWN, len(users)), device=self.device)]
        keys = users * visible.graph.num_nodes + drawn
        had = self._taken[torch.searchsorted(self._taken, keys).clamp_(max=len(self._taken) - 1)] == keys
        z, rows = visible.distinct_outputs(self.networks[0], torch.cat([users[None], items[None], drawn]))
        scores = pair_scores(z.detach(), torch.stack([rows[0].repeat(DRAWN), rows[2:].flatten()])).view_as(drawn)
        rivals, usable = rows[2:].gather(0, scores.masked_fill(had, -torch.inf).max(0).indices[None])[0], ~had.all(0)
        own, other = pair_scores(z, torch.stack([rows[0].repeat(2), torch.cat([rows[1], rivals])])).chunk(2)
        return (softplus(other - own) * usable).sum() / usable.sum().clamp(min=1)

    def _softmax_loss(self, nodes: Tensor, relations: Tensor, answers: Tensor) -> Tensor:
        network, rivals = self.networks[0], self._rivals
        if len(rivals) > RIVALS:
            rivals = rivals[torch.randint(len(rivals), (RIVALS,), device=self.device)]
        z = self.curves[Part.TRAIN].visible.outputs(network, torch.cat([nodes, answers, rivals]))
        heads, tails, others = z.split([len(nodes), len(nodes), len(rivals)])
        asking = heads * network.head.vectors.index_select(0, relations)
        scores = (asking @ others.T).masked_fill(answers[:, None] == rivals, -1e9)
        return softplus(scores.logsumexp(1) - (asking * tails).sum(1)).mean()

    def evaluate(self, fold: int) -> dict[str, Tensor]:
        network = self.networks[0]
        z, figures = self.curves[Part.TRAIN].visible.outputs(network), dict[str, Tensor]()
        offered = z.index_select(0, self.candidates).T
        for part, asked in self.curves.items():
            score, loss = self._judged(z, offered, asked)
            figures |= (
                {"train_score": score} if part == Part.TRAIN else {"validation_loss": loss, "validation_score": score}
            )
        return figures

    def _judged(self, z: Tensor, offered: Tensor, asked: Asked) -> tuple[Tensor, Tensor]:
        """The metric, as ``scoring.rankings`` defines it, and the loss."""
        head, (query, answer) = self.networks[0].head, asked.answers
        scores = (z[asked.nodes] if head is None else z[asked.nodes] * head.vectors[asked.relations]) @ offered
        if head is not None:
            own = scores[query, answer]
            loss = (scores.logsumexp(1)[query] - own).mean()
            scores.index_put_(tuple(asked.excluded), scores.new_full((), -torch.inf))
            ranks = 1 + (scores[query] >= own[:, None]).sum(1)
            hits = ranks <= {"hits@10": 10}.get(self.metric, 1)
            return (1 / ranks if self.metric == "mrr" else hits.float()).mean(), loss
        loss = softplus(scores[query, asked.rivals] - scores[query, answer]).mean()
        scores = torch.where(asked.strangers[:, None], asked.popular, scores)
        scores.index_put_(tuple(asked.excluded), scores.new_full((), -torch.inf))
        best = scores.topk(min(TOP + 1, scores.shape[1])).values
        ranks = (best[query] >= scores[query, answer, None]).sum(1)
        counts = scores.new_zeros(len(scores)).index_add_(0, query, scores.new_ones(len(query)))[query]
        gains = (ranks <= TOP) / counts
        if self.metric == "ndcg@20":
            ideal = torch.arange(2, TOP + 2, device=self.device).log2().reciprocal().cumsum(0)
            gains = (ranks <= TOP) / (ranks + 1).log2() / ideal[counts.long().clamp(max=TOP) - 1]
        return gains.sum() / len(scores), loss

    @classmethod
    def states(cls, network: Network, visible: VisibleGraph) -> Arrays:
        """All that answering a query takes: each node's ``states``, and any ``relation_vectors``."""
        vectors = {} if network.head is None else {"relation_vectors": to_numpy(network.head.vectors)}
        return {"states": to_numpy(visible.outputs(network))} | vectors

    def test(self) -> Outcome:
        graph, network = self.dataset.graph, self.networks[0]
        arrays = self.states(network, self.visible_graph(graph, self.scalers[0]))
        scores = dict.fromkeys([self.metric, *METRICS[self.metric].beside])
        for part, visible in ((Part.VALIDATION, self.curves[Part.TRAIN].visible), (Part.TEST, self.shown)):
            if not len(queries := phase_queries(graph, self.recipe, part, hindsight=True)):
                continue
            z, name = to_numpy(visible.outputs(network)), part.name.lower()
            ranks = queries.ranks(
                state_scorer(z, arrays.get("relation_vectors"), queries.candidates, self._history(part))
            )
            arrays |= {f"{name}_facts": queries.facts, f"{name}_ranks": ranks}
            if part == Part.TEST:
                scores = rank_predictions(self.metric, queries.facts[0], ranks)[1].scores(self.metric)
        return Outcome(scores, arrays)

    def script_groups(self) -> ScriptGroups:
        training = self.curves[Part.TRAIN].visible
        shared = {"facts": self.facts, "rivals": self._rivals, "taken": self._taken}
        groups: ScriptGroups = {"train": (training, dict(shared))}
        for part, visible in ((Part.VALIDATION, training), (Part.TEST, self.shown)):
            if len(queries := phase_queries(self.dataset.graph, self.recipe, part)):
                asked = vars(self._asked(queries, part, visible)) | {"candidates": self.candidates}
                groups[SCRIPT_PHASES[part]] = visible, {k: v for k, v in asked.items() if k != "visible"}
        return groups
