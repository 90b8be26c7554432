"""An epoch stays on its device. On a GPU each of these calls would be a copy to or from the host, and a wait."""

from collections import Counter

import numpy as np
import pytest
import torch

from gnnviz.recipes import MODELS, make_recipe, sizes
from gnnviz.recipes.models import OneHopSettings
from gnnviz.tasks import make_task
from gnnviz.training.learner import Learner
from tests.samples import TASK_VARIANTS, sample

COPIES = {"item", "tolist", "numpy", "cpu", "__array__", "__bool__", "__int__", "__float__", "__index__"}
UPLOADS = {"tensor", "as_tensor", "asarray", "new_tensor"}
CASES = [(model, task) for model in MODELS for task in TASK_VARIANTS if (model, task) != ("spectral", "graph")]


class Transfers(torch.overrides.TorchFunctionMode):
    """Counts ``copies`` of data, and ``sizes``: results whose shape has to be read from the device."""

    def __init__(self):
        super().__init__()
        self.copies, self.sizes = Counter(), 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = function.__name__, kwargs or {}
        if name in COPIES | UPLOADS or any(isinstance(value, np.ndarray) for value in args):
            self.copies[name] += 1
        masked = name == "__getitem__" and getattr(args[1], "dtype", None) == torch.bool
        repeated = name == "repeat_interleave" and kwargs.get("output_size") is None and torch.is_tensor(args[-1])
        self.sizes += masked or repeated or name in ("nonzero", "unique", "masked_select", "bincount")
        return function(*args, **kwargs)


def second_epoch(model, task, monkeypatch, **settings):
    dataset = sample(task)
    recipe = make_recipe(dataset, model, **TASK_VARIANTS[task], **settings)
    learner = Learner(make_task(dataset, recipe, torch.device("cpu")), 0)
    learner.epoch(1)  # builds the operators
    monkeypatch.setattr(torch, "from_numpy", None)  # which no mode sees
    with Transfers() as counted:
        learner.epoch(2)
    return learner.task, counted


@pytest.mark.parametrize(("model", "task"), CASES)
def test_a_full_batch_epoch_reads_only_its_figures(model, task, monkeypatch):
    whole = {"samples": 0, "batch_size": 0} if model == "sage" else {}
    made, counted = second_epoch(model, task, monkeypatch, **whole)
    assert (counted.copies, counted.sizes, made.fixed_shapes) == ({"tolist": 1}, 0, True)


@pytest.mark.parametrize(("model", "task"), CASES)
def test_mini_batches_are_made_on_the_device(model, task, monkeypatch):
    monkeypatch.setattr(sizes, "LARGE", 50)
    batches = {"graphs_per_step": 4} if task == "graph" else {"batch_size": 16}
    sampled = {"samples": 3} if issubclass(MODELS[model], OneHopSettings) else {}
    made, counted = second_epoch(model, task, monkeypatch, **batches, **sampled)
    assert (counted.copies, made.fixed_shapes) == ({"tolist": 1}, False)


@pytest.mark.parametrize(
    ("task", "metric"), [("node", "balanced_accuracy"), ("node", "f1"), ("link", "ap"), ("regression", "rmse")]
)
def test_no_metric_leaves_the_device(task, metric, monkeypatch):
    counted = second_epoch("gcn", task, monkeypatch, metric=metric)[1]
    assert (counted.copies, counted.sizes) == ({"tolist": 1}, 0)
