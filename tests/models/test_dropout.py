import pytest
import scipy.sparse as sp
import torch

from gnnviz.models.ops.dropout import dropout
from gnnviz.models.ops.sparse import SparseMatrix
from tests.models.test_layers import CPU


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
