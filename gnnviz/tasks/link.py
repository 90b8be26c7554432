"""Link prediction as in the graph auto-encoder (Kipf and Welling 2016): a pair scores σ(z_u · z_v)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from gnnviz.errors import RecipeError
from gnnviz.files import Arrays
from gnnviz.graphs import Dataset, Graph, Part
from gnnviz.graphs.sides import joined_sides
from gnnviz.heartbeat import heartbeat
from gnnviz.models.network import Network, to_numpy
from gnnviz.recipes import Recipe, sizes
from gnnviz.runs.budget import SCORED_PAIRS
from gnnviz.tasks.pairs import pair_scores
from gnnviz.tasks.splits import LinkPhase, among, link_phases
from gnnviz.tasks.task import SCRIPT_PHASES, Outcome, ScriptGroups, Task, make_network
from gnnviz.tasks.visible_graph import VisibleGraph

SUGGESTIONS = 100
# Missing links are sought among this many of the best-connected nodes, as the search is quadratic.
SEARCHED_NODES = 25_000


@dataclass(frozen=True)
class Pairs:
    """The edges and non-edges that one phase is scored on, and the graph that it sees."""

    visible: VisibleGraph
    positives: Tensor  # (2, pairs), rows of the visible graph
    negatives: Tensor


def auc(positive: Tensor, negative: Tensor) -> Tensor:
    """The chance that an edge outscores a non-edge, with a tie counting half."""
    ranked = negative.sort().values
    beaten = torch.searchsorted(ranked, positive) + torch.searchsorted(ranked, positive, right=True)
    return beaten.float().mean() / (2 * len(ranked))


class LinkPrediction(Task):
    """Trains on some of the edges against random non-edges, and is scored on the rest."""

    def __init__(self, dataset: Dataset, recipe: Recipe, device: torch.device) -> None:
        super().__init__(dataset, recipe, device)
        graph = dataset.graph
        self.split = link_phases(graph, recipe)
        train = self.split[Part.TRAIN]
        if len(train.positives) == 0:
            raise RecipeError("No edge joins two training nodes. Raise the training share, or use a random split.")
        self.parts = np.zeros(graph.num_nodes, dtype=np.int8)
        training = self.visible_graph(_visible(graph, train))
        self.start(training)
        self.phases: dict[Part, Pairs] = {}
        for part, phase in self.split.items():
            same = len(phase.nodes) == len(train.nodes) and len(phase.visible) == len(train.visible)
            visible = training if same else self.visible_graph(_visible(graph, phase), training.scaler)
            self.phases[part] = Pairs(visible, self._rows(phase.positives, phase), self._rows(phase.negatives, phase))
        self.shown = self.phases[Part.TEST].visible
        # A non-edge for training is never a training edge or a held-out pair. Which held-out pairs are edges isn't used.
        held_out = [self.split[part] for part in (Part.VALIDATION, Part.TEST)]
        scored = np.concatenate([train.positives, *(keys for p in held_out for keys in (p.positives, p.negatives))])
        scored = scored[np.isin(np.divmod(scored, graph.num_nodes), train.nodes).all(axis=0)]
        low, high = self._rows(np.sort(scored), train)
        self._taken = low * len(train.nodes) + high
        sides = recipe.task.sides(graph)
        self._peers = {} if sides is None else {k: self.tensor(v) for k, v in _peers(sides[train.nodes]).items()}

    @classmethod
    def network(cls, dataset: Dataset, recipe: Recipe, in_width: int) -> Network:
        return make_network(recipe, in_width, recipe.model.width)

    @classmethod
    def predict(cls, trained: Iterable[tuple[Network, VisibleGraph]]) -> Arrays:
        """The likeliest missing links."""
        return likeliest_missing(*next(iter(trained)))

    def _rows(self, keys: np.ndarray, phase: LinkPhase) -> Tensor:
        heartbeat()
        count = self.dataset.graph.num_nodes
        row = np.zeros(count, dtype=np.int64)
        row[phase.nodes] = np.arange(len(phase.nodes))
        return self.tensor(row[np.stack(np.divmod(keys, count))])

    def _draw(self, positives: Tensor) -> tuple[Tensor, Tensor]:
        """A random pair of training nodes for each edge, and which may serve as non-edges. Masking avoids a host sync."""
        nodes = self.phases[Part.TRAIN].visible.graph.num_nodes
        pairs = torch.randint(2**62 if self._peers else nodes, positives.shape, device=self.device)
        if peers := self._peers:
            pairs = peers["by_side"][peers["side_start"][positives] + pairs % peers["side_size"][positives]]
        keys = pairs.amin(0) * nodes + pairs.amax(0)
        if self.large:  # keys in order are looked up several times faster
            keys = keys.sort().values
            pairs = torch.stack([keys // nodes, keys % nodes])
        nearest = self._taken[torch.searchsorted(self._taken, keys).clamp_(max=len(self._taken) - 1)]
        return pairs, (nearest != keys) & (pairs[0] != pairs[1])

    def losses(self, fold: int) -> Iterator[Tensor]:
        train = self.phases[Part.TRAIN]
        for batch in self.batches(train.positives.shape[1]):
            positives = train.positives[:, batch]
            negatives, usable = self._draw(positives)
            pairs = torch.cat([positives, negatives], dim=1)
            if self.large:
                positive, negative = pair_scores(*train.visible.distinct_outputs(self.networks[0], pairs)).chunk(2)
            else:
                first, second = train.visible.outputs(self.networks[0], pairs.view(-1)).chunk(2)
                positive, negative = (first * second).sum(1).chunk(2)
            yield (softplus(-positive).mean() + (softplus(negative) * usable).sum() / usable.sum().clamp(min=1)) / 2

    def evaluate(self, fold: int) -> dict[str, Tensor]:
        train, validation = self.phases[Part.TRAIN], self.phases[Part.VALIDATION]
        z = train.visible.outputs(self.networks[0])
        # The training curve of a large graph is drawn from evenly spaced pairs. Held-out pairs are all scored.
        some = slice(None, None, 1 + train.positives.shape[1] // (3 * sizes.PIECE))
        figures = {
            "train_score": auc(*(pair_scores(z, pairs[:, some]) for pairs in (train.positives, train.negatives)))
        }
        if validation.negatives.shape[1]:
            z = z if validation.visible is train.visible else validation.visible.outputs(self.networks[0])
            positive, negative = pair_scores(z, validation.positives), pair_scores(z, validation.negatives)
            figures["validation_loss"] = (softplus(-positive).mean() + softplus(negative).mean()) / 2
            figures["validation_score"] = auc(positive, negative)
        return figures

    def test(self) -> Outcome:
        from sklearn.metrics import average_precision_score

        test, network = self.phases[Part.TEST], self.networks[0]
        arrays = likeliest_missing(network, self.visible_graph(self.dataset.graph, self.scalers[0]))
        if test.negatives.shape[1] == 0:
            return Outcome({"auc": None, "ap": None}, arrays)
        z, pairs = test.visible.outputs(network), torch.cat([test.positives, test.negatives], dim=1)
        scores, joined = pair_scores(z, pairs), np.arange(pairs.shape[1]) < test.positives.shape[1]
        found = {"test_pairs": to_numpy(pairs), "test_scores": to_numpy(scores), "test_joined": joined}
        precision = float(average_precision_score(joined, found["test_scores"]))
        arrays |= {name: values[..., :: -(-len(joined) // SCORED_PAIRS)] for name, values in found.items()}
        return Outcome({"auc": auc(*scores.tensor_split([int(joined.sum())])).item(), "ap": precision}, arrays)

    def script_groups(self) -> ScriptGroups:
        train = self.phases[Part.TRAIN]
        groups: ScriptGroups = {
            "train": (train.visible, {"joined": train.positives, "taken": self._taken, **self._peers})
        }
        for part, pairs in self.phases.items():
            if part != Part.TRAIN and pairs.negatives.shape[1]:
                groups[SCRIPT_PHASES[part]] = pairs.visible, {"joined": pairs.positives, "unjoined": pairs.negatives}
        return groups


def _peers(sides: np.ndarray) -> Arrays:
    """The nodes in order of side, and for each node where its side starts among them and how many it has."""
    size = np.bincount(sides)
    start = np.cumsum(size) - size
    return {"by_side": np.argsort(sides, kind="stable"), "side_start": start[sides], "side_size": size[sides]}


def _visible(graph: Graph, phase: LinkPhase) -> Graph:
    keys = graph.edges.min(axis=0) * graph.num_nodes + graph.edges.max(axis=0)
    return graph.keep_edges(among(keys, phase.visible) | (graph.edges[0] == graph.edges[1])).subgraph(phase.nodes)


def likeliest_missing(network: Network, visible: VisibleGraph) -> Arrays:
    """The pairs that aren't joined and score highest, best first, with every known edge carrying messages."""
    joined = visible.graph.adjacency(weighted=False, symmetric=True)
    nodes = np.sort(np.argsort(-np.diff(joined.indptr), kind="stable")[:SEARCHED_NODES])
    z, joined = visible.outputs(network).cpu()[nodes], joined[nodes][:, nodes]
    sides = visible.task.sides(visible.graph)
    barred = None if sides is None else ~joined_sides(visible.graph, sides)[:, sides[nodes]]  # (sides, nodes)
    pairs, scores = [], []
    for start in range(0, len(nodes), 1024):
        heartbeat()
        block = z[start : start + 1024] @ z[start:].T
        block[:, :1024].masked_fill_(torch.ones_like(block[:, :1024], dtype=torch.bool).tril(), -torch.inf)
        block.numpy()[joined[start : start + 1024, start:].nonzero()] = -np.inf
        if sides is not None and barred is not None:
            block.numpy()[barred[sides[nodes[start : start + 1024]], start:]] = -np.inf
        best = block.view(-1).topk(min(SUGGESTIONS, block.numel()))
        pairs.append(nodes[start + np.array(np.divmod(best.indices.numpy(), block.shape[1]))])
        scores.append(best.values.numpy())
    score = np.concatenate(scores)
    order = np.argsort(-score, kind="stable")[: min(SUGGESTIONS, np.isfinite(score).sum())]
    return {"missing_pairs": np.hstack(pairs)[:, order], "missing_scores": score[order]}
