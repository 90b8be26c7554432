"""Learning a target on whole graphs, on one split or k folds. Folds train side by side, each with its own validation set."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn

from gnnviz.files import Arrays
from gnnviz.graphs import Dataset, Part
from gnnviz.heartbeat import heartbeat
from gnnviz.models.network import Network, to_numpy
from gnnviz.recipes import Recipe
from gnnviz.recipes.splits import labelled_parts
from gnnviz.recipes.tasks import SetTask
from gnnviz.runs import Snapshot
from gnnviz.tasks.features import Features, raw_features
from gnnviz.tasks.folds import held_out_layers
from gnnviz.tasks.scaling import Scaler
from gnnviz.tasks.targets import Steps, TargetHead
from gnnviz.tasks.task import SCRIPT_PHASES, Outcome, ScriptGroups, Task, make_head, make_network
from gnnviz.tasks.visible_graph import VisibleGraph


class Readout(nn.Module):
    """Node states → one vector for each graph → the raw output that ``target`` reads."""

    def __init__(self, kind: str, width: int, target: TargetHead) -> None:
        super().__init__()
        self.kind, self.target, pooled = kind, target, width * (2 if kind == "both" else 1)
        self.classify = nn.Sequential(nn.Linear(pooled, width), nn.ReLU(), nn.Linear(width, target.width))

    def pool(self, h: Tensor, visible: VisibleGraph) -> Tensor:
        from torch_geometric.utils import scatter  # slow to import, and no other task needs it

        kinds = ("mean", "sum") if self.kind == "both" else (self.kind,)
        return torch.cat([scatter(h, visible.membership, 0, visible.num_graphs, kind) for kind in kinds], dim=1)

    def forward(self, h: Tensor, visible: VisibleGraph) -> Tensor:
        return self.classify(self.pool(h, visible))


@dataclass(frozen=True)
class Fold:
    """One fold's view of the set, and its mini-batches."""

    groups: list[Tensor]  # the graphs of each mini-batch; their order is shuffled
    # Made once, so that their operators are too, unless the set is too large to hold so often.
    batches: list[VisibleGraph]
    whole: VisibleGraph
    graphs: dict[Part, Tensor]


