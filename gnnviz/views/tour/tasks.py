"""What the same layers can be trained for."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from scipy.spatial import KDTree

from gnnviz.analysis import embeddings, layout, projection
from gnnviz.analysis.predictions import roc
from gnnviz.figures import palette, run_scenes, scenes
from gnnviz.figures.types import Fill
from gnnviz.graphs import Dataset, Graph, Part
from gnnviz.runs import Run, Snapshot
from gnnviz.views.board import Board, Panel, Readout
from gnnviz.views.tour.panels import TourOptions, accuracy, drawing, predictions, snapshot_at
from gnnviz.views.training import TRAINING
from gnnviz.views.view import Context, View

_GALLERY_GRAPHS = 8
_LINK_COLOR = "#e0457b"


class TasksOptions(TourOptions):
    task: str = "nodes"  # the name of the subject that is shown


def _tasks(context: Context, options: TasksOptions) -> Board:
    """One task's result at one epoch, beside the embedding that it was read from."""
    run = context.runs[options.task]
    shown, dataset = snapshot_at(run, options.epoch), run.dataset
    vectors, last = embedded(run, shown), embedded(run, snapshot_at(run, None))
    points = projection.pca(vectors, like=projection.pca(last))
    scene = run_scenes.embedding_scene(dataset, np.arange(len(points)), points, run.id)
    scene |= {"radius": 0.75 * options.radius, "unnamed": True, "note": "The first two principal components"}
    assert dataset.target is not None
    labels, what = dataset.target.values, "graph" if dataset.many else "node"
    alike = np.mean(labels[KDTree(vectors).query(vectors, 2)[1][:, 1]] == labels)
    task = run.recipe.task
    result = _unlabelled if task.probed else {"node": _nodes, "pair": _links, "graph": _graphs}[task.level]
    near = Readout(alike, "{:.0%}", "lie nearest to their own kind")
    panels = [
        result(run, shown, options.radius),
        Panel(f"Each {what}'s embedding, in its true colour", scene, [near], 0.85),
    ]
    return Board(panels, stops={"epoch": run.snapshot_epochs}, link=TRAINING.link(run, epoch=shown.epoch))


TASKS = View("tour-tasks", TasksOptions, _tasks, page="present")


def embedded(run: Run, shown: Snapshot) -> np.ndarray:
    """A vector for each node, or for each graph of a set."""
    return shown.embedding(embeddings.usual_layer(run)) if shown.pooled is None else shown.pooled


def _nodes(run: Run, shown: Snapshot, radius: float) -> Panel:
    labelled = np.asarray(run.parts == Part.TRAIN)
    score = Readout(accuracy(run, shown), "{:.0%}", f"of test nodes are right, from {labelled.sum()} labels")
    return Panel("A class for each node", predictions(run, shown, radius, labelled, "labelled"), [score])


def _links(run: Run, shown: Snapshot, radius: float) -> Panel:
    """The test pairs are half hidden edges and half non-edges, so the model is asked for the likelier half."""
    z, pairs, joined = shown.embedding(-1), run.result["test_pairs"], run.result["test_joined"]
    scores = np.einsum("ij,ij->i", *z[pairs])
    chosen = np.argsort(-scores, kind="stable")[: joined.sum()]
    graph = run.dataset.graph
    hidden = np.isin(graph.edges.T @ (graph.num_nodes, 1), np.sort(pairs[:, joined].T) @ (graph.num_nodes, 1))
    scene = drawing(run.dataset, 0.6 * radius, _grey(graph))
    assert scene["edges"]
    scene["edges"]["ends"] = graph.edges[:, ~hidden]
    scene["links"] = {
        "ends": pairs[:, chosen],
        "color": _LINK_COLOR,
        "name": f"the likeliest {len(chosen)} of {len(scores)} test pairs",
    }
    false, true = roc(joined, scores)
    readings = [
        Readout(joined[chosen].mean(), "{:.0%}", "are hidden edges"),
        Readout(np.diff(false) @ (true[1:] + true[:-1]) / 2, "{:.2f}", "AUC"),
    ]
    return Panel("A score for each pair", scene, readings)


@lru_cache(maxsize=2)
def _gallery(dataset: Dataset) -> tuple[np.ndarray, np.ndarray]:
    return layout.gallery(dataset, np.arange(_GALLERY_GRAPHS))


def _graphs(run: Run, shown: Snapshot, radius: float) -> Panel:
    dataset, (rows, positions) = run.dataset, _gallery(run.dataset)
    fields = run_scenes.gallery_predictions(dataset, shown, rows)
    scene = scenes.with_fields(scenes.graph_scene(dataset.graph.subgraph(rows), positions, fields["fill"]), fields)
    scene |= {"size": None, "radius": 0.6 * radius, "unnamed": True, "confidence": None}
    scene["note"] = f"The first {_GALLERY_GRAPHS} of {dataset.num_graphs} graphs"
    return Panel(
        "A class for each graph", scene, [Readout(accuracy(run, shown), "{:.0%}", "of held-out graphs are right")]
    )


def _unlabelled(run: Run, shown: Snapshot, radius: float) -> Panel:
    graph = run.dataset.graph
    reading = Readout(graph.num_edges, "{}", "edges, and no labels or features")
    return Panel("All that the model is given", drawing(run.dataset, radius, _grey(graph)), [reading])


def _grey(graph: Graph) -> Fill:
    return scenes.plain_fill(graph.num_nodes) | {"colors": [palette.UNKNOWN]}
