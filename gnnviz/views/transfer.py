"""A run's predictions on another graph. The dataset is that graph, and the run is the one that is ``compared``."""

from __future__ import annotations

from gnnviz.figures import run_scenes, scenes
from gnnviz.figures.types import NodeFields
from gnnviz.jobs.work import training as training_jobs
from gnnviz.runs import Store
from gnnviz.scoring.decisions import decided
from gnnviz.views.board import Board, Progress
from gnnviz.views.layout import graph_picture, target_fill
from gnnviz.views.view import Context, Options, View


def _board(context: Context, options: Options) -> Board:
    (run,), other = context.compared, context.dataset
    answer = context.ask(training_jobs.predict(run.id, Store().keep(other)))
    if (found := answer.result) is None:
        return Board([Progress(answer, "Predict")])
    more: NodeFields = {}
    if "missing_pairs" in found:
        fill, more = target_fill(other), {"links": run_scenes.missing_links(found)}
    elif "output" in found and run.dataset.target and run.dataset.many == other.many:
        fill = run_scenes.prediction_fill(decided(found["output"], found.get("cutoff")), run.dataset.target)
        fill = fill if other.membership is None else scenes.fill_rows(fill, other.membership)
    else:
        return Board()
    return Board(graph_picture(context, "other-graph", fill, options.selection, "420px", more))


TRANSFER = View("transfer", Options, _board, page="train")
