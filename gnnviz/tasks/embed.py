"""Embeddings without labels: Deep Graph Infomax (Veličković 2019), or GraphSAGE's random-walk loss (Hamilton 2017).

The best epoch is the one of lowest loss. Labels, where there are any, only score the result, through a linear probe.
"""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from gnnviz.exceptions import RecipeError
from gnnviz.graphs import Dataset, Part, Target
from gnnviz.heartbeat import heartbeat
from gnnviz.models.layer import glorot
from gnnviz.models.network import Network, to_numpy
from gnnviz.recipes import Recipe
from gnnviz.recipes.splits import node_parts, strata
from gnnviz.recipes.tasks import EmbedTask
from gnnviz.scoring.decisions import best_cutoff, output_of
from gnnviz.scoring.estimates import Predictions
from gnnviz.scoring.metrics import METRICS, rare_class
from gnnviz.tasks.pairs import pair_scores
from gnnviz.tasks.targets import head_for
from gnnviz.tasks.task import SCRIPT_PHASES, Outcome, ScriptGroups, Task, make_network

if TYPE_CHECKING:
    from sklearn.linear_model import LogisticRegression, Ridge

# A linear probe is fitted on at most so many nodes, evenly spaced among the training nodes.
PROBED_NODES = 50_000


class Discriminator(nn.Module):
    """Scores how well a node's state goes with the summary of the whole graph."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight = glorot(width, width)

    def forward(self, real: Tensor, shuffled: Tensor) -> Tensor:
        direction = self.weight @ real.mean(0).sigmoid()
        return (softplus(-(real @ direction)).mean() + softplus(shuffled @ direction).mean()) / 2


class Embedding(Task):
    """Trains node states without labels, and scores them with a linear probe."""

    def __init__(self, dataset: Dataset, recipe: Recipe, device: torch.device) -> None:
        super().__init__(dataset, recipe, device)
        assert isinstance(recipe.task, EmbedTask)
        self.settings = recipe.task
        self.parts = node_parts(dataset.graph, recipe.split, recipe.split_seed)
        by_phase = self.phase_graphs(self.parts)
        self.training, self.shown = by_phase[Part.TRAIN][0], by_phase[Part.TEST][0]
        self.start(self.training)
        joined = sp.csr_array(self.training.graph.adjacency(weighted=False, symmetric=True))
        self._offsets, self._neighbours = (self.tensor(a.astype(np.int64)) for a in (joined.indptr, joined.indices))
        walking = self.settings.objective == "walk"
        self._starts = self.tensor(np.flatnonzero(np.diff(joined.indptr)) if walking else np.arange(joined.shape[0]))
        if len(self._starts) == 0:
            raise RecipeError(
                "No edge joins two training nodes, so there is nowhere to walk. Raise the training share."
            )

    @classmethod
    def network(cls, dataset: Dataset, recipe: Recipe, in_width: int) -> Network:
        assert isinstance(recipe.task, EmbedTask)
        if recipe.task.objective == "walk":
            return make_network(dataset, recipe, in_width, recipe.model.width)
        network = make_network(dataset, recipe, in_width, None)
        network.head = Discriminator(network.out_width)
        return network

    def losses(self, fold: int) -> Iterator[Tensor]:
        network, visible = self.networks[0], self.training
        for batch in self.batches(len(self._starts)):
            nodes = self._starts[batch]
            if self.settings.objective == "infomax":
                some = None if isinstance(batch, slice) else nodes
                yield network.head(visible.outputs(network, some), visible.outputs(network, some, shuffled=True))
                continue
            walks = self._walks(nodes)
            strangers = torch.randint(visible.graph.num_nodes, walks[1:].shape, device=self.device)
            visited = torch.cat([walks, strangers])
            if self.large:
                z, rows = visible.distinct_outputs(network, visited)
                pairs = torch.stack([rows[0].repeat(len(rows) - 1), rows[1:].view(-1)])
                met, unmet = pair_scores(z, pairs).chunk(2)
            else:
                z = visible.outputs(network, visited.view(-1)).view(-1, len(nodes), network.out_width)
                met, unmet = (z[1:] * z[0]).sum(2).chunk(2)
            yield (softplus(-met).mean() + softplus(unmet).mean()) / 2

    def _walks(self, starts: Tensor) -> Tensor:
        """A random walk from each start, as (length + 1, starts). Walks ignore direction, so they never get stuck."""
        steps = [starts]
        for _ in range(self.settings.walk_length):
            heartbeat()
            first, end = self._offsets[steps[-1]], self._offsets[steps[-1] + 1]
            steps.append(self._neighbours[first + torch.randint_like(first, 2**31) % (end - first)])
        return torch.stack(steps)

    def evaluate(self, fold: int) -> dict[str, Tensor]:
        return {}

    def _probed_target(self) -> Target | None:
        """The dataset's target, if its training values vary."""
        target = self.dataset.target
        varies = target is not None and len(np.unique(target.values[(self.parts == Part.TRAIN) & target.known])) > 1
        return target if varies else None

    def test(self) -> Outcome:
        if (target := self._probed_target()) is None:
            return Outcome({self.metric: None})
        return linear_probe(to_numpy(self.shown.outputs(self.networks[0])), target, self.parts, self.metric)

    def script_groups(self) -> ScriptGroups:
        walking = self.settings.objective == "walk"
        groups: ScriptGroups = {
            "train": (self.training, {"offsets": self._offsets, "neighbours": self._neighbours} if walking else {})
        }
        nodes = {f"{name}_nodes": np.flatnonzero(self.parts == part) for part, name in SCRIPT_PHASES.items()}
        if (target := self._probed_target()) is not None and len(nodes["test_nodes"]) >= head_for(target).fewest:
            groups["test"] = self.shown, {"y": target.values, **nodes}
        return groups


