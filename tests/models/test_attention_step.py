import pytest
import torch

from gnnviz.models.ops import attention as module
from gnnviz.models.ops.attention import AdditiveScores, attention
from gnnviz.models.ops.dropout import dropout
from gnnviz.models.ops.edges import Edges
from gnnviz.models.ops.sparse import Pattern
from tests.models import dense
from tests.models.dense import SOURCES


@pytest.mark.parametrize("in_turns", [False, True])
@pytest.mark.parametrize(("heads", "width", "share", "size"), [(1, 7, 0, 1), (3, 8, 0.6, 1), (3, 8, 0, 40)])
def test_it_has_the_dense_output_and_gradients(heads, width, share, size, in_turns, monkeypatch):
    """At a ``size`` of 40, the exponential of a score overflows."""
    edges = Edges(Pattern.of(dense.adjacency(), torch.device("cpu")))
    monkeypatch.setattr(module, "_CROWDED", 0 if in_turns else 10**6)

    def ours(sources, targets, x):
        torch.manual_seed(1)
        return attention(edges, AdditiveScores(size * sources, size * targets, 0.2), x, share)

    def exact(sources, targets, x):
        torch.manual_seed(1)
        ones = torch.ones(heads, len(edges.source))
        kept = torch.stack([dropout(head, share) for head in ones]) if in_turns else dropout(ones, share)
        return dense.attention(edges, dense.additive(edges, size * sources, size * targets), kept.T, x)

    dense.assert_same(ours, exact, (SOURCES, heads), (SOURCES, heads), (SOURCES, heads, width))
