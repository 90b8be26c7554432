"""The curves of the runs that are ``compared``, in one chart."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from gnnviz.figures import run_pairs
from gnnviz.graphs import Dataset, Graph
from gnnviz.runs import RunSummary
from gnnviz.runs.summary import summarise
from gnnviz.views.board import Board, Canvas, Text
from gnnviz.views.controls import choice
from gnnviz.views.view import Context, Options, View

# The subject of this view, whose runs may be of many graphs, and none of which is worth loading.
NO_GRAPH = Dataset("", Graph(np.arange(1), np.empty((2, 0), int)))


class CurvesOptions(Options):
    curve: run_pairs.Curve = "validation_score"


def run_names(summaries: Sequence[RunSummary]) -> list[str]:
    """A name for each run, as short as tells them apart."""
    graphs = len({summary.graph for summary in summaries}) > 1
    short = [summary.name or summary.model_label + f" · {summary.graph}" * graphs for summary in summaries]
    for more in (lambda summary: f"{summary.created.astimezone():%H:%M:%S}", lambda summary: summary.id[-8:]):
        uses = Counter(short)
        short = [
            f"{name} · {more(one)}" if uses[name] > 1 else name for name, one in zip(short, summaries, strict=True)
        ]
    return short


def _board(context: Context, options: CurvesOptions) -> Board:
    summaries = [summarise(run) for run in context.compared if run.exists]
    names = {curve: f"{part} {what}" for curve, (what, part) in run_pairs.CURVES.items()}
    curve = choice("curve", "Curve", {one: name.capitalize() for one, name in names.items()}, options.curve, width=170)
    scene = run_pairs.overlay(dict(zip(run_names(summaries), (one.run for one in summaries), strict=True)), curve.value)
    lacking = len(summaries) - len(scene["series"])
    said = [Text(f"{lacking} of these runs {'has' if lacking == 1 else 'have'} no {names[curve.value]}.")] * bool(
        lacking
    )
    return Board(
        [Canvas("overlay", scene, "460px"), *said],
        [curve],
        live=any(one.status.active for one in summaries),
        stage=tuple(one.state for one in summaries),
    )


CURVES = View("curves", CurvesOptions, _board, page="compare", section="runs")
