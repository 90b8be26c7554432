import weakref

import pytest
import scipy.sparse as sp
import torch

from gnnviz.models.ops.sparse import SparseMatrix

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


def test_work_on_features_is_kept_while_they_live_and_never_with_a_gradient():
    matrix, x = SparseMatrix.of(sp.eye_array(3, format="csr"), CPU), torch.ones(3, 2)

    def work(matrix, x, steps):
        return steps * (matrix @ x)

    found = weakref.ref(matrix.kept(work, x, 2))
    assert matrix.kept(work, x, 2) is found()
    assert (matrix.kept(work, x, 3).sum(), matrix.kept(work, 2 * x, 2).sum()) == (18, 24)
    assert torch.autograd.grad(matrix.kept(work, x.requires_grad_(), 2).sum(), x)[0].sum() == 12
    del x
    assert found() is None
