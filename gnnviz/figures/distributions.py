"""The first page's distributions. They are canvas scenes because loading plotly would hold up the first picture."""

from __future__ import annotations

import numpy as np

from gnnviz.figures import charts, palette, tables
from gnnviz.figures.types import ChartScene, TableScene
from gnnviz.graphs import Target

_MOST_CLASSES = 50


def degree_distribution(degrees: np.ndarray) -> ChartScene:
    step = 1 + int(degrees.max()) // 60
    counts = np.bincount(degrees // step)
    # A few hubs are invisible on a linear scale.
    y = charts.axis("nodes (log scale)", 0.5, log=True) if counts.max() > 200 else charts.axis("nodes", 0, whole=True)
    x = charts.axis("degree" if step == 1 else f"degree, in bins of {step}", -step, step * len(counts), whole=True)
    return charts.chart(x, y, [charts.series("", step * np.arange(len(counts)), counts, style="bars")], title="Degrees")


def target_distribution(target: Target, unit: str) -> ChartScene | TableScene:
    values = target.values[target.known]
    if target.kind == "numbers":
        counts, edges = np.histogram(values, 30)
        bars = charts.series("", (edges[1:] + edges[:-1]) / 2, counts, style="bars")
        return charts.chart(charts.axis(target.name), charts.axis(unit, 0, whole=True), [bars], title="Target")
    counts = np.bincount(values, minlength=target.width)
    shown = np.sort(np.argsort(-counts, kind="stable")[:_MOST_CLASSES])
    colors = np.array(palette.class_colors(len(counts)))[shown].tolist()
    columns = [
        tables.words(target.name, target.labels(shown), colors),
        tables.words(unit, (f"{count:,}" for count in counts[shown])),
        tables.bars("share", counts[shown] / len(values), unit="percent", colors=colors),
    ]
    note = f"The largest {_MOST_CLASSES} of {len(counts):,}" if len(shown) < len(counts) else None
    return tables.table("Classes", columns, note=note)
