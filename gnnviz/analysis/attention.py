"""The weights that a layer puts on its edges, learned or fixed, and what can be said about them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy.sparse as sp
from scipy.special import entr

from gnnviz.caching import cached
from gnnviz.runs import Run, Snapshot

ROLLOUT = -1  # stands for all layers together where a layer's index is expected
MEAN = -1  # and for the mean where a head's is
# Weights are called nearly flat when every head's entropy is at least this share of the uniform one.
FLAT_FROM = 0.98
_MOST_PATHS = 1_000_000


@dataclass(frozen=True, eq=False)
class EdgeWeights:
    """One layer's weights on its messages, with a column for each head."""

    kind: str  # attention, kernels, reported or coefficients
    edges: np.ndarray  # (2, edges): source and target, in order of target
    values: np.ndarray  # (edges, heads)
    count: int  # of nodes
    even: np.ndarray  # (edges,): the share of its target's total that each edge has when all neighbours count alike
    note: str = ""  # what was left out

    @property
    def heads(self) -> int:
        return self.values.shape[1]

    def head(self, head: int) -> EdgeWeights:
        """The weights of one head alone, or their ``MEAN``."""
        return replace(self, values=self.values.mean(axis=1, keepdims=True) if head == MEAN else self.values[:, [head]])

    def take(self, kept: np.ndarray) -> EdgeWeights:
        return replace(self, edges=self.edges[:, kept], values=self.values[kept], even=self.even[kept])

    def into(self, rows: np.ndarray | list[int]) -> EdgeWeights:
        """The messages that these nodes receive."""
        return self.take(np.isin(self.edges[1], rows))

    def totals(self, values: np.ndarray) -> np.ndarray:
        """The sum of per-edge values at each target: (edges, heads) → (nodes, heads)."""
        return np.stack([np.bincount(self.edges[1], column, self.count) for column in values.T], axis=1)

    @cached_property
    def shares(self) -> np.ndarray:
        """Each weight as a share of its target's total, (edges, heads). Attention already is one."""
        if self.kind == "attention":
            return self.values
        sizes = np.abs(self.values)  # a user's own may be negative
        return sizes / np.maximum(self.totals(sizes), 1e-30)[self.edges[1]]

    @property
    def relative(self) -> np.ndarray:
        """Each weight over what uniform weights would give, (edges, heads)."""
        return self.shares / self.even[:, None]

    def matrix(self, values: np.ndarray) -> sp.csr_array:
        return sp.csr_array((values, (self.edges[1], self.edges[0])), shape=(self.count, self.count))


@cached(6)
def weights_of(snapshot: Snapshot, layer: int) -> EdgeWeights | None:
    """A layer's weights, or their ``ROLLOUT``. ``None`` if it has none."""
    if layer == ROLLOUT:
        snapshot.require_whole()
        layers = [found for index in range(len(snapshot.layers)) if (found := weights_of(snapshot, index))]
        return rollout(layers) if len(layers) == len(snapshot.layers) else None
    stored = snapshot.edge_weights(layer)
    return stored and replace(_weights(*stored, snapshot.num_nodes), note=snapshot.note)


def _weights(kind: str, edges: np.ndarray, values: np.ndarray, count: int) -> EdgeWeights:
    return EdgeWeights(kind, edges, values, count, 1 / np.bincount(edges[1])[edges[1]])


