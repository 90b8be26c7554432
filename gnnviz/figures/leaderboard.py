"""The search for the best model so far: every trial's score, the leaders beside the baselines, and what mattered."""

from __future__ import annotations

import numpy as np

from gnnviz.baselines import SHORT_LABELS
from gnnviz.figures import charts, palette, tables
from gnnviz.figures.studies import best_baseline, score_axis
from gnnviz.figures.types import ChartScene, TableScene
from gnnviz.scoring.metrics import format_score, metric_of
from gnnviz.studies import ArmResult, Best, StudyResults
from gnnviz.studies.best import is_final, trials_of

HOW_TO_READ = (
    "Each dot is a trial, and the line is the best so far. Grey ones were pruned, and the worst are off the chart."
)
_ORANGE = palette.class_colors(2)[1]


def chart(results: StudyResults) -> ChartScene:
    tried, sign = trials_of(results), metric_of(results.metric).sign if results.metric else 1
    scores = np.array([one.mean("validation") if one.sound else None for one in tried], dtype=float)
    numbers, pruned = np.arange(len(tried)), np.array([one.pruned for one in tried])
    known, end = numbers[np.isfinite(scores)], max(len(tried), 10) - 0.5
    leading = sign * np.maximum.accumulate(sign * scores[known])
    if len(known) > 8:  # a few hopeless trials would flatten the rest
        scores[sign * scores < min(np.quantile(sign * scores[known], 0.2), sign * leading[0])] = np.nan
    lines = [
        charts.series("trial", numbers[~pruned], scores[~pruned], palette.VALIDATION, "points"),
        charts.series("pruned", numbers[pruned], scores[pruned], palette.TRAIN, "points"),
        charts.series("best so far", known, leading, _ORANGE),
        *best_baseline(results, -0.5, end, "validation"),
    ]
    return charts.chart(charts.axis("trial", -0.5, end, whole=True), score_axis(results, "validation"), lines)


def leaders(plan: Best, results: StudyResults) -> list[ArmResult]:
    """The arms that have a score: the choice, the other finalists, and then the trials from the best down."""
    chosen, scored = plan.chosen(results), [one for one in results.standings if one.scores("validation")]
    return sorted(scored, key=lambda one: (one is not chosen, not is_final(one.arm), -one.standing()))


def rows(plan: Best, results: StudyResults) -> list[tuple[ArmResult | None, list[str]]]:
    """The leaderboard, with each baseline above the first trial that it beats."""
    found: list[tuple[ArmResult | None, list[str]]] = []
    waiting = [one for each in results.baselines.values() for one in each if one.validation is not None]
    sign = metric_of(results.metric).sign if results.metric else 1
    waiting.sort(key=lambda one: sign * (one.validation or 0))

    def baselines_above(standing: float) -> None:
        while waiting and sign * (waiting[-1].validation or 0) > standing:
            one = waiting.pop()
            found.append((None, ["", SHORT_LABELS[one.name], "", format_score(results.metric, one.validation)]))

    for one in leaders(plan, results):
        model, number = (
            one.arm.recipe.model,
            plan.label(one.arm).removeprefix("trial ").replace(", retrained", " again"),
        )
        network = f"{model.depth} × {model.hidden_width}, {one.arm.varied['network']}"
        baselines_above(one.standing())
        found.append((one, [number, model.label, network, one.written("validation")]))
    baselines_above(-np.inf)
    return found


HEADINGS = ("trial", "model", "network", "validation")


def table(plan: Best, results: StudyResults) -> TableScene:
    """A row's key is the id of its best run."""
    listed, chosen = rows(plan, results), plan.chosen(results)
    columns = [tables.words(heading, [cells[at] for _, cells in listed]) for at, heading in enumerate(HEADINGS)]
    return tables.table(
        "",
        columns,
        keys=[one.best_run if one else "" for one, _ in listed],
        strong=[row for row, (one, _) in enumerate(listed) if one and one is chosen],
        note="Bold is the choice, made on validation. Click a row to open its run." * bool(chosen),
    )
