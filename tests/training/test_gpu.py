"""Every model and task on CUDA against the CPU: ``pytest -m gpu``."""

import numpy as np
import pytest
import torch

import gnnviz
from gnnviz.recipes import MODELS, make_recipe
from gnnviz.tasks import make_task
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


@pytest.mark.parametrize(("model", "more", "task"), CASES)
def test_outputs_and_gradients_equal_the_cpus(model, more, task):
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
    assert np.isfinite(run.test) and len(gnnviz.predict(run, sample(task)))


@pytest.mark.parametrize("task", ["node", "regression", "link"])
@pytest.mark.parametrize("model", MODELS)
def test_an_epoch_never_waits_for_the_gpu(model, task):
    settings = TASK_VARIANTS[task] | ({"samples": 0, "batch_size": 0} if model == "sage" else {})
    learner = Learner(make_task(sample(task), make_recipe(sample(task), model, **settings), torch.device("cuda")), 0)
    learner.step()
    torch.cuda.set_sync_debug_mode("error")
    try:
        assert learner.step()["loss"].is_cuda
    finally:
        torch.cuda.set_sync_debug_mode("default")
