"""A run's errors: a finding and its pictures, beside the graph and the embedding, above the list of cases."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from gnnviz.analysis import folds
from gnnviz.analysis.cases import Cases, cases_of
from gnnviz.analysis.errors import listings
from gnnviz.analysis.tables import Table
from gnnviz.caching import cached
from gnnviz.figures import errors as figures
from gnnviz.figures import scenes
from gnnviz.graphs import Part
from gnnviz.runs import Run, Snapshot
from gnnviz.views import subgraphs, timeline
from gnnviz.views.board import Board, Box, Columns, Element, Markdown, Text, caption, tall
from gnnviz.views.controls import choice
from gnnviz.views.errors import sections
from gnnviz.views.errors.subject import (
    RESERVED,
    ErrorOptions,
    Listed,
    PartName,
    Section,
    Subject,
    comparable,
    subject_of,
)
from gnnviz.views.layout import graph_picture, lay_out, target_fill
from gnnviz.views.listing import listing
from gnnviz.views.selection import node_canvas, selected_rows
from gnnviz.views.small_embedding import small_embedding
from gnnviz.views.text import plain
from gnnviz.views.view import Context, View

_PARTS: dict[PartName, str] = {"validation": "Validation", "test": "Test", "train": "Training"}
_SECTIONS = {
    "slices": sections.by_slice,
    "confusion": sections.confusion,
    "calibration": sections.calibrated,
    "suspects": sections.suspects,
}
_SPENDING = "If you look at test errors and then tune, the test set is spent: its score is no longer fair."


def _board(context: Context, options: ErrorOptions) -> Board:
    run = context.the_run
    if (best := cases_of(run)) is None:
        waiting = run.status.active
        said = "Errors appear once the run has predictions." if waiting else "This run has no labels to be wrong about."
        picture = graph_picture(context, "graph", target_fill(context.dataset), options.selection, tall(RESERVED))
        return Board([Text(said, "info"), *picture], live=waiting, stage=waiting)
    section = choice("section", "Section", _offered(best), options.section, style="buttons")
    parts = {name: label for name, label in _PARTS.items() if Part[name.upper()] in best.parts}
    part = choice("part", "Part", parts, options.part, width=130)
    against = next((other for other in context.compared if other.exists and comparable(run, other)), None)

    def draw(snapshot: Snapshot) -> list[Element]:
        cases = cases_of(run, snapshot) or best
        subject = subject_of(
            run, cases, Part[part.value.upper()], options.threshold, cases_of(against) if against else None
        )
        if not len(subject.rows):
            return [
                Text(f"The other run trained on all of these {cases.unit}s, so it can't be judged on them.", "info")
            ]
        finding, left = _SECTIONS[section.value](context, subject, options)
        head = Box([Markdown(f"**{plain(finding)}**"), _method(subject, against, options)], "finding", gap=None)
        pictures = Columns([7, 5], [left, _pictures(context, subject, snapshot, options.selection)])
        return [head, pictures, Box(_cases(subject, options), "cases")]

    followed = run.recipe.task.supervised or ((first := run.snapshot(0)) and "edge_output" in first.layers[-1])
    only_best = "" if followed else "This run's predictions are kept for its best epoch only."
    body = timeline.follow(run, options.epoch, draw, only_best=only_best)
    return Board(body, [section, part], live=True, stage=run.status.active)


ERRORS = View("errors", ErrorOptions, _board, page="errors")


def _offered(cases: Cases) -> dict[Section, str]:
    offered: dict[Section, str] = {"slices": "Slices"}
    if not cases.ranked:
        offered["confusion"] = "Confusion" if cases.classes else "Residuals"
    if cases.classes and cases.graded:
        offered["calibration"] = "Calibration"
    return offered if cases.pairs is not None else offered | {"suspects": "Suspect labels"}


def _method(subject: Subject, against: Run | None, options: ErrorOptions) -> Text:
    unit, whole = subject.cases.unit, np.count_nonzero(subject.cases.parts == subject.part)
    dataset = subject.run.dataset
    several = dataset.target if subject.run.recipe.task.learns_group(dataset) else None
    return caption(
        several and f"These are the errors in '{several.name}'. The run's score is a mean over all its targets.",
        folds.has_folds(subject.run) and "Every graph is tested by one fold, so there are only test errors to show.",
        _SPENDING,
        unit == "answer"
        and subject.part != Part.TEST
        and "Unlike in training, these ranks leave out the test's answers.",
        against and f"B is {against.name or against.recipe.model.label} at its best epoch.",
        len(subject.rows) < whole and f"Both held out {len(subject.rows):,} of these {whole:,} {unit}s.",
        options.threshold is not None and f"The threshold is set to {options.threshold:.3f}.",
    )


def _pictures(context: Context, subject: Subject, snapshot: Snapshot, selection: tuple[str, ...]) -> list[Element]:
    dataset, placed = context.dataset, lay_out(context, context.dataset)
    by_row = figures.error_fill(subject.cases, subject.rows, subject.part_name)
    fill = by_row or target_fill(dataset)
    fill = scenes.fill_rows(fill, dataset.membership) if by_row and dataset.membership is not None else fill
    upper, lower = tall(RESERVED, 0.58, less=9), tall(RESERVED, 0.42)
    embedding = small_embedding(context, snapshot, selection, lower, by_row)
    if not placed.ready:
        return [Box(placed.unfolding("unfolding", fill, upper), "graph"), embedding]
    scene, rows = placed.scene(fill, selection, opened=True)
    if by_row and not subgraphs.too_large(dataset):
        judged = np.isin(rows, subject.cases.nodes(subject.rows))
        scene["confidence"] = scenes.to_bytes(judged)
    return [Box([node_canvas("graph", scene, dataset.graph.ids[rows], selection, upper)], "graph"), embedding]


@cached(2)
def _table(subject: Subject) -> tuple[np.ndarray, Table]:
    rows = listings.worst_first(subject.cases, subject.rows)
    return rows, listings.case_table(subject.cases, rows, subject.other)


def _cases(subject: Subject, options: ErrorOptions) -> list[Element]:
    cases, (rows, table) = subject.cases, _table(subject)
    selected = cases.about(selected_rows(cases.dataset.graph, options.selection))[rows]
    offered: dict[Listed, tuple[str, np.ndarray]] = {}
    if cases.classes:
        offered["mistakes"] = "Mistakes", table["true"] != table["predicted"]
    offered["all"] = f"All {subject.part_name} {cases.unit}s", np.ones(len(rows), dtype=bool)
    if options.focus and (within := subject.within(options.focus))[1]:
        offered["focus"] = within[1], np.isin(rows, within[0])
    offered["selected"] = "Selected", selected
    listed = choice("listed", "Rows", {name: label for name, (label, _) in offered.items()}, options.listed, width=340)
    kept = np.flatnonzero(offered[listed.value][1])
    return listing(
        "cases",
        {heading: values[kept] for heading, values in table.items()},
        options.cases_search,
        options.cases_page,
        "420px",
        on_row=lambda row: subject.selecting(rows[kept[[row]]]),
        marked=selected[kept] & (selected[kept].sum() < len(kept)),
        controls=[replace(listed, on_change=lambda name: {"listed": name, "cases_page": 1})],
        note="The worst come first. Click a row to select it.",
    )
