import numpy as np
import pytest
import scipy.sparse as sp
import torch

from gnnviz.models.ops import attention as module
from gnnviz.models.ops.attention import AdditiveScores, attention
from gnnviz.models.ops.dropout import dropout
from gnnviz.models.ops.edges import Edges
from gnnviz.models.ops.sparse import Pattern
from tests.models import dense
from tests.models.dense import SOURCES


@pytest.mark.parametrize("shortcuts", [False, True])
@pytest.mark.parametrize("in_turns", [False, True])
@pytest.mark.parametrize(("heads", "width", "share", "size"), [(1, 7, 0, 1), (3, 8, 0.6, 1), (3, 8, 0, 40)])
def test_it_has_the_dense_output_and_gradients(heads, width, share, size, in_turns, shortcuts, monkeypatch):
    """At a ``size`` of 40, the exponential of a score overflows."""
    edges = Edges(Pattern.of(dense.adjacency(), torch.device("cpu")))
    monkeypatch.setattr(module, "_CROWDED", 0 if in_turns else 10**6)
    monkeypatch.setattr(module, "_WORTH_LOOKING", 0 if shortcuts else 10**6)

    def ours(sources, targets, x):
        torch.manual_seed(1)
        return attention(edges, AdditiveScores(size * sources, size * targets, 0.2), x, share)

    def exact(sources, targets, x):
        torch.manual_seed(1)
        ones = torch.ones(heads, len(edges.source))
        kept = torch.stack([dropout(head, share) for head in ones]) if in_turns else dropout(ones, share)
        return dense.attention(edges, dense.additive(edges, size * sources, size * targets), kept.T, x)

    dense.assert_same(ours, exact, (SOURCES, heads), (SOURCES, heads), (SOURCES, heads, width))


@pytest.mark.parametrize("level", [-1000, -149, 0, 29, 1000])
def test_scores_that_are_all_very_low_or_very_high_still_give_the_mean(level, monkeypatch):
    monkeypatch.setattr(module, "_WORTH_LOOKING", 0)
    edges = Edges(Pattern.of(sp.csr_array(np.ones((40, 40))), torch.device("cpu")))
    terms, x = torch.full((40, 2), level / 2), torch.randn(40, 2, 3, requires_grad=True)
    out = attention(edges, AdditiveScores(terms, terms, 0.2), x, 0)
    torch.testing.assert_close(out, x.mean(0)[:, None].expand(2, 40, 3))
    torch.testing.assert_close(torch.autograd.grad(1e-12 * out.sum(), x)[0] * 1e12, torch.ones_like(x))


@pytest.mark.parametrize("lengths", [[20, 31, 17], [0, 60, 0], [1, 2, 3]], ids=["long", "some empty", "short"])
def test_values_are_repeated_and_summed_along_rows(lengths):
    filled = torch.arange(60) < torch.tensor(lengths)[:, None]
    pattern, values = Pattern.of(sp.csr_array(filled.numpy()), torch.device("cpu")), torch.randn(3, 60)
    torch.testing.assert_close(pattern.row_sums(values[filled]), (values * filled).sum(1))
    assert pattern.along_rows(values[:, 0]).equal(values[:, :1].expand(3, 60)[filled])
