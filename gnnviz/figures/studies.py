"""A study's results so far, as a chart and a table."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from gnnviz.baselines import LABELS, SHORT_LABELS
from gnnviz.figures import charts, palette, tables
from gnnviz.figures.types import Axis, ChartScene, Marker, Series, SeriesStyle, TableScene
from gnnviz.scoring.metrics import METRIC_NAMES, metric_of
from gnnviz.studies import ArmResult, Comparison, Plan, Search, StudyResults, Sweep
from gnnviz.studies.ranges import written
from gnnviz.studies.results import HeldOut, over_seeds

_ORANGE, _GREEN = palette.class_colors(3)[1:]
_IN_ONE_ROW = 9
_SHORT = {"learning_rate": "rate", "weight_decay": "decay"}


def chart(plan: Plan, results: StudyResults) -> ChartScene:
    if isinstance(plan, Comparison):
        return _comparison(plan, results)
    if isinstance(plan, Sweep):
        return _sweep(plan, results)
    assert isinstance(plan, Search)
    return _search(plan, results)


def how_to_read(plan: Plan) -> str:
    if isinstance(plan, Search):
        return "Each dot is a trial, and the line is the best so far. Trial 0 has the starting settings."
    whiskers = "A large dot is the mean over seeds, and its whisker one standard deviation."
    return f"{whiskers} Small dots are single seeds." if isinstance(plan, Comparison) else whiskers


def score_axis(results: StudyResults, title: str) -> Axis:
    name = f"{title} {METRIC_NAMES.get(results.metric, 'score')}".strip()
    return charts.axis(name, percent=metric_of(results.metric).percent) if results.metric else charts.axis(name, 0, 1)


def _places(title: str, names: Sequence[str]) -> Axis:
    return charts.axis(title, -0.5, len(names) - 0.5, names=list(names))


def _means(standings: Sequence[ArmResult], held: HeldOut, color: str, style: SeriesStyle, shift: float = 0) -> Series:
    means, spreads = (
        np.array([figure(one, held) for one in standings], dtype=float) for figure in (ArmResult.mean, ArmResult.spread)
    )
    return charts.series(held, np.arange(len(standings)) + shift, means, color, style) | {"spread": spreads}


def _comparison(plan: Comparison, results: StudyResults) -> ChartScene:
    standings = results.standings
    names = [plan.label(one.arm).replace(", ", ",\n").replace(" edges", "") for one in standings]
    names += ["shuffled\nedges"] * (plan.most_arms - len(names))
    if (
        len(names) > _IN_ONE_ROW
    ):  # every other name drops to a second row, but not the one beside the control's two lines
        names = ["\n" * ((len(names) - place) % 2) + name for place, name in enumerate(names[:-1])] + names[-1:]
    colors = [palette.TRAIN, *(_ORANGE if one.arm.shuffled else palette.ACCENT for one in standings[1:])]
    lines = [_means(standings, "test", palette.ACCENT, "points") | {"colors": colors}]
    for place, (standing, color) in enumerate(zip(standings, colors, strict=True)):
        scores = list(standing.scores("test").values())
        lines.append(charts.series("", [place + 0.18] * len(scores), scores, color, "specks"))
    if (baseline := standings[0].mean("test")) is not None:
        lines.append(charts.series("MLP", [-0.5, len(names) - 0.5], [baseline] * 2, palette.TRAIN, "dashed"))
    return charts.chart(
        _places("", names), score_axis(results, "test"), lines + best_baseline(results, -0.5, len(names) - 0.5)
    )


def best_baseline(results: StudyResults, start: float, end: float, held: HeldOut = "test") -> list[Series]:
    """A level line at the score of the best cheap baseline, once there is one."""
    means = {name: float(np.mean(scores)) for name, scores in results.baseline_scores(held).items() if scores}
    if not means:
        return []
    name = max(means, key=lambda each: metric_of(results.metric).sign * means[each])
    return [charts.series(LABELS[name], [start, end], [means[name]] * 2, _GREEN, "dashed")]


def _sweep(plan: Sweep, results: StudyResults) -> ChartScene:
    standings, chosen = results.standings, plan.chosen(results)
    lines = [
        _means(standings, "validation", palette.VALIDATION, "line"),
        _means(standings, "test", _ORANGE, "dashed", 0.1),
    ]
    marker: Marker | None = {"x": standings.index(chosen), "name": "best on validation"} if chosen else None
    x = _places(plan.setting_title, [one.arm.name for one in standings])
    return charts.chart(x, score_axis(results, ""), lines, marker=marker)


def _search(plan: Search, results: StudyResults) -> ChartScene:
    scores = np.array([one.mean("validation") if one.sound else None for one in results.standings], dtype=float)
    numbers, chosen = np.arange(len(scores)), plan.chosen(results)
    known, sign = numbers[np.isfinite(scores)], metric_of(results.metric).sign
    lines = [
        charts.series("trial", numbers, scores, palette.VALIDATION, "points"),
        charts.series("best so far", known, sign * np.maximum.accumulate(sign * scores[known]), _ORANGE),
    ]
    marker: Marker | None = {"x": int(chosen.arm.name), "name": "best"} if chosen else None
    x = charts.axis("trial", -0.5, plan.trials - 0.5, whole=True)
    return charts.chart(x, score_axis(results, "validation"), lines, marker=marker)


def table(plan: Plan, results: StudyResults) -> TableScene:
    """A row's key is the id of one of its runs. A search is listed best first."""
    standings, chosen = list(results.standings), plan.chosen(results)
    if isinstance(plan, Search):
        standings.sort(key=lambda one: (not one.sound, one is not chosen, -one.standing()))
        heads = [
            tables.words("trial", [one.arm.name for one in standings]),
            *(
                tables.words(_SHORT.get(n, n.replace("_", " ")), [written(one.arm.varied[n]) for one in standings])
                for n in plan.space
            ),
        ]
    elif isinstance(plan, Sweep):
        heads = [tables.words(plan.setting_title, [one.arm.name for one in standings])]
    else:
        heads = [tables.words("", [plan.label(one.arm).removesuffix(" edges") for one in standings])]
    scores = [tables.words("validation", ["failed" if one.error else one.written("validation") for one in standings])]
    if not isinstance(plan, Search):
        scores.append(tables.words("test", [one.written("test") for one in standings]))
    if isinstance(plan, Comparison):
        gaps = [None, *(plan.gain(one, standings[0]) for one in standings[1:])]
        scores.append(tables.words("gain over MLP", [found.signed(results.metric) if found else "" for found in gaps]))
    if len(plan.seeds) > 1 and not all(one.ended for one in standings):
        scores.append(tables.words("seeds", [f"{len(one.trials)}/{len(plan.seeds)}" for one in standings]))
    keys = [next((trial.run for trial in one.trials.values() if trial.run), "") for one in standings]
    strong = [row for row, one in enumerate(standings) if one is chosen]
    note = "Bold is the choice, made on validation. Click a row to open one of its runs." * bool(strong)
    columns = [*heads, *scores]
    validation, test = results.baseline_scores("validation"), results.baseline_scores("test")
    for name in test:
        cells = {
            "validation": over_seeds(results.metric, validation[name]),
            "test": over_seeds(results.metric, test[name]),
        }
        for column in columns:
            column["values"] = [
                *map(str, column["values"]),
                SHORT_LABELS[name] if column is heads[0] else cells.get(column["heading"], ""),
            ]
    return tables.table("", columns, keys=keys + [""] * len(test), strong=strong, note=note)
