"""A run's predictions as tables in the user's own terms, and how good they are."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import expit

from gnnviz import phrases
from gnnviz.analysis.answers import Answerer, answer_table
from gnnviz.analysis.edge_predictions import edge_arrays, record_columns
from gnnviz.exceptions import GraphError, RecipeError, StoreError
from gnnviz.files import Arrays
from gnnviz.graphs import Dataset, Graph, Part, Target
from gnnviz.graphs.molecules import identifying_columns
from gnnviz.recipes.edge_splits import edge_split
from gnnviz.recipes.tasks.ranking import RankingTask
from gnnviz.runs import Run, Snapshot
from gnnviz.scoring.decisions import decided
from gnnviz.scoring.metrics import rare_class

if TYPE_CHECKING:
    import pandas as pd

PART_NAMES = np.array(["unused", "train", "validation", "test"], dtype=object)


def confusion(truth: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """The confusion matrix, with a row for each true class and a column for each predicted one."""
    return np.bincount(truth * classes + predicted, minlength=classes**2).reshape(classes, classes)


def class_scores(counts: np.ndarray) -> dict[str, np.ndarray]:
    """Precision, recall and F1 of each class. A score with nothing to count is NaN."""
    right, predicted, true = np.diag(counts), counts.sum(axis=0), counts.sum(axis=1)
    with np.errstate(invalid="ignore"):
        return {
            "precision": right / predicted,
            "recall": right / true,
            "F1": 2 * right / (predicted + true),
            "count": true,
        }


def roc(joined: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False and true positive rates as the threshold falls. Counted here, as importing scikit-learn takes a second."""
    thresholds = np.r_[np.inf, np.unique(scores)[::-1]]
    false, true = (1 - np.searchsorted(np.sort(s), thresholds) / len(s) for s in (scores[~joined], scores[joined]))
    return np.asarray(false), np.asarray(true)


def scored_part(parts: np.ndarray) -> Part:
    """The most independent part that has members, which is the one to judge a run on."""
    return Part(parts.max())


def id_columns(graph: Graph, rows: np.ndarray | slice) -> dict[str, np.ndarray]:
    """The ``id`` of these nodes as it was typed, after their ``kind`` if they have one."""
    return ({"kind": graph.kinds.labels()[rows]} if graph.kinds else {}) | {"id": graph.own_ids[rows]}


def end_columns(graph: Graph, pairs: np.ndarray) -> dict[str, np.ndarray]:
    """The same for the ``source`` and the ``target`` of each pair."""
    return {
        end if name == "id" else f"{end}_{name}": values
        for end, rows in zip(("source", "target"), pairs, strict=True)
        for name, values in id_columns(graph, rows).items()
    }


def row_named(dataset: Dataset, wanted: str, preferred: np.ndarray | None = None) -> int:
    """The node with this id or name; or the graph of a set with this name, SMILES or number.

    Of several, it takes one that is marked as ``preferred``.
    """
    graph = dataset.graph
    if dataset.many:
        columns = [*identifying_columns(dataset, slice(None)).values(), np.arange(dataset.num_graphs).astype(str)]
    else:
        columns = [graph.ids, graph.own_ids, graph.shown_names]
    rows = next((found for column in columns if len(found := np.flatnonzero(column == wanted))), np.zeros(0, int))
    rows = rows[preferred[rows]] if preferred is not None and preferred[rows].any() else rows
    if len(rows) == 1:
        return int(rows[0])
    if not len(rows):
        raise GraphError(f"{dataset.name} has no {'graph' if dataset.many else 'node'} called '{wanted}'.")
    raise GraphError(
        f"Several are called '{wanted}'. Give one of: {phrases.listed(list(rows if dataset.many else graph.ids[rows]), 8)}."
    )


def top_rows(table: pd.DataFrame, count: int) -> pd.DataFrame:
    """The likeliest links, the likeliest of a rare class, the surest of any, or the highest numbers."""
    by = next((name for name in ("probability", "confidence", "predicted") if name in table), None)
    if by is None or table[by].dtype.kind != "f":
        raise RecipeError("The top needs a run whose predictions have an order.")
    return table.sort_values(by, ascending=False, kind="stable").head(count)


