"""Plotly figures, for what stands still."""

from __future__ import annotations

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gnnviz.figures import palette

_MOST_WRITTEN = 16  # classes, for a confusion matrix to have its counts written in
_CELL = 0.97


def plain(text: str) -> str:
    """Plotly reads tags, entities and ``%{...}`` in text. This keeps a user's words as they are."""
    return html.escape(text, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def _short(text: str) -> str:
    return plain(text if len(text) <= 22 else text[:21] + "…")


def figure(traces: Sequence[Any], x: str, y: str, height: int = 260) -> go.Figure:
    layout = {
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "showlegend": False,
        "xaxis": {"title": {"text": plain(x)}, "automargin": True},
        "yaxis": {"title": {"text": plain(y)}, "automargin": True},
        "bargap": 0.12,
    }
    return go.Figure(traces, layout)


def _named_ticks(names: Sequence[str]) -> dict[str, object]:
    """Classes sit at 0, 1, 2, ..., so that names that look like numbers or dates aren't read as such."""
    return {"tickmode": "array", "tickvals": list(range(len(names))), "ticktext": [_short(name) for name in names]}


def confusion_matrix(counts: np.ndarray, classes: Sequence[str]) -> go.Figure:
    """Shaded by each row's shares, so that small classes can be read beside large ones."""
    names = [plain(name) for name in classes]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    true, predicted = np.nonzero((counts > 0) | (len(classes) <= _MOST_WRITTEN))
    # Each cell is a bar, since plotly draws a heat map as pixels, even in an SVG file.
    cells = go.Bar(
        x=predicted,
        y=np.full(len(true), _CELL),
        base=true - _CELL / 2,
        width=_CELL,
        marker={"color": [f"rgba(125,125,235,{0.07 + 0.93 * share:.3f})" for share in shares[true, predicted]]},
        marker_line_width=0,
        hovertext=[
            f"{counts[a, b]} true {names[a]}, predicted {names[b]}" for a, b in zip(true, predicted, strict=True)
        ],
        hoverinfo="text",
    )
    drawn = figure([cells], "predicted", "true", height=min(260 + 20 * len(classes), 640))
    if len(classes) <= _MOST_WRITTEN:  # as annotations, which take the theme's colour
        cells_with_counts = zip(*np.nonzero(counts), strict=True)
        numbers = [{"x": x, "y": y, "text": f"{counts[y, x]:,}", "showarrow": False} for y, x in cells_with_counts]
        drawn.update_layout(annotations=numbers, font_size=14)
    bare = _named_ticks(classes) | {"showgrid": False, "zeroline": False}
    ends = [-0.5, len(classes) - 0.5]
    return drawn.update_xaxes(bare, range=ends).update_yaxes(bare, range=ends[::-1])


def _diagonal(low: float, high: float) -> go.Scatter:
    return go.Scatter(
        x=[low, high], y=[low, high], mode="lines", line={"color": palette.UNKNOWN, "dash": "dot"}, hoverinfo="skip"
    )


def predicted_against_true(truth: np.ndarray, predicted: np.ndarray, names: np.ndarray, quantity: str) -> go.Figure:
    points = go.Scatter(
        x=truth,
        y=predicted,
        mode="markers",
        marker={"color": palette.ACCENT, "opacity": 0.55, "size": 6},
        text=[plain(name) for name in names],
        hovertemplate="%{text}<br>true %{x:.4g}, predicted %{y:.4g}<extra></extra>",
    )
    return figure([_diagonal(truth.min(), truth.max()), points], f"true {quantity}", "predicted", height=360)


def roc_curve(false_rate: np.ndarray, true_rate: np.ndarray) -> go.Figure:
    line = go.Scatter(x=false_rate, y=true_rate, mode="lines", line={"color": palette.ACCENT, "width": 3}, name="")
    return figure([_diagonal(0, 1), line], "share of non-edges taken for edges", "share of edges found", height=360)
