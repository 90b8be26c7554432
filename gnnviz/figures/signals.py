"""Signals on a graph, and matrices, for the canvas. ``signal.js`` and ``matrix.js`` document their fields."""

from __future__ import annotations

from dataclasses import dataclass
from typing import cast

import numpy as np
import scipy.sparse as sp

from gnnviz import spectral
from gnnviz.figures import palette, scenes
from gnnviz.figures.edges import PLAIN
from gnnviz.figures.types import Fixed, FixedFill, MatrixScene, NodeFields, SignalScene
from gnnviz.graphs import Graph

# Where the largest value is this many times a typical one, a linear scale would leave all but a few nodes blank.
_PEAKED = 6
_FAINTEST_REACHED = 0.25
# Among more nodes than this, colour alone is lost in the edges, so size shows the signal too.
_CROWDED = 400


@dataclass(frozen=True)
class Scale:
    """Colours from −``limit`` to ``limit``. Drawings that are meant to be compared share one."""

    limit: float
    root: bool  # colour follows the square root of the size

    @classmethod
    def of(cls, *signals: np.ndarray, root: bool = False) -> Scale:
        sizes = abs(np.concatenate(signals))
        return cls(float(sizes.max()) or 1.0, root or bool(_PEAKED * np.sqrt(np.mean(sizes**2)) < sizes.max()))


def signal_fields(title: str, values: np.ndarray, scale: Scale | None = None, *, reach: bool = False) -> NodeFields:
    """The fields of a graph's scene that paint a signal. Values near 0 fade.

    With ``reach``, every node that holds anything at all stands out from those that hold exactly 0.
    """
    scale = scale or Scale.of(values)
    share = np.minimum(abs(values) / scale.limit, 1) ** (0.5 if scale.root else 1)
    between = (share > 0) & (share < 1)
    if reach:
        share = np.where(values != 0, np.maximum(share, _FAINTEST_REACHED), 0)
    fill = scenes.value_fill(title, np.sign(values) * share, signed=True, limits=(-1, 1))
    return {
        "fill": fill | {"range": [-scale.limit, scale.limit], "values": values.astype(np.float32)},
        "confidence": scenes.to_bytes(0.2 + 3 * share),
        "level": scenes.to_bytes(share) if len(values) > _CROWDED else None,
        "reached": (values != 0).astype(np.uint8) if reach else None,
        "note": "Square-root colours" if (scale.root or reach) and between.any() else None,
    }


def cut_fields(graph: Graph, cut: spectral.Fiedler) -> NodeFields:
    """The two sides of the Fiedler cut, and the edges between them."""
    names = [f"{name} ({np.sum(cut.side == side):,})" for name, side in (("negative", -1), ("positive", 1))]
    across = graph.edges[:, cut.side[graph.edges].prod(axis=0) < 0]
    name = "cut edges" if across.shape[1] <= scenes.LIVE_EDGES else f"the first {scenes.LIVE_EDGES:,} cut edges"
    return {
        "fill": scenes.class_fill("Side", names, np.where(cut.side == 0, -1, cut.side > 0), "other components"),
        "links": {"ends": Fixed(across[:, : scenes.LIVE_EDGES]), "color": palette.DIVERGING[-1], "name": name},
    }


def signal_scene(graph: Graph, positions: np.ndarray, fields: NodeFields, *, moving: bool = False) -> SignalScene:
    scene = scenes.graph_scene(
        graph, positions, fields["fill"], most_edges=scenes.LIVE_EDGES, moving=moving, style=PLAIN
    )
    note = ". ".join(filter(None, [scene["note"], fields.get("note")])) or None
    return cast(SignalScene, {**scene, **fields, "kind": "signal", "note": note})


def node_matrix(graph: Graph, title: str, matrix: sp.sparray) -> MatrixScene:
    """A matrix with a row and a column for each node."""
    values = matrix.toarray().ravel()
    fill = scenes.value_fill(title, values, signed=True)
    if values.min() >= 0:  # only the warm half of the scale is needed
        middle = (len(fill["colors"]) - 1) // 2
        fill |= {"colors": fill["colors"][middle:], "index": fill["index"] - middle, "range": [0, values.max()]}
    fixed = cast(FixedFill, {**fill, "index": Fixed(fill["index"]), "values": Fixed(fill["values"])})
    return {"kind": "matrix", "identity": graph.digest, "rows": Fixed(graph.shown_names), "fill": fixed}


def band_matrix(response: spectral.Response, chosen: int) -> MatrixScene:
    """Each channel's measured gain in each band, as a share of that channel's highest."""
    gains = response.channel_gain.T
    highest = np.nan_to_num(gains).max(axis=1, keepdims=True)
    return {
        "kind": "matrix",
        "identity": "channels",
        "rows": [str(channel + 1) for channel in range(len(gains))],
        "columns": [f"{centre:.2g}" for centre in response.centres],
        "fill": scenes.value_fill(
            "Share of peak gain", (gains / np.where(highest > 0, highest, 1)).ravel(), limits=(0, 1)
        ),
        "axes": ["eigenvalue λ of L", "channel"],
        "selection": [chosen],
    }
