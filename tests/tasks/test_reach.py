import pytest
import torch

import gnnviz
from gnnviz.recipes import MODELS, make_recipe
from gnnviz.tasks import make_task, reach
from gnnviz.tasks.reach import Reach

LOCAL = [name for name, settings in MODELS.items() if settings.reach == "neighbours"]
NODES = torch.tensor([7, 2, 150])


@pytest.fixture(autouse=True)
def on_any_graph(monkeypatch):
    monkeypatch.setattr(reach, "_FEWEST_MESSAGES", 0)


def prepared(model, nodes=NODES, **settings):
    dataset = gnnviz.load("communities:nodes=200,degree=3")
    whole = {"samples": 0, "batch_size": 0} if model in LOCAL else {}
    recipe = make_recipe(dataset, model, **{"depth": 2, **whole, **settings})
    task = make_task(dataset, recipe, torch.device("cpu"))
    return Reach(task.shown, nodes, recipe.model), task.shown, task.networks[0].eval()


@pytest.mark.parametrize("settings", [{"norm": "none"}, {"network": "modern", "norm": "layer", "jumping": "concat"}])
@pytest.mark.parametrize("model", LOCAL)
def test_outputs_and_gradients_are_those_of_the_whole_graph(model, settings):
    cut, visible, network = prepared(model, **settings)
    assert cut.part is not None and cut.part[0].shape[0] < 100

    def with_gradients(out):
        return out, torch.autograd.grad(out.sin().sum(), list(network.parameters()), materialize_grads=True)

    torch.testing.assert_close(with_gradients(cut.outputs(network)), with_gradients(visible.outputs(network, NODES)))


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("gcn", {"network": "modern", "norm": "batch"}),
        ("sage", {"samples": 2}),
        ("cheb", {}),
        ("gcn", {"nodes": torch.arange(150), "norm": "none"}),
    ],
)
def test_the_whole_graph_is_used_where_a_part_would_differ_or_save_little(model, settings):
    assert prepared(model, **settings)[0].part is None
