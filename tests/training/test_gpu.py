"""Every model and task on CUDA against the CPU: ``pytest -m gpu``."""

import numpy as np
import pytest
import torch

import gnnviz
from gnnviz.exceptions import TrainingError
from gnnviz.models.ops import fused
from gnnviz.recipes import MODELS, make_recipe, sizes
from gnnviz.tasks import make_task
from gnnviz.tasks.targets import Classes
from gnnviz.training.learner import Learner
from tests.samples import TASK_VARIANTS, sample

pytestmark = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")]

VARIANTS = [
    *((name, {}) for name in MODELS),
    ("gat", {"scoring": "gatv2"}),
    ("sage", {"aggregator": "max-pool"}),
    ("sage", {"aggregator": "lstm"}),
]
CASES = [
    (model, more, task) for model, more in VARIANTS for task in TASK_VARIANTS if (model, task) != ("spectral", "graph")
]


@pytest.fixture(params=["triton", "torch"])
def either_kernels(request, monkeypatch):
    """Windows has no Triton."""
    if request.param == "torch":
        monkeypatch.setattr(fused, "kernels_for", lambda x: None)
    elif not fused.load()[0]:
        pytest.skip(fused.load()[1])


def whole(model):
    return {"samples": 0, "batch_size": 0} if model == "sage" else {}


@pytest.mark.parametrize(("model", "more", "task"), CASES)
def test_outputs_and_gradients_equal_the_cpus(model, more, task, either_kernels):
    recipe, found = make_recipe(sample(task), model, **TASK_VARIANTS[task], **more), []
    for device in ("cpu", "cuda"):
        torch.manual_seed(0)
        made = make_task(sample(task), recipe, torch.device(device))
        network = made.networks[0].eval()
        out = made.shown.outputs(network)
        gradients = torch.autograd.grad(out.square().mean(), list(network.layers.parameters()))
        found.append([value.cpu() for value in (out, *gradients)])
    torch.testing.assert_close(*found, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize(("model", "more", "task"), CASES)
def test_a_whole_run(model, more, task):
    run = gnnviz.train(sample(task), model, epochs=10, **TASK_VARIANTS[task], **more)
    assert (run.status.state, run.status.device) == ("finished", "cuda") and "GB" in run.status.device_name
    assert np.isfinite(run.test) and len(gnnviz.predict(run, sample(task))) and not run.status.device_note


@pytest.mark.parametrize(("model", "more", "task"), CASES)
def test_captured_epochs_train_as_eager_ones_do(model, more, task, either_kernels):
    recipe, losses = make_recipe(sample(task), model, **TASK_VARIANTS[task], **more, **whole(model)), []
    for capturing in (True, False):
        torch.manual_seed(0)
        learner = Learner(make_task(sample(task), recipe, torch.device("cuda")), 0)
        for epoch in range(1, 7):
            learner.epoch(epoch if capturing else 1)
        assert (learner.captured, learner.note) == (capturing, "")
        losses.append(learner.figures["loss"])
    assert losses[0] == pytest.approx(losses[1], rel=2e-3)


@pytest.mark.parametrize(("model", "more"), VARIANTS)
def test_a_large_graph_trains_whole_if_it_fits_and_learns_in_mini_batches_too(model, more, either_kernels, monkeypatch):
    monkeypatch.setattr(sizes, "LARGE", 50)
    monkeypatch.setattr(sizes, "PIECE", 150)
    runs = [gnnviz.train(sample(), model, epochs=30, patience=0, **more, **how) for how in ({}, {"batch_size": 16})]
    assert [(run.recipe.model.batch_size, run.status.device) for run in runs] == [(0, "cuda"), (16, "cuda")]
    assert all(run.history[-1]["train_score"] > 0.8 and run.snapshot().trimmed for run in runs)


@pytest.mark.parametrize("task", ["regression", "link", "infomax", "walk", "graph"])
def test_each_task_in_mini_batches(task, monkeypatch):
    monkeypatch.setattr(sizes, "LARGE", 50)
    batches = {"graphs_per_step": 4} if task == "graph" else {"batch_size": 32}
    run = gnnviz.train(sample(task), "gcn", epochs=20, patience=0, **TASK_VARIANTS[task], **batches)
    assert run.status.device == "cuda" and run.history[-1]["loss"] < run.history[0]["loss"]


def test_a_run_goes_on_when_its_epoch_cannot_be_captured(monkeypatch):
    expected, score = gnnviz.train(sample(), epochs=10).history, Classes.score
    with monkeypatch.context() as patch:
        patch.setattr(Classes, "score", lambda *given: score(*given) + 0 * score(*given).item())
        run = gnnviz.train(sample(), epochs=10)
    assert run.status.state == "finished" and "capturing one as a CUDA graph failed" in run.status.device_note
    assert [row["loss"] for row in run.history] == pytest.approx([row["loss"] for row in expected], rel=1e-3)
    assert not gnnviz.train(sample(), epochs=10).status.device_note


def test_a_lack_of_memory_is_put_into_words():
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(1e-5)
    try:
        with pytest.raises(TrainingError, match="The GPU ran out of memory"):
            gnnviz.train("communities:nodes=20000", width=2048, epochs=2)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
