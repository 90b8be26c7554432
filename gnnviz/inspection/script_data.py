"""What a run trains on, as plain arrays for a stand-alone script: its own split, and its features as it scaled them."""

from __future__ import annotations

import numpy as np

from gnnviz.files import Arrays
from gnnviz.inspection.checkpoint import task_of
from gnnviz.models.network import to_numpy
from gnnviz.runs import Run
from gnnviz.tasks import Task
from gnnviz.tasks.visible_graph import VisibleGraph


def script_arrays(run: Run) -> Arrays:
    """The script's data as ``<group>/<name>``. A group is a phase or a fold, and ``all`` has what they share."""
    task = task_of(run)
    groups = {
        group: _graph(task, visible) | {name: np.asarray(to_numpy(values)) for name, values in own.items()}
        for group, (visible, own) in task.script_groups().items()
    }
    first = next(iter(groups.values()))

    def alike(name: str) -> bool:
        together = [other for other in first if other.startswith("x_")] if name.startswith("x_") else [name]
        return all(np.array_equal(first[each], arrays.get(each, ())) for arrays in groups.values() for each in together)

    shared = {name: values for name, values in first.items() if alike(name)}
    apart = {group: {name: arrays[name] for name in arrays if name not in shared} for group, arrays in groups.items()}
    found = {f"{group}/{name}": v for group, arrays in ({"all": shared} | apart).items() for name, v in arrays.items()}
    return found | task.script_extras() | {"ids": run.dataset.graph.ids.astype(str)}


def _graph(task: Task, visible: VisibleGraph) -> Arrays:
    """The attributes of a PyG ``Data``. Edges are in order of target."""
    matrix, model, whole = (
        visible.structure.adjacency.tocoo(),
        task.recipe.model,
        task.recipe.task.seen(task.dataset.graph),
    )
    arrays = {"edge_index": np.stack([matrix.col, matrix.row]).astype(np.int64)}
    if whole.weights is not None and model.uses_weights and task.recipe.inputs.edge_weights != "ignore":
        arrays["edge_weight"] = matrix.data.astype(np.float32)
    if model.reads_relations:  # a message is listed once for each of its relations
        means = visible.structure.relations(task.recipe.relations(task.dataset.graph)).to_scipy().tocoo()
        arrays |= {"edge_index": arrays["edge_index"][:, means.row], "edge_type": means.col.astype(np.int64)}
    if names := task.recipe.edge_inputs(task.dataset.graph):
        arrays["edge_attr"] = visible.structure.describe_edges(names)
    if task.recipe.inputs.features == "learned":
        arrays["x"] = np.arange(visible.graph.num_nodes)
    elif not isinstance(visible.features, np.ndarray):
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
