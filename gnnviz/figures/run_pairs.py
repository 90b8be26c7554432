"""Runs set against each other: their curves in one chart, the settings that differ, and where two disagree."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

import numpy as np

from gnnviz.analysis import disagreement
from gnnviz.analysis.disagreement import Disagreement
from gnnviz.figures import charts, palette, scenes, tables
from gnnviz.figures.types import ChartScene, Fill, TableScene
from gnnviz.runs import Run
from gnnviz.scoring.metrics import METRIC_NAMES, in_percent
from gnnviz.studies.ranges import written

Curve = Literal["validation_score", "validation_loss", "training_score", "training_loss"]
# For each, what ``charts.curves`` calls it and its line.
CURVES: dict[Curve, tuple[Literal["loss", "score"], str]] = {
    "validation_score": ("score", "validation"),
    "validation_loss": ("loss", "validation"),
    "training_score": ("score", "training"),
    "training_loss": ("loss", "training"),
}
LISTED_ROWS = 100


def overlay(runs: Mapping[str, Run], curve: Curve) -> ChartScene:
    """One line for each run that has this curve, by its name. A run keeps its colour whichever curve is shown."""
    (what, part), lines, metrics = CURVES[curve], [], set()
    for (name, run), color in zip(runs.items(), palette.class_colors(len(runs)), strict=True):
        for line in charts.curves(run.history, what, "", 0)["series"]:
            if line["name"] == part:
                lines.append(line | {"name": name, "color": color})
                metrics.add(run.metric)
    scored = " or ".join(sorted(METRIC_NAMES.get(metric, metric) for metric in metrics)) or "score"
    y = (
        charts.axis(f"{part} {scored}", percent=in_percent(metrics))
        if what == "score"
        else charts.axis(f"{part} loss", 0)
    )
    if what == "score" and any((line["y"] < 0).any() for line in lines):
        y["low"] = charts.score_floor(lines, 0)
    # The longest line comes first, as the tooltip follows it.
    return charts.chart(charts.axis("epoch", 0, whole=True), y, sorted(lines, key=lambda line: -line["x"][-1]))


def differences(a: Run, b: Run) -> dict[str, tuple[str, str]]:
    """What the two were given that isn't the same, by title. Settings that only one of them has come last."""

    def described(run: Run) -> dict[str, str]:
        recipe, fields = run.recipe, dict[str, str]()
        for group in recipe.groups.values():
            fields |= {field.title or name: written(getattr(group, name)) for name, field in group.settings().items()}
        graph = run.header["graph"]
        if a.header["graph"] == b.header["graph"] and a.header["dataset"] != b.header["dataset"]:
            graph += f" ({run.header['dataset'][:6]})"
        return {"Graph": graph, "Model": recipe.model.label, "Task": recipe.task.label} | fields

    first, second = described(a), described(b)
    titles = sorted(first | second, key=lambda title: title not in first or title not in second)
    pairs = {title: (first.get(title, "–"), second.get(title, "–")) for title in titles}
    return {title: pair for title, pair in pairs.items() if pair[0] != pair[1]}


def differences_table(a: Run, b: Run) -> TableScene:
    found = differences(a, b)
    sides = [tables.words(name, [pair[side] for pair in found.values()]) for side, name in enumerate("AB")]
    note = "" if found else "None: they have the same graph and the same settings."
    return tables.table("Settings that differ", [tables.words("", found), *sides], note=note)


def disagreement_fill(found: Disagreement, run: Run) -> Fill:
    if found.kind == "neighbours":
        return scenes.value_fill("neighbours not shared", found.amount, limits=(0, 1))
    if found.kind == "numbers":
        return scenes.value_fill("B − A", found.amount, signed=True)
    assert run.dataset.target is not None
    first, second = (each == run.dataset.target.values for each in found.predicted)
    index = np.where(found.amount == 0, 0, np.select([first, second], [1, 2], 3))
    names = [
        "agree",
        "A is right",
        "B is right",
        "neither" if run.dataset.target.known.all() else "neither, or unlabelled",
    ]
    return {
        "title": "",
        "names": names,
        "colors": [palette.UNKNOWN, *palette.class_colors(2), "#cc79a7"],
        "index": index,
    }


def disagreement_table(found: Disagreement, a: Run, b: Run) -> TableScene:
    dataset, rows = a.dataset, found.rows[:LISTED_ROWS]
    listed = list(disagreement.columns(found, a, b, LISTED_ROWS).items())[1:]
    columns = [
        tables.words("graph", rows) if dataset.many else tables.words("node", dataset.graph.shown_names[rows]),
        *(
            tables.words(name, values)
            if values.dtype == object
            else tables.numbers(name, values, unit="percent" if found.kind == "neighbours" else None)
            for name, values in listed
        ),
    ]
    nodes = rows if dataset.membership is None else np.searchsorted(dataset.membership, rows)
    title = "Where they disagree" + f": the first {len(rows)}" * (len(rows) < len(found.rows))
    return tables.table(title, columns, keys=dataset.graph.ids[nodes].tolist(), note=disagreement.summary(found, a))
