"""Triton kernels for messages along edges. None builds anything of size edges × channels, and every sum has a fixed order.

States are (nodes, heads, channels), and whatever an edge has is (edges, heads). A program takes a few *lanes*, each one
head of one node, and walks their edges a few at a time, so its tiles are (lanes, edges, channels).
"""

from __future__ import annotations

import torch
import triton
import triton.language as tl
from torch import Tensor

_TILE = 2048
# A product is cut into strips of this many channels. Attention sums over channels, so a head must be within one.
WIDEST = 128


@triton.jit
def _lanes(offsets: tl.tensor, lanes: int, HEADS: tl.constexpr, LANES: tl.constexpr) -> tuple[tl.tensor, ...]:
    """This program's lanes, which of them exist, and each one's head, first edge and count of edges."""
    lane = tl.program_id(0).to(tl.int64) * LANES + tl.arange(0, LANES)
    real = lane < lanes
    first = tl.load(offsets + lane // HEADS, real, 0)
    return lane, real, lane % HEADS, first, tl.load(offsets + lane // HEADS + 1, real, 0) - first


@triton.jit
def _states(x: tl.tensor, lane: tl.tensor, live: tl.tensor, channel: tl.tensor, WIDTH: tl.constexpr) -> tl.tensor:
    """(lanes, edges) → (lanes, edges, channels)"""
    inside = live[:, :, None] & (channel < WIDTH)[None, None, :]
    return tl.load(x + lane[:, :, None] * WIDTH + channel[None, None, :], inside, 0.0)


@triton.jit(do_not_specialize=["lanes"])
def _product(
    offsets: tl.tensor,
    columns: tl.tensor,
    weights: tl.tensor,
    order: tl.tensor,
    x: tl.tensor,
    out: tl.tensor,
    lanes: int,
    HEADS: tl.constexpr,
    WIDTH: tl.constexpr,
    LANES: tl.constexpr,
    EDGES: tl.constexpr,
    CHANNELS: tl.constexpr,
) -> None:
    lane, real, head, first, count = _lanes(offsets, lanes, HEADS, LANES)
    channel = tl.program_id(1) * CHANNELS + tl.arange(0, CHANNELS)
    total = tl.zeros((LANES, EDGES, CHANNELS), tl.float32)
    for done in range(0, tl.max(count), EDGES):
        step = done + tl.arange(0, EDGES)[None, :]
        edge, live = first[:, None] + step, step < count[:, None]
        sender = tl.load(columns + edge, live, 0).to(tl.int64) * HEADS + head[:, None]
        messages = _states(x, sender, live, channel, WIDTH)
        if order is not None:
            edge = tl.load(order + edge, live, 0)
        if weights is not None:
            messages *= tl.load(weights + edge.to(tl.int64) * HEADS + head[:, None], live, 0.0)[:, :, None]
        total += messages
    inside = real[:, None] & (channel < WIDTH)[None, :]
    tl.store(out + lane[:, None] * WIDTH + channel[None, :], tl.sum(total, 1), inside)


@triton.jit(do_not_specialize=["lanes"])
def _sampled_product(
    offsets: tl.tensor,
    columns: tl.tensor,
    left: tl.tensor,
    right: tl.tensor,
    out: tl.tensor,
    lanes: int,
    HEADS: tl.constexpr,
    WIDTH: tl.constexpr,
    LANES: tl.constexpr,
    EDGES: tl.constexpr,
    CHANNELS: tl.constexpr,
) -> None:
    lane, real, head, first, count = _lanes(offsets, lanes, HEADS, LANES)
    channel = tl.arange(0, CHANNELS)
    own = _states(left, lane[:, None], real[:, None], channel, WIDTH)
    for done in range(0, tl.max(count), EDGES):
        step = done + tl.arange(0, EDGES)[None, :]
        edge, live = first[:, None] + step, step < count[:, None]
        sender = tl.load(columns + edge, live, 0).to(tl.int64) * HEADS + head[:, None]
        dots = tl.sum(own * _states(right, sender, live, channel, WIDTH), 2)
        tl.store(out + edge.to(tl.int64) * HEADS + head[:, None], dots, live)


@triton.jit(do_not_specialize=["lanes"])
def _attention(
    offsets: tl.tensor,
    columns: tl.tensor,
    source_terms: tl.tensor,
    target_terms: tl.tensor,
    kept: tl.tensor,
    x: tl.tensor,
    out: tl.tensor,
    normalisers: tl.tensor,
    slope: float,
    scale: float,
    lanes: int,
    HEADS: tl.constexpr,
    WIDTH: tl.constexpr,
    LANES: tl.constexpr,
    EDGES: tl.constexpr,
    CHANNELS: tl.constexpr,
) -> None:
    """The softmax is taken in one pass, by rescaling the sums whenever a higher score turns up (Milakov 2018)."""
    lane, real, head, first, count = _lanes(offsets, lanes, HEADS, LANES)
    channel = tl.arange(0, CHANNELS)
    own = tl.load(target_terms + lane, real, 0.0)[:, None]
    highest, mass = tl.full((LANES,), -3e38, tl.float32), tl.zeros((LANES,), tl.float32)
    total = tl.zeros((LANES, CHANNELS), tl.float32)
    for done in range(0, tl.max(count), EDGES):
        step = done + tl.arange(0, EDGES)[None, :]
        edge, live = first[:, None] + step, step < count[:, None]
        sender = tl.load(columns + edge, live, 0).to(tl.int64) * HEADS + head[:, None]
        score = own + tl.load(source_terms + sender, live, 0.0)
        score = tl.where(live, tl.where(score > 0, score, slope * score), -float("inf"))
        higher = tl.maximum(highest, tl.max(score, 1))
        shrink, weight = tl.exp(highest - higher), tl.exp(score - higher[:, None])
        highest, mass = higher, mass * shrink + tl.sum(weight, 1)
        if kept is not None:
            weight *= tl.load(kept + edge.to(tl.int64) * HEADS + head[:, None], live, 0).to(tl.float32)
        total = total * shrink[:, None] + tl.sum(weight[:, :, None] * _states(x, sender, live, channel, WIDTH), 1)
    mass = tl.where(count > 0, mass, 1.0)
    inside = real[:, None] & (channel < WIDTH)[None, :]
    tl.store(out + lane[:, None] * WIDTH + channel[None, :], total * (scale / mass)[:, None], inside)
    tl.store(normalisers + lane, highest + tl.log(mass), real)


@triton.jit(do_not_specialize=["lanes"])
def _attention_gradients(
    offsets: tl.tensor,
    columns: tl.tensor,
    order: tl.tensor,
    source_terms: tl.tensor,
    at_targets: tl.tensor,
    kept: tl.tensor,
    x: tl.tensor,
    gradient: tl.tensor,
    for_x: tl.tensor,
    for_source_terms: tl.tensor,
    for_sums: tl.tensor,
    slope: float,
    scale: float,
    lanes: int,
    HEADS: tl.constexpr,
    WIDTH: tl.constexpr,
    LANES: tl.constexpr,
    EDGES: tl.constexpr,
    CHANNELS: tl.constexpr,
) -> None:
    """Walks the transposed edges, so a lane is a source u. With g the gradient, a score's is α_vu (g_v · x_u − g_v · out_v)."""
    lane, real, head, first, count = _lanes(offsets, lanes, HEADS, LANES)
    channel = tl.arange(0, CHANNELS)
    own, state = (
        tl.load(source_terms + lane, real, 0.0)[:, None],
        _states(x, lane[:, None], real[:, None], channel, WIDTH),
    )
    total, term = tl.zeros((LANES, EDGES, CHANNELS), tl.float32), tl.zeros((LANES, EDGES), tl.float32)
    for done in range(0, tl.max(count), EDGES):
        step = done + tl.arange(0, EDGES)[None, :]
        edge, live = first[:, None] + step, step < count[:, None]
        receiver = tl.load(columns + edge, live, 0).to(tl.int64) * HEADS + head[:, None]
        place = tl.load(order + edge, live, 0).to(tl.int64) * HEADS + head[:, None]
        summed = own + tl.load(at_targets + 3 * receiver, live, 0.0)
        bend = tl.where(summed > 0, 1.0, slope)
        attention = tl.where(live, tl.exp(summed * bend - tl.load(at_targets + 3 * receiver + 1, live, 0.0)), 0.0)
        weight = attention * scale
        if kept is not None:
            weight *= tl.load(kept + place, live, 0).to(tl.float32)
        weighted = weight[:, :, None] * _states(gradient, receiver, live, channel, WIDTH)
        for_sum = bend * (tl.sum(weighted * state, 2) - attention * tl.load(at_targets + 3 * receiver + 2, live, 0.0))
        tl.store(for_sums + place, for_sum, live)
        total, term = total + weighted, term + for_sum
    inside = real[:, None] & (channel < WIDTH)[None, :]
    tl.store(for_x + lane[:, None] * WIDTH + channel[None, :], tl.sum(total, 1), inside)
    tl.store(for_source_terms + lane, tl.sum(term, 1), real)


def _launch(kernel: triton.JITFunction, like: Tensor, offsets: Tensor, columns: Tensor, *arguments: object) -> None:
    """``like`` is (rows, heads, channels)."""
    rows, heads, width = like.shape
    channels = min(triton.next_power_of_2(width), WIDEST)
    # On a small graph the busiest node sets the time, so steps are long. On a large one, idle places in a step do.
    edges = min(32 if rows * heads < 50_000 or len(columns) > 48 * rows else 8, _TILE // channels)
    lanes = min(_TILE // (edges * channels), 32)
    given = [value.contiguous() if isinstance(value, Tensor) else value for value in arguments]
    grid = (triton.cdiv(rows * heads, lanes), triton.cdiv(width, channels))
    kernel[grid](offsets, columns, *given, rows * heads, heads, width, lanes, edges, channels)


def product(offsets: Tensor, columns: Tensor, weights: Tensor | None, x: Tensor, order: Tensor | None = None) -> Tensor:
    """``out[v, j] = Σ weights[e, j] · x[u, j]`` over the entries e = (v, u). With ``order``, e's weight is in that row.

    ``x`` may lack the axis of heads. The result is never a view, which autograd wouldn't let a layer change in place.
    """
    out = x.new_empty(len(offsets) - 1, *x.shape[1:])
    _launch(_product, out if x.ndim == 3 else out[:, None], offsets, columns, weights, order, x, out)
    return out


def sampled_product(offsets: Tensor, columns: Tensor, left: Tensor, right: Tensor) -> Tensor:
    """``out[e, j] = left[v, j] · right[u, j]`` for each entry e = (v, u)."""
    out = left.new_empty(len(columns), left.shape[1])
    _launch(_sampled_product, left, offsets, columns, left, right, out)
    return out


def attention(
    offsets: Tensor, columns: Tensor, terms: tuple[Tensor, Tensor], kept: Tensor | None, x: Tensor, *factors: float
) -> tuple[Tensor, Tensor]:
    """GAT's weighted sums, and the log of each softmax's denominator.

    ``terms`` are the sources' and the targets', ``kept`` marks the weights that dropout leaves, and the ``factors`` are
    LeakyReLU's slope and dropout's scale.
    """
    out = x.new_empty(len(offsets) - 1, *x.shape[1:])
    normalisers = x.new_empty(out.shape[:2])
    _launch(_attention, out, offsets, columns, *terms, kept, x, out, normalisers, *factors)
    return out, normalisers


def attention_gradients(
    transposed: tuple[Tensor, Tensor, Tensor],
    terms: tuple[Tensor, Tensor],
    kept: Tensor | None,
    x: Tensor,
    found: tuple[Tensor, Tensor],
    gradient: Tensor,
    *factors: float,
) -> tuple[Tensor, Tensor, Tensor]:
    """The gradients of ``x``, of the source terms, and of each edge's sum of terms, from what ``attention`` ``found``.

    ``transposed`` holds the transpose's offsets and columns, and the original place of each of its entries.
    """
    (offsets, columns, order), (out, normalisers) = transposed, found
    # Side by side, the three numbers of a target come in one read.
    at_targets = torch.stack([terms[1], normalisers, (gradient * out).sum(2)], dim=2)
    results = x.new_empty(x.shape), x.new_empty(x.shape[:2]), x.new_empty(len(columns), x.shape[1])
    _launch(
        _attention_gradients, x, offsets, columns, order, terms[0], at_targets, kept, x, gradient, *results, *factors
    )
    return results
