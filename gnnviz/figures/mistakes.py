"""How a run did, beside the baselines and class by class. These are canvas scenes, which spares loading plotly."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from gnnviz.analysis import predictions
from gnnviz.baselines import LABELS
from gnnviz.figures import palette, scenes, tables
from gnnviz.figures.types import MatrixScene, TableScene
from gnnviz.scoring.metrics import format_score, metric_of

MOST_WRITTEN = 10  # classes, for a confusion matrix to have its counts written in
_MOST_CLASSES = 200
_TITLE = "True class (rows) against predicted class"


def commonest(counts: np.ndarray) -> tuple[np.ndarray, str]:
    """The classes that a picture has room for, and words on any that it hasn't."""
    shown = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:_MOST_CLASSES])
    return shown, f" (the largest {len(shown)} of {len(counts):,})" * (len(shown) < len(counts))


def confusion_matrix(
    counts: np.ndarray, classes: Sequence[str], *, clickable: bool = False
) -> TableScene | MatrixScene:
    """Shaded by each row's shares, so that small classes can be read beside large ones."""
    (shown, cut), totals = commonest(counts), np.maximum(counts.sum(axis=1, keepdims=True), 1)
    names, counts = [classes[index] for index in shown], counts[np.ix_(shown, shown)]
    shares = counts / totals[shown]
    if len(names) <= MOST_WRITTEN:
        columns = [
            tables.numbers(name, np.where(column, column, np.nan), "heat", shades=shades, full=1)
            for name, column, shades in zip(names, counts.T, shares.T, strict=True)
        ]
        scene = tables.table(_TITLE, [tables.words("", names, palette.class_colors(len(names))), *columns])
        return scene | {"cells": True, "note": "Click a cell to select it."} if clickable else scene
    fill = scenes.value_fill("share of the true class", shares.ravel(), limits=(0, 1))
    matrix: MatrixScene = {"kind": "matrix", "identity": "confusion", "rows": names, "columns": names, "fill": fill}
    return matrix | {"title": f"Share of the true class{cut}", "axes": ["predicted", "true"]}


def baseline_table(model: str, metric: str, score: float, baselines: Mapping[str, float]) -> TableScene:
    """A network among the cheap baselines, best first."""
    kind = metric_of(metric)
    rows = [*((LABELS[name], found) for name, found in baselines.items()), (model, score)]
    names, scores = zip(*sorted(rows, key=lambda row: -kind.sign * row[1]), strict=True)
    colors = [palette.ACCENT if name == model else palette.UNKNOWN for name in names]
    bars = tables.bars(
        "", scores, None if kind.error else 1, colors=colors, texts=[format_score(metric, x) for x in scores]
    )
    title = f"Test {kind.label} beside cheap baselines on the same split"
    return tables.table(title, [tables.words("", names), bars])


def class_table(counts: np.ndarray, classes: Sequence[str]) -> TableScene:
    (shown, cut), scores = commonest(counts), predictions.class_scores(counts)
    colors = np.array(palette.class_colors(len(classes)))[shown].tolist()
    columns = [
        tables.words("class", (classes[index] for index in shown), colors),
        *(tables.bars(name, scores[name][shown], 1, unit="percent") for name in ("precision", "recall", "F1")),
        tables.numbers("count", scores["count"][shown]),
    ]
    return tables.table(f"Scores by class{cut}", columns)
