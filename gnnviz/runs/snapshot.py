"""What a network held at one epoch, taken without dropout. Views ask what it contains, never which model made it."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from gnnviz.files import Arrays

# Readings under this prefix are the same at every epoch, so a run stores them once, and layers that share one
# with the first layer don't store it again.
FIXED = "fixed_"


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Each of ``layers`` holds an ``embedding`` (nodes, channels), and whatever else that layer can show:

    ``fixed_edges`` (2, edges) lists the source and target of each message, self-loops included. One of ``attention``
    (edges, heads), ``kernels`` (edges, kernels) or ``fixed_coefficients`` (edges, 1) gives their weights.
    ``analysis.attention`` and ``analysis.responses`` describe the readings behind those weights and behind filters.
    """

    epoch: int
    layers: tuple[Arrays, ...]
    # Class probabilities (nodes or graphs, classes), or predicted values (nodes, 1). None for links and embeddings.
    output: np.ndarray | None = None
    pooled: np.ndarray | None = None  # (graphs, channels): the readout of each graph of a set
    parameters: Arrays = field(default_factory=dict)

    def embedding(self, layer: int) -> np.ndarray:
        return self.layers[layer]["embedding"]

    def edge_weights(self, layer: int) -> tuple[str, np.ndarray, np.ndarray] | None:
        """The kind of weight (attention, kernels or coefficients), the edges, and their weights, if the layer has any."""
        readings = self.layers[layer]
        for key in ("attention", "kernels", "fixed_coefficients"):
            if key in readings:
                return key.removeprefix(FIXED), readings["fixed_edges"], readings[key]
        return None

    def to_arrays(self, *, exact: bool) -> tuple[Arrays, Arrays]:
        """The arrays that change with the epoch, and those that don't. Unless ``exact``, large ones take half the bytes."""
        changing: Arrays = {"epoch": np.array(self.epoch)}
        fixed: Arrays = {}
        for index, readings in enumerate(self.layers):
            for name, values in readings.items():
                if not name.startswith(FIXED):
                    changing[f"layer/{index}/{name}"] = values if exact else _halved(values)
                elif index == 0 or values is not self.layers[0].get(name):
                    fixed[f"layer/{index}/{name}"] = values
        changing |= {name: value for name in ("output", "pooled") if (value := getattr(self, name)) is not None}
        changing |= {f"parameter/{name}": values for name, values in self.parameters.items()}
        return changing, fixed

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Snapshot:
        layers: dict[int, Arrays] = {}
        for key, values in arrays.items():
            if key.startswith("layer/"):
                _, index, name = key.split("/")
                layers.setdefault(int(index), {})[name] = (
                    values.astype(np.float32) if values.dtype == np.float16 else values
                )
        shared = {name: values for name, values in layers[0].items() if name.startswith(FIXED)}
        return cls(
            epoch=int(arrays["epoch"]),
            layers=tuple(shared | layers[index] for index in sorted(layers)),
            output=arrays.get("output"),
            pooled=arrays.get("pooled"),
            parameters={key.removeprefix("parameter/"): v for key, v in arrays.items() if key.startswith("parameter/")},
        )


def _halved(values: np.ndarray) -> np.ndarray:
    """Half precision, where the array is large enough to matter and its values lie well inside that range."""
    if values.dtype != np.float32 or values.size < 250_000 or not 1e-2 < max(values.max(), -values.min()) < 6e4:
        return values
    return values.astype(np.float16)
