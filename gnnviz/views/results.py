"""How a finished run did, in the way that suits its task."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import PositiveInt

from gnnviz.analysis import assessment, folds, predictions
from gnnviz.analysis.answers import answerer_of
from gnnviz.analysis.cases import Cases, cases_of
from gnnviz.analysis.methods import method_of
from gnnviz.figures import errors, mistakes, run_scenes, scenes, tables
from gnnviz.graphs import Part, Target
from gnnviz.graphs.molecules import graph_names
from gnnviz.jobs.work.baselines import of_run
from gnnviz.runs import Run, Snapshot
from gnnviz.scoring.metrics import METRIC_NAMES, format_score
from gnnviz.views import answers, subgraphs
from gnnviz.views.board import (
    Board,
    Box,
    Canvas,
    Columns,
    DataTable,
    Element,
    Metric,
    Plot,
    Progress,
    Row,
    Text,
    caption,
)
from gnnviz.views.controls import Pagination, choice
from gnnviz.views.layout import graph_picture, target_fill
from gnnviz.views.view import Context, Options, View

_MOST_POINTS = 3000
_INTERVAL = "Below is its 95% interval: how far another test set of this size might move it."

Gallery = Literal["all", "mistakes", "unlabelled"]
_GALLERIES: dict[Gallery, str] = {"all": "All graphs", "mistakes": "Mistakes", "unlabelled": "Unlabelled"}


class TrainingOptions(answers.AnswerOptions):
    per_run = ("gallery_page", "explained", "relation")

    gallery: Gallery = "all"  # which graphs of a set the results show
    gallery_page: PositiveInt = 1


def _board(context: Context, options: TrainingOptions) -> Board:
    run = context.run
    if run is None or run.status.best_epoch is None or run.parts is None or (snapshot := run.snapshot()) is None:
        return Board()
    method = caption(method_of(run), *run.remarks)
    answer = context.ask(of_run(run))
    found = assessment.assess([run], [answer.result or []])
    body: list[Element] = [
        Text("Results", "heading"),
        Box([Text(caution, "warning") for caution in found.cautions], "cautions"),
        Row(_scores(run), gap="large", align="top"),
        Box(
            [Progress(answer, "Baselines", compact=True)] if answer.result is None else _baselines(run, found),
            "baselines",
        ),
        method,
        *_members(run),
    ]
    target = run.dataset.target
    predicted = run.result.get("probe") if snapshot.output is None else snapshot.predicted
    if run.recipe.task.level == "pair":
        body.append(_links(run))
    elif answerer := answerer_of(run):
        body.append(Box(answers.section(answerer, options), "answers"))
    elif run.recipe.task.on_edges:
        body += [_edges(cases)] if (cases := cases_of(run)) else []
    elif target is not None and predicted is not None:
        part = predictions.scored_part(run.parts)
        rows = np.flatnonzero((run.parts == part) & target.known)
        if target.kind == "numbers":
            body.append(_regression(context, options, target, predicted, rows, part))
        else:
            body.append(_classes(target, predicted, rows, part))
    body += _gallery(run, snapshot, options) if run.dataset.many else []
    return Board(body, stage=(options.selection, answer.result is None))


RESULTS = View("results", TrainingOptions, _board, page="train")


def _scores(run: Run) -> list[Metric]:
    status, by_folds, found = run.status, folds.has_folds(run), assessment.estimates(run)
    shown = [
        Metric(f"Test {METRIC_NAMES[name]}", format_score(name, score), _INTERVAL, under=found[name].span(name))
        if name in found
        else Metric(f"Test {METRIC_NAMES[name]}", assessment.written_test(run, name))
        for name, score in status.scores.items()
        if score is not None
    ]
    if status.validation is not None:
        label = f"Validation {METRIC_NAMES[status.metric]}" + ", folds' best" * by_folds
        shown.append(Metric(label, format_score(status.metric, status.validation)))
    shown.append(Metric("Median best epoch" if by_folds else "Best epoch", f"{status.best_epoch} of {status.epochs}"))
    shown.append(Metric("Device", status.device.upper(), status.device_name))
    return [replace(metric, width="content") for metric in shown]


def _baselines(run: Run, found: assessment.Assessment) -> list[Element]:
    if not found.baselines or run.test is None:
        return []
    scene = mistakes.baseline_table(run.recipe.model.label, found.metric, run.test, found.baselines)
    return [Columns([1, 1], [[Canvas("baselines", scene, f"{92 + 27 * len(found.baselines)}px")], []], "medium")]


def _members(run: Run) -> list[Element]:
    """The score of each of several targets."""
    members, metric = assessment.tested_members(run), run.metric
    if not members:
        return []
    found = [each.estimate(metric) for each in members.values()]
    columns = [
        tables.words("target", members),
        tables.words("tested", [f"{len(each.truth):,}" for each in members.values()]),
        tables.words(METRIC_NAMES[metric], [each.written(metric) if each else "none" for each in found]),
    ]
    table = Canvas("targets", tables.table("Each target", columns), f"{min(92 + 27 * len(members), 440)}px")
    return [Columns([1, 1], [[table], []], "medium")]


def _classes(target: Target, predicted: np.ndarray, rows: np.ndarray, part: Part) -> Columns:
    assert target.classes is not None
    counts = predictions.confusion(target.values[rows], predicted[rows], len(target.classes))
    height = f"{min(90 + 34 * len(counts), 480)}px"
    left = [
        Canvas("confusion", mistakes.confusion_matrix(counts, target.classes), height),
        Text(f"Confusion matrix of the {predictions.PART_NAMES[part]} set. Whatever is off the diagonal is a mistake."),
    ]
    right = [
        Canvas("class-scores", mistakes.class_table(counts, target.classes), height),
        Text("Precision: how often this prediction is right. Recall: how much of this class is found."),
    ]
    return Columns([1, 1], [left, right], "medium")


def _regression(
    context: Context, options: Options, target: Target, predicted: np.ndarray, rows: np.ndarray, part: Part
) -> Columns:
    from gnnviz.figures import plots

    shown = np.random.default_rng(0).permutation(rows)[:_MOST_POINTS]
    dataset, residuals = context.dataset, run_scenes.residual_fill(predicted, target)
    names, unit = (
        (graph_names(dataset, shown), "graphs") if dataset.many else (dataset.graph.shown_names[shown], "nodes")
    )
    residuals = residuals if dataset.membership is None else scenes.fill_rows(residuals, dataset.membership)
    which = f"{len(shown):,} of the {len(rows):,}" if len(shown) < len(rows) else "The"
    left = [
        Plot("predicted", plots.predicted_against_true(target.values[shown], predicted[shown], names, target.name)),
        Text(f"{which} {predictions.PART_NAMES[part]} {unit}. A perfect model puts them all on the diagonal."),
    ]
    right = [
        *graph_picture(context, "residuals", residuals, options.selection, "360px"),
        caption(
            "Red is predicted too high, blue too low.",
            not dataset.many and "Patches of one colour are something that the model missed.",
        ),
    ]
    return Columns([1, 1], [left, right], "medium")


def _edges(cases: Cases) -> Columns:
    assert cases.target is not None
    rows = cases.rows(part := predictions.scored_part(cases.parts))
    if cases.classes:
        return _classes(cases.target, cases.predictions.predicted, rows, part)
    found, whose = cases.predictions.take(rows), predictions.PART_NAMES[part]
    left = [
        Canvas("residuals", errors.residual_chart(found, None), "360px"),
        Text(f"The {whose} edges. A slope or a funnel is a pattern that the model has missed."),
    ]
    right = [Canvas("error-sizes", errors.error_histogram(found.predicted - found.truth), "360px")]
    return Columns([1, 1], [left, right], "medium")


def _links(run: Run) -> Columns:
    import pandas as pd

    from gnnviz.figures import plots

    found, left = run.result, list[Element]()
    if "test_scores" in found:
        left = [
            Plot("roc", plots.roc_curve(*predictions.roc(found["test_joined"], found["test_scores"]))),
            Text("ROC curve of the test pairs. Guessing follows the diagonal; AUC is the area under the curve."),
        ]
    names, dashed = run.dataset.graph.shown_names[found["missing_pairs"]], run_scenes.DRAWN_LINKS
    right = [
        DataTable(
            pd.DataFrame({"from": names[0], "to": names[1], "score": found["missing_scores"]}), 360, {"score": "%.2f"}
        ),
        Text(f"The likeliest missing edges at the best epoch. The first {dashed} are dashed there."),
    ]
    return Columns([1, 1], [left, right], "medium")


def _gallery(run: Run, snapshot: Snapshot, options: TrainingOptions) -> list[Element]:
    dataset, target, size = run.dataset, run.dataset.target, subgraphs.gallery_size(run.dataset)
    assert target is not None and snapshot.output is not None
    wrong = np.flatnonzero(target.known & (snapshot.predicted != target.values))
    worst = np.argsort(-abs(snapshot.predicted - target.values)[wrong], kind="stable")
    groups = {
        "all": np.arange(dataset.num_graphs),
        "mistakes": wrong if target.classes else wrong[worst],
        "unlabelled": np.flatnonzero(~target.known),
    }
    offered = {name: label for name, label in _GALLERIES.items() if len(groups[name])}
    group = choice("gallery", "Gallery", offered, options.gallery, style="buttons")
    group = replace(group, on_change=lambda name: {"gallery": name, "gallery_page": 1})
    count = -(-len(groups[group.value]) // size)
    page = Pagination("gallery_page", "Page", min(options.gallery_page, count), count)
    shown = tuple(groups[group.value][(page.value - 1) * size :][:size].tolist())
    scene, rows = subgraphs.gallery_scene(dataset, target_fill(dataset), shown)
    return [
        Row([group, page] if count > 1 else [group]),
        Canvas("gallery", scenes.with_fields(scene, run_scenes.gallery_predictions(dataset, snapshot, rows)), "520px"),
        caption(
            "Each graph has the colour of its prediction. Hover over one for the truth.",
            group.value == "mistakes" and not target.classes and "The largest errors come first.",
        ),
    ]
