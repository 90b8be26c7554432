"""What a run trains on, as plain arrays for a stand-alone script: its own split, and its features as it scaled them."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy.sparse as sp

from gnnviz.files import Arrays
from gnnviz.graphs import Part
from gnnviz.inspection.checkpoint import task_of
from gnnviz.models.network import to_numpy
from gnnviz.runs import Run
from gnnviz.tasks import Task
from gnnviz.tasks.embed import Embedding
from gnnviz.tasks.graph import GraphClassification
from gnnviz.tasks.link import LinkPrediction
from gnnviz.tasks.supervised import SupervisedNodes
from gnnviz.tasks.visible_graph import VisibleGraph

_PHASES = {Part.TRAIN: "train", Part.VALIDATION: "val", Part.TEST: "test"}

Groups = dict[str, tuple[VisibleGraph, dict[str, Any]]]


def script_arrays(run: Run) -> Arrays:
    """``<group>/<name>``, where a group is a phase or a fold. What they all have alike is stored once, in ``all``."""
    task = task_of(run)
    groups = {
        group: _graph(task, visible) | {name: np.asarray(to_numpy(values)) for name, values in own.items()}
        for group, (visible, own) in _groups(task).items()
    }
    first = next(iter(groups.values()))

    def alike(name: str) -> bool:
        together = [other for other in first if other.startswith("x_")] if name.startswith("x_") else [name]
        return all(np.array_equal(first[each], arrays.get(each, ())) for arrays in groups.values() for each in together)

    shared = {name: values for name, values in first.items() if alike(name)}
    apart = {group: {name: arrays[name] for name in arrays if name not in shared} for group, arrays in groups.items()}
    found = {f"{group}/{name}": v for group, arrays in ({"all": shared} | apart).items() for name, v in arrays.items()}
    return found | {"ids": run.dataset.graph.ids.astype(str)}


def _graph(task: Task, visible: VisibleGraph) -> Arrays:
    """The attributes of a PyG ``Data``. Edges are in order of target."""
    matrix, model, whole = visible.structure.adjacency.tocoo(), task.recipe.model, task.dataset.graph
    arrays = {"edge_index": np.stack([matrix.col, matrix.row]).astype(np.int64)}
    if whole.weights is not None and model.uses_weights and task.recipe.inputs.edge_weights != "ignore":
        arrays["edge_weight"] = matrix.data.astype(np.float32)
    if task.recipe.inputs.features == "learned":
        arrays["x"] = np.arange(visible.graph.num_nodes)
    elif sp.issparse(visible.features):
        x = visible.features.tocoo()
        arrays |= {
            "x_places": np.stack([x.row, x.col]).astype(np.int64),
            "x_values": x.data,
            "x_shape": np.array(x.shape),
        }
    else:
        arrays["x"] = visible.features
    if visible.graph.num_nodes < whole.num_nodes:
        arrays["n_id"] = np.array([whole.index[node] for node in visible.graph.ids])
    own = task.networks[0].layers[0].script_data(visible.structure)
    return arrays | {name: to_numpy(values) for name, values in own.items()}


def _groups(task: Task) -> Groups:
    """A phase with nothing to score is left out."""
    if isinstance(task, SupervisedNodes):
        return {
            _PHASES[part]: (phase.visible, {"nodes": phase.nodes, "y": phase.truth})
            for part, phase in task.phases.items()
        }
    if isinstance(task, LinkPrediction):
        groups: Groups = {
            _PHASES[part]: (pairs.visible, {"joined": pairs.positives, "unjoined": pairs.negatives})
            for part, pairs in task.phases.items()
            if part != Part.TRAIN and pairs.negatives.shape[1]
        }
        train = task.phases[Part.TRAIN]
        return {"train": (train.visible, {"joined": train.positives, "taken": task._taken})} | groups
    if isinstance(task, GraphClassification):
        labels = {"batch": task.dataset.membership, "y": task.truth}
        return {
            f"fold{index}": (
                fold.whole,
                labels | {f"{name}_graphs": fold.graphs[part] for part, name in _PHASES.items()},
            )
            for index, fold in enumerate(task.folds)
        }
    assert isinstance(task, Embedding)
    return _embedding_groups(task)


def _embedding_groups(task: Embedding) -> Groups:
    walks, target = {}, task.dataset.target
    if task.settings.objective == "walk":
        joined = task.training.graph.adjacency(weighted=False, symmetric=True)
        walks = {"offsets": joined.indptr.astype(np.int64), "neighbours": joined.indices.astype(np.int64)}
    groups: Groups = {"train": (task.training, walks)}
    if target is None or len(np.unique(target.values[(task.parts == Part.TRAIN) & target.known])) < 2:
        return groups
    probed = {f"{name}_nodes": np.flatnonzero(task.parts == part) for part, name in _PHASES.items()}
    if len(probed["test_nodes"]) < (1 if target.classes else 2):
        return groups
    return groups | {"test": (task.shown, {"y": target.values} | probed)}
