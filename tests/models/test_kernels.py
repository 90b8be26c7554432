"""The Triton kernels against dense arithmetic in double precision: ``pytest -m gpu``.

With Triton installed and ``TRITON_INTERPRET=1``, they run on the CPU too, slowly.
"""

import os
from functools import partial

import pytest
import torch

from gnnviz.models.ops import fused
from gnnviz.models.ops.attention import AdditiveScores, attention
from gnnviz.models.ops.edges import Edges
from gnnviz.models.ops.sparse import Pattern, SparseMatrix
from gnnviz.recipes import MODELS, make_recipe
from gnnviz.tasks import make_task
from tests.models import dense as reference
from tests.models.dense import SOURCES, adjacency, spread
from tests.samples import sample

DEVICE = torch.device("cpu" if os.environ.get("TRITON_INTERPRET") else "cuda")
pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(DEVICE.type == "cuda" and not torch.cuda.is_available(), reason="there is no CUDA device"),
]
assert_same = partial(reference.assert_same, device=DEVICE)


@pytest.fixture(autouse=True)
def kernels(monkeypatch):
    pytest.importorskip("triton")
    from gnnviz.models.ops import kernels

    monkeypatch.setattr(fused, "kernels_for", lambda x: kernels)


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
        scores = reference.additive(edges, size * sources, size * targets)
        return reference.attention(edges, scores, kept.double() / (1 - share), x)

    assert_same(ours, dense, (SOURCES, heads), (SOURCES, heads), (SOURCES, heads, width))


@pytest.mark.parametrize("network", ["textbook", "modern"])
@pytest.mark.parametrize("model", MODELS)
def test_each_model_computes_the_same_with_them_as_without(model, network, monkeypatch):
    def found():
        torch.manual_seed(0)
        task = make_task(sample(), make_recipe(sample(), model, network=network, depth=2, width=4), DEVICE)
        out = task.shown.outputs(trained := task.networks[0].eval())
        return out, *torch.autograd.grad(out.square().mean(), list(trained.layers.parameters()))

    with_them = found()
    monkeypatch.setattr(fused, "kernels_for", lambda x: None)
    torch.testing.assert_close(with_them, found(), atol=1e-4, rtol=1e-3)
