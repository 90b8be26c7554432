"""The table that ``gnnviz predict`` writes. Torch is imported only if the run has to work something out anew."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from gnnviz.analysis.answers import Answerer, answer_table
from gnnviz.analysis.predictions import prediction_table, row_named, run_predictions, top_rows
from gnnviz.exceptions import RecipeError
from gnnviz.files import Arrays
from gnnviz.graphs import Dataset
from gnnviz.recipes.tasks.ranking import CompleteTask, RankingTask
from gnnviz.runs import Run


def predicted(
    run: Run, other: Dataset | None, about: str | None, top: int | None, relation: str | None
) -> pd.DataFrame:
    other = other and _in_trained_order(run, other)
    task, dataset = run.recipe.task, other or run.dataset
    if relation is not None and not isinstance(task, CompleteTask):
        raise RecipeError("Only a run that completes triples can be asked about a relation.")
    if top is not None and top < 1:
        raise RecipeError("The top takes a count of 1 or more.")
    if isinstance(task, RankingTask):
        found = run.result if other is None and run.result else _anew(run, dataset)
        sides = task.sides(dataset.graph)
        row = None if about is None else row_named(dataset, about, None if sides is None else sides == 0)
        return pd.DataFrame(answer_table(Answerer(dataset.graph, task, found), row, top, relation))
    sources = (
        np.isin(np.arange(dataset.graph.num_nodes), dataset.graph.records.ends[0]) if task.level == "edge" else None
    )
    row, links = None if about is None else row_named(dataset, about, sources), task.level == "pair"
    if other is None and not (links and (row is not None or top)):
        snapshot = run.snapshot()
        if snapshot and snapshot.trimmed and not task.on_edges:
            from gnnviz.inspection.checkpoint import untrimmed

            snapshot = untrimmed(run, snapshot)
        table = run_predictions(run, snapshot)
    else:
        table = prediction_table(run, dataset, _anew(run, dataset, row, top))
    if row is not None and not links:
        table = table.iloc[np.flatnonzero((dataset.graph.records.ends == row).any(axis=0)) if task.on_edges else [row]]
    return table if top is None else top_rows(table, top)


def _in_trained_order(run: Run, other: Dataset) -> Dataset:
    """A run on ids knows nodes by their rows, which in another file of the same nodes may differ."""
    ids, graph = run.dataset.graph.ids, other.graph
    if run.recipe.inputs.features not in ("one-hot", "learned") or other.many or graph.index.keys() != set(ids):
        return other
    return replace(other, graph=graph.subgraph(np.array([graph.index[node] for node in ids])))


def _anew(run: Run, dataset: Dataset, row: int | None = None, top: int | None = None) -> Arrays:
    from gnnviz.inspection import prediction

    return prediction.predict(run, dataset, row, top or prediction.SUGGESTIONS)
