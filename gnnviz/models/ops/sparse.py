"""Sparse-times-dense products with gradients: the one operation in which every model spends its time.

A matrix is held as CSR beside its transpose, so that the backward pass is another row-wise product and nothing of size
edges × channels is ever built. The kernel is one of ``fused`` where those can run, and otherwise ``embedding_bag``, which
is a CSR product under another name, and on the CPU up to twice as fast as ``torch.sparse.mm``.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor
from torch.nn.functional import pad
from torch.utils.weak import WeakIdKeyDictionary

from gnnviz.heartbeat import heartbeat
from gnnviz.models.ops import fused

warnings.filterwarnings("ignore", "Sparse (CSR tensor support is in beta|invariant checks are implicitly disabled)")

# From this many integers on, the CPU sorts by radix, which is five times faster than how it sorts a few less.
_RADIX_SORT = 2**15
# Along rows of this many entries on average, NumPy repeats and sums values twice as fast as torch does on the CPU.
_LONG_ROW = 16


@dataclass(frozen=True, eq=False)
class Pattern:
    """Where a sparse matrix has entries, row by row."""

    offsets: Tensor  # (rows + 1,), int32
    columns: Tensor  # (entries,), int32
    shape: tuple[int, int]

    @classmethod
    def of(cls, matrix: Any, device: torch.device) -> Pattern:
        offsets, columns = (
            torch.as_tensor(a, dtype=torch.int32, device=device) for a in (matrix.indptr, matrix.indices)
        )
        return cls(offsets, columns, matrix.shape)

    def rows(self) -> Tensor:
        """The row of each entry."""
        return torch.repeat_interleave(self.offsets.diff(), output_size=len(self.columns))

    @cached_property
    def kept_rows(self) -> Tensor:
        """The same, for work that needs them at every step and is worth their memory."""
        return self.rows()

    @cached_property
    def transposed(self) -> tuple[Pattern, Tensor]:
        """The transpose's pattern, and for each of its entries the index of the same entry here."""
        count, width, columns = len(self.columns), self.shape[1], self.columns
        if _RADIX_SORT // 4 < count < _RADIX_SORT:
            columns = pad(columns, (0, _RADIX_SORT - count), value=width)
        order = columns.argsort(stable=True)[:count].int()
        counts = self.columns.new_zeros(width).index_add_(0, self.columns, self.columns.new_ones(1).expand(count))
        return Pattern(offsets_of(counts), self.rows().index_select(0, order), (width, self.shape[0])), order

    def by_column(self) -> Pattern:
        """Its product sums the values of each column's entries."""
        flipped, order = self.transposed
        return Pattern(flipped.offsets, order, (flipped.shape[0], len(order)))

    @cached_property
    def _long_rows(self) -> np.ndarray | None:
        """The rows' lengths, if they are on the CPU, long, and never 0."""
        if not self.columns.is_cpu or len(self.columns) <= _LONG_ROW * self.shape[0]:
            return None
        lengths = np.diff(self.offsets.numpy()).astype(np.intp)
        return lengths if lengths.all() else None

    def along_rows(self, values: Tensor) -> Tensor:
        """(rows,) → (entries,): each row's value at all of its entries, with no gradient."""
        if self._long_rows is None:
            return values.detach().index_select(0, self.kept_rows)
        return torch.from_numpy(values.detach().numpy().repeat(self._long_rows))

    def row_sums(self, values: Tensor) -> Tensor:
        """(entries,) → (rows,), with no gradient."""
        if self._long_rows is None:
            return torch.segment_reduce(values.detach(), "sum", offsets=self.offsets, unsafe=True)
        return torch.from_numpy(np.add.reduceat(values.detach().numpy(), self.offsets.numpy()[:-1]))

    def row_maxima(self, dense: Tensor) -> Tensor:
        """For each row, the largest of ``dense`` at its columns, which needs no gradient. It means nothing for an empty row."""
        if not dense.is_cpu:  # which alone has such a product
            return torch.segment_reduce(dense.index_select(0, self.columns), "max", offsets=self.offsets, unsafe=True)
        ones = torch.sparse_csr_tensor(self.offsets, self.columns, dense.new_ones(len(self.columns)), self.shape)
        return torch.sparse.mm(ones, dense.contiguous(), "amax")

    def product(self, values: Tensor | None, dense: Tensor) -> Tensor:
        """This matrix times ``dense``, with no gradient. Without ``values``, every entry is 1."""
        if len(self.columns) == 0:
            return dense.new_zeros(self.shape[0], dense.shape[1])
        # Detached inputs select the kernel that keeps nothing for a backward pass of its own.
        weights, dense = None if values is None else values.detach(), dense.detach().contiguous()
        if kernels := fused.kernels_for(dense):
            return kernels.product(self.offsets, self.columns, weights, dense)
        if dense.is_cpu:  # where one product can take seconds
            heartbeat()
        return torch.embedding_bag(dense, self.columns, self.offsets, False, 0, False, weights, True)[0]

    def sampled_product(self, left: Tensor, right: Tensor) -> Tensor:
        """``left[v] · right[u]`` for each entry (v, u), with no gradient."""
        if left.is_mps:  # which has no sparse products
            return (left.index_select(0, self.rows()) * right.index_select(0, self.columns)).sum(1)
        entries = torch.sparse_csr_tensor(self.offsets, self.columns, left.new_zeros(len(self.columns)), self.shape)
        left, right = _whole_vectors(left.detach()), _whole_vectors(right.detach())
        return torch.sparse.sampled_addmm(entries, left, right.T, beta=0, out=entries).values()