def run_predictions(run: Run, snapshot: Snapshot | None = None, links: Arrays | None = None) -> pd.DataFrame:
    """The predictions of a run on its own dataset, beside the truth and the split. By default, at its best epoch.

    A run on links stores only its best epoch's. For another, ``links`` is the result of the job ``inspection.links``.
    """
    snapshot = snapshot or run.snapshot()
    if snapshot is None or (run.recipe.task.on_edges and not run.result):
        raise StoreError(f"The run {run.id} has no predictions yet. Let it finish, or train it again.")
    if run.recipe.task.on_edges:
        table = prediction_table(run, run.dataset, links or edge_arrays(run, snapshot) or run.result)
        if target := run.recipe.task.target_of(run.dataset):
            after = list(table).index("predicted")
            table.insert(after, "split", PART_NAMES[edge_split(run.dataset.graph, run.recipe).parts])
            table.insert(after + 1, "true", target.labels())
        return table
    rows, states = snapshot.held(-1)
    found = {"output": snapshot.output} if snapshot.output is not None else {"embedding": states, "rows": rows}
    found |= {} if snapshot.cutoff is None else {"cutoff": snapshot.cutoff}
    best = snapshot.epoch == run.status.best_epoch  # only that epoch has every one of several targets
    table = prediction_table(run, run.dataset, found | {k: v for k, v in run.result.items() if best or k != "each"})
    if run.parts is not None and run.dataset.target is not None:
        listed = found.get("rows", slice(None))
        after = 1 + len({"kind", "name", "smiles"}.intersection(table))
        table.insert(after, "split", PART_NAMES[run.parts[listed]])
        table.insert(after + 1, "true", run.dataset.target.labels()[listed])
    return table


def prediction_table(run: Run, dataset: Dataset, found: Arrays) -> pd.DataFrame:
    """What a run's networks gave on a dataset, as a table in that dataset's own ids and names."""
    import pandas as pd

    listed = found.get("rows", slice(None))  # an embedding may be of some nodes only
    graph, target = dataset.graph, run.dataset.target
    if "missing_pairs" in found:
        ends = end_columns(graph, found["missing_pairs"])
        return pd.DataFrame(ends | {"probability": expit(found["missing_scores"].astype(float))})
    if isinstance(task := run.recipe.task, RankingTask):
        return pd.DataFrame(answer_table(Answerer(graph, task, found)))
    if "edge_output" in found and (target := task.target_of(run.dataset)):
        output, cutoff = found["edge_output"], found.get("edge_cutoff")
        return pd.DataFrame(
            end_columns(graph, graph.records.ends) | record_columns(graph) | _outcomes(target, output, cutoff)
        )
    columns: dict[str, Any] = (
        {"graph": np.arange(dataset.num_graphs), **identifying_columns(dataset, slice(None))}
        if run.dataset.many
        else id_columns(graph, listed)
    )
    if "output" not in found:
        if "probe" in found and target is not None:
            columns["predicted"] = target.labels(found["probe"][listed])
        return pd.DataFrame(columns | {f"z{index}": channel for index, channel in enumerate(found["embedding"].T)})
    assert target is not None
    columns |= _outcomes(target, found["output"], found.get("cutoff"))
    if target.group and "each" in found:
        what = "probability" if target.classes else "predicted"
        columns |= {f"{what}: {name}": each for name, each in zip(target.group.names, found["each"].T, strict=True)}
    return pd.DataFrame(columns)


def _outcomes(target: Target, output: np.ndarray, cutoff: np.ndarray | None) -> dict[str, np.ndarray]:
    predicted = decided(output, cutoff)
    if not target.classes:
        return {"predicted": predicted}
    columns = {"predicted": target.labels(np.where(np.isnan(output[:, 0]), -1, predicted))}
    columns["confidence"] = output[np.arange(len(output)), predicted]
    return columns | ({} if cutoff is None else {"probability": output[:, rare_class(target)]})
