"""Neighbour sampling as in GraphSAGE, straight from the CSR arrays on the training device.

Nothing leaves the device but the sizes of what was drawn, which the host needs to allocate it.
"""

from __future__ import annotations

import torch
from torch import Tensor

from gnnviz.models.ops.sparse import Pattern, SparseMatrix, spans


def sample_rows(
    matrix: SparseMatrix, targets: Tensor, fanout: int, rng: torch.Generator | None = None
) -> tuple[SparseMatrix, Tensor]:
    """A sample of each target's row, and which entries of the matrix it holds.

    Row ``i`` holds at most ``fanout`` neighbours of ``targets[i]``, drawn without replacement; 0 takes them all.
    Weights are scaled up by the share left out, so that a sum over the sample estimates the sum over all.
    """
    whole = matrix.pattern
    starts = whole.offsets.index_select(0, targets)
    degrees = whole.offsets[1:].index_select(0, targets) - starts
    counts = degrees.clamp(max=fanout) if fanout else degrees
    picked, offsets = spans(starts, counts)
    if fanout and len(crowded := (degrees > fanout).nonzero()[:, 0]):
        slots = offsets[crowded] + torch.arange(fanout, device=targets.device)[:, None]
        picked[slots] = starts[crowded] + _distinct_below(degrees[crowded], fanout, rng)
    pattern = Pattern(offsets, whole.columns.index_select(0, picked), (len(targets), whole.shape[1]))
    weights = matrix.values.index_select(0, picked)
    return SparseMatrix(
        pattern, weights * (degrees / counts).index_select(0, pattern.rows()) if fanout else weights
    ), picked


def _distinct_below(limits: Tensor, count: int, rng: torch.Generator | None) -> Tensor:
    """(count, limits) of distinct numbers below each limit, by Floyd's method, whose cost ignores how large a hub is."""
    tops = limits - count + torch.arange(count, dtype=torch.int32, device=limits.device)[:, None]
    drawn = (torch.randint(2**62, tops.shape, generator=rng, device=limits.device) % (tops + 1)).int()
    for step, (row, top) in enumerate(zip(drawn[1:], tops[1:], strict=True), 1):
        torch.where((drawn[:step] == row).any(0), top, row, out=row)
    return drawn
