"""The ways in which a run's nodes, or the graphs of a set, can be coloured."""

from __future__ import annotations

import numpy as np

from gnnviz.analysis.errors.facet import column_values
from gnnviz.analysis.predictions import PART_NAMES
from gnnviz.caching import cached
from gnnviz.figures import palette, run_scenes, scenes
from gnnviz.figures.types import Fill
from gnnviz.graphs import Graph
from gnnviz.graphs.statistics import degrees
from gnnviz.runs import Run, Snapshot

Colouring = tuple[str, str]  # "run" or "column", and a name


def colourings(run: Run) -> list[Colouring]:
    dataset, task = run.dataset, run.recipe.task
    names = [] if dataset.target is None else ["class" if dataset.target.kind == "classes" else "target"]
    names += ["prediction", "mistake"] * task.supervised + ["confidence"] * (
        task.supervised and task.target == "classes"
    )
    names += ["kind"] if dataset.graph.kinds and not dataset.many else []
    names += [*([] if task.on_edges else ["split"]), "size" if dataset.many else "degree"]
    columns = [] if dataset.many else list(dict.fromkeys([*dataset.graph.columns, *dataset.graph.feature_names[:200]]))
    return [*(("run", name) for name in names), *(("column", name) for name in columns)]


@cached(4)
def column_fill(graph: Graph, name: str) -> Fill:
    """By a column, or else by a feature."""
    return scenes.column_fill(name, column_values(graph, name))


@cached(4)
def fill(run: Run, snapshot: Snapshot, colouring: Colouring) -> Fill:
    """With a row for each node, or for each graph of a set."""
    (kind, name), dataset = colouring, run.dataset
    graph, target, output = dataset.graph, dataset.target, snapshot.output
    if kind == "column":
        return column_fill(graph, name)
    if name == "kind":
        return scenes.kind_fill(graph)
    if name == "degree":
        return scenes.value_fill(name, degrees(graph))
    if name == "size" and dataset.membership is not None:
        return scenes.value_fill("nodes", np.bincount(dataset.membership))
    if name == "split" and run.parts is not None:
        return scenes.class_fill(name, PART_NAMES[1:].tolist(), run.parts.astype(int) - 1, "unused")
    if name in ("class", "target") or output is None or target is None:
        return scenes.target_fill(target, graph.num_nodes)
    if name == "prediction":
        return run_scenes.prediction_fill(snapshot.predicted, target)
    if name == "confidence":
        return scenes.value_fill(name, output.max(axis=1), limits=(1 / output.shape[1], 1))
    if target.kind == "numbers":
        return run_scenes.residual_fill(output[:, 0], target)
    wrong = np.where(target.known, snapshot.predicted != target.values, -1)
    colors = [palette.DIVERGING[1], palette.DIVERGING[-1], palette.UNKNOWN]
    return scenes.class_fill("prediction", ["right", "mistake"], wrong) | {"colors": colors}
