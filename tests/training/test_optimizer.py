import copy
import subprocess
import sys
from functools import partial

import pytest
import torch

from gnnviz.models.network import Network
from gnnviz.recipes import MODELS
from gnnviz.recipes.recipe import Training
from gnnviz.training.optimizer import Optimizer

THEIRS = {"adam": torch.optim.Adam, "adamw": torch.optim.AdamW, "sgd": partial(torch.optim.SGD, momentum=0.9)}


@pytest.mark.parametrize("decayed", ["all", "first-layer"])
@pytest.mark.parametrize("kind", THEIRS)
def test_steps_equal_those_of_torchs_classes(kind, decayed):
    def loss(network):  # leaves the last layer out
        return sum((weights - 1).pow(4).sum() for weights in network.layers[:2].parameters()) / 10

    ours = Network(MODELS["mlp"](depth=3, width=4), 3, 2)
    theirs = copy.deepcopy(ours)
    optimizer = Optimizer(ours, Training(optimizer=kind, weight_decay=0.3, decayed=decayed))
    decays = [0.3, *[0.3 * (decayed == "all")] * 2]
    groups = [{"params": layer.parameters(), "weight_decay": d} for layer, d in zip(theirs.layers, decays, strict=True)]
    reference = THEIRS[kind](groups, lr=0.01)
    for _ in range(5):
        optimizer.step(loss(ours))
        reference.zero_grad()
        loss(theirs).backward()
        reference.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


def test_training_imports_neither_the_compiler_nor_the_interface():
    code = "import sys, gnnviz; gnnviz.train('karate', epochs=2, device='cpu'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "torch" in loaded and not {"torch._dynamo", "torch_geometric", "streamlit", "plotly"} & set(loaded)
