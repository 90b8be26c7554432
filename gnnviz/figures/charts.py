"""Charts for the canvas: those that move, or that are clicked. ``assets/canvas/scenes/chart.js`` documents their fields."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal, Unpack

import numpy as np
from numpy.typing import ArrayLike

from gnnviz.figures import palette
from gnnviz.figures.types import Axis, AxisOptions, ChartOptions, ChartScene, Series, SeriesStyle
from gnnviz.scoring.metrics import metric_of

_MOST_POINTS = 600


def series(
    name: str,
    x: ArrayLike,
    y: ArrayLike,
    color: str = palette.ACCENT,
    style: SeriesStyle = "line",
) -> Series:
    return {
        "name": name,
        "x": np.asarray(x, dtype=float),
        "y": np.asarray(y, dtype=float),
        "color": color,
        "style": style,
    }


def axis(title: str, low: float | None = None, high: float | None = None, **more: Unpack[AxisOptions]) -> Axis:
    """An axis. An end that isn't given follows the data."""
    return {"title": title, "low": low, "high": high, **more}


def chart(x: Axis, y: Axis, lines: Sequence[Series], **more: Unpack[ChartOptions]) -> ChartScene:
    return {"kind": "chart", "x": x, "y": y, "series": list(lines), **more}


def score_floor(lines: Sequence[Series], chance: float) -> float:
    """Where a score's axis starts: at ``chance``, since an early R² far below would flatten the rest, or else low enough
    to show the best of every line."""
    peak = min((float(np.nanmax(line["y"])) for line in lines), default=chance)
    return chance if peak >= chance else peak - max(abs(peak - chance), 0.1)


def curves(
    history: Sequence[Mapping[str, float]],
    what: Literal["loss", "score"],
    metric: str,
    epochs: int,
    folds_best: float | None = None,
    **more: Unpack[ChartOptions],
) -> ChartScene:
    """The loss or the score by epoch, for training and validation. A long history is thinned.

    ``folds_best`` is a level to draw across the score, from ``analysis.folds.best_validation``.
    """
    rows = [*history[: -1 : 1 + len(history) // _MOST_POINTS], *history[-1:]]
    keys = {"loss": ("loss", "validation_loss"), "score": ("train_score", "validation_score")}[what]
    lines = [
        series(name, [row["epoch"] for row in rows], [row.get(key, np.nan) for row in rows], color)
        for name, key, color in zip(("training", "validation"), keys, (palette.TRAIN, palette.VALIDATION), strict=True)
        if any(key in row for row in rows)
    ]
    if what == "score" and folds_best is not None:
        lines.append(series("folds' best", [0, epochs], [folds_best] * 2, palette.VALIDATION, "dashed"))
    if what == "loss":
        y = axis("loss", 0)
    elif (kind := metric_of(metric)).error:
        y = axis(kind.label, 0)
    else:
        y = axis(kind.label, score_floor(lines, 0.5 if metric == "auc" else 0), 1, percent=kind.percent)
    return chart(axis("epoch", 0, epochs, whole=True), y, lines, **more)
