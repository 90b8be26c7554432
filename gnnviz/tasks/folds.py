"""One snapshot's layers from several folds' networks, so that a graph's edge weights come from the one that tested it."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from gnnviz.files import Arrays

Layers = tuple[Arrays, ...]

_BY_EDGE = ("attention", "scores", "kernels", "reported")
_BY_NODE = ("source_terms", "target_terms")
_BY_NETWORK = ("warp", "gaussians")


def held_out_layers(
    first: Layers, read: Callable[[int], Layers], tested_by: np.ndarray, membership: np.ndarray
) -> Layers:
    """The ``first`` fold's layers, with learned weights as ``Snapshot`` describes. ``read(fold)`` gives another fold's."""
    layers = [dict(readings) for readings in first]
    layers[0]["fixed_folds"] = tested_by
    if not any(name in layers[0] for name in _BY_EDGE):
        return tuple(layers)
    of_node = tested_by[membership]
    for fold in range(1, tested_by.max() + 1):
        for readings, other in zip(layers, read(fold), strict=True):
            for name in other.keys() & {*_BY_EDGE, *_BY_NODE}:
                owners = of_node if name in _BY_NODE else of_node[other["fixed_edges"][1]]
                readings[name] = np.where((owners == fold)[:, None], other[name], readings[name])
            for name in other.keys() & _BY_NETWORK:
                readings[f"fold_{name}"] = np.stack([*readings.get(f"fold_{name}", [readings[name]]), other[name]])
    return tuple(layers)
