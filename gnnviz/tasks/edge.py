"""Learning a target on edges. A small MLP reads the states of an edge's two ends, and the ``edge_evidence`` of its own."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn

from gnnviz.files import Arrays
from gnnviz.graphs import Dataset, Graph, Part, Target, edge_evidence
from gnnviz.graphs.edge_labels import asked_of
from gnnviz.models.network import Network, to_numpy
from gnnviz.models.wrapping import Dense
from gnnviz.recipes import Recipe, sizes
from gnnviz.recipes.edge_rounds import Round, held_out_rounds, open_round, rounds_among, training_rounds
from gnnviz.recipes.edge_splits import edge_split
from gnnviz.recipes.tasks.edge import EdgeLevelTask
from gnnviz.runs import Snapshot
from gnnviz.runs.budget import FOLLOWED_EDGES
from gnnviz.scoring.metrics import METRICS
from gnnviz.tasks.objective import Objective
from gnnviz.tasks.scaling import Scaler
from gnnviz.tasks.targets import head_for
from gnnviz.tasks.task import SCRIPT_PHASES, Outcome, ScriptGroups, Task, make_network
from gnnviz.tasks.visible_graph import VisibleGraph

_HIDDEN = 64


class EdgeHead(nn.Module):
    """An undirected edge's two ends are added, so that their order can't matter."""

    def __init__(self, width: int, evidence: int, target: Target, *, directed: bool) -> None:
        super().__init__()
        self.directed, self.target = directed, head_for(target)
        self.mean, self.spread = nn.Buffer(torch.zeros(evidence)), nn.Buffer(torch.ones(evidence))
        self.inner, self.outer = Dense((2 + directed) * width + evidence, _HIDDEN), Dense(_HIDDEN, target.width)

    def forward(self, source: Tensor, target: Tensor, evidence: Tensor) -> Tensor:
        ends = [source, target] if self.directed else [source + target]
        joined = torch.cat([*ends, source * target, (evidence - self.mean) / self.spread], dim=1)
        return self.outer(self.inner(joined).relu())


@dataclass(frozen=True)
class Step:
    """A ``Round`` on the device."""

    rows: np.ndarray
    visible: VisibleGraph
    ends: Tensor  # (2, rows)
    evidence: Tensor  # (rows, columns)

    def raw(self, network: Network, batch: Tensor | slice = slice(None)) -> Tensor:
        ends, evidence = self.ends[:, batch], self.evidence[batch]
        z, places = self.visible.distinct_outputs(network, ends)
        pieces = zip(places.split(sizes.PIECE, dim=1), evidence.split(sizes.PIECE), strict=True)
        return torch.cat([network.head(z.index_select(0, u), z.index_select(0, v), own) for (u, v), own in pieces])


class _Steps:
    """Puts the rounds of one graph on a device, as a run of this recipe on the ``trained`` dataset reads them."""

    def __init__(self, trained: Dataset, recipe: Recipe, graph: Graph, device: torch.device) -> None:
        question = recipe.task.question(trained.graph) if isinstance(recipe.task, EdgeLevelTask) else None
        assert question is not None
        self.recipe, self.device, self.graph = recipe, device, asked_of(graph, question)
        self.target = question.target(graph.records)
        self._carried = edge_evidence.carried(self.graph, edge_evidence.carried_names(recipe.task.seen(trained.graph)))

    def visible(self, seen: Graph, scaler: Scaler | None) -> VisibleGraph:
        return VisibleGraph(
            seen, self.recipe, self.device, scaler, more=edge_evidence.node_summaries(seen, self.target)
        )

    def step(self, each: Round, scaler: Scaler | None, visible: VisibleGraph | None = None) -> Step:
        ends = self.graph.records.ends[:, each.rows]
        evidence = np.c_[self._carried[each.rows], edge_evidence.pair_summaries(each.graph, self.target, ends)]
        tensors = (torch.as_tensor(values, device=self.device) for values in (ends, evidence))
        return Step(each.rows, visible or self.visible(each.graph, scaler), *tensors)

    def output(self, network: Network, steps: Iterator[Step] | list[Step]) -> np.ndarray:
        """(records, width), with NaN for those that no step predicts."""
        found = np.full((self.graph.num_records, self.target.width), np.nan)
        for step in (step for step in steps if len(step.rows)):
            found[step.rows] = to_numpy(network.head.target(step.raw(network).cpu().double()))
        return found


class EdgePrediction(Task):
    """Trains on the target of some edges, a round at a time, and is scored on that of others."""

    def __init__(self, dataset: Dataset, recipe: Recipe, device: torch.device) -> None:
        super().__init__(dataset, recipe, device)
        self.maker, self.split = _Steps(dataset, recipe, dataset.graph, device), edge_split(dataset.graph, recipe)
        graph, target = self.maker.graph, self.maker.target
        self.parts = np.zeros(graph.num_nodes, dtype=np.int8)
        *earlier, last = training_rounds(graph, self.split, recipe.split_seed)
        fullest = self.maker.step(last, None)
        self.start(fullest.visible)
        self.steps = [*(self.maker.step(each, self.scalers[0]) for each in earlier), fullest]
        validation, test = held_out_rounds(graph, self.split).values()
        self.held = {Part.VALIDATION: (first := self.maker.step(validation, self.scalers[0]))}
        self.held[Part.TEST] = self.maker.step(test, self.scalers[0], None if self.split.timed else first.visible)
        self.shown = self.held[Part.TEST].visible
        head, evidence = self.networks[0].head, torch.cat([step.evidence for step in self.steps])
        head.mean.copy_(evidence.mean(0))
        head.spread.copy_(torch.where((spread := evidence.std(0, correction=0)) > 1e-6, spread, 1))
        trained, balanced = self.split.parts == Part.TRAIN, recipe.task.weighs_classes
        self.objective = Objective(head.target, target, trained, self.metric, balanced, device)
        truth = head.target.encode(target.values)
        self.truths = [self.tensor(truth[step.rows]) for step in (*self.steps, *self.held.values())]

    @classmethod
    def network(cls, dataset: Dataset, recipe: Recipe, in_width: int) -> Network:
        graph, target = recipe.task.seen(dataset.graph), recipe.task.target_of(dataset)
        assert target is not None
        network = make_network(dataset, recipe, in_width, recipe.model.width)
        evidence = len(edge_evidence.carried_names(graph)) + len(edge_evidence.summary_names(graph, target))
        network.head = EdgeHead(network.out_width, evidence, target, directed=graph.directed)
        return network

    @classmethod
    def predict_edges(cls, run: tuple[Dataset, Recipe], network: Network, scaler: Scaler, graph: Graph) -> np.ndarray:
        """The output for each record of any graph. Its labels are used, and none to predict itself."""
        maker, timed = _Steps(*run, graph, torch.device("cpu")), run[1].split.split == "time"
        rounds = [*rounds_among(maker.graph, maker.target.known, timed=timed)]
        rounds.append(open_round(maker.graph, np.flatnonzero(~maker.target.known), timed=timed))
        return maker.output(network, (maker.step(each, scaler) for each in rounds if len(each.rows)))

    def seeing(self, graph: Graph, scaler: Scaler) -> VisibleGraph:
        return self.maker.visible(_Steps(self.dataset, self.recipe, graph, self.device).graph, scaler)

    def losses(self, fold: int) -> Iterator[Tensor]:
        for step, truth in zip(self.steps, self.truths, strict=False):
            for batch in self.batches(len(step.rows)):
                yield self.objective.loss(step.raw(self.networks[0], batch), truth[batch])

    def evaluate(self, fold: int) -> dict[str, Tensor]:
        """The training score is that of the last round."""
        network, validation, (trained, truth, _) = self.networks[0], self.held[Part.VALIDATION], self.truths[-3:]
        figures = {"train_score": self.objective.score(self.steps[-1].raw(network), trained)}
        if len(validation.rows):
            out = validation.raw(network)
            figures["validation_loss"] = self.objective.loss(out, truth)
            figures["validation_score"] = self.objective.score(out, truth)
        return figures

    def _predictions(self) -> Arrays:
        """``edge_output`` for the labelled records, and any ``edge_cutoff``, which is chosen on validation."""
        output = self.maker.output(self.networks[0], [*self.steps, *self.held.values()])
        rows = self.held[Part.VALIDATION].rows
        rows = rows if len(rows) else np.flatnonzero(self.split.parts == Part.TRAIN)
        cutoff = self.objective.cutoff(output[rows], rows)
        return {"edge_output": output} | ({} if cutoff is None else {"edge_cutoff": cutoff})

    def snapshot(self, epoch: int, rows: np.ndarray | None = None) -> Snapshot:
        found = super().snapshot(epoch, rows)
        if len(self.split.parts) * self.maker.target.width > FOLLOWED_EDGES:
            return found
        followed = {name: values.astype(np.float32) for name, values in self._predictions().items()}
        return replace(found, layers=(*found.layers[:-1], found.layers[-1] | followed))

    def test(self) -> Outcome:
        network, arrays, test = self.networks[0], self._predictions(), self.held[Part.TEST]
        if len(rest := np.flatnonzero(self.split.parts == Part.UNUSED)):
            step = self.maker.step(open_round(self.maker.graph, rest, timed=self.split.timed), self.scalers[0])
            arrays["edge_output"][rest] = self.maker.output(network, [step])[rest]
        if not len(test.rows):
            return Outcome(dict.fromkeys([self.metric, *METRICS[self.metric].beside]), arrays)
        return Outcome(self.objective.scores(test.raw(network), test.rows, arrays.get("edge_cutoff")), arrays)

    def script_extras(self) -> Arrays:
        return self.objective.script_data()

    def script_groups(self) -> ScriptGroups:
        head, rounds = self.networks[0].head, [f"round{index}" for index in range(1, len(self.steps))]
        names, steps = [*rounds, "train", *map(SCRIPT_PHASES.get, self.held)], [*self.steps, *self.held.values()]
        return {
            str(name): (
                step.visible,
                {"ends": step.ends, "evidence": (step.evidence - head.mean) / head.spread, "y": y},
            )
            for name, step, y in zip(names, steps, self.truths, strict=True)
            if len(step.rows)
        }