def ranks(targets: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each edge's place among those with the same target, from 0 for the largest value."""
    # One key sorts many times faster than two, as the targets are already in order.
    values = np.nan_to_num(values).astype(np.float64)
    order = np.argsort(targets - values / (3 * np.abs(values).max(initial=0) or 1), kind="stable")
    places = np.empty(len(order), dtype=np.int64)
    places[order] = np.arange(len(order)) - np.searchsorted(targets[order], targets[order])
    return places


def rollout(layers: list[EdgeWeights]) -> EdgeWeights:
    """How much of a node's last state comes from each input: the product of the layers' mean weights (Abnar 2020).

    Where the product would be too large, only each node's strongest paths are followed.
    """
    total, note = layers[0].head(MEAN), ""
    for layer in (layer.head(MEAN) for layer in layers[1:]):
        if np.bincount(total.edges[1], minlength=total.count)[layer.edges[0]].sum() > _MOST_PATHS:
            most = max(2, int(np.sqrt(_MOST_PATHS / total.count)))
            total, layer = (part.take(ranks(part.edges[1], part.values[:, 0]) < most) for part in (total, layer))
            note = f"The roll-out follows only each node's {most} strongest messages at each step."
        # The uniform product comes first and gives the entries, since a learned weight can be exactly zero.
        even = layer.matrix(layer.even) @ total.matrix(total.even)
        learned = layer.matrix(layer.values[:, 0].astype(float)) @ total.matrix(total.values[:, 0])
        even.sort_indices()
        learned.sort_indices()
        targets = np.repeat(np.arange(total.count), np.diff(even.indptr))
        values = learned.data if learned.nnz == even.nnz else learned[targets, even.indices]
        total = EdgeWeights(
            total.kind, np.stack([even.indices, targets]), values[:, None], total.count, even.data, note
        )
    return total


def entropy(weights: EdgeWeights) -> np.ndarray | None:
    """Each head's entropy as a share of the uniform one, averaged over the nodes that have a choice to make."""
    uniform = weights.totals(entr(weights.even)[:, None])
    choosing = uniform[:, 0] > 1e-9
    return (weights.totals(entr(weights.shares))[choosing] / uniform[choosing]).mean(axis=0) if choosing.any() else None


def between_classes(weights: EdgeWeights, labels: np.ndarray, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Of the weight that class ``i`` gives to other nodes, the share that goes to class ``j``, for the first head.

    The second matrix is the same under uniform weights. A class that hears from nobody has a row of NaN.
    """
    source, target = labels[weights.edges]
    counted = (source >= 0) & (target >= 0) & (weights.edges[0] != weights.edges[1])

    def shares(values: np.ndarray) -> np.ndarray:
        sums = np.bincount((target * classes + source)[counted], values[counted], classes**2).reshape(classes, classes)
        with np.errstate(invalid="ignore"):
            return sums / sums.sum(axis=1, keepdims=True)

    return shares(weights.shares[:, 0]), shares(weights.even)


def arithmetic(snapshot: Snapshot, layer: int, head: int, node: int) -> dict[str, np.ndarray]:
    """Each step from the scores of a node's messages to its attention, by name. Empty if the layer has no scores."""
    readings = snapshot.layers[layer]
    if "source_terms" not in readings and "scores" not in readings:
        return {}
    sources, targets = readings["fixed_edges"]
    if not (targets == node).any():
        return {}
    if "scores" in readings:
        steps = {"score": (scores := readings["scores"][targets == node, head].astype(float))}
    else:
        theirs = readings["source_terms"][sources[targets == node], head].astype(float)
        own = np.full(len(theirs), readings["target_terms"][node, head], dtype=float)
        scores = np.where(theirs + own > 0, theirs + own, readings["fixed_slope"] * (theirs + own))
        steps = {"its term": theirs, "+ own": own, "= score": theirs + own, "LeakyReLU": scores}
    # The softmax is the same after a shift, which keeps large scores readable.
    shifted = abs(scores.max()) > 10
    powers = np.exp(scores - scores.max() * shifted)
    return steps | {"exp(· − max)" if shifted else "exp": powers, "α": powers / powers.sum()}


def weights_by_epoch(
    run: Run, layer: int, head: int, node: int, sources: np.ndarray
) -> tuple[list[int], np.ndarray, np.ndarray]:
    """The kept epochs, and at each the weights of some of a node's messages, raw and relative: (epochs, sources) each."""
    epochs, final, count = run.snapshot_epochs, not run.status.active, run.dataset.graph.num_nodes
    raw, relative = np.full((2, len(epochs), len(sources)), np.nan)
    for index, epoch in enumerate(epochs):
        if (received := _received(run, epoch, final, layer, node, count)) is None:
            continue
        own = received.head(head)
        wanted, found = np.nonzero(sources[:, None] == own.edges[0])
        raw[index, wanted] = own.values[found, 0]
        relative[index, wanted] = own.values[found, 0] / (own.values.sum() or 1) / own.even[found]
    return epochs, raw, relative


@cached(256)
def _received(run: Run, epoch: int, final: bool, layer: int, node: int, count: int) -> EdgeWeights | None:
    """One node's weights, from only the messages that reach it. A run that ends rewrites a snapshot, hence ``final``."""
    stored, reached = _stored(run, epoch, final), np.array([node])
    needed: list[EdgeWeights] = []
    for found in reversed(stored) if layer == ROLLOUT else [stored[layer]]:
        if found is None:
            return None
        kind, edges, values = found
        starts, ends = (np.searchsorted(edges[1], reached.astype(edges.dtype), side) for side in ("left", "right"))
        kept = np.concatenate([starts[:0], *map(np.arange, starts, ends)])
        needed.insert(0, _weights(kind, edges[:, kept], values[kept], count))
        reached = np.unique(edges[0, kept])
    return rollout(needed) if layer == ROLLOUT else needed[0]


@cached(48)
def _stored(run: Run, epoch: int, final: bool) -> list[tuple[str, np.ndarray, np.ndarray] | None]:
    snapshot = run.snapshot(epoch)
    assert snapshot is not None
    return [snapshot.edge_weights(layer) for layer in range(len(snapshot.layers))]


def gaussians(snapshot: Snapshot, layer: int, fold: int = 0) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """Each edge's pseudo-coordinates as the kernels see them, and the kernels' means and standard deviations."""
    readings = snapshot.layers[layer]
    if "gaussians" not in readings:
        return None
    (means, inverse_widths), warp = (
        readings[f"fold_{name}"][fold] if fold else readings[name] for name in ("gaussians", "warp")
    )
    seen = np.tanh(readings["fixed_coordinates"] @ warp[:2] + warp[2])
    return seen, means, 1 / np.maximum(np.abs(inverse_widths), 1e-3)
