"""A user's ``Data`` as a dataset, and what their model's output means against its labels and masks."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from scipy.special import expit, softmax
from torch import Tensor
from torch_geometric.data import Batch, Data
from torch_geometric.data import Dataset as PygDataset
from torch_geometric.utils import to_edge_index

from gnnviz.errors import GraphError, RecipeError
from gnnviz.graphs import Dataset, Part, Target
from gnnviz.graphs.pyg import MASKS, from_pyg
from gnnviz.recipes.tasks import METRICS, TASKS, EmbedTask, task_for
from gnnviz.tasks.targets import head_for

# A recording can be of any task that predicts on nodes or graphs, or predicts nothing.
RECORDABLE = [name for name, task in TASKS.items() if task.level in ("node", "graph")]
_MOST_CLASSES = 10_000  # whole numbers beyond this are a quantity


def as_data(data: object) -> Data:
    """The user's data as one ``Data``. Several graphs become a ``Batch``."""
    if isinstance(data, list | tuple | PygDataset) and len(data) and all(isinstance(each, Data) for each in data):
        return Batch.from_data_list(list(data))
    if not isinstance(data, Data):
        raise GraphError(
            f"The recorder takes a PyG Data, or a list of them, and not {type(data).__name__}. "
            "Convert HeteroData with to_homogeneous()."
        )
    return data


def dataset_of(data: Data, name: str) -> Dataset:
    """The data as a dataset. Labels that gnnviz has no view of, such as several for each node, are left out."""
    edges = to_edge_index(data.adj_t)[0].flip(0) if "adj_t" in data else data.edge_index
    x = data.x.float() if isinstance(data.x, Tensor) and data.x.ndim <= 2 else None
    dataset = from_pyg(Data(x, edges, pos=data.pos, edge_weight=data.edge_weight, num_nodes=data.num_nodes))
    dataset = replace(dataset, name=name or dataset.name)
    if data.batch is not None and data.batch[-1] > 0:
        dataset = replace(dataset, membership=data.batch.cpu().numpy())
    if not isinstance(data.y, Tensor) or data.y.shape not in ((_rows(dataset),), (_rows(dataset), 1)):
        return dataset
    y = data.y.detach().flatten().to("cpu", torch.float64).numpy()
    if (data.y.is_floating_point() and not np.isin(y, (0, 1)).all()) or y.max() >= _MOST_CLASSES:
        return _with_target(dataset, Target("y", y))
    # A class keeps its number even where a lower one never occurs, since that is its column of the output.
    return _with_target(dataset, Target("class", y.clip(-1), tuple(map(str, range(max(2, int(y.max()) + 1))))))


def _rows(dataset: Dataset) -> int:
    return dataset.num_graphs if dataset.many else dataset.graph.num_nodes


def _with_target(dataset: Dataset, target: Target) -> Dataset:
    if dataset.many:
        return replace(dataset, graph_target=target)
    return replace(dataset, graph=replace(dataset.graph, target=target))


def parts_of(data: Data, dataset: Dataset) -> np.ndarray:
    """The part of each node or graph, by the masks. With none, everything that has a label is trained on."""
    if dataset.target is None:
        return np.full(_rows(dataset), Part.TRAIN, dtype=np.int8)
    count, what = _rows(dataset), "graph" if dataset.many else "node"
    masks = {name: torch.as_tensor(data[name]).cpu().numpy() for name in MASKS if name in data}
    parts = np.full(count, Part.UNUSED if masks else Part.TRAIN, dtype=np.int8)
    for name, mask in masks.items():
        if mask.shape not in ((count,), (count, 1)) or not np.isin(mask, (0, 1)).all():
            raise GraphError(
                f"{name} must be one True or False for each of the {count:,} {what}s, and has the shape {mask.shape}. "
                f"Of several splits, keep the one that you train on, as in data.{name} = data.{name}[:, 0]."
            )
        members = mask.ravel().astype(bool)
        if parts[members].any():
            raise GraphError(f"A {what} is in two of train_mask, val_mask and test_mask. Make the masks disjoint.")
        parts[members] = MASKS[name]
    return parts * dataset.target.known


class Scorer:
    """Scores the first of a model's outputs that has the shape of the labels. Where none has, the task is ``embed``."""

    def __init__(self, dataset: Dataset, parts: np.ndarray, outputs: Sequence[np.ndarray], task: str | None) -> None:
        target, rows = dataset.target, len(parts)
        self._parts, self._probabilities, self._target = parts, True, target
        self._index: int | None = None
        self.task: str = EmbedTask().name
        supervised = target is not None and task_for("graph" if dataset.many else "node", target.kind)
        if target is not None and supervised and task != self.task:
            # Two classes can be told apart by one column.
            shapes = [(rows, target.width), *[(rows,), (rows, 1)] * (target.width <= 2)]
            self._index = next((index for index, output in enumerate(outputs) if output.shape in shapes), None)
            self.task = self.task if self._index is None else supervised
        self._settings = TASKS[self.task].model_validate({})
        self.metric = METRICS[self._settings.target or "classes"]
        if task not in (None, self.task):
            returned = " and ".join(str(output.shape) for output in outputs) or "no tensor"
            raise RecipeError(
                f"The task '{task}' doesn't fit: the model returns {returned}, which with this data.y makes it "
                f"'{self.task}'. Pass a forward that returns a prediction for each label."
            )

    def prediction(self, outputs: Sequence[np.ndarray]) -> np.ndarray | None:
        """The scored output as ``Snapshot.output`` has it, if there is one.

        Class scores are taken as probabilities for as long as they have looked it, and else as logits.
        """
        if self._index is None:
            return None
        out = outputs[self._index].reshape(len(self._parts), -1)
        if self._settings.target != "classes" or not np.isfinite(out).all():
            return out
        binary = out.shape[1] == 1
        self._probabilities &= bool(
            0 <= out.min() <= out.max() <= 1 and (binary or np.allclose(out.sum(1), 1, 0, 0.02))
        )
        if not self._probabilities:
            out = expit(out) if binary else softmax(out, axis=1)
        return np.c_[1 - out, out] if binary else out

    def scores(self, prediction: np.ndarray | None, part: Part) -> dict[str, float]:
        """The metric, the loss, and for numbers the MAE. Empty where there is nothing to score."""
        rows = np.flatnonzero(self._parts == part)
        if prediction is None or self._target is None or not len(rows):
            return {}
        head = head_for(self._target)
        out = head.raw(torch.from_numpy(prediction[rows]).double())
        truth = torch.from_numpy(head.encode(self._target.values[rows]))
        found = head.scores(out, truth) | {"loss": head.loss(out, truth).item()}
        return {name: value for name, value in found.items() if not math.isnan(value)}
