"""Work with a run's networks as they were at a kept epoch. It needs torch.

An ``epoch`` of ``None`` is the best. A run with folds rewrites that snapshot as it ends, so its number is no cache key.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import torch

from gnnviz import files
from gnnviz.analysis.what_if import Change, changed
from gnnviz.errors import TrainingError
from gnnviz.files import Arrays
from gnnviz.heartbeat import listening
from gnnviz.inspection import computation_graph
from gnnviz.inspection import explain as explaining
from gnnviz.inspection.checkpoint import Checkpoint, every_fold, predicting_folds
from gnnviz.jobs.work import Progress
from gnnviz.runs import Store
from gnnviz.tasks.graph import GraphClassification
from gnnviz.tasks.link import likeliest_missing
from gnnviz.tasks.visible_graph import VisibleGraph


def warm(progress: Progress, server: str) -> Arrays:
    """Does nothing, but a worker that has done it has imported torch."""
    return {}


def readings(progress: Progress, run: str, epoch: int | None, rows: list[int]) -> Arrays:
    """For ``Snapshot.from_arrays``: the layers at these nodes, which a large graph's stored snapshots may lack."""
    with listening(lambda share, doing: progress(share or 0, doing or "Working out the layers")):
        found = Checkpoint(Store().open(run), epoch).snapshot(np.unique(rows))
    layers = replace(found, output=None, pooled=None, parameters={}, other_folds={}, rounded=False)
    changing, fixed = layers.to_arrays(exact=True)
    return changing | fixed


@torch.no_grad()
def links(progress: Progress, run: str, epoch: int | None) -> Arrays:
    """The likeliest missing links, found as those of the run's result were."""
    with listening(lambda share, doing: progress(share or 0, "Looking for missing links")):
        model = Checkpoint(Store().open(run), epoch)
        return likeliest_missing(model.network, model.visible_graph(model.run.dataset.graph))


def _predictors(run: str, epoch: int | None, node: int) -> list[Checkpoint]:
    opened = Store().open(run)
    return [Checkpoint(opened, epoch, fold) for fold in predicting_folds(opened, node)]


def unroll(progress: Progress, run: str, epoch: int | None, node: int, sample: int | None) -> Arrays:
    """The ``tree`` of the first of the ``folds`` that predict at the node, with their mean outcome."""
    models = _predictors(run, epoch, node)
    trees = [computation_graph.unroll(model, node, sample) for model in models]
    tree = trees[0] | {"outcome": np.mean([each["outcome"] for each in trees], axis=0).tolist()}
    return {"tree": files.json_array(tree), "folds": np.array([model.fold for model in models])}


def explain(progress: Progress, run: str, epoch: int | None, node: int) -> Arrays:
    models = _predictors(run, epoch, node)
    found = explaining.explain(models[0], node, lambda done: progress(done, "GNNExplainer"), models[1:])
    return found | {"folds": np.array([model.fold for model in models])}


@torch.no_grad()
def what_if(progress: Progress, run: str, epoch: int | None, changes: list[list[Any]]) -> Arrays:
    """The outcome for every node, or every graph of a set, ``before`` and ``after`` the changes."""
    opened, made = Store().open(run), [Change(*change) for change in changes]
    models, dataset = every_fold(opened, epoch), opened.dataset

    def outcome(model: Checkpoint, visible: VisibleGraph) -> np.ndarray:
        return model.outcome(visible.outputs(model.network), visible).numpy()

    # A run on links takes its snapshots without the held-out edges, and this is about the whole graph.
    before = np.stack(
        [outcome(model, model.visible if dataset.many else model.visible_graph(dataset.graph)) for model in models]
    )
    after, edited = before.copy(), changed(dataset.graph, made)
    progress(0.5, "Predicting")
    for fold in {fold for change in made for fold in predicting_folds(opened, change.node)}:
        after[fold] = outcome(models[fold], models[fold].visible_graph(edited))
    if not np.isfinite(after).all():
        raise TrainingError(
            "With these changes the network's numbers overflow. Undo the last, and try a smaller value."
        )
    if isinstance(task := models[0].task, GraphClassification):
        return {"before": task.held_out(before), "after": task.held_out(after)}
    return {"before": before[0], "after": after[0]}
