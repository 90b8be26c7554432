"""The Errors view's sections. Each gives its finding as a sentence, and its pictures."""

from __future__ import annotations

import math

import numpy as np

from gnnviz.analysis import folds, predictions
from gnnviz.analysis.errors import listings, slices
from gnnviz.analysis.errors.calibration import calibration
from gnnviz.analysis.errors.facet import number
from gnnviz.analysis.errors.facets import facets_of, title_of
from gnnviz.baselines.cross_fit import FEWEST_LABELS, FOLDS
from gnnviz.caching import cached
from gnnviz.figures import errors as figures
from gnnviz.figures import mistakes
from gnnviz.graphs import Part
from gnnviz.jobs.work.baselines import second_opinion
from gnnviz.runs import Store
from gnnviz.views.board import Canvas, Changes, Columns, Element, Event, Progress, Row, Text, tall
from gnnviz.views.controls import Button, Slider, choice
from gnnviz.views.errors.subject import HEIGHT, RESERVED, ErrorOptions, Subject
from gnnviz.views.listing import listing
from gnnviz.views.selection import selected_rows
from gnnviz.views.view import Context

Finding = tuple[str, list[Element]]

_LISTING = tall(RESERVED, less=52)


@cached(4)
def _slices(subject: Subject, by: str) -> list[slices.Slice]:
    if by == "worst":
        return slices.worst_slices(subject.run, subject.cases, subject.rows)
    return slices.slices_of(subject.cases, subject.rows, by, facets_of(subject.run)[by]())


def by_slice(context: Context, subject: Subject, options: ErrorOptions) -> Finding:
    titles = {key: f"By {title_of(key, subject.cases)}" for key in facets_of(subject.run)}
    by = choice("by", "Slice by", {"worst": "Worst slices first"} | titles, options.by, width=190)
    found = _slices(subject, by.value)
    shown = listing(
        "slices",
        listings.slice_table(found, subject.other),
        options.slices_search,
        options.slices_page,
        _LISTING,
        on_row=lambda row: subject.focusing((found[row].key, found[row].code)),
        columns=lambda page: figures.slice_columns(page, subject.cases.unit),
        marked=np.array([(one.key, one.code) == options.focus for one in found], dtype=bool),
        controls=[by],
        note="Click a slice to select it."
        + " They are ranked by the kind end of their intervals." * (by.value == "worst"),
    )
    return slices.sentence(subject.cases, found, subject.part_name), shown


def confusion(context: Context, subject: Subject, options: ErrorOptions) -> Finding:
    cases, found = subject.cases, subject.cases.predictions.take(subject.rows)
    if (classes := cases.classes) is None:
        return _residuals(subject)
    counts, sliding = (
        predictions.confusion(found.truth, found.predicted, len(classes)),
        len(classes) == 2 and cases.graded,
    )
    shown, height = mistakes.commonest(counts)[0], tall(RESERVED, 0.5, less=45) if sliding else HEIGHT

    def cell(event: Event) -> Changes:
        row, column = event.get("cell") or (-1, -1)
        column -= len(shown) <= mistakes.MOST_WRITTEN  # a table's first column has the names
        if not (0 <= row < len(shown) and 0 <= column < len(shown)):
            return {}
        return subject.focusing(("confusion", int(shown[row] * len(classes) + shown[column])))

    matrix = Canvas("confusion", mistakes.confusion_matrix(counts, classes, clickable=True), height, cell)
    if not sliding:
        return _commonest_mistake(subject, counts), [matrix]
    own = np.mean(0.5 if found.cutoff is None else found.cutoff)
    threshold, rare = round(float(own if found.rare else 1 - own), 3), classes[found.rare]
    top = math.ceil(10 * max(found.output[:, found.rare].max(), threshold, 0.1)) / 10
    controls = [
        Slider("threshold", "Threshold", threshold, 0.0, top, 0.001, "%.3f", on_change=lambda new: {"threshold": new}),
        Button("own-threshold", "The run's own", {"threshold": None}, disabled=options.threshold is None, quiet=True),
    ]
    curves = Canvas("thresholds", figures.threshold_chart(found, rare, threshold, top), tall(RESERVED, 0.5, less=45))
    right, flagged, true = counts[found.rare, found.rare], counts[:, found.rare].sum(), counts[found.rare].sum()
    said = f"At a threshold of {threshold:.3f}, {flagged:,} of {subject.size} "
    said += (
        f"are called '{rare}'. That finds {right:,} of the {true:,} that are, with {flagged - right:,} false alarms."
    )
    return said, [Row(controls, "threshold", align="bottom"), matrix, curves]


