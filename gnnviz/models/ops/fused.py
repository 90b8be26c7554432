"""Whether the Triton kernels in ``kernels`` can run here. They need CUDA, Triton and a C compiler, so Linux in practice.

Everything that they do is also written in torch's own operations, which any device runs.
"""

from __future__ import annotations

from functools import cache
from types import ModuleType

import torch
from torch import Tensor


@cache
def load() -> tuple[ModuleType | None, str]:
    """The kernels, once one has given a right answer, or else why there are none."""
    try:
        from gnnviz.models.ops import kernels

        offsets, columns = (torch.tensor(a, dtype=torch.int32, device="cuda") for a in ([0, 2], [0, 1]))
        if kernels.product(offsets, columns, None, torch.ones(2, 1, 1, device="cuda")).item() != 2:
            return None, "a test of them gave a wrong sum"
    except Exception as error:  # Triton's compiler and driver fail in many ways
        return None, f"{type(error).__name__}: {error}".splitlines()[0]
    return kernels, ""


def kernels_for(x: Tensor) -> ModuleType | None:
    return load()[0] if x.is_cuda else None


def kernels_by_head(x: Tensor) -> ModuleType | None:
    """The kernels, if they can work on these states, which are (nodes, heads, channels)."""
    kernels = kernels_for(x)
    return kernels if kernels and x.shape[2] <= kernels.WIDEST else None
