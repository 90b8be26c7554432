"""A run's edge weights over its epochs, small enough for a page. ``assets/canvas/replay/weights.js`` is the inverse."""

from __future__ import annotations

import zlib

import numpy as np

from gnnviz.figures import attention, run_scenes, scenes
from gnnviz.figures.types import Fixed, Scene
from gnnviz.runs import Snapshot

_MOST_LAYERS = 4
# Compressed, for all layers. Their means always go in, and single heads while there is room.
_ROOM_BYTES = 2 * 2**20


class WeightFilms:
    """The weights of the messages among some ascending ``rows``, gathered from one snapshot after another."""

    def __init__(self, first: Snapshot, rows: np.ndarray) -> None:
        found = {layer: held for layer in range(len(first.layers)) if (held := first.edge_weights(layer))}
        self._count, chosen = len(found), list(found)
        if len(chosen) > _MOST_LAYERS:
            chosen = [*chosen[: _MOST_LAYERS - 1], chosen[-1]]
        self._kinds = {layer: found[layer][0] for layer in chosen}
        self._kept = {layer: np.flatnonzero(np.isin(found[layer][1], rows).all(axis=0)) for layer in chosen}
        self._ends = {layer: np.searchsorted(rows, found[layer][1][:, self._kept[layer]]) for layer in chosen}
        self._values: dict[int, list[np.ndarray]] = {layer: [] for layer in chosen if len(self._kept[layer])}

    @property
    def learned(self) -> bool:
        return any(kind != "coefficients" for kind in self._kinds.values())

    def add(self, snapshot: Snapshot) -> None:
        for layer, film in self._values.items():
            held = snapshot.edge_weights(layer)
            if held and not (film and held[0] == "coefficients"):  # those never change
                film.append(held[2][self._kept[layer]])

    def finished(self) -> tuple[list[Scene], str]:
        """A scene for each layer, and what was left out."""
        # (heads, epochs, edges) for each layer
        stacks = {layer: np.nan_to_num(film).transpose(2, 0, 1) for layer, film in self._values.items()}
        fulls = {layer: max(1, float(stack.max())) for layer, stack in stacks.items()}
        means = {layer: _changes(stack.mean(axis=0) / fulls[layer]) for layer, stack in stacks.items()}
        room, layers, headless = _ROOM_BYTES - sum(map(_size, means.values())), [], []
        for layer, stack in stacks.items():
            kind = self._kinds[layer]
            heads = list(_changes(stack / fulls[layer])) if len(stack) > 1 else []
            if (size := sum(map(_size, heads))) > max(room, 0):
                heads, size = [], 0
                headless.append(str(layer + 1))
            room -= size
            part = attention.PARTS[kind]
            names = [f"Mean of {part}s", *(f"{part.capitalize()} {head + 1}" for head in range(len(heads)))]
            films = [
                {"name": name, "changes": Fixed(film)} for name, film in zip(names, [means[layer], *heads], strict=True)
            ]
            layers.append(
                {
                    "name": f"Layer {layer + 1}: {attention.NAMES[kind]}",
                    "unit": attention.NAMES[kind],
                    "meaning": run_scenes.WEIGHT_MEANINGS[kind],
                    "learned": kind != "coefficients",
                    "ends": Fixed(self._ends[layer]),
                    "full": fulls[layer],
                    "films": films if len(stack) > 1 else [films[0] | {"name": ""}],
                }
            )
        notes = [f"Edge weights are kept for {len(self._kinds)} of {self._count} layers."] * (
            self._count > _MOST_LAYERS
        )
        notes += [f"To keep this page small, layer {' and '.join(headless)} has only its mean."] * bool(headless)
        return layers, " ".join(notes)


def _changes(shares: np.ndarray) -> np.ndarray:
    """(..., epochs, edges): a byte for the root of each share, so that small ones keep their detail, less the byte
    of the epoch before. The differences wrap around, and being mostly zero they compress well.
    """
    return np.diff(scenes.to_bytes(np.sqrt(shares.clip(0))), axis=-2, prepend=np.uint8(0))


def _size(changes: np.ndarray) -> int:
    return len(zlib.compress(changes.tobytes(), 1))
