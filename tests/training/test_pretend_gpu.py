"""Whole runs on a device that is not the CPU, which take a GPU's paths through the code and mustn't mix tensors."""

import numpy as np
import pytest
import torch

import gnnviz
from gnnviz.recipes import MODELS, sizes
from gnnviz.training import loop
from tests.samples import TASK_VARIANTS, sample
from tests.training.pretend_gpu import DEVICE, pretending


def test_it_is_as_strict_as_a_gpu():
    with pretending():
        x = torch.as_tensor(np.arange(3.0), device=DEVICE)
        assert (x[torch.tensor([2, 1])] * torch.tensor(2)).cpu().numpy().tolist() == [4, 2]
        with pytest.raises(RuntimeError, match="two devices"):
            x + torch.ones(3)
        with pytest.raises(RuntimeError, match="subclass"):
            x.numpy()


def assert_trains_as_on_the_cpu(monkeypatch, dataset, model, **settings):
    """Without dropout, which is drawn another way there."""
    settings |= {"epochs": 2, "dropout": 0} | ({"attention_dropout": 0} if model in ("gat", "transformer") else {})
    expected = gnnviz.train(dataset, model, device="cpu", **settings)
    monkeypatch.setattr(loop, "place", lambda *given: (DEVICE, ""))
    train = loop._train
    monkeypatch.setattr(loop, "_train", pretending()(train))
    run = gnnviz.train(dataset, model, **settings)
    assert (run.status.state, run.status.device) == ("finished", DEVICE.type)
    assert [row["loss"] for row in run.history] == pytest.approx([row["loss"] for row in expected.history], rel=1e-3)
    np.testing.assert_allclose(
        run.snapshot().layers[0]["embedding"], expected.snapshot().layers[0]["embedding"], atol=0.05
    )


@pytest.mark.parametrize("model", MODELS)
def test_each_model(model, monkeypatch):
    assert_trains_as_on_the_cpu(monkeypatch, sample(), model, depth=2)


@pytest.mark.parametrize("task", TASK_VARIANTS)
def test_each_task_in_mini_batches_of_a_large_graph(task, monkeypatch):
    monkeypatch.setattr(sizes, "LARGE", 50)
    batches = {"graphs_per_step": 8} if task == "graph" else {"batch_size": 64 if task != "node" else 16, "samples": 3}
    assert_trains_as_on_the_cpu(monkeypatch, sample(task), "gcn", depth=2, **TASK_VARIANTS[task], **batches)
