import pytest
import torch

from gnnviz.models.ops.dense import linear

# Each as it is computed and as it is defined, from states, weights and a bias.
FORMS = {
    "product": (lambda x, w, b: linear(x, w), lambda x, w, b: x @ w),
    "with a bias": (lambda x, w, b: linear(x, w, b), lambda x, w, b: x @ w + b),
}


@pytest.mark.parametrize(("nodes", "width"), [(30, 3), (4096, 3), (4099, 3), (9001, 3), (17_001, 20)])
@pytest.mark.parametrize("form", FORMS)
def test_values_and_gradients_are_the_plain_ones(nodes, width, form):
    shapes = (nodes, 5), (5, width), (width,)
    given = [torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in shapes]
    probe = torch.randn(width, nodes, dtype=torch.float64).T
    outputs = [work(*given) for work in FORMS[form]]
    torch.testing.assert_close(*((out, *torch.autograd.grad(out, given, probe, allow_unused=True)) for out in outputs))
