"""A softmax over each target's edges and the weighted sum that follows it, as one step where the scores allow that."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import leaky_relu

from gnnviz.models.ops import fused
from gnnviz.models.ops.dropout import dropout
from gnnviz.models.ops.edges import Edges

# From this many edges on, heads take turns, so that what one works on fits the processor's cache.
_CROWDED = 150_000
# The exponential of a score of up to this size, either way, leaves single precision room for sums and gradients.
_MODEST = 30.0
# On fewer edges, finding out whether all scores are that small saves nothing.
_WORTH_LOOKING = 2_000


@dataclass(frozen=True)
class AdditiveScores:
    """Scores any edges as LeakyReLU(a term of the source + a term of the target). Both terms are (nodes, heads)."""

    source_terms: Tensor
    target_terms: Tensor
    slope: float

    def __call__(self, edges: Edges) -> Tensor:
        sums = edges.at_source(self.source_terms).add_(edges.at_target(self.target_terms))
        return leaky_relu(sums, self.slope, inplace=True)


def attention(edges: Edges, scores: Callable[[Edges], Tensor], x: Tensor, share: float) -> Tensor:
    """``Edges.mix`` of ``x`` by the softmax of the edges' ``scores``, of which a ``share`` is dropped out."""
    if isinstance(scores, AdditiveScores) and edges.mask is None and len(edges.source):
        if fused.kernels_by_head(x):
            return _in_one_kernel(edges, scores, x, share)
        # A piece of a huge graph has fewer edges than the graph has nodes, so there it pays to work on the edges.
        if len(edges.source) >= len(x):
            return _by_lanes(edges, scores, x, share)
    return edges.mix(dropout(edges.softmax(scores(edges)), share), x)


def _by_lanes(edges: Edges, scores: AdditiveScores, x: Tensor, share: float) -> Tensor:
    sources, targets = scores.source_terms, edges.of_targets(scores.target_terms)
    if len(edges.source) < _CROWDED:
        return _Attention.apply(sources, targets, x, edges, scores.slope, share)
    by_head = zip(*(part.split(1, dim=1) for part in (sources, targets, x)), strict=True)
    return torch.cat([_Attention.apply(*head, edges, scores.slope, share) for head in by_head])


def _modest(sources: Tensor, targets: Tensor, edges: Edges, slope: float) -> bool:
    """Whether a softmax can do without first taking off each target's highest score. A GPU would have to wait to say."""
    if not sources.is_cpu or len(edges.source) < _WORTH_LOOKING:
        return False
    lowest, highest = (float(a + b) for a, b in zip(sources.aminmax(), targets.aminmax(), strict=True))
    return slope * lowest >= -_MODEST and highest <= _MODEST


def _in_one_kernel(edges: Edges, scores: AdditiveScores, x: Tensor, share: float) -> Tensor:
    terms, shape = (scores.source_terms, edges.of_targets(scores.target_terms)), (len(edges.source), x.shape[1])
    kept = torch.empty(shape, dtype=torch.uint8, device=x.device).bernoulli_(1 - share) if share else None
    return _FusedAttention.apply(*terms, x, kept, edges, (scores.slope, 1 / (1 - share))).transpose(0, 1)


class _Attention(torch.autograd.Function):
    """In torch's own operations. Each head of a target is a *lane*: a row of one sparse matrix, with the head's edges.

    Whatever can be done for a lane is kept off its edges: the highest score, and the division by the weights' sum.
    """

    @staticmethod
    def forward(
        ctx: Any, sources: Tensor, targets: Tensor, x: Tensor, edges: Edges, slope: float, share: float
    ) -> Tensor:
        _, heads, channels = x.shape
        lanes = edges.by_heads(heads)
        scores = sources.contiguous().view(-1).index_select(0, lanes.columns).add_(edges.for_heads(targets.T))
        leaky_relu(scores, slope, inplace=True)
        if _modest(sources, targets, edges, slope):
            weights = scores.exp()
        else:  # LeakyReLU never falls, so a target's highest score is that of its highest source term
            highest = leaky_relu(edges.pattern.row_maxima(sources.detach()) + targets, slope)
            weights = edges.for_heads(-highest.T).add_(scores).exp_()
        masses = lanes.row_sums(weights)[:, None]
        masses.masked_fill_(masses == 0, 1)  # those of lanes without edges
        kept = dropout(weights, share)
        out = lanes.product(kept, x.reshape(-1, channels)).div_(masses).view(heads, -1, channels)
        ctx.save_for_backward(x, scores, weights, kept, masses, out)
        ctx.edges, ctx.slope = edges, slope
        return out

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        """With g the gradient, a score's is α_vu (g_v · x_u − g_v · out_v)."""
        (x, scores, weights, kept, masses, out), edges = ctx.saved_tensors, ctx.edges
        heads, _, channels = out.shape
        lanes, gradient = edges.by_heads(heads), gradient.reshape(-1, channels) / masses
        for_scores = lanes.sampled_product(gradient, x.reshape(-1, channels)).mul_(kept)
        for_scores.addcmul_(weights, edges.for_heads((gradient.view_as(out) * out).sum(2)), value=-1)
        for_sums = torch.ops.aten.leaky_relu_backward(for_scores, scores, ctx.slope, True)
        del for_scores
        flipped, order = lanes.transposed
        for_x = flipped.product(kept.index_select(0, order), gradient).view(x.shape)
        for_sources = lanes.by_column().product(None, for_sums[:, None]).view(-1, heads)
        return for_sources, lanes.row_sums(for_sums).view(heads, -1).T, for_x, None, None, None


class _FusedAttention(torch.autograd.Function):
    """In one Triton kernel each way."""

    @staticmethod
    def forward(
        ctx: Any,
        sources: Tensor,
        targets: Tensor,
        x: Tensor,
        kept: Tensor | None,
        edges: Edges,
        factors: tuple[float, ...],
    ) -> Tensor:
        ctx.kernels, ctx.edges, ctx.factors = fused.kernels_by_head(x), edges, factors
        found = ctx.kernels.attention(edges.pattern.offsets, edges.source, (sources, targets), kept, x, *factors)
        ctx.save_for_backward(sources, targets, x, kept, *found)
        return found[0]

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        sources, targets, x, kept, *found = ctx.saved_tensors
        flipped, order = ctx.edges.pattern.transposed
        for_x, for_sources, for_sums = ctx.kernels.attention_gradients(
            (flipped.offsets, flipped.columns, order), (sources, targets), kept, x, found, gradient, *ctx.factors
        )
        return for_sources, ctx.edges.into_target.product(None, for_sums), for_x, None, None, None
