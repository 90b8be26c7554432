"""Plotly figures, for what stands still."""

from __future__ import annotations

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gnnviz.figures import palette


def plain(text: str) -> str:
    """Plotly reads tags, entities and ``%{...}`` in text. This keeps a user's words as they are."""
    return html.escape(text, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def figure(traces: Sequence[Any], x: str, y: str, height: int = 260) -> go.Figure:
    layout = {
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "showlegend": False,
        "xaxis": {"title": {"text": plain(x)}, "automargin": True},
        "yaxis": {"title": {"text": plain(y)}, "automargin": True},
    }
    return go.Figure(traces, layout)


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