class GraphPrediction(Task):
    """Trains a network for each fold, and tests each graph on the one that never saw it."""

    def __init__(self, dataset: Dataset, recipe: Recipe, device: torch.device) -> None:
        super().__init__(dataset, recipe, device)
        assert isinstance(recipe.task, SetTask) and dataset.target is not None
        self.split = labelled_parts(dataset, recipe)
        self.parts = self.split.max(axis=0)
        self.tested_by = np.where(self.parts == Part.TEST, self.split.argmax(axis=0), -1)
        self._rng = np.random.default_rng([recipe.training.seed, 2])
        self.folds: list[Fold] = []
        raw = raw_features(dataset.graph, recipe.inputs, dataset.membership)
        for parts in self.split:
            self.folds.append(self._fold(parts, raw, recipe.task.graphs_per_step))
        self.shown = self.folds[0].whole
        self.scalers = [fold.whole.scaler for fold in self.folds]
        self.networks = [self.new_network(self.shown) for _ in self.folds]
        pairs = zip(self.networks, self.split, strict=True)
        self.objectives = [self.objective_for(network.head.target, parts) for network, parts in pairs]
        # A fold scales numbers by its own training graphs.
        self.truths = [self.tensor(each.head.encode(each.head.values(dataset.target))) for each in self.objectives]

    @property
    def fixed_shapes(self) -> bool:
        return not (self.large or self.shown.samples) and all(len(fold.groups) == 1 for fold in self.folds)

    def _fold(self, parts: np.ndarray, raw: Features, batch_size: int) -> Fold:
        dataset, inputs, train = self.dataset, self.recipe.inputs, np.flatnonzero(parts == Part.TRAIN)
        scaler = Scaler.fit(raw[dataset.nodes_of(train)], inputs, dataset.graph.feature_names)
        drawn = np.array_split(self._rng.permutation(train), -(-len(train) // batch_size))
        groups = [self.tensor(np.sort(group)) for group in drawn]
        if self.folds:
            whole = self.folds[0].whole.rescaled(raw, inputs, scaler)
        else:
            whole = VisibleGraph(dataset.graph, self.recipe, self.device, scaler, dataset.membership)
        return Fold(
            groups=groups,
            batches=[] if self.large else [whole.members(group) for group in groups],
            whole=whole,
            graphs={part: self.tensor(np.flatnonzero(parts == part)) for part in Part},
        )

    @classmethod
    def network(cls, dataset: Dataset, recipe: Recipe, in_width: int) -> Network:
        assert isinstance(recipe.task, SetTask)
        network = make_network(dataset, recipe, in_width, None)
        network.head = Readout(recipe.task.readout, network.out_width, make_head(dataset, recipe))
        return network

    @classmethod
    def raw_output(cls, network: Network, out: Tensor, visible: VisibleGraph) -> tuple[TargetHead, Tensor]:
        return network.head.target, network.head(out, visible)

    @classmethod
    def read_out_steps(cls, network: Network, visible: VisibleGraph, node: int, state: Tensor) -> Steps:
        assert visible.membership is not None
        pooled = network.head.pool(visible.outputs(network), visible)[visible.membership[node]]
        out = network.head.classify(pooled)
        return [
            (f"graph's {network.head.kind.replace('both', 'mean and sum')}", pooled),
            ("2 dense layers", out),
            *network.head.target.steps(out),
        ]

    def shown_to(self, fold: int) -> VisibleGraph:
        return self.folds[fold].whole

    def predicting_folds(self, node: int) -> list[int]:
        """The fold that tested the node's graph, or all if none did."""
        assert self.dataset.membership is not None
        fold = int(self.tested_by[self.dataset.membership[node]])
        return [fold] if fold >= 0 else list(range(len(self.networks)))

    def _raw(self, fold: int, visible: VisibleGraph) -> Tensor:
        return self.networks[fold].head(visible.outputs(self.networks[fold]), visible)

    def losses(self, fold: int) -> Iterator[Tensor]:
        groups, batches = self.folds[fold].groups, self.folds[fold].batches
        for step, index in enumerate(self._rng.permutation(len(groups))):
            heartbeat((fold + step / len(groups)) / len(self.folds), "Training")
            visible = batches[index] if batches else self.folds[fold].whole.members(groups[index])
            yield self.objectives[fold].loss(self._raw(fold, visible), self.truths[fold][groups[index]])

    def evaluate(self, fold: int) -> dict[str, Tensor]:
        objective, truth = self.objectives[fold], self.truths[fold]
        out, graphs = self._raw(fold, self.folds[fold].whole), self.folds[fold].graphs
        train, validation = graphs[Part.TRAIN], graphs[Part.VALIDATION]
        figures = {"train_score": objective.score(out[train], truth[train])}
        if len(validation):
            figures["validation_loss"] = objective.loss(out[validation], truth[validation])
            figures["validation_score"] = objective.score(out[validation], truth[validation])
        return figures

    def held_out(self, by_fold: np.ndarray) -> np.ndarray:
        """Each graph's prediction by the network that never saw it, and for unlabelled graphs the mean of all."""
        return np.average(
            by_fold, axis=0, weights=np.broadcast_to((self.split == self.parts)[..., None], by_fold.shape)
        )

    def _predicted(self, fold: int) -> np.ndarray:
        return to_numpy(self.networks[fold].head.target(self._raw(fold, self.folds[fold].whole)))

    def snapshot(self, epoch: int, rows: np.ndarray | None = None) -> Snapshot:
        """A snapshot with held-out predictions. Embeddings and pooled vectors are those of the first fold's network."""
        assert self.dataset.membership is not None
        snapshot, network = super().snapshot(epoch, rows), self.networks[0]
        last = self.tensor(snapshot.embedding(-1)) if rows is None else self.shown.outputs(network)
        pooled = network.head.pool(last, self.shown)
        layers = held_out_layers(
            snapshot.layers,
            lambda fold: self.folds[fold].whole.readings(self.networks[fold], rows)[1],
            self.tested_by,
            self.dataset.membership,
        )
        others = {
            f"{fold}.{name}": to_numpy(values)
            for fold, other in enumerate(self.networks[1:], 1)
            for name, values in other.state_dict().items()
        }
        by_fold = np.stack([self._predicted(fold) for fold in range(len(self.folds))])
        cutoffs = np.array([self._cutoff(fold, output) for fold, output in enumerate(by_fold)])
        return replace(
            snapshot,
            layers=layers,
            output=self.held_out(by_fold),
            cutoff=np.r_[cutoffs[:, 0], cutoffs.mean()][self.tested_by] if cutoffs.ndim > 1 else None,
            pooled=to_numpy(pooled),
            other_folds=others,
        )

    def _cutoff(self, fold: int, output: np.ndarray) -> np.ndarray | None:
        """The cutoff that is best on the fold's validation graphs, or without any on its training graphs."""
        parts = self.split[fold]
        rows = np.flatnonzero(parts == (Part.VALIDATION if Part.VALIDATION in parts else Part.TRAIN))
        return self.objectives[fold].cutoff(output[rows], rows)

    def _test_scores(self, fold: int) -> dict[str, float | None]:
        out, rows = self._raw(fold, self.folds[fold].whole).cpu(), np.flatnonzero(self.split[fold] == Part.TEST)
        cutoff = self._cutoff(fold, to_numpy(self.objectives[fold].head(out)))
        return self.objectives[fold].scores(out[rows], rows, cutoff)

    def test(self) -> Outcome:
        """Each score is the mean over the folds that have it."""
        by_fold = [self._test_scores(fold) for fold in range(len(self.folds))]
        defined = {name: [score for each in by_fold if (score := each[name]) is not None] for name in by_fold[0]}
        scores = {name: float(np.mean(found)) if found else None for name, found in defined.items()}
        spread = float(np.std(defined[self.metric])) if defined[self.metric] else None
        arrays = {"fold_accuracies": np.array(defined[self.metric]), "fold_parts": self.split}
        if self.recipe.task.learns_group(self.dataset):
            raws = [self._raw(fold, self.shown_to(fold)) for fold in range(len(self.folds))]
            each = [objective.head.members(raw)["each"] for objective, raw in zip(self.objectives, raws, strict=True)]
            arrays["each"] = self.held_out(np.stack(each))
        return Outcome(scores | ({"fold_std": spread} if len(self.folds) > 1 else {}), arrays)

    def script_extras(self) -> Arrays:
        return self.objectives[0].script_data()  # folds are stratified, so their classes weigh alike

    def script_groups(self) -> ScriptGroups:
        assert self.dataset.membership is not None
        groups: ScriptGroups = {}
        for index, (fold, truth) in enumerate(zip(self.folds, self.truths, strict=True)):
            graphs = {f"{name}_graphs": fold.graphs[part] for part, name in SCRIPT_PHASES.items()}
            groups[f"fold{index}"] = fold.whole, {"batch": self.dataset.membership, "y": truth, **graphs}
        return groups
