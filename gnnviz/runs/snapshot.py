"""What a network held at one epoch, taken without dropout. Views ask what it contains, never which model made it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from gnnviz.exceptions import GnnvizError
from gnnviz.files import Arrays
from gnnviz.scoring.decisions import decided

# Readings under this prefix are the same at every epoch, so a run stores them once, and layers that share one
# with the first layer don't store it again.
FIXED = "fixed_"
_BY_EDGE = ("attention", "scores", "kernels", "reported", "fixed_coefficients", "fixed_coordinates")
_OF_WHOLE_GRAPH = ("source_terms", "target_terms", "fixed_slope", "fixed_operator_edges", "fixed_operator_coefficients")


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A network's states, predictions and parameters at one epoch.

    Each of ``layers`` holds an ``embedding`` (nodes, channels), and whatever else that layer can show:

    ``fixed_edges`` (2, edges) lists the source and target of each message, self-loops included. One of ``attention``
    (edges, heads), ``kernels`` (edges, kernels), a user's own ``reported`` (edges, heads) or ``fixed_coefficients``
    (edges, 1) gives their weights.
    ``analysis.attention`` and ``analysis.frequency_response`` describe the readings behind those weights and behind filters.

    A run with folds has a network for each. ``output`` and the learned weights on a graph's edges come from the one that
    tested the graph, and ``fixed_folds`` (graphs,) says which that is: -1 for an unlabelled graph, whose output is the mean
    of all and whose weights are the first's. Embeddings must share one space, so they and ``parameters`` are the first's.
    Snapshots without ``other_folds`` lack ``fixed_folds``, and all their weights are the first fold's.

    Where that would break the run's budget, every snapshot of the run is trimmed alike, and a view shows its ``note``:

    - ``rows`` is then not ``None``, but a random sample of the graph's ``num_nodes``, ascending. ``held`` gives their
      states, and ``embedding``, which promises every node's, raises. The edges are all the messages that those nodes
      receive and no others, with both ends still rows of the whole graph. GAT has ``scores`` in place of its two
      terms, and a filter lacks its operator.
    - ``output`` always has every node. If ``rounded``, the likeliest class is exact, its probability is good to 1 in
      255, and the other classes share the rest evenly; a number is good to 1 in 65,535 of the predictions' range.
    - ``pooled`` is left out if it is large. ``parameters`` are always whole and exact.

    Nothing is lost for good. The job ``inspection.readings`` works out, from the parameters, the same kind of snapshot
    for any ``rows``, such as a node's neighbourhood, and ``inspection.checkpoint.untrimmed`` a whole one.
    """

    epoch: int
    layers: tuple[Arrays, ...]
    # Class probabilities (nodes or graphs, classes), or predicted values (nodes, 1). None for links and embeddings.
    output: np.ndarray | None = None
    pooled: np.ndarray | None = None  # (graphs, channels): the readout of each graph of a set
    parameters: Arrays = field(default_factory=dict)
    rows: np.ndarray | None = None
    sampled_from: int = 0  # how many nodes the graph has, where there are ``rows``
    rounded: bool = False
    other_folds: Arrays = field(default_factory=dict)  # their parameters, as "<fold>.<name>"
    # For two classes that are scored by their ranking: see ``scoring.decisions``. (1,), or with folds (graphs,).
    cutoff: np.ndarray | None = None

    @property
    def predicted(self) -> np.ndarray:
        """Each row's predicted class or number, if it has an ``output``."""
        assert self.output is not None
        return decided(self.output, self.cutoff)

    def cutoff_at(self, row: int | None = None) -> float | None:
        """The cutoff for one row, or for a new one."""
        if self.cutoff is None:
            return None
        return float(self.cutoff.mean() if row is None or len(self.cutoff) == 1 else self.cutoff[row])

    @property
    def num_nodes(self) -> int:
        return self.sampled_from or len(self.layers[0]["embedding"])

    @property
    def trimmed(self) -> bool:
        return self.rows is not None or self.rounded

    def __repr__(self) -> str:
        return f"Snapshot(epoch={self.epoch}, layers={len(self.layers)}, nodes={self.num_nodes})"

    @property
    def note(self) -> str:
        """What its layers leave out, as a sentence. Empty if nothing."""
        if self.rows is None:
            return ""
        return f"To save space, this run keeps the layers of a random {len(self.rows):,} of {self.num_nodes:,} nodes."

    def require_whole(self) -> None:
        if self.rows is not None:
            raise GnnvizError(f"{self.note} This view needs them all, so it takes a smaller graph or a narrower model.")

    def embedding(self, layer: int) -> np.ndarray:
        """A layer's output, (nodes, channels)."""
        self.require_whole()
        return self.layers[layer]["embedding"]

    def held(self, layer: int) -> tuple[np.ndarray, np.ndarray]:
        """The graph's rows whose states it holds, be they all or a sample, and those states."""
        return np.arange(self.num_nodes) if self.rows is None else self.rows, self.layers[layer]["embedding"]

    def width(self, layer: int) -> int:
        return self.layers[layer]["embedding"].shape[1]

    def edge_weights(self, layer: int) -> tuple[str, np.ndarray, np.ndarray] | None:
        """The kind of weight (as named above), the edges, and their weights, if the layer has any."""
        readings = self.layers[layer]
        for key in ("attention", "kernels", "reported", "fixed_coefficients"):
            if key in readings:
                return key.removeprefix(FIXED), readings["fixed_edges"], readings[key]
        return None

    @property
    def weighted_layers(self) -> list[int]:
        """The layers that have ``edge_weights``: all or none of gnnviz's, and any of a user's own."""
        return [layer for layer in range(len(self.layers)) if self.edge_weights(layer)]

    def narrowed(self, rows: np.ndarray) -> Snapshot:
        """The snapshot with the readings of only these nodes, which are ascending and among those that it has."""
        if rows is self.rows:
            return self
        places = rows if self.rows is None else np.searchsorted(self.rows, rows)
        layers = tuple(_narrowed(readings, rows, places) for readings in self.layers)
        return replace(self, layers=layers, rows=rows, sampled_from=self.num_nodes)

    def to_arrays(self, *, exact: bool) -> tuple[Arrays, Arrays]:
        """The arrays that change with the epoch, and those that don't. Unless ``exact``, large ones take half the bytes."""
        changing: Arrays = {"epoch": np.array(self.epoch)}
        fixed: Arrays = {} if self.rows is None else {"rows": self.rows, "sampled_from": np.array(self.sampled_from)}
        for index, readings in enumerate(self.layers):
            for name, values in readings.items():
                if not name.startswith(FIXED):
                    changing[f"layer/{index}/{name}"] = values if exact else _halved(values)
                elif index == 0 or not _same(values, self.layers[0].get(name)):
                    fixed[f"layer/{index}/{name}"] = values
        changing |= {name: v for name in ("output", "pooled", "cutoff") if (v := getattr(self, name)) is not None}
        if self.rounded:
            changing |= _rounded(changing.pop("output"))
        changing |= {f"parameter/{name}": values for name, values in self.parameters.items()}
        changing |= {f"fold/{name}": values for name, values in self.other_folds.items()}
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
            output=_unrounded(arrays) if "output/levels" in arrays else arrays.get("output"),
            pooled=arrays.get("pooled"),
            cutoff=arrays.get("cutoff"),
            parameters={key.removeprefix("parameter/"): v for key, v in arrays.items() if key.startswith("parameter/")},
            rows=arrays.get("rows"),
            sampled_from=int(arrays.get("sampled_from", 0)),
            rounded="output/levels" in arrays,
            other_folds={key.removeprefix("fold/"): v for key, v in arrays.items() if key.startswith("fold/")},
        )


