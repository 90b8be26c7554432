"""Sparse-times-dense products with gradients: the one operation in which every model spends its time.

A matrix is held as CSR beside its transpose, so that the backward pass is another row-wise product and nothing of size
edges × channels is ever built. The kernel is ``embedding_bag``, which is a CSR product under another name, and on the
CPU up to twice as fast as ``torch.sparse.mm``.
"""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gnnviz.models.pulse import pulse

warnings.filterwarnings("ignore", "Sparse (CSR tensor support is in beta|invariant checks are implicitly disabled)")


@dataclass(frozen=True, eq=False)
class Pattern:
    """Where a sparse matrix has entries, row by row."""

    offsets: Tensor  # (rows + 1,)
    columns: Tensor  # (entries,)
    shape: tuple[int, int]

    @classmethod
    def of(cls, matrix: Any, device: torch.device) -> Pattern:
        offsets, columns = (
            torch.as_tensor(a, dtype=torch.int32, device=device) for a in (matrix.indptr, matrix.indices)
        )
        return cls(offsets, columns, matrix.shape)

    @cached_property
    def transposed(self) -> tuple[Pattern, Tensor]:
        """The transpose's pattern, and for each of its entries the index of the same entry here."""
        order = np.arange(len(self.columns), dtype=np.int32)
        flipped = sp.csr_array(
            (order, self.columns.cpu().numpy(), self.offsets.cpu().numpy()), shape=self.shape
        ).T.tocsr()
        return Pattern.of(flipped, self.columns.device), torch.as_tensor(flipped.data, device=self.columns.device)

    def product(self, values: Tensor | None, dense: Tensor) -> Tensor:
        """Without ``values``, every entry is 1."""
        pulse()
        if len(self.columns) == 0:
            return dense.new_zeros(self.shape[0], dense.shape[1])
        # Detached inputs select the kernel that keeps nothing for a backward pass of its own.
        weights = None if values is None else values.detach()
        return torch.embedding_bag(
            dense.detach().contiguous(), self.columns, self.offsets, False, 0, False, weights, True
        )[0]


@dataclass(frozen=True, eq=False)
class SparseMatrix:
    pattern: Pattern
    values: Tensor | None = None  # (entries,); None means all ones

    @classmethod
    def of(cls, matrix: sp.csr_array, device: torch.device) -> SparseMatrix:
        return cls(Pattern.of(matrix, device), torch.as_tensor(matrix.data, dtype=torch.float32, device=device))

    @property
    def shape(self) -> tuple[int, int]:
        return self.pattern.shape

    @cached_property
    def transposed_values(self) -> Tensor | None:
        return None if self.values is None else self.values.detach().index_select(0, self.pattern.transposed[1])

    def __matmul__(self, dense: Tensor) -> Tensor:
        return _Product.apply(self.values, dense, self)

    def __getitem__(self, rows: Tensor) -> SparseMatrix:
        assert self.values is not None
        stored = (part.cpu().numpy() for part in (self.values, self.pattern.columns, self.pattern.offsets))
        return SparseMatrix.of(sp.csr_array(tuple(stored), shape=self.shape)[rows.cpu().numpy()], self.values.device)

    def to_dense(self) -> Tensor:
        return self @ torch.eye(self.shape[1], device=self.pattern.columns.device)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor | None, dense: Tensor, matrix: SparseMatrix) -> Tensor:
        ctx.matrix = matrix
        ctx.save_for_backward(dense if ctx.needs_input_grad[0] else None)
        return matrix.pattern.product(values, dense)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, Tensor | None, None]:
        matrix, pattern = ctx.matrix, ctx.matrix.pattern
        gradient = gradient.contiguous()
        for_values = for_dense = None
        if ctx.needs_input_grad[0]:
            # The gradient of entry (v, u) is gradient[v] · dense[u], computed at the entries only.
            entries = torch.sparse_csr_tensor(pattern.offsets, pattern.columns, matrix.values.detach(), pattern.shape)
            left, right = _whole_vectors(gradient), _whole_vectors(ctx.saved_tensors[0])
            for_values = torch.sparse.sampled_addmm(entries, left, right.T, beta=0).values()
        if ctx.needs_input_grad[1]:
            for_dense = pattern.transposed[0].product(matrix.transposed_values, gradient)
        return for_values, for_dense, None


def _whole_vectors(x: Tensor) -> Tensor:
    """Pad rows with zeros to a multiple of 8: the CPU's sampled product is ten times slower on 7 channels than on 8."""
    return torch.nn.functional.pad(x, (0, -x.shape[1] % 8)) if x.shape[1] % 8 else x


# Node states: dense, or sparse input features.
States = Tensor | SparseMatrix


def propagate(matrix: SparseMatrix, x: States, weight: Tensor) -> Tensor:
    """``matrix @ x @ weight``, in the order that moves the narrower signal along the edges."""
    if isinstance(x, Tensor) and (weight.shape[0] < weight.shape[1] or matrix.shape[0] < matrix.shape[1]):
        return (matrix @ x) @ weight
    return matrix @ (x @ weight)


def first_rows(x: States, weight: Tensor, count: int) -> Tensor:
    """``(x @ weight)[:count]``: the term of the targets, which in a block are the first of the sources."""
    if count == x.shape[0]:
        return x @ weight
    return x[:count] @ weight if isinstance(x, Tensor) else (x @ weight)[:count]


def dropout(x: Any, share: float) -> Any:
    """Zero a random ``share`` of the entries and scale up the rest. Of a sparse matrix, only stored values are drawn for."""
    if share == 0:
        return x
    if isinstance(x, SparseMatrix):
        return SparseMatrix(x.pattern, dropout(x.values, share))
    if x.device.type != "cpu":
        return torch.nn.functional.dropout(x, share)
    # On the CPU the random numbers cost most, so each 64-bit draw is cut into four.
    draws = torch.empty(-(-x.numel() // 4), dtype=torch.int64).random_(-(2**63), None).view(torch.int16)
    kept = draws[: x.numel()].view(x.shape).to(x.dtype).ge_(round(share * 2**16) - 2**15)
    return x * kept.mul_(1 / (1 - share))
