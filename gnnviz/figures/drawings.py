"""Scenes for the Draw page. ``assets/canvas/editor/model.js`` documents the editor's fields."""

from __future__ import annotations

from typing import Any

import numpy as np

from gnnviz.figures import charts, palette
from gnnviz.figures.types import ChartScene, EditorScene, Fixed
from gnnviz.graphs.drafts import Draft

_ZERO_COLOR = "#e0457b"
_SPARE_COLORS = 10  # for classes that the browser adds before it hears back


def _records(records: list[dict[str, Any]]) -> Fixed:
    """Sent as JSON, in which coordinates keep their double precision."""
    return Fixed(np.array(records, dtype=object))


def editor_scene(draft: Draft) -> EditorScene:
    drawing = draft.drawing
    nodes = [
        {
            "key": key,
            "name": node.name or node.id,
            "x": node.x,
            "y": node.y,
            "label": node.label,
            "values": [[name, "" if np.isnan(value) else value] for name, value in node.values.items()],
        }
        for key, node in drawing.nodes.items()
    ]
    edges = [{"source": a, "target": b, "weight": weight} for (a, b), weight in drawing.edges.items()]
    return {
        "kind": "editor",
        "draft": draft.id,
        "revision": draft.revision,
        "received": dict(draft.received),
        "framing": draft.layouts,
        "nodes": _records(nodes),
        "edges": _records(edges),
        "directed": drawing.directed,
        "target": drawing.target,
        "classes": drawing.classes,
        "features": drawing.features,
        "colors": palette.class_colors(len(drawing.classes or ()) + _SPARE_COLORS),
        "ramp": palette.ramp(palette.SEQUENTIAL, 32),
        "unknown": palette.UNKNOWN,
        "undoable": len(draft.done),
        "redoable": len(draft.undone),
    }


def low_spectrum(eigenvalues: np.ndarray, zeros: int) -> ChartScene:
    """The lowest eigenvalues, with the exact zeros set apart."""
    place = np.arange(1, len(eigenvalues) + 1)
    lines = [
        charts.series("zero", place[:zeros], eigenvalues[:zeros], _ZERO_COLOR, "points"),
        charts.series("above zero", place[zeros:], eigenvalues[zeros:], style="points"),
    ]
    return charts.chart(
        charts.axis("lowest first", whole=True),
        charts.axis("eigenvalue λ", 0),
        [line for line in lines if len(line["x"])],
    )
