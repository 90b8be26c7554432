"""What the same layers can be trained for, and where they fail."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
import scipy.sparse as sp
from scipy.spatial import KDTree

from gnnviz.analysis import embeddings, layout, predictions, projection
from gnnviz.decks.picture import Given, Lab, Panel, Picture, Reading
from gnnviz.decks.views import parts
from gnnviz.figures import charts, frequencies, palette, run_scenes, scenes, signals
from gnnviz.figures.types import Scene
from gnnviz.graphs import Dataset, Graph, Part
from gnnviz.graphs.statistics import homophily
from gnnviz.runs import Run, Snapshot

_GALLERY_GRAPHS = 8
_LINK_COLOR = "#e0457b"


def tasks(given: Given) -> Picture:
    """One task's result at one epoch, beside the embedding that it was read from."""
    run = given.runs[given.settings["task"]]
    shown, dataset = parts.snapshot(given, run), run.dataset
    vectors, last = _vectors(run, shown), _vectors(run, parts.kept(run, run.snapshot_epochs[-1]))
    points = projection.pca(vectors, like=projection.pca(last))
    scene = run_scenes.embedding_scene(dataset, np.arange(len(points)), points, run.id)
    scene |= {"radius": 0.75 * given.settings["radius"], "unnamed": True, "note": "The first two principal components"}
    assert dataset.target is not None
    labels, what = dataset.target.values, "graph" if dataset.many else "node"
    alike = np.mean(labels[KDTree(vectors).query(vectors, 2)[1][:, 1]] == labels)
    result = {"node": _nodes, "link": _links, "graph": _graphs, "embed": _unlabelled}[run.recipe.task.name]
    return Picture(
        [
            result(given, run, shown),
            Panel(
                f"Each {what}'s embedding, in its true colour",
                scene,
                [Reading(alike, "{:.0%}", "lie nearest to their own kind")],
                0.85,
            ),
        ],
        Lab("train", run, shown.epoch),
        {"epoch": run.snapshot_epochs},
    )


def _vectors(run: Run, shown: Snapshot) -> np.ndarray:
    return shown.embedding(embeddings.usual_layer(run)) if shown.pooled is None else shown.pooled


def _nodes(given: Given, run: Run, shown: Snapshot) -> Panel:
    labelled = np.asarray(run.parts == Part.TRAIN)
    score = Reading(parts.accuracy(run, shown), "{:.0%}", f"of test nodes are right, from {labelled.sum()} labels")
    return Panel("A class for each node", parts.predictions(given, run, shown, labelled, "labelled"), [score])


def _links(given: Given, run: Run, shown: Snapshot) -> Panel:
    """The test pairs are half hidden edges and half non-edges, so the model is asked for the likelier half."""
    z, pairs, joined = shown.embedding(-1), run.result["test_pairs"], run.result["test_joined"]
    scores = np.einsum("ij,ij->i", *z[pairs])
    chosen = np.argsort(-scores, kind="stable")[: joined.sum()]
    graph = run.dataset.graph
    hidden = np.isin(graph.edges.T @ (graph.num_nodes, 1), np.sort(pairs[:, joined].T) @ (graph.num_nodes, 1))
    scene = parts.drawing(given, run.dataset, _grey(graph), radius=0.6 * given.settings["radius"])
    scene["edges"]["ends"] = graph.edges[:, ~hidden]
    scene["links"] = {
        "ends": pairs[:, chosen],
        "color": _LINK_COLOR,
        "name": f"the likeliest {len(chosen)} of {len(scores)} test pairs",
    }
    false, true = predictions.roc(joined, scores)
    readings = [
        Reading(joined[chosen].mean(), "{:.0%}", "are hidden edges"),
        Reading(np.diff(false) @ (true[1:] + true[:-1]) / 2, "{:.2f}", "AUC"),
    ]
    return Panel("A score for each pair", scene, readings)


@lru_cache(maxsize=2)
def _gallery(dataset: Dataset) -> tuple[np.ndarray, np.ndarray]:
    return layout.gallery(dataset, np.arange(_GALLERY_GRAPHS))


def _graphs(given: Given, run: Run, shown: Snapshot) -> Panel:
    dataset, (rows, positions) = run.dataset, _gallery(run.dataset)
    fields = run_scenes.gallery_predictions(dataset, shown, rows)
    scene = scenes.graph_scene(dataset.graph.subgraph(rows), positions, fields["fill"]) | fields
    scene |= {"size": None, "radius": 0.6 * given.settings["radius"], "unnamed": True, "confidence": None}
    scene["note"] = f"The first {_GALLERY_GRAPHS} of {dataset.num_graphs} graphs"
    return Panel(
        "A class for each graph", scene, [Reading(parts.accuracy(run, shown), "{:.0%}", "of held-out graphs are right")]
    )