def linear_probe(z: np.ndarray, target: Target, parts: np.ndarray, metric: str) -> Outcome:
    """A linear model fitted on the training nodes, with its penalty chosen on the validation nodes."""
    head = head_for(target)
    z = z - z.mean(axis=0)
    z /= np.sqrt(np.square(z).sum(axis=1).mean()) or 1
    train = z[parts == Part.TRAIN], target.values[parts == Part.TRAIN]
    if len(train[1]) > PROBED_NODES:
        # The first node of each class joins them, so that no class is missed.
        firsts = np.unique(strata(target)[parts == Part.TRAIN], return_index=True)[1]
        some = np.union1d(np.linspace(0, len(train[1]) - 1, PROBED_NODES), firsts).astype(int)
        train = train[0][some], train[1][some]
    penalties = (10, 1, 0.1, 0.01) if np.sum(parts == Part.VALIDATION) >= head.fewest else (0.1,)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a probe that is slow to converge is still a probe
        fitted = []
        for done, penalty in enumerate(penalties):
            heartbeat(done / len(penalties), "Fitting a linear probe")
            fitted.append(head.linear_model(penalty, balanced=metric == "balanced_accuracy").fit(*train))
    rare, ranks, known = rare_class(target), METRICS[metric].ranks, target.values
    choosing = Part.VALIDATION if len(fitted) > 1 else Part.TRAIN

    def predictions(probe: LogisticRegression | Ridge, part: Part | None, cutoff: float | None = None) -> Predictions:
        rows = slice(None) if part is None else parts == part
        return Predictions(known[rows], output_of(probe, z[rows], target.width), rare, cutoff)

    scores = [predictions(probe, Part.VALIDATION).score(metric) if len(fitted) > 1 else None for probe in fitted]
    best = int(np.argmax([-np.inf if score is None else METRICS[metric].sign * score for score in scores]))
    cutoff = best_cutoff(known[parts == choosing], predictions(fitted[best], choosing).output, rare) if ranks else None
    every = predictions(fitted[best], None, cutoff)
    arrays = {"probe": every.predicted.astype(head.predicted_type)}
    if ranks:
        arrays |= {"probe_second": every.output[:, 1].astype(np.float32), "probe_cutoff": np.array([cutoff])}
    tested = every.take(np.flatnonzero(parts == Part.TEST))
    found: dict[str, float | None] = tested.scores(metric) if len(tested.truth) >= head.fewest else {metric: None}
    return Outcome(found, arrays, validation=scores[best])