def _same(values: np.ndarray, other: np.ndarray | None) -> bool:
    return values is other or (other is not None and np.array_equal(values, other))


def _narrowed(readings: Arrays, rows: np.ndarray, places: np.ndarray) -> Arrays:
    found = {name: values for name, values in readings.items() if name not in _OF_WHOLE_GRAPH}
    found["embedding"] = readings["embedding"][places]
    if "fixed_edges" in readings:
        kept = np.isin(readings["fixed_edges"][1], rows)
        source, target = found["fixed_edges"] = readings["fixed_edges"][:, kept]
        found |= {name: readings[name][kept] for name in _BY_EDGE if name in readings}
        if "source_terms" in readings:
            sums = readings["source_terms"][source] + readings["target_terms"][target]
            found["scores"] = np.where(sums > 0, sums, float(readings["fixed_slope"]) * sums)
    return found


def _rounded(output: np.ndarray) -> Arrays:
    """Two bytes for each row: a level within a range, and where there are classes, the likeliest."""
    classes, values = output.shape[1], output.max(axis=1)
    if classes == 1:
        low, step = values.min(), np.ptp(values) / 65535 or 1
        return {"output/levels": np.round((values - low) / step).astype(np.uint16), "output/scale": np.r_[low, step, 1]}
    # Levels begin a step above an even guess, so that the likeliest class stays the likeliest.
    step = (1 - 1 / classes) / 256
    low = 1 / classes + step
    return {
        "output/levels": np.round((values - low) / step).clip(0, 255).astype(np.uint8),
        "output/scale": np.r_[low, step, classes],
        "output/classes": output.argmax(axis=1).astype(np.min_scalar_type(classes - 1)),
    }


def _unrounded(arrays: Arrays) -> np.ndarray:
    low, step, classes = arrays["output/scale"]
    values = (low + step * arrays["output/levels"])[:, None]
    if "output/classes" not in arrays:
        return values
    output = np.repeat(((1 - values).clip(0) / (classes - 1)).astype(np.float32), int(classes), axis=1)
    np.put_along_axis(output, arrays["output/classes"][:, None], values, axis=1)
    return output


def _halved(values: np.ndarray) -> np.ndarray:
    """Half precision, where the array is large enough to matter and its values lie well inside that range."""
    if values.dtype != np.float32 or values.size < 250_000 or not 1e-2 < max(values.max(), -values.min()) < 6e4:
        return values
    return values.astype(np.float16)
