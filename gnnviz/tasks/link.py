"""Link prediction as in the graph auto-encoder (Kipf and Welling 2016): a pair scores σ(z_u · z_v).

To predict direction, each node has one state as a source and another as a target, and a pair scores σ(s_u · t_v).
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from gnnviz.exceptions import RecipeError
from gnnviz.files import Arrays
from gnnviz.graphs import Dataset, Part
from gnnviz.heartbeat import heartbeat
from gnnviz.models.network import Network, to_numpy
from gnnviz.recipes import Recipe, sizes
from gnnviz.recipes.link_splits import REVERSED_SHARE, LinkPhase, link_phases, reversible, unordered
from gnnviz.runs.budget import SCORED_PAIRS
from gnnviz.scoring.estimates import Predictions
from gnnviz.tasks.epoch_scores import RANKINGS
from gnnviz.tasks.pairs import pair_scores
from gnnviz.tasks.suggestions import likeliest_missing
from gnnviz.tasks.task import SCRIPT_PHASES, Outcome, ScriptGroups, Task, make_network
from gnnviz.tasks.visible_graph import VisibleGraph


@dataclass(frozen=True)
class Pairs:
    """The edges and non-edges that one phase is scored on, and the graph that it sees."""

    visible: VisibleGraph
    positives: Tensor  # (2, pairs), rows of the visible graph
    negatives: Tensor


class LinkPrediction(Task):
    """Trains on some of the edges against random non-edges, and is scored on the rest."""

    def __init__(self, dataset: Dataset, recipe: Recipe, device: torch.device) -> None:
        super().__init__(dataset, recipe, device)
        graph = dataset.graph
        self.split, self.directed = link_phases(graph, recipe), recipe.task.directed(graph)
        train = self.split[Part.TRAIN]
        if len(train.positives) == 0:
            raise RecipeError("No edge joins two training nodes. Raise the training share, or use a random split.")
        self.parts = np.zeros(graph.num_nodes, dtype=np.int8)
        training = self.visible_graph(train.graph(graph))
        self.start(training)
        self.phases: dict[Part, Pairs] = {}
        for part, phase in self.split.items():
            same = len(phase.nodes) == len(train.nodes) and len(phase.visible) == len(train.visible)
            same &= np.array_equal(phase.records, train.records)  # type: ignore[arg-type]
            visible = training if same else self.visible_graph(phase.graph(graph), training.scaler)
            self.phases[part] = Pairs(visible, self._rows(phase.positives, phase), self._rows(phase.negatives, phase))
        self.shown = self.phases[Part.TEST].visible
        # A non-edge for training is never a training edge or a held-out pair. Which held-out pairs are edges isn't used.
        # By time, training knows nothing of them, and nothing of the nodes that have yet to appear.
        timed = recipe.split.split == "time"
        held_out = [] if timed else [self.split[part] for part in (Part.VALIDATION, Part.TEST)]
        scored = np.concatenate([train.positives, *(keys for p in held_out for keys in (p.positives, p.negatives))])
        scored = scored[np.isin(np.divmod(scored, graph.num_nodes), train.nodes).all(axis=0)]
        low, high = self._rows(np.sort(unordered(scored, graph.num_nodes)), train)
        self._taken = low * len(train.nodes) + high
        known = training.graph if timed else graph
        peers = sides = recipe.task.sides(known)
        if timed:
            peers = np.isin(train.nodes, known.edges) * (1 if sides is None else 1 + sides)
        self._peers = {} if peers is None else {k: self.tensor(v) for k, v in _peers(peers[train.nodes]).items()}
        self._reversible = self.tensor(reversible(known, train.positives, sides)) if self.directed else None

    @classmethod
    def network(cls, dataset: Dataset, recipe: Recipe, in_width: int) -> Network:
        return make_network(dataset, recipe, in_width, recipe.model.width * (1 + recipe.task.directed(dataset.graph)))

    def _rows(self, keys: np.ndarray, phase: LinkPhase) -> Tensor:
        heartbeat()
        count = self.dataset.graph.num_nodes
        row = np.zeros(count, dtype=np.int64)
        row[phase.nodes] = np.arange(len(phase.nodes))
        return self.tensor(row[np.stack(np.divmod(keys, count))])

    def _scores(self, z: Tensor, pairs: Tensor) -> Tensor:
        if not self.directed:
            return pair_scores(z, pairs)
        return pair_scores(z.reshape(2 * len(z), -1), torch.stack([2 * pairs[0], 2 * pairs[1] + 1]))

    def _ranking(self, positive: Tensor, negative: Tensor) -> Tensor:
        scores = torch.cat([positive, negative])
        return RANKINGS[self.metric](scores, torch.arange(len(scores), device=scores.device) < len(positive))

    def _draw(self, positives: Tensor) -> tuple[Tensor, Tensor]:
        """A random pair of training nodes for each edge, and which may serve as non-edges. Masking avoids a host sync."""
        nodes = self.phases[Part.TRAIN].visible.graph.num_nodes
        pairs = torch.randint(2**62 if self._peers else nodes, positives.shape, device=self.device)
        if peers := self._peers:
            pairs = peers["by_side"][peers["side_start"][positives] + pairs % peers["side_size"][positives]]
        keys = pairs.amin(0) * nodes + pairs.amax(0)
        if self.large and not self.directed:  # keys in order are looked up several times faster
            keys = keys.sort().values
            pairs = torch.stack([keys // nodes, keys % nodes])
        nearest = self._taken[torch.searchsorted(self._taken, keys).clamp_(max=len(self._taken) - 1)]
        return pairs, (nearest != keys) & (pairs[0] != pairs[1])

    def losses(self, fold: int) -> Iterator[Tensor]:
        train = self.phases[Part.TRAIN]
        for batch in self.batches(train.positives.shape[1]):
            positives = train.positives[:, batch]
            negatives, usable = self._draw(positives)
            if self._reversible is not None:
                turned = self._reversible[batch] & (torch.rand(usable.shape, device=self.device) < REVERSED_SHARE)
                negatives, usable = torch.where(turned, positives.flip(0), negatives), usable | turned
            pairs = torch.cat([positives, negatives], dim=1)
            if self.large or self.directed:
                positive, negative = self._scores(*train.visible.distinct_outputs(self.networks[0], pairs)).chunk(2)
            else:
                first, second = train.visible.outputs(self.networks[0], pairs.view(-1)).chunk(2)
                positive, negative = (first * second).sum(1).chunk(2)
            yield (softplus(-positive).mean() + (softplus(negative) * usable).sum() / usable.sum().clamp(min=1)) / 2

    def evaluate(self, fold: int) -> dict[str, Tensor]:
        train, validation = self.phases[Part.TRAIN], self.phases[Part.VALIDATION]
        z = train.visible.outputs(self.networks[0])
        # The training curve of a large graph is drawn from evenly spaced pairs. Held-out pairs are all scored.
        some = slice(None, None, 1 + train.positives.shape[1] // (3 * sizes.PIECE))
        scores = (self._scores(z, pairs[:, some]) for pairs in (train.positives, train.negatives))
        figures = {"train_score": self._ranking(*scores)}
        if validation.negatives.shape[1]:
            z = z if validation.visible is train.visible else validation.visible.outputs(self.networks[0])
            positive, negative = self._scores(z, validation.positives), self._scores(z, validation.negatives)
            figures["validation_loss"] = (softplus(-positive).mean() + softplus(negative).mean()) / 2
            figures["validation_score"] = self._ranking(positive, negative)
        return figures

    def test(self) -> Outcome:
        network, scores = self.networks[0], dict.fromkeys([self.metric, *RANKINGS])
        arrays = likeliest_missing(network, self.visible_graph(self.dataset.graph, self.scalers[0]))
        for name, part in (("validation", Part.VALIDATION), ("test", Part.TEST)):
            if (phase := self.phases[part]).negatives.shape[1] == 0:
                continue
            pairs = torch.cat([phase.positives, phase.negatives], dim=1)
            found = to_numpy(self._scores(phase.visible.outputs(network), pairs))
            joined, kept = np.arange(len(found)) < phase.positives.shape[1], -(-len(found) // SCORED_PAIRS)
            stored = {"pairs": self.split[part].nodes[to_numpy(pairs)], "scores": found, "joined": joined}
            arrays |= {f"{name}_{key}": values[..., ::kept] for key, values in stored.items()}
            if part == Part.TEST:
                ranked = Predictions(joined, np.c_[-found, found])
                scores = {metric: ranked.score(metric) for metric in scores}
        return Outcome(scores, arrays)

    def script_groups(self) -> ScriptGroups:
        train = self.phases[Part.TRAIN]
        groups: ScriptGroups = {
            "train": (train.visible, {"joined": train.positives, "taken": self._taken, **self._peers})
        }
        if self._reversible is not None:
            groups["train"][1]["reversible"] = self._reversible
        for part, pairs in self.phases.items():
            if part != Part.TRAIN and pairs.negatives.shape[1]:
                groups[SCRIPT_PHASES[part]] = pairs.visible, {"joined": pairs.positives, "unjoined": pairs.negatives}
        return groups


def _peers(sides: np.ndarray) -> Arrays:
    """The nodes in order of side, and for each node where its side starts among them and how many it has."""
    size = np.bincount(sides)
    start = np.cumsum(size) - size
    return {"by_side": np.argsort(sides, kind="stable"), "side_start": start[sides], "side_size": size[sides]}
