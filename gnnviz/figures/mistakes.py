"""How a classifier did, class by class. These are canvas scenes, so that the usual run never has to load plotly."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from gnnviz.analysis import predictions
from gnnviz.figures import palette, scenes, tables
from gnnviz.figures.types import MatrixScene, TableScene

MOST_WRITTEN = 10  # classes, for a confusion matrix to have its counts written in
_MOST_CLASSES = 200
_TITLE = "True class (rows) against predicted class"


def _commonest(counts: np.ndarray) -> tuple[np.ndarray, str]:
    shown = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:_MOST_CLASSES])
    return shown, f" (the largest {len(shown)} of {len(counts):,})" * (len(shown) < len(counts))


def confusion_matrix(counts: np.ndarray, classes: Sequence[str]) -> TableScene | MatrixScene:
    """Shaded by each row's shares, so that small classes can be read beside large ones."""
    (shown, cut), totals = _commonest(counts), np.maximum(counts.sum(axis=1, keepdims=True), 1)
    names, counts = [classes[index] for index in shown], counts[np.ix_(shown, shown)]
    shares = counts / totals[shown]
    if len(names) <= MOST_WRITTEN:
        columns = [
            tables.numbers(name, np.where(column, column, np.nan), "heat", shades=shades, full=1)
            for name, column, shades in zip(names, counts.T, shares.T, strict=True)
        ]
        return tables.table(_TITLE, [tables.words("", names, palette.class_colors(len(names))), *columns])
    fill = scenes.value_fill("share of the true class", shares.ravel(), limits=(0, 1))
    scene: MatrixScene = {"kind": "matrix", "identity": "confusion", "rows": names, "columns": names, "fill": fill}
    return scene | {"title": f"Share of the true class{cut}", "axes": ["predicted", "true"]}


def class_table(counts: np.ndarray, classes: Sequence[str]) -> TableScene:
    (shown, cut), scores = _commonest(counts), predictions.class_scores(counts)
    colors = np.array(palette.class_colors(len(classes)))[shown].tolist()
    columns = [
        tables.words("class", (classes[index] for index in shown), colors),
        *(tables.bars(name, scores[name][shown], 1, unit="percent") for name in ("precision", "recall", "F1")),
        tables.numbers("count", scores["count"][shown]),
    ]
    return tables.table(f"Scores by class{cut}", columns)
