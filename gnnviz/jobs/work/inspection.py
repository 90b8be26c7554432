"""Work with a run's networks as they were at a kept epoch. It needs torch.

An ``epoch`` of ``None`` is the best. A run with folds rewrites that snapshot as it ends, so its number is no cache key.
"""

from __future__ import annotations

from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING

import numpy as np

from gnnviz import files
from gnnviz.analysis.what_if import Change, changed
from gnnviz.exceptions import TrainingError
from gnnviz.files import Arrays
from gnnviz.graphs import chemistry
from gnnviz.heartbeat import listening
from gnnviz.jobs.codecs import ARRAYS
from gnnviz.jobs.request import JobProgress, job
from gnnviz.runs import Run, Store

if TYPE_CHECKING:
    from gnnviz.inspection.checkpoint import Checkpoint
    from gnnviz.tasks.visible_graph import VisibleGraph


def epoch_key(run: Run, epoch: int) -> int | None:
    """A kept epoch as these jobs take it."""
    return None if epoch == run.status.best_epoch else epoch


@job(ARRAYS)
def warm(progress: JobProgress, server: str) -> Arrays:
    """Has a worker import torch before a job needs it."""
    import_module("gnnviz.inspection.explain")
    return {}


@job(ARRAYS)
def readings(progress: JobProgress, run: str, epoch: int | None, rows: list[int]) -> Arrays:
    """For ``Snapshot.from_arrays``: the layers at these nodes, which a large graph's stored snapshots may lack."""
    from gnnviz.inspection.checkpoint import Checkpoint

    with listening(lambda share, doing: progress(share or 0, doing or "Working out the layers")):
        found = Checkpoint(Store().open(run), epoch).snapshot(np.unique(rows))
    layers = replace(found, output=None, cutoff=None, pooled=None, parameters={}, other_folds={}, rounded=False)
    changing, fixed = layers.to_arrays(exact=True)
    return changing | fixed


@job(ARRAYS)
def links(progress: JobProgress, run: str, epoch: int | None) -> Arrays:
    """The likeliest missing links, found as those of the run's result were."""
    import torch

    from gnnviz.inspection.checkpoint import Checkpoint
    from gnnviz.tasks.suggestions import likeliest_missing

    with torch.no_grad(), listening(lambda share, doing: progress(share or 0, "Looking for missing links")):
        model = Checkpoint(Store().open(run), epoch)
        return likeliest_missing(model.network, model.visible_graph(model.run.dataset.graph))


def _predictors(run: str, epoch: int | None, node: int) -> list[Checkpoint]:
    from gnnviz.inspection.checkpoint import Checkpoint, task_of

    opened = Store().open(run)
    return [Checkpoint(opened, epoch, fold) for fold in task_of(opened).predicting_folds(node)]


@job(ARRAYS)
def unroll(progress: JobProgress, run: str, epoch: int | None, node: int, sample: int | None) -> Arrays:
    """The ``tree`` of the first of the ``folds`` that predict at the node, with their mean outcome.

    It is empty if the model's layer doesn't write out its messages.
    """
    from gnnviz.inspection import computation_graph

    models = _predictors(run, epoch, node)
    if not models[0].network.layers[0].writes_messages:
        return {}
    trees = [computation_graph.unroll(model, node, sample) for model in models]
    tree = trees[0] | {"outcome": np.mean([each["outcome"] for each in trees], axis=0).tolist()}
    return {"tree": files.json_array(tree), "folds": np.array([model.fold for model in models])}


@job(ARRAYS)
def explain(progress: JobProgress, run: str, epoch: int | None, node: int) -> Arrays:
    from gnnviz.inspection import explain as explaining

    models = _predictors(run, epoch, node)
    found = explaining.explain(models[0], node, lambda done: progress(done, "GNNExplainer"), models[1:])
    return found | {"folds": np.array([model.fold for model in models])}


@job(ARRAYS)
def what_if(progress: JobProgress, run: str, epoch: int | None, changes: tuple[Change, ...]) -> Arrays:
    """The outcome for every node, or every graph of a set, ``before`` and ``after`` the changes."""
    import torch

    from gnnviz.inspection.checkpoint import every_fold, task_of

    opened = Store().open(run)
    models, dataset = every_fold(opened, epoch), opened.dataset

    @torch.no_grad()
    def outcome(model: Checkpoint, visible: VisibleGraph) -> np.ndarray:
        return model.outcome(visible.outputs(model.network), visible).numpy()

    # A run on links takes its snapshots without the held-out edges, and this is about the whole graph.
    before = np.stack(
        [outcome(model, model.visible if dataset.many else model.visible_graph(dataset.graph)) for model in models]
    )
    after, edited = before.copy(), changed(dataset.graph, changes)
    progress(0.5, "Predicting")
    for fold in {fold for change in changes for fold in task_of(opened).predicting_folds(change.node)}:
        after[fold] = outcome(models[fold], models[fold].visible_graph(edited))
    if not np.isfinite(after).all():
        raise TrainingError(
            "With these changes the network's numbers overflow. Undo the last, and try a smaller value."
        )
    return {"before": task_of(opened).held_out(before), "after": task_of(opened).held_out(after)}


@job(ARRAYS)
def molecules(progress: JobProgress, run: str, epoch: int | None, node: int, smiles: tuple[str, ...]) -> Arrays:
    """The ``output`` for each of these molecules, by the networks that predict at the node."""
    import torch

    from gnnviz.inspection.checkpoint import CPU
    from gnnviz.tasks.visible_graph import VisibleGraph

    tried, models = chemistry.molecule_set("tried", list(map(chemistry.parse, smiles))), _predictors(run, epoch, node)
    with torch.no_grad():
        return models[0].task.predict(
            (each.network, VisibleGraph(tried.graph, each.run.recipe, CPU, each.visible.scaler, tried.membership))
            for each in models
        )
