"""Edge weights over a run's epochs, packed small enough for a page. ``assets/canvas/replay/weights.js`` is the inverse."""

from __future__ import annotations

import zlib
from collections.abc import Mapping, Sequence

import numpy as np

from gnnviz.analysis.attention import MEAN, EdgeWeights
from gnnviz.figures import run_scenes, scenes
from gnnviz.figures.attention import NAMES
from gnnviz.figures.types import Fixed
from gnnviz.runs import Snapshot
from gnnviz.views.attention import head_labels

_MOST_LAYERS = 4
# Compressed, for all layers. Their means always go in, and single heads while there is room.
_ROOM_BYTES = 2 * 2**20


def layers_of(snapshot: Snapshot) -> list[int]:
    """The layers that a page has room for: the first few that have weights, and the last."""
    layers = list(snapshot.weighted_layers)
    return layers if len(layers) <= _MOST_LAYERS else [*layers[: _MOST_LAYERS - 1], layers[-1]]


def packed(weights: Mapping[int, Sequence[EdgeWeights]], count: int) -> tuple[list[dict[str, object]], str]:
    """Some of ``count`` layers, each with its weights at every epoch. Returns them packed, and what was left out."""
    stacks = {layer: _stacked(epochs) for layer, epochs in weights.items() if epochs and len(epochs[0].values)}
    fulls = {layer: max(1, float(stack.max())) for layer, stack in stacks.items()}
    means = {layer: _deltas(stack.mean(axis=0) / fulls[layer]) for layer, stack in stacks.items()}
    room, layers, headless = _ROOM_BYTES - sum(map(_size, means.values())), list[dict[str, object]](), []
    for layer, stack in stacks.items():
        first, heads = weights[layer][0], dict(enumerate(_deltas(stack / fulls[layer]))) if len(stack) > 1 else {}
        if (size := sum(map(_size, heads.values()))) > max(room, 0):
            heads, size = {}, 0
            headless.append(str(layer + 1))
        room -= size
        labels = head_labels(first) if len(stack) > 1 else {MEAN: ""}
        films = {MEAN: means[layer]} | heads
        layers.append(
            {
                "name": f"Layer {layer + 1}: {NAMES[first.kind]}",
                "unit": NAMES[first.kind],
                "meaning": run_scenes.WEIGHT_MEANINGS[first.kind],
                "learned": first.kind != "coefficients",
                "ends": Fixed(first.edges),
                "full": fulls[layer],
                "films": [{"name": labels[head], "changes": Fixed(film)} for head, film in films.items()],
            }
        )
    notes = [f"Edge weights are kept for {len(weights)} of {count} layers."] * (count > len(weights))
    notes += [f"To keep this page small, layer {' and '.join(headless)} has only its mean."] * bool(headless)
    return layers, " ".join(notes)


def _stacked(epochs: Sequence[EdgeWeights]) -> np.ndarray:
    """(heads, epochs, edges). Fixed coefficients never change, so one epoch stands for all."""
    kept = epochs[:1] if epochs[0].kind == "coefficients" else epochs
    return np.nan_to_num([weights.values for weights in kept]).transpose(2, 0, 1)


def _deltas(shares: np.ndarray) -> np.ndarray:
    """(..., epochs, edges): a byte for the root of each share, so that small ones keep their detail, less the byte
    of the epoch before. The differences wrap around, and being mostly zero they compress well.
    """
    return np.diff(scenes.to_bytes(np.sqrt(shares.clip(0))), axis=-2, prepend=np.uint8(0))


def _size(deltas: np.ndarray) -> int:
    return len(zlib.compress(deltas.tobytes(), 1))
