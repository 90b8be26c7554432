"""A user's ``Data`` as a dataset, and what their model's output means against its labels and masks."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from scipy.special import expit, softmax
from torch import Tensor
from torch_geometric.data import Batch, Data
from torch_geometric.data import Dataset as PygDataset

from gnnviz.exceptions import GraphError, RecipeError
from gnnviz.graphs import Dataset, Part, Target
from gnnviz.graphs.array_labels import part_named, splits_of
from gnnviz.graphs.pyg import from_pyg
from gnnviz.recipes.tasks import TASKS, EmbedTask, task_for
from gnnviz.runs import Snapshot
from gnnviz.scoring.decisions import best_cutoff
from gnnviz.scoring.estimates import Predictions
from gnnviz.scoring.metrics import METRICS, rare_class, suited_metric
from gnnviz.tasks.targets import head_for

# A recording can be of any task that predicts on nodes or graphs, or predicts nothing.
RECORDABLE = [name for name, task in TASKS.items() if task.level in ("node", "graph")]
_SUPERVISED = set(RECORDABLE) - {EmbedTask().name}


def as_data(data: object) -> Data:
    """The user's data as one ``Data``. Several graphs become a ``Batch``."""
    if isinstance(data, list | tuple | PygDataset) and len(data) and all(isinstance(each, Data) for each in data):
        return Batch.from_data_list(list(data))
    if not isinstance(data, Data):
        raise GraphError(
            f"The recorder takes a gnnviz dataset, a PyG Data, or a list of those, and not {type(data).__name__}. "
            "Convert HeteroData with to_homogeneous()."
        )
    return data


def own_readings(dataset: Dataset, data: Data) -> list[tuple[Dataset, np.ndarray]]:
    """A dataset of gnnviz's as it is, with the parts that the masks of its ``data`` give."""
    return [(dataset, _parts(data, dataset))]


def readings(data: Data) -> list[tuple[Dataset, np.ndarray]]:
    """The data as a dataset, with its parts. Whole numbers in floats are read as classes and, second, as a quantity.

    Labels that no view of a recording shows, such as several for each node, are left out.
    """
    unmasked = copy.copy(data)
    for key in filter(part_named, data.keys()):
        del unmasked[key]
    dataset = from_pyg(unmasked, every_class=True)
    target = dataset.target
    found = [_with_target(dataset, None) if target and target.group else dataset]
    if target and not target.group and target.classes and isinstance(data.y, Tensor) and data.y.is_floating_point():
        y = data.y.detach().flatten().to("cpu", torch.float64).numpy()
        found += [_with_target(dataset, Target("y", y))] if len(y) == len(target.values) else []
    return [(each, _parts(data, each)) for each in found]


def scored(
    found: Sequence[tuple[Dataset, np.ndarray]], outputs: Sequence[np.ndarray], task: str | None
) -> tuple[Dataset, np.ndarray, Scorer]:
    """The first of the ``readings`` that the model's outputs and the task fit, with its scorer."""
    fitting = (each for each in found if Scorer(*each, outputs, None).task in ({task} - {None} or _SUPERVISED))
    dataset, parts = next(fitting, found[0])
    return dataset, parts, Scorer(dataset, parts, outputs, task)


def _rows(dataset: Dataset) -> int:
    return dataset.num_graphs if dataset.many else dataset.graph.num_nodes


def _with_target(dataset: Dataset, target: Target | None) -> Dataset:
    if dataset.many:
        return replace(dataset, graph_target=target)
    return replace(dataset, graph=replace(dataset.graph, target=target))


def _parts(data: Data, dataset: Dataset) -> np.ndarray:
    """The part of each node or graph, by the masks. With none, everything that has a label is trained on."""
    if dataset.target is None:
        return np.full(_rows(dataset), Part.TRAIN, dtype=np.int8)
    count, what = _rows(dataset), "graph" if dataset.many else "node"
    masks = {name: torch.as_tensor(data[name]).cpu().numpy() for name in sorted(filter(part_named, data.keys()))}
    splits = splits_of(masks, count, what)
    if splits is not None and len(splits) > 1:
        raise GraphError(
            f"The masks hold {len(splits)} splits. Keep the one that you train on, as in "
            "data.train_mask = data.train_mask[:, 0]."
        )
    return (np.int8(Part.TRAIN) if splits is None else splits[0]) * dataset.target.known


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
        self.metric = suited_metric(target) if target and self._settings.supervised else "accuracy"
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

    def cutoff(self, prediction: np.ndarray | None) -> np.ndarray | None:
        """The cutoff that is best on validation, or without that on training, if the metric leaves it open."""
        if prediction is None or self._target is None or not METRICS[self.metric].ranks:
            return None
        rows = self._parts == (Part.VALIDATION if Part.VALIDATION in self._parts else Part.TRAIN)
        return np.array([best_cutoff(self._target.values[rows], prediction[rows], rare_class(self._target))])

    def scores(self, snapshot: Snapshot, part: Part) -> dict[str, float]:
        """The metric, those beside it, and the loss. Empty where there is nothing to score."""
        rows, prediction = np.flatnonzero(self._parts == part), snapshot.output
        if prediction is None or self._target is None or not len(rows):
            return {}
        head = head_for(self._target)
        out = head.raw(torch.from_numpy(prediction[rows]).double())
        truth = torch.from_numpy(head.encode(self._target.values[rows]))
        judged = Predictions(self._target.values[rows], prediction[rows], rare_class(self._target), snapshot.cutoff)
        found = judged.scores(self.metric) | {"loss": head.loss(out, truth).item()}
        return {name: value for name, value in found.items() if value is not None}
