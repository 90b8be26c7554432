"""Pictures of a run's errors."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from gnnviz.analysis.cases import Cases
from gnnviz.analysis.errors.calibration import Calibration
from gnnviz.baselines.tables import spaced
from gnnviz.figures import charts, palette, scenes, tables
from gnnviz.figures.types import ChartScene, Fill, TableColumn, TableScene
from gnnviz.scoring.decisions import hits_by_threshold
from gnnviz.scoring.estimates import Estimate, Predictions
from gnnviz.scoring.metrics import METRIC_NAMES, OF_ANSWERS, OF_USERS, format_score, metric_of

_MOST_POINTS = 3000
_OTHER = palette.class_colors(2)[1]
_BY_LABEL = {label: name for name, label in METRIC_NAMES.items()}


def error_fill(cases: Cases, rows: np.ndarray, part: str) -> Fill:
    """These rows as right or wrong, or by their error, and all others in grey. A node has the mean of its edges'."""
    found = cases.predictions.take(rows)
    if cases.pairs is not None:
        title, values = "share of mistakes", (found.predicted != found.truth).astype(float)
        if cases.ranked:
            title, values = METRIC_NAMES[(OF_USERS if cases.unit == "user" else OF_ANSWERS)[0]], found.output[:, 0]
        elif cases.classes is None:
            title, values = "mean error", np.abs(found.predicted - found.truth)
        ends, count = cases.pairs[:, rows], cases.dataset.graph.num_nodes
        totals, counts = (np.bincount(ends.ravel(), each, count) for each in (np.tile(values, len(ends)), None))
        return scenes.value_fill(title, totals / np.where(counts, counts, np.nan))
    if cases.classes is None:
        errors = np.full(len(cases.parts), np.nan)
        errors[rows] = found.predicted - found.truth
        reach = float(np.quantile(np.abs(errors[rows]), 0.98))
        return scenes.value_fill("predicted − true", errors, signed=True, limits=(-reach, reach))
    wrong = np.full(len(cases.parts), -1)
    wrong[rows] = found.predicted != found.truth
    colors = [palette.DIVERGING[1], palette.DIVERGING[-1], palette.UNKNOWN]
    return scenes.class_fill(part, ["right", "mistake"], wrong, "others") | {"colors": colors}


def slice_columns(page: Mapping[str, np.ndarray], unit: str) -> list[TableColumn]:
    """Some rows of ``listings.slice_table``. A column that is the same throughout becomes a heading."""
    metrics = [_BY_LABEL[label] for label in page["metric"]]
    one_facet, one_metric = (len(set(page[name])) == 1 for name in ("by", "metric"))
    spans = map(Estimate.span, map(Estimate, page["score"], page["low"], page["high"]), metrics)
    full = None if any(metric_of(metric).error for metric in metrics) else 1
    heading = page["metric"][0] if one_metric else "score"
    columns = [
        *([] if one_facet else [tables.words("by", page["by"])]),
        tables.words(page["by"][0] if one_facet else "slice", page["slice"]),
        tables.numbers(f"{unit}s", page["count"]),
        *([] if one_metric else [tables.words("", page["metric"])]),
        tables.bars(heading, page["score"], full, texts=list(map(format_score, metrics, page["score"]))),
        tables.words("95% interval", spans),
    ]
    if "B" in page:
        for name, sign in (("B", ""), ("B − A", "+")):
            texts = (
                "" if np.isnan(value) else sign * (value > 0) + format_score(metric, value).replace("-", "−")
                for metric, value in zip(metrics, page[name].tolist(), strict=True)
            )
            columns.append(tables.words(name, texts))
    return columns


def threshold_chart(found: Predictions, rare: str, threshold: float, top: float) -> ChartScene:
    levels, true, false = hits_by_threshold(found.truth == found.rare, found.output[:, found.rare])
    some = np.unique(np.linspace(0, len(levels) - 1, 400).astype(int))[::-1]
    lines = [
        charts.series("precision", levels[some], (true / (true + false))[some]),
        charts.series("recall", levels[some], (true / max(true[-1], 1))[some], _OTHER),
    ]
    x = charts.axis(f"threshold on the probability of {rare!r}", 0, top)
    return charts.chart(x, charts.axis("", 0, 1, percent=True), lines, marker={"x": threshold, "name": "threshold"})


def calibration_chart(found: Calibration, about: str, other: Calibration | None) -> ChartScene:
    """Where all the probabilities are small, as for a rare class, the axes end early."""
    runs = {"A": found, "B": other} if other else {"came true": found}
    top = min(
        1.0, 1.15 * max(max(each.promised.max(), *(one.value for one in each.observed)) for each in runs.values())
    )
    lines = [charts.series("", [0, top], [0, top], palette.UNKNOWN, "dashed")]
    for (name, each), color in zip(runs.items(), (palette.ACCENT, _OTHER), strict=False):
        observed = [one.value for one in each.observed]
        lines.append(charts.series(name, each.promised, observed, color))
        lines.append(charts.series("", each.promised, observed, color, "points") | {"radius": 4})
    x = charts.axis(f"probability of {about}", 0, top, percent=True)
    return charts.chart(x, charts.axis("share that came true", 0, top, percent=True), lines, legend=bool(other))


def calibration_table(found: Calibration, unit: str) -> TableScene:
    columns = [
        tables.numbers("said", found.promised, unit="percent"),
        tables.numbers(f"{unit}s", found.counts),
        tables.numbers("came true", [each.value for each in found.observed], unit="percent"),
        tables.words("95% interval", (each.span("accuracy") for each in found.observed)),
    ]
    return tables.table("", columns, keys=list(map(str, found.codes)), note="Click a row to select it.")


def residual_chart(found: Predictions, other: Predictions | None) -> ChartScene:
    some = spaced(np.arange(len(found.truth)), _MOST_POINTS)
    runs = {"A": found, "B": other} if other else {"error": found}
    lines = [
        charts.series(name, each.predicted[some], (each.predicted - each.truth)[some], color, "points") | {"radius": 2}
        for (name, each), color in zip(runs.items(), (palette.ACCENT, _OTHER), strict=False)
    ]
    lines.append(charts.series("", [found.predicted.min(), found.predicted.max()], [0, 0], palette.UNKNOWN, "dashed"))
    title = f"A random {len(some):,} of {len(found.truth):,}" if len(some) < len(found.truth) else None
    return charts.chart(
        charts.axis("predicted"), charts.axis("predicted − true"), lines, title=title, legend=bool(other)
    )


def error_histogram(errors: np.ndarray) -> ChartScene:
    counts, edges = np.histogram(errors, bins=int(np.clip(np.sqrt(len(errors)), 3, 40)))
    bars = charts.series("count", (edges[1:] + edges[:-1]) / 2, counts, style="bars")
    x = charts.axis("predicted − true", float(edges[0]), float(edges[-1]))
    return charts.chart(x, charts.axis("count", 0, whole=True), [bars], legend=False)
