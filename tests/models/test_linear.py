import pytest
import torch

from gnnviz.models.ops.dense import linear


@pytest.mark.parametrize(("nodes", "width"), [(30, 3), (4096, 3), (9001, 3), (9001, 20)])
@pytest.mark.parametrize("terms", [[], ["bias"], ["states"], ["states", "bias"]])
def test_values_and_gradients_are_the_plain_ones(nodes, width, terms):
    shapes = [(nodes, 5), (5, width), *({"bias": (width,), "states": (nodes, width)}[term] for term in terms)]
    given = x, weight, *added = [torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in shapes]
    probe = torch.randn(width, nodes, dtype=torch.float64).T
    ours, plain = ((out, *torch.autograd.grad(out, given, probe)) for out in (linear(*given), x @ weight + sum(added)))
    torch.testing.assert_close(ours, plain)
