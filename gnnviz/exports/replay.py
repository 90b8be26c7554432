"""A run as one page that opens from disk, with no Python and no network.

The page hosts the training view: it holds that view's scenes at every kept epoch, and the weights that the attention
view draws. ``assets/canvas/replay/replay.js`` plays them, and documents the fields.
"""

from __future__ import annotations

from dataclasses import replace
from typing import cast

import numpy as np

from gnnviz.analysis import folds, projection
from gnnviz.analysis.assessment import written_test
from gnnviz.analysis.attention import EdgeWeights, weights_of
from gnnviz.exceptions import GnnvizError
from gnnviz.exports import weight_deltas
from gnnviz.exports.single_page import single_page
from gnnviz.figures import scenes
from gnnviz.figures.attention import within
from gnnviz.figures.types import ChartScene, Fixed, GraphScene
from gnnviz.files import Arrays
from gnnviz.jobs import Job
from gnnviz.jobs.request import JobProgress, Request, quietly
from gnnviz.jobs.work import replays
from gnnviz.runs import Run, Snapshot
from gnnviz.scoring.metrics import METRIC_NAMES
from gnnviz.views.board import Board, Canvas, R
from gnnviz.views.results import TrainingOptions
from gnnviz.views.selection import selected_rows
from gnnviz.views.small_embedding import embedding_title
from gnnviz.views.training import TRAINING
from gnnviz.views.view import Context, Excerpt

# Points are sent as whole numbers, this many to their spread. That is finer than a pixel, and halves their size.
_STEPS = 1000
_PREDICTED = ("fill", "confidence", "marks", "details")


class _NoWorkers:
    """A board does without whatever would take a job."""

    def compute(self, request: Request[R]) -> Job[R]:
        return Job(request, state="stopped")


def slow_part(run: Run) -> Request[Arrays]:
    """What to pass to ``Pool.compute`` first, so that ``page`` has no layout or projection left to do."""
    if not run.snapshot_epochs:
        raise GnnvizError(f"The run {run.id} has no epochs to replay. Export it once its training has begun.")
    status = run.status
    return replays.places(run.id, None if status.active else status.best_epoch)


def page(run: Run, progress: JobProgress = quietly) -> bytes:
    """The HTML. A run that is still training is replayed as far as it has got."""
    title = run.name or f"{run.recipe.model.label} on {run.dataset.name}"
    words = {"title": title, "about": _about(run), "outcome": _outcome(run)}
    return single_page("replay", title, words | _pictures(run, slow_part(run).compute(progress)))


def _pictures(run: Run, places: Arrays) -> dict[str, object]:
    """``places`` is the result of ``slow_part``. Snapshots are read one at a time, as they may be large."""
    dataset, best, first = run.dataset, run.status.best_epoch, run.snapshot(0)
    assert first is not None
    excerpt = None if dataset.many else Excerpt(places["rows"], places["positions"])
    context = Context(_NoWorkers(), dataset, run, excerpt=excerpt)
    labelled = TRAINING.board(replace(context, run=None, recipe=run.recipe), TrainingOptions())
    rows = _rows(run, labelled.canvases["graph"])
    boards, weights = dict[int, Board](), {layer: list[EdgeWeights]() for layer in weight_deltas.layers_of(first)}
    for epoch in run.snapshot_epochs:
        if (snapshot := run.snapshot(epoch)) and snapshot.epoch == epoch:  # a run that is training lets some go
            boards[epoch] = TRAINING.board(context, TrainingOptions(epoch=epoch))
            for layer, kept in weights.items():
                kept += [within(found, rows)] if (found := weights_of(snapshot, layer)) else []
    home = boards[best if best is not None and best in boards else max(boards)]
    graph, embedding = _scene(labelled, "graph"), _scene(home, "embedding")
    charts = [cast(ChartScene, canvas.scene) for canvas in home.find(Canvas) if canvas.scene["kind"] == "chart"]
    layers, left_out = weight_deltas.packed(weights, len(first.weighted_layers))
    tsne = None
    if "tsne" in places:
        points = projection.aligned(places["tsne"], np.asarray(embedding["positions"]))
        tsne = {"title": embedding_title(run, first, "t-SNE"), "positions": _whole(points)}
    return {
        "best": best,
        "graph": {**graph, "links": _scene(home, "graph").get("links"), "keys": _keys(run, labelled.canvases["graph"])},
        "embedding": {**embedding, "positions": None, "note": None, "keys": _keys(run, home.canvases["embedding"])},
        "curves": [chart for chart in charts if chart["series"]],
        "frames": [_frame(epoch, board, predicts=first.output is not None) for epoch, board in boards.items()],
        "tsne": tsne,
        "weights": layers,
        "mostMessages": scenes.LIVE_EDGES,
        "notes": " ".join(filter(None, [*_sampled(run, first, rows), left_out])),
    }


def _scene(board: Board, name: str) -> GraphScene:
    return cast(GraphScene, board.canvases[name].scene)


def _frame(epoch: int, board: Board, *, predicts: bool) -> dict[str, object]:
    """What changes from one epoch to the next."""
    graph, embedding = _scene(board, "graph"), _scene(board, "embedding")
    return {
        "epoch": epoch,
        "predicted": {name: graph.get(name) for name in _PREDICTED} if predicts else None,
        "embedding": {"positions": _whole(np.asarray(embedding["positions"])), "note": embedding["note"]},
    }


def _whole(points: np.ndarray) -> Fixed:
    return Fixed(np.clip(np.round(_STEPS * points) + 2**15, 0, 2**16 - 1).astype(np.uint16))


def _rows(run: Run, canvas: Canvas) -> np.ndarray:
    assert canvas.ids is not None
    return selected_rows(run.dataset.graph, canvas.ids.tolist())


def _keys(run: Run, canvas: Canvas) -> Fixed:
    """For each point the row of its node, or in a set that of its graph."""
    if canvas.ids is None:
        return Fixed(projection.sample_rows(run.dataset.num_graphs))
    rows, membership = _rows(run, canvas), run.dataset.membership
    return Fixed(rows if membership is None else membership[rows])


def _about(run: Run) -> str:
    dataset, graph = run.dataset, run.dataset.graph
    sizes = (
        f"{dataset.num_graphs:,} graphs" if dataset.many else f"{graph.num_nodes:,} nodes, {graph.num_records:,} edges"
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
    return [f"Test {METRIC_NAMES[status.metric]} {written_test(run)}", f"at {when}"]


def _sampled(run: Run, snapshot: Snapshot, rows: np.ndarray) -> list[str]:
    if run.dataset.many or len(rows) == run.dataset.graph.num_nodes:
        return [snapshot.note]
    kinds = {found[0] for layer in snapshot.weighted_layers if (found := snapshot.edge_weights(layer))}
    if snapshot.rows is not None and kinds - {"coefficients"}:
        which = "Some of those are drawn, with their senders."
    else:
        which = "The graph is too large to draw, so this is the part nearest to one random node."
    return [snapshot.note, which, "Scores and curves are the whole graph's."]
