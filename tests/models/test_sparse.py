import pytest
import scipy.sparse as sp
import torch

from gnnviz.models.ops.sparse import SparseMatrix, dropout

CPU = torch.device("cpu")


@pytest.mark.parametrize("density", [0, 0.3])
def test_product_has_the_dense_gradients_for_both_sides(density):
    stored = sp.random_array((6, 9), density=density, format="csr", rng=0)
    matrix, x = SparseMatrix.of(stored, CPU), torch.randn(9, 4, requires_grad=True)
    dense = torch.tensor(stored.toarray(), dtype=torch.float32, requires_grad=True)
    matrix.values.requires_grad_()
    probe = torch.randn(6, 4)
    values, right = torch.autograd.grad(matrix @ x, [matrix.values, x], probe)
    expected = torch.autograd.grad(dense @ x, [dense, x], probe)
    torch.testing.assert_close(values, expected[0][dense != 0])
    torch.testing.assert_close(right, expected[1])


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_dropout_drops_its_share_independently_and_keeps_the_mean(share):
    torch.manual_seed(0)
    dropped = dropout(torch.ones(100_001, 4), share)
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([share] * 4, abs=0.006)
    assert dropped.mean().item() == pytest.approx(1, abs=0.02)
    assert (torch.corrcoef(dropped.T) - torch.eye(4)).abs().max() < 0.02


def test_sparse_dropout_keeps_the_pattern():
    matrix = SparseMatrix.of(sp.eye_array(1000, format="csr"), CPU)
    dropped = dropout(matrix, 0.5)
    assert dropped.pattern is matrix.pattern
    assert set(dropped.values.tolist()) == {0, 2}
