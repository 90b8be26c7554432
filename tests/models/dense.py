"""The operators' work in dense arithmetic and double precision, to check them against."""

import numpy as np
import scipy.sparse as sp
import torch

TARGETS, SOURCES = 37, 90


def adjacency():
    """With a hub, a target that hears nothing, and a source that says nothing."""
    joined = np.random.default_rng(0).random((TARGETS, SOURCES)) < 0.1
    joined[3], joined[5], joined[:, 7] = True, False, False
    return sp.csr_array(joined * np.random.default_rng(1).uniform(0.5, 2, joined.shape))


def assert_same(ours, dense, *shapes, device="cpu"):
    torch.manual_seed(0)
    inputs = [torch.randn(shape, device=device, requires_grad=True) for shape in shapes]
    exact = [value.detach().double().requires_grad_() for value in inputs]
    found, wanted = ours(*inputs), dense(*exact)
    probe = torch.randn_like(wanted)
    gradients = torch.autograd.grad(found, inputs, probe.float()), torch.autograd.grad(wanted, exact, probe)
    torch.testing.assert_close((found, gradients[0]), (wanted, gradients[1]), atol=2e-4, rtol=2e-4, check_dtype=False)


def spread(edges, values, empty=0.0):
    """(edges, heads) → (targets, sources, heads)"""
    blank = values.new_full((TARGETS, SOURCES, values.shape[1]), empty)
    return blank.index_put((edges.target.long(), edges.source.long()), values)


def attention(edges, scores, kept, x):
    """From each edge's score, and the factor that dropout puts on its weight."""
    return torch.einsum("vuj,ujc->jvc", spread(edges, scores, -1e9).softmax(1) * spread(edges, kept.double()), x)


def additive(edges, sources, targets):
    return torch.nn.functional.leaky_relu(sources[edges.source] + targets[edges.target], 0.2)