def _commonest_mistake(subject: Subject, counts: np.ndarray) -> str:
    wrong, classes = counts - np.diag(np.diag(counts)), subject.cases.classes or ()
    whole = subject.size
    if not wrong.any():
        return f"There is no mistake among the {whole}."
    true, taken = np.unravel_index(wrong.argmax(), wrong.shape)
    commonest = f"'{classes[true]}' is taken for '{classes[taken]}' ({wrong.max():,})"
    return f"Of {whole}, {wrong.sum():,} {'is' if wrong.sum() == 1 else 'are'} wrong. Most often, {commonest}."


def _residuals(subject: Subject) -> Finding:
    found, height = subject.cases.predictions.take(subject.rows), tall(RESERVED, less=25)
    errors = found.predicted - found.truth
    others = subject.other.predictions.take(subject.rows) if subject.other else None
    pictures = [
        [Canvas("residuals", figures.residual_chart(found, others), height)],
        [Canvas("error-sizes", figures.error_histogram(errors), height)],
    ]
    half, most = (number(float(np.quantile(np.abs(errors), share))) for share in (0.5, 0.9))
    said = (
        f"Half of the {subject.part_name} predictions are within {half} of the truth, and nine in ten within {most}. "
    )
    said += f"On average they are {number(abs(errors.mean()))} too {'high' if errors.mean() > 0 else 'low'}."
    return said, [
        Columns([3, 2], pictures),
        Text("A slope or a funnel on the left is a pattern that the model has missed."),
    ]


def calibrated(context: Context, subject: Subject, options: ErrorOptions) -> Finding:
    cases, found = subject.cases, calibration(subject.cases, subject.rows)
    assert cases.classes is not None
    about = f"'{cases.classes[cases.predictions.rare]}'" if len(cases.classes) == 2 else "the predicted class"
    others = calibration(subject.other, subject.rows) if subject.other and subject.other.graded else None
    chart = Canvas("calibration", figures.calibration_chart(found, about, others), tall(RESERVED, less=25))
    bins = Canvas(
        "bins",
        figures.calibration_table(found, cases.unit),
        tall(RESERVED, less=25),
        lambda event: subject.focusing(("probability", int(event["key"]))),
    )
    bias = float(np.average(found.gaps, weights=found.counts))
    said = f"The probabilities of {about} are off by {100 * found.error:.1f} points on average"
    if not found.clear:
        said += ", which chance could explain."
    else:
        said += f", and mostly too {'high' if bias > 0 else 'low'}." if abs(bias) > found.error / 2 else ", both ways."
    return said, [
        Columns([1, 1], [[chart], [bins]]),
        Text("On the diagonal, a probability of 80% comes true 80% of the time."),
    ]


def suspects(context: Context, subject: Subject, options: ErrorOptions) -> Finding:
    cases = subject.cases
    if folds.has_folds(subject.run):
        rows = cases.rows(Part.TEST)
        output, source = cases.predictions.output[rows], "the network of the fold that held it out"
    else:
        answer = context.ask(second_opinion(Store().keep(cases.dataset)))
        if answer.result is None:
            return "Which labels look wrong?", [Progress(answer, "Check the labels")]
        rows, output = answer.result["rows"], answer.result["output"]
        source = f"a linear model and trees, in {FOLDS} folds, from features, neighbours and the other labels"
    if not len(rows):
        return f"It takes {FEWEST_LABELS} labels to check each against the others.", []
    doubted, table = listings.suspect_table(cases, rows, output)
    labelled = np.count_nonzero(cases.dataset.target.known) if cases.dataset.target else 0
    shown = listing(
        "suspects",
        table | {"this run": cases.labels(cases.predictions.take(doubted).predicted)},
        options.suspects_search,
        options.suspects_page,
        _LISTING,
        on_row=lambda row: subject.selecting(doubted[[row]]),
        marked=cases.about(selected_rows(cases.dataset.graph, options.selection))[doubted],
        note=f"The likeliest errors come first. Each was predicted by {source}.",
    )
    checked = f"a random {len(rows):,} of the {labelled:,}" if len(rows) < labelled else f"{len(rows):,}"
    return (
        f"Of {checked} labels, {len(doubted):,} are at odds with a prediction that never saw them.",
        shown,
    )
