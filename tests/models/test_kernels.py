"""The Triton kernels against dense arithmetic in double precision: ``pytest -m gpu``.

With Triton installed and ``TRITON_INTERPRET=1``, they run on the CPU too, slowly.
"""

import os

import numpy as np
import pytest
import scipy.sparse as sp
import torch

from gnnviz.models.ops import fused
from gnnviz.models.ops.edges import AdditiveScores, Edges, attention
from gnnviz.models.ops.sparse import Pattern, SparseMatrix

DEVICE = torch.device("cpu" if os.environ.get("TRITON_INTERPRET") else "cuda")
pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(DEVICE.type == "cuda" and not torch.cuda.is_available(), reason="there is no CUDA device"),
]
TARGETS, SOURCES = 37, 90


@pytest.fixture(autouse=True)
def kernels(monkeypatch):
    pytest.importorskip("triton")
    from gnnviz.models.ops import kernels

    monkeypatch.setattr(fused, "kernels_for", lambda x: kernels)


def adjacency():
    """With a hub, a target that hears nothing, and a source that says nothing."""
    joined = np.random.default_rng(0).random((TARGETS, SOURCES)) < 0.1
    joined[3], joined[5], joined[:, 7] = True, False, False
    return sp.csr_array(joined * np.random.default_rng(1).uniform(0.5, 2, joined.shape))


def assert_same(ours, dense, *shapes):
    torch.manual_seed(0)
    inputs = [torch.randn(shape, device=DEVICE, requires_grad=True) for shape in shapes]
    exact = [value.detach().double().requires_grad_() for value in inputs]
    found, wanted = ours(*inputs), dense(*exact)
    probe = torch.randn_like(wanted)
    gradients = torch.autograd.grad(found, inputs, probe.float()), torch.autograd.grad(wanted, exact, probe)
    torch.testing.assert_close((found, gradients[0]), (wanted, gradients[1]), atol=2e-4, rtol=2e-4, check_dtype=False)


def spread(edges, values, empty=0.0):
    """(edges, heads) → (targets, sources, heads)"""
    blank = values.new_full((TARGETS, SOURCES, values.shape[1]), empty)
    return blank.index_put((edges.target.long(), edges.source.long()), values)


@pytest.mark.parametrize("width", [1, 7, 200])
def test_product(width):
    matrix, dense = SparseMatrix.of(adjacency(), DEVICE), torch.tensor(adjacency().toarray(), device=DEVICE)
    assert_same(lambda x: matrix @ x, lambda x: dense @ x, (SOURCES, width))


@pytest.mark.parametrize(("heads", "width"), [(1, 7), (3, 20)])
def test_mix(heads, width):
    edges = Edges(Pattern.of(adjacency(), DEVICE))
    shapes = (len(edges.source), heads), (SOURCES, heads, width)
    assert_same(edges.mix, lambda weights, x: torch.einsum("vuj,ujc->jvc", spread(edges, weights), x), *shapes)


@pytest.mark.parametrize(("heads", "width", "share", "size"), [(1, 7, 0, 1), (3, 8, 0.6, 1), (3, 8, 0, 40)])
def test_attention(heads, width, share, size):
    """At a ``size`` of 40, the exponential of a score overflows."""
    edges = Edges(Pattern.of(adjacency(), DEVICE))

    def ours(sources, targets, x):
        torch.manual_seed(1)
        return attention(edges, AdditiveScores(size * sources, size * targets, 0.2), x, share)

    def dense(sources, targets, x):
        torch.manual_seed(1)
        kept = torch.empty(len(edges.source), heads, dtype=torch.uint8, device=DEVICE).bernoulli_(1 - share)
        scores = torch.nn.functional.leaky_relu(size * (sources[edges.source] + targets[edges.target]), 0.2)
        weights = spread(edges, scores, -1e9).softmax(1) * spread(edges, kept.double()) / (1 - share)
        return torch.einsum("vuj,ujc->jvc", weights, x)

    assert_same(ours, dense, (SOURCES, heads), (SOURCES, heads), (SOURCES, heads, width))
