"""A run's predictions as a table: on its own graph, or on another, which is then the dataset, with the run ``compared``."""

from __future__ import annotations

import numpy as np
from pydantic import PositiveInt

from gnnviz.analysis import folds
from gnnviz.analysis.predictions import prediction_table, run_predictions
from gnnviz.analysis.tables import Table
from gnnviz.caching import cached
from gnnviz.graphs import Dataset
from gnnviz.jobs.work import training as training_jobs
from gnnviz.runs import Run, Store
from gnnviz.views.board import Board
from gnnviz.views.listing import listing, plain_columns
from gnnviz.views.view import Context, Options, View

_SHOWN_COLUMNS = 12


class PredictionOptions(Options):
    predictions_search: str = ""
    predictions_page: PositiveInt = 1


@cached(2)
def _table(run: Run, other: Dataset | None) -> Table:
    """With each node's name beside its id."""
    found = other and training_jobs.predict(run.id, Store().keep(other)).result()
    frame = prediction_table(run, other, found) if other and found else run_predictions(run)
    names, table = (other or run.dataset).graph.names, {}
    for heading, column in frame.items():
        table[str(heading)] = column.to_numpy(dtype=None if column.dtype.kind in "iuf" else object)
        if heading == "id" and names is not None and len(names) == len(frame):
            table["name"] = np.asarray(names)
    return table


def _board(context: Context, options: PredictionOptions) -> Board:
    run = context.run or context.compared[0]
    shown = listing(
        "predictions",
        _table(run, None if context.run else context.dataset),
        options.predictions_search,
        options.predictions_page,
        "340px",
        columns=lambda page: plain_columns(page)[:_SHOWN_COLUMNS],
        note=f"At {folds.best_moment(run)}.",
    )
    return Board(shown)


PREDICTIONS = View("predictions", PredictionOptions, _board, page="train")
