"""Dropout, of states, of sparse features and of attention."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gnnviz.models.ops.sparse import SparseMatrix

# From this many on, they come from a generator of NumPy's, which torch seeds, and which is three times as fast.
_MANY_DRAWS = 2**16


def dropout(x: Any, share: float) -> Any:
    """Zero a random ``share`` of the entries and scale up the rest. Of a sparse matrix, only stored values are drawn for."""
    if share == 0:
        return x
    if isinstance(x, SparseMatrix):
        return SparseMatrix(x.pattern, dropout(x.values, share))
    if not x.is_cpu:
        return nn.functional.dropout(x, share)
    return x * _draws(x).ge_(_limit(share)).mul_(1 / (1 - share))


def dropped_entries(like: Tensor, share: float) -> Tensor:
    """On the CPU: 1 for each entry that ``dropout`` would zero, and 0 for the rest."""
    return _draws(like).lt_(_limit(share))


def _draws(like: Tensor) -> Tensor:
    """A signed 16-bit number for each entry. On the CPU the random numbers cost most, so each draw is cut into four."""
    if (count := -(-like.numel() // 4)) < _MANY_DRAWS:
        draws = torch.empty(count, dtype=torch.int64).random_(-(2**63), None)
    else:
        draws = torch.from_numpy(np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(count))
    return draws.view(torch.int16)[: like.numel()].view(like.shape).to(like.dtype)


def _limit(share: float) -> int:
    """That ``share`` of the draws is below it."""
    return round(share * 2**16) - 2**15