def offsets_of(counts: Tensor) -> Tensor:
    """Where each row begins, and the last one ends, if the rows have so many entries."""
    return pad(counts.cumsum(0, dtype=torch.int32), (1, 0))


def spans(starts: Tensor, counts: Tensor, total: int | None = None) -> tuple[Tensor, Tensor]:
    """The ranges from each start, one after another, and their offsets. Their ``total`` is read back unless given."""
    offsets = offsets_of(counts)
    shifts = torch.repeat_interleave(starts - offsets[:-1], counts, output_size=total)
    return shifts + torch.arange(len(shifts), dtype=torch.int32, device=shifts.device), offsets


@dataclass(frozen=True, eq=False)
class SparseMatrix:
    pattern: Pattern
    values: Tensor  # (entries,)
    symmetric: bool = False  # known to be its own transpose, which is then never built

    @classmethod
    def of(cls, matrix: sp.csr_array, device: torch.device, *, symmetric: bool = False) -> SparseMatrix:
        values = torch.as_tensor(matrix.data, dtype=torch.float32, device=device)
        return cls(Pattern.of(matrix, device), values, symmetric)

    @property
    def shape(self) -> tuple[int, int]:
        return self.pattern.shape

    @cached_property
    def transposed_values(self) -> Tensor:
        return self.values.detach().index_select(0, self.pattern.transposed[1])

    def transposed_product(self, dense: Tensor) -> Tensor:
        """This matrix's transpose times ``dense``, with no gradient."""
        if self.symmetric:
            return self.pattern.product(self.values, dense)
        return self.pattern.transposed[0].product(self.transposed_values, dense)

    def __matmul__(self, dense: Tensor) -> Tensor:
        return _Product.apply(self.values, dense, self)

    @cached_property
    def _kept(self) -> WeakIdKeyDictionary:
        return WeakIdKeyDictionary()

    def kept(self, work: Callable[[SparseMatrix, Tensor, int], Tensor], x: Tensor, steps: int) -> Tensor:
        """``work(self, x, steps)``, remembered while ``x`` lives, as features do for a whole run. It mustn't change."""
        if x.requires_grad or self.values.requires_grad:
            return work(self, x, steps)
        found, key = self._kept.setdefault(x, {}), (work, steps)
        if key not in found:
            found[key] = work(self, x, steps)
        return found[key]

    def __getitem__(self, rows: Tensor) -> SparseMatrix:
        return self.take(rows)

    def take(self, rows: Tensor, entries: int | None = None) -> SparseMatrix:
        """These ``rows``, in that order. How many ``entries`` they have is read back from the device unless given."""
        pattern = self.pattern
        starts, ends = pattern.offsets.index_select(0, rows), pattern.offsets[1:].index_select(0, rows)
        places, offsets = spans(starts, ends - starts, entries)
        taken = Pattern(offsets, pattern.columns.index_select(0, places), (len(rows), self.shape[1]))
        return SparseMatrix(taken, self.values.index_select(0, places))

    def renumbered(self, columns: Tensor) -> SparseMatrix:
        """With only these ``columns``, in that order. They must be distinct, and include every one that has an entry."""
        old = self.pattern
        # Only the places of these columns are ever touched, so the cost ignores how many others there are.
        place = old.columns.new_empty(self.shape[1])
        place[columns] = torch.arange(len(columns), dtype=torch.int32, device=place.device)
        shape = (self.shape[0], len(columns))
        return SparseMatrix(Pattern(old.offsets, place.index_select(0, old.columns), shape), self.values)

    def to_dense(self) -> Tensor:
        places = self.pattern.rows().long() * self.shape[1] + self.pattern.columns
        return self.values.new_zeros(self.shape[0] * self.shape[1]).index_add(0, places, self.values).view(self.shape)

    def to_scipy(self) -> sp.csr_array:
        parts = (self.values.detach(), self.pattern.columns, self.pattern.offsets)
        return sp.csr_array(tuple(part.cpu().numpy().copy() for part in parts), shape=self.shape)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor, dense: Tensor, matrix: SparseMatrix) -> Tensor:
        ctx.matrix = matrix
        ctx.save_for_backward(dense if ctx.needs_input_grad[0] else None)
        return matrix.pattern.product(values, dense)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, Tensor | None, None]:
        matrix, pattern = ctx.matrix, ctx.matrix.pattern
        gradient = gradient.contiguous()
        for_values = for_dense = None
        if ctx.needs_input_grad[0]:
            for_values = pattern.sampled_product(gradient, ctx.saved_tensors[0])
        if ctx.needs_input_grad[1]:
            for_dense = matrix.transposed_product(gradient)
        return for_values, for_dense, None


def _whole_vectors(x: Tensor) -> Tensor:
    """Pad rows with zeros to a multiple of 8: the CPU's sampled product is ten times slower on 7 channels than on 8."""
    return pad(x, (0, -x.shape[1] % 8)) if x.shape[1] % 8 else x


# Node states: dense, or sparse input features.
States = Tensor | SparseMatrix


def take_rows(x: States, rows: Tensor) -> States:
    return x.index_select(0, rows) if isinstance(x, Tensor) else x[rows]


def shuffle_rows(x: States) -> States:
    if isinstance(x, Tensor):
        return x.index_select(0, torch.randperm(len(x), device=x.device))
    return x.take(torch.randperm(x.shape[0], device=x.values.device), len(x.values))
