"""Cases, slices and suspect labels as tables in the user's own terms, for the page and the command alike."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from gnnviz.analysis.cases import Cases
from gnnviz.analysis.errors.slices import Slice
from gnnviz.analysis.predictions import PART_NAMES, id_columns
from gnnviz.analysis.tables import Table
from gnnviz.graphs.attributes import text_array
from gnnviz.graphs.molecules import identifying_columns
from gnnviz.scoring.metrics import METRIC_NAMES, OF_USERS, class_sizes, is_uneven

# A number is suspect if it lies this many typical errors from what the others predict.
_TYPICAL_ERRORS = 4


def identities(cases: Cases, rows: np.ndarray) -> Table:
    """The columns that say who each row is."""
    graph = cases.dataset.graph
    if cases.pairs is not None:
        ends = {"user": ("user",), "answer": ("given", "answer")}.get(cases.unit)
        ends = ends or (("from", "to") if graph.directed else ("one", "other"))
        names = dict(zip(ends, graph.shown_names[cases.pairs[:, rows]], strict=True))
        return names | {heading: values[rows] for heading, values in cases.columns.items()}
    if cases.dataset.many:
        return {"id": rows} | identifying_columns(cases.dataset, rows)
    return id_columns(graph, rows) | ({} if graph.names is None else {"name": graph.names[rows]})


def badness(cases: Cases, rows: np.ndarray) -> np.ndarray:
    """How wrong each row is: its error, or else the probability of other classes, and 1 more for a mistake."""
    found = cases.predictions.take(rows)
    if cases.ranked:  # of users with nothing found, those with more to find come first
        return 1e-9 * found.truth - found.output[:, 0]
    if cases.classes is None:
        return np.abs(found.predicted - found.truth)
    return 1 - found.output[np.arange(len(rows)), found.truth] + (found.predicted != found.truth)


def worst_first(cases: Cases, rows: np.ndarray) -> np.ndarray:
    return rows[np.argsort(-badness(cases, rows), kind="stable")]


def case_table(cases: Cases, rows: np.ndarray, other: Cases | None = None) -> Table:
    found = cases.predictions.take(rows)
    if cases.unit == "answer":
        return identities(cases, rows) | {"rank": found.truth} | ({"B": other.predictions.truth[rows]} if other else {})
    if cases.ranked:
        scores = {METRIC_NAMES[name]: column for name, column in zip(OF_USERS, found.output.T, strict=True)}
        scores |= {"B's recall": other.predictions.output[rows, 0]} if other else {}
        return identities(cases, rows) | {"held out": found.truth} | scores
    table = identities(cases, rows) | {"true": cases.labels(found.truth), "predicted": cases.labels(found.predicted)}
    if cases.classes is None:
        table["error"] = found.predicted - found.truth
    elif cases.graded:
        table["probability"] = found.output[np.arange(len(rows)), found.predicted]
    return table | ({"B predicts": other.labels(other.predictions.take(rows).predicted)} if other else {})


def slice_table(slices: Sequence[Slice], other: Cases | None = None) -> Table:
    table = {
        "by": text_array(one.facet.title for one in slices),
        "slice": text_array(one.label for one in slices),
        "count": np.array([len(one.rows) for one in slices], dtype=np.int64),
        "metric": text_array(METRIC_NAMES[one.metric] for one in slices),
        "score": np.array([one.estimate.value for one in slices]),
        **{end: np.array([getattr(one.estimate, end) for one in slices]) for end in ("low", "high")},
    }
    if other:
        table["B"] = np.array([other.predictions.take(one.rows).score(one.metric) for one in slices], dtype=float)
        table["B − A"] = table["B"] - table["score"]
    return table


def suspect_table(cases: Cases, rows: np.ndarray, output: np.ndarray) -> tuple[np.ndarray, Table]:
    """The rows whose label is at odds with an ``output`` that didn't see it, likeliest first, and their table.

    A class's ``doubt`` is the suggested one's probability less its own. A number's is its error, in typical errors.
    """
    truth = cases.predictions.truth[rows]
    if cases.classes is None:
        suggested, errors = output[:, 0], np.abs(output[:, 0] - truth)
        doubt = errors / (np.median(errors) or errors.mean() or 1) if len(rows) else errors
        doubted = doubt > _TYPICAL_ERRORS
    else:
        if (target := cases.dataset.target) and is_uneven(
            target
        ):  # or every rare label would be suspect for its rarity
            output = output / class_sizes(target).clip(min=1)
            output /= output.sum(axis=1, keepdims=True)
        suggested = output.argmax(axis=1)
        doubt = output.max(axis=1) - output[np.arange(len(rows)), truth]
        doubted = doubt > 0
    order = np.argsort(-doubt, kind="stable")[: doubted.sum()]
    table = {"split": PART_NAMES[cases.parts[rows[order]]], "label": cases.labels(truth[order])}
    table |= {"suggested": cases.labels(suggested[order]), "doubt": doubt[order]}
    return rows[order], identities(cases, rows[order]) | table
