import pytest
import scipy.sparse as sp
import torch
from torch import nn

from gnnviz.models import network
from gnnviz.models.ops.dropout import dropout, dropped_after
from gnnviz.models.ops.sparse import SparseMatrix
from gnnviz.recipes import MODELS
from tests.models.test_layers import CPU, NODES, random_adjacency, structure


@pytest.mark.parametrize("rows", [60_001, 100_001], ids=["by torch", "by numpy"])
@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_dropout_drops_its_share_independently_and_keeps_the_mean(share, rows):
    torch.manual_seed(0)
    dropped = dropout(torch.ones(rows, 4), share)
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([share] * 4, abs=0.006)
    assert dropped.mean().item() == pytest.approx(1, abs=0.02)
    assert (torch.corrcoef(dropped.T) - torch.eye(4)).abs().max() < 0.02


def test_sparse_dropout_keeps_the_pattern():
    matrix = SparseMatrix.of(sp.eye_array(1000, format="csr"), CPU)
    dropped = dropout(matrix, 0.5)
    assert dropped.pattern is matrix.pattern
    assert set(dropped.values.tolist()) == {0, 2}


def test_many_draws_follow_torchs_seed():
    def twice(seed):
        torch.manual_seed(seed)
        return torch.stack([dropout(torch.ones(300_000), 0.5) for _ in range(2)])

    assert twice(0).equal(twice(0)) and not twice(0).equal(twice(1)) and not torch.equal(*twice(0))


class RoughGelu(nn.Module):
    """As where erf stops just short of −1."""

    def forward(self, x):
        return x * (1 + torch.erf(x / 2**0.5).clamp(min=-0.9999999)) / 2


@pytest.mark.parametrize("activation", [nn.ReLU(), nn.GELU(), nn.ELU(), nn.PReLU(), nn.Identity(), RoughGelu()])
def test_dropping_before_an_activation_is_dropping_after_it(activation):
    x = (torch.randn(500, 40) * torch.logspace(-3, 6, 40)).masked_fill(torch.rand(500, 40) < 0.1, 0).requires_grad_()

    def found(work):
        torch.manual_seed(0)
        return (out := work()), *torch.autograd.grad(out.sum(), x)

    ours = found(lambda: torch.mul(*dropped_after(activation, x, 0.3)))
    torch.testing.assert_close(ours, found(lambda: dropout(activation(x), 0.3)))


@pytest.mark.parametrize("skip", [True, False])
@pytest.mark.parametrize(("model", "feed_forward"), [("gcn", True), ("gcn", False), ("sage", True)])
def test_a_modern_network_drops_and_scales_as_plain_dropout_does(model, feed_forward, skip, monkeypatch):
    settings = MODELS[model](network="modern", skip=skip, feed_forward=feed_forward, width=6, activation="gelu")
    trained, x, graph = network.Network(settings, 7, 3), torch.randn(NODES, 7), structure(random_adjacency())

    def found():
        torch.manual_seed(0)
        return (out := trained(x, graph)), *torch.autograd.grad(out.square().sum(), list(trained.parameters()))

    ours = found()
    monkeypatch.setattr(network, "dropped_after", lambda activation, h, share, **_: (dropout(activation(h), share), 1))
    torch.testing.assert_close(ours, found(), atol=1e-4, rtol=1e-4)
    assert not torch.allclose(ours[0], trained.eval()(x, graph))
