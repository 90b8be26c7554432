"""All that a replay shows, at every kept epoch. ``assets/canvas/replay/replay.js`` documents the fields."""

from __future__ import annotations

import numpy as np

from gnnviz.analysis import embeddings, folds, projection
from gnnviz.analysis.predictions import PART_NAMES
from gnnviz.exports.replay_weights import WeightFilms
from gnnviz.figures import charts, run_scenes, scenes
from gnnviz.figures.types import Fixed, Scene
from gnnviz.files import Arrays
from gnnviz.graphs.statistics import degrees
from gnnviz.runs import Run, Snapshot
from gnnviz.runs.scores import METRIC_NAMES, format_score

# Points are sent as whole numbers, this many to their spread. That is finer than a pixel, and halves their size.
_STEPS = 1000


def replay_scene(run: Run, places: Arrays) -> Scene:
    """``places`` is the result of the job ``replays.places``. Snapshots are read one at a time, as they may be large."""
    rows, status, first = places["rows"], run.status, run.snapshot(0)
    assert first is not None
    films, frames = WeightFilms(first, rows), list[Scene]()
    points = tsne = None
    for epoch in run.snapshot_epochs:
        snapshot = run.snapshot(epoch)
        if snapshot is None or snapshot.epoch != epoch:  # let go meanwhile, by a run that is still training
            continue
        vectors = np.nan_to_num(_vectors(run, snapshot))
        points = projection.pca(vectors[projection.sample_rows(len(vectors))], like=points)
        if epoch == status.best_epoch and "tsne" in places:
            tsne = _whole(projection.aligned(places["tsne"], points))
        predicted = _predicted(run, snapshot, rows)
        frames.append({"epoch": epoch, "predicted": predicted, "points": _whole(points), "alike": not points.any()})
        films.add(snapshot)
    history, (weights, left_out) = run.history, films.finished()
    last = max(len(history), 1)
    curves = [
        charts.curves(history, what, status.metric, last, folds.best_validation(run)) for what in ("loss", "score")
    ]
    notes = [_sampled(run, first, rows, learned=films.learned), left_out]
    return {
        "title": run.name or f"{run.recipe.model.label} on {run.dataset.name}",
        "about": _about(run),
        "outcome": _outcome(run),
        "best": status.best_epoch,
        "graph": _graph(run, first, rows, places["positions"]),
        "embedding": _embedding(run, first),
        "curves": [chart for chart in curves if chart["series"]],
        "frames": frames,
        "tsne": tsne,
        "weights": weights,
        "mostMessages": scenes.LIVE_EDGES,
        "notes": " ".join(filter(None, notes)),
    }


def _whole(points: np.ndarray) -> Fixed:
    return Fixed(np.clip(np.round(_STEPS * points) + 2**15, 0, 2**16 - 1).astype(np.uint16))


def _vectors(run: Run, snapshot: Snapshot) -> np.ndarray:
    return snapshot.held(embeddings.usual_layer(run))[1] if snapshot.pooled is None else snapshot.pooled


def _predicted(run: Run, snapshot: Snapshot, rows: np.ndarray) -> Scene | None:
    if snapshot.output is None or run.dataset.target is None:
        return None
    if run.dataset.many:
        fields = run_scenes.gallery_predictions(run.dataset, snapshot, rows)
    else:
        fields = run_scenes.node_predictions(run, snapshot, rows)
    return fields or None


def _graph(run: Run, snapshot: Snapshot, rows: np.ndarray, positions: np.ndarray) -> Scene:
    dataset, parts = run.dataset, run.parts
    labelled = rows if dataset.membership is None else dataset.membership[rows]
    fill = scenes.fill_rows(scenes.target_fill(dataset.target, dataset.graph.num_nodes), labelled)
    truth = scenes.target_detail(dataset.target and dataset.target.take(labelled))
    details = [scenes.detail("graph", labelled)] if dataset.many else []
    if snapshot.output is not None and parts is not None and not dataset.many:
        details.append(scenes.detail("split", parts[rows], PART_NAMES.tolist()))
    scene = scenes.graph_scene(dataset.graph.subgraph(rows), positions, fill) | {
        "details": [*details, scenes.detail("degree", degrees(dataset.graph)[rows])],
        "truth": truth,
        "keys": Fixed(labelled),
    }
    if dataset.many:
        scene |= {"labels": False, "part": f"Showing {len(np.unique(labelled))} of {dataset.num_graphs:,} graphs"}
    elif len(rows) < dataset.graph.num_nodes:
        scene["part"] = f"Showing {len(rows):,} of {dataset.graph.num_nodes:,} nodes"
    if "missing_pairs" in run.result:
        links = run_scenes.missing_links(run.result)
        ends = links["ends"][:, np.isin(links["ends"], rows).all(axis=0)]
        scene["links"] = links | {"ends": np.searchsorted(rows, ends)} if ends.size else None
    return scene


def _embedding(run: Run, snapshot: Snapshot) -> Scene:
    """Its points come with each frame."""
    dataset, of_nodes = run.dataset, snapshot.pooled is None
    rows = projection.sample_rows(len(_vectors(run, snapshot)))
    if of_nodes and snapshot.rows is not None:
        rows = snapshot.rows[rows]
    apart = np.eye(2)  # whether the points are all identical is for each frame to say
    return run_scenes.embedding_scene(dataset, rows, apart, "embedding", of_nodes=of_nodes) | {
        "positions": None,
        "keys": Fixed(dataset.membership[rows] if of_nodes and dataset.membership is not None else rows),
        "title": f"Embedding after layer {embeddings.usual_layer(run) + 1}" if of_nodes else "Graph embeddings",
    }


def _about(run: Run) -> str:
    dataset, graph = run.dataset, run.dataset.graph
    sizes = (
        f"{dataset.num_graphs:,} graphs" if dataset.many else f"{graph.num_nodes:,} nodes, {graph.num_edges:,} edges"
    )
    return f"{run.recipe.model.label} on {dataset.name} · " * bool(run.name) + f"{run.recipe.task.label} · {sizes}"


def _outcome(run: Run) -> list[str]:
    """A headline, and the words after it."""
    status = run.status
    if status.active or status.best_epoch is None:
        state = "Still training" if status.active else status.state.capitalize()
        return [state, f"after {len(run.history)} epochs"]
    when = folds.best_moment(run)
    if run.test is None:
        return ["No test score", f"shown at {when}"]
    return [f"Test {METRIC_NAMES[status.metric]} {format_score(status.metric, run.test)}", f"at {when}"]


def _sampled(run: Run, snapshot: Snapshot, rows: np.ndarray, *, learned: bool) -> str:
    said = [snapshot.note]
    part = len(rows) < run.dataset.graph.num_nodes and not run.dataset.many
    if part and snapshot.rows is not None and learned:
        said.append("Some of those are drawn, with their senders.")
    elif part:
        said.append("The graph is too large to draw, so this is the part nearest to one random node.")
    if part:
        said.append("Scores and curves are the whole graph's.")
    return " ".join(said).strip()