def _unlabelled(given: Given, run: Run, shown: Snapshot) -> Panel:
    graph = run.dataset.graph
    reading = Reading(graph.num_edges, "{}", "edges, and no labels or features")
    return Panel("All that the model is given", parts.drawing(given, run.dataset, _grey(graph)), [reading])


def _grey(graph: Graph) -> Scene:
    return scenes.plain_fill(graph.num_nodes) | {"colors": [palette.UNKNOWN]}


def failures(given: Given) -> Picture:
    return _too_deep(given) if given.settings["show"] == "depth" else _unlike_neighbours(given)


def _score_chart(x: Scene, at: list[float], runs: dict[str, list[Run]], marked: float) -> Scene:
    """A line of test scores for each model, with one run at each point, above the score of a guess."""
    lines = []
    for (name, row), color in zip(runs.items(), (palette.ACCENT, frequencies.CONTRAST), strict=False):
        scores = [run.test for run in row]
        lines += [charts.series(name, at, scores, color), charts.series("", at, scores, color, "points")]
    target = row[0].dataset.target
    assert target is not None and target.classes is not None
    lines.append(charts.series("a guess", [min(at), max(at)], [1 / len(target.classes)] * 2, palette.UNKNOWN, "dashed"))
    return charts.chart(x, charts.axis("test accuracy", 0, 1, percent=True), lines, marker={"x": marked, "name": ""})


def _too_deep(given: Given) -> Picture:
    """The subjects ``deep-N`` are GCNs of N layers."""
    runs = {run.recipe.model.depth: run for name, run in given.runs.items() if name.startswith("deep-")}
    depth = given.settings["depth"]
    chart = _score_chart(charts.axis("layers", 0, whole=True), list(runs), {"GCN": list(runs.values())}, depth)
    score = Reading(runs[depth].test or 0, "{:.0%}", "of test nodes are right")
    return Picture(
        [
            _likeness(runs[min(runs)], f"Each pair of nodes, with {min(runs)} layers"),
            _likeness(runs[depth], f"With {depth} layers"),
            Panel("One run at each depth", chart, [score], 1.15),
        ],
        Lab("embeddings", runs[depth]),
        {"depth": list(runs)},
    )


@lru_cache(maxsize=8)
def _likeness(run: Run, title: str) -> Panel:
    """The cosine between each two nodes' embeddings. The graph lists its nodes class by class."""
    graph, vectors = run.dataset.graph, _vectors(run, parts.kept(run))
    unit = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
    assert graph.target is not None
    cosines, apart = unit @ unit.T, graph.target.values[:, None] != graph.target.values
    matrix = signals.node_matrix(graph, "cosine", sp.csr_array(cosines.clip(0, 1)))
    return Panel(title, matrix, [Reading(cosines[apart].mean(), "{:.2f}", "alike, across classes")])


def _unlike_neighbours(given: Given) -> Picture:
    """The graphs of the subjects ``gcn-N`` differ only in their edges, so one ``mlp`` stands beside them all."""
    gcn, mlp = [run for name, run in given.runs.items() if name.startswith("gcn-")], given.runs["mlp"]
    place = given.settings["rewiring"]
    run, measured = gcn[place], [homophily(one.dataset.graph) or 0 for one in gcn]
    # The nodes stay where the first graph has them, so that only the edges are seen to change.
    first = parts.drawing(given, gcn[0].dataset)
    graph = run.dataset.graph
    scene: Scene = first | {"edges": first["edges"] | {"ends": graph.edges}, "details": []}
    x = charts.axis("edges within a class", percent=True)
    chart = _score_chart(x, measured, {"GCN": gcn, "MLP, without edges": [mlp] * len(gcn)}, measured[place])
    scores = [Reading(one.test or 0, "{:.0%}", one.recipe.model.label) for one in (run, mlp)]
    return Picture(
        [
            Panel(
                "The same nodes, rewired",
                scene,
                [Reading(measured[place], "{:.0%}", "of edges stay within a class")],
                1.1,
            ),
            Panel("One run on each graph", chart, scores),
        ],
        Lab("train", run),
        {"rewiring": range(len(gcn))},
    )
