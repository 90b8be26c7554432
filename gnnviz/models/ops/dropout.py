"""Dropout, of states, of sparse features and of attention."""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gnnviz.models.ops.sparse import SparseMatrix

# Far below any state of a network that hasn't diverged, while its square is still a finite number.
_FAR_BELOW = -1e15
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


def dropped_after(activation: nn.Module, x: Tensor, share: float, *, in_place: bool = False) -> tuple[Tensor, float]:
    """Two factors whose product is ``dropout(activation(x), share)``, so that the number can go into smaller weights.

    Far below 0, ReLU and GELU are 0 and flat. An entry that is pushed there is dropped, with no mask to keep or apply.
    """
    kind: type = type(activation)
    if share and x.is_cpu and _vanishes(kind):
        push, dropped = x.add_ if in_place else x.add, _draws(x).lt_(_limit(share))
        return activation(push(dropped, alpha=_FAR_BELOW)), 1 / (1 - share)
    return dropout(activation(x), share), 1


@cache
@torch.enable_grad()
def _vanishes(activation: type) -> bool:
    """Whether it and its slope are exactly 0 far below. That is tried, since each processor approximates GELU its own way."""
    x = torch.full((67,), _FAR_BELOW, requires_grad=True)  # both whole vectors and a remainder
    out = activation()(x)
    return not (out.any() or torch.autograd.grad(out.sum(), x)[0].any())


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
