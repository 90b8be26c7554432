"""What a run adds to a picture of its graph: predictions, mistakes, learned edge weights and missing links."""

from __future__ import annotations

import numpy as np

from gnnviz.analysis.coarsening import is_grouped
from gnnviz.analysis.predictions import PART_NAMES
from gnnviz.analysis.projection import identical
from gnnviz.caching import cached
from gnnviz.figures import scenes
from gnnviz.figures.types import Fill, GraphScene, Links, NodeFields
from gnnviz.files import Arrays
from gnnviz.graphs import Dataset, Part, Target
from gnnviz.graphs.molecules import graph_names
from gnnviz.runs import Run, Snapshot

DRAWN_LINKS = 15
_LINK_COLOR = "#e0457b"

WEIGHT_MEANINGS = {
    "attention": "A thicker arrow has more of its target's attention; a halo is attention to itself.",
    "kernels": "A thicker arrow has a larger weight under the learned Gaussians; a halo is the node's own.",
    "reported": "A thicker arrow has a larger weight, as your layer reports it; a halo is the node's own.",
    "coefficients": "These weights are fixed by the graph, not learned. A thicker arrow counts more; a halo is the node's own.",
}


def prediction_fill(predicted: np.ndarray, target: Target | None) -> Fill:
    assert target is not None
    if target.classes:
        return scenes.class_fill("predicted", target.classes, predicted)
    limits = (np.nanmin(target.values), np.nanmax(target.values))
    return scenes.value_fill(f"predicted {target.name}", predicted, limits=limits)


def residual_fill(predicted: np.ndarray, target: Target) -> Fill:
    """The scale ends short of the few worst errors, which would wash out all the others."""
    errors = predicted - target.values
    reach = float(np.nanquantile(np.abs(errors), 0.98))
    return scenes.value_fill("predicted − true", errors, signed=True, limits=(-reach, reach))


def _sureness(snapshot: Snapshot) -> np.ndarray:
    """0 for an even guess, or one at the cutoff, and 255 for certainty. The root lets early, faint preferences show."""
    output, cutoff = snapshot.output, snapshot.cutoff
    assert output is not None
    if cutoff is not None:
        room = np.where(output[:, 1] > cutoff, 1 - cutoff, cutoff)
        return scenes.to_bytes(np.sqrt(np.abs(output[:, 1] - cutoff) / room.clip(min=1e-9)))
    even = 1 / output.shape[1]
    return scenes.to_bytes(np.sqrt(np.maximum(output.max(axis=1) - even, 0) / (1 - even)))


def missing_links(found: Arrays) -> Links:
    return {"ends": found["missing_pairs"][:, :DRAWN_LINKS], "color": _LINK_COLOR, "name": "likeliest missing"}


def node_predictions(run: Run, snapshot: Snapshot, rows: np.ndarray | slice = slice(None)) -> NodeFields:
    """The fields that colour and mark some nodes by their predictions. Empty if the snapshot has none."""
    target, parts = run.dataset.target, run.parts
    if snapshot.output is None or target is None or parts is None:
        return {}
    predicted, parts = snapshot.predicted[rows], parts[rows]
    fields: NodeFields = {"fill": prediction_fill(predicted, target)}
    if target.classes:
        wrong = target.known[rows] & (parts != Part.UNUSED) & (predicted != target.values[rows])
        marks = scenes.RING * (parts == Part.TRAIN) + scenes.CROSS * (wrong & (snapshot.epoch > 0))
        fields |= {
            "marks": {"index": marks, "ring": "trained on", "cross": "mistake"},
            "confidence": _sureness(snapshot)[rows],
        }
    return fields


@cached(2)
def _all_predictions(run: Run, snapshot: Snapshot) -> NodeFields:
    predicted, parts = node_predictions(run, snapshot), run.parts
    if not predicted or parts is None:
        return {}
    split = scenes.detail("split", parts, PART_NAMES.tolist())
    return predicted | {"details": [*scenes.target_detail(run.dataset.target), split]}


def result_fields(run: Run, snapshot: Snapshot, links: Arrays | None = None) -> NodeFields:
    """The predictions for every node, and the missing ``links`` of the snapshot's epoch."""
    return _all_predictions(run, snapshot) | ({"links": missing_links(links)} if links else {})


def with_results(scene: GraphScene, run: Run, snapshot: Snapshot, links: Arrays | None = None) -> GraphScene:
    """A scene of the run's whole graph, with all that the snapshot has to show on it."""
    fields = result_fields(run, snapshot, links)
    scene = scenes.with_fields(scene, fields) | {"details": [*fields.get("details", ()), *scene["details"]]}
    if "links" not in fields and (weights := snapshot.edge_weights(0)) and weights[0] != "coefficients":
        scene = scenes.with_edge_weights(scene, weights[1], weights[2].mean(axis=1))
    return scene


def gallery_predictions(dataset: Dataset, snapshot: Snapshot, rows: np.ndarray) -> NodeFields:
    """The fields that colour some nodes of a set of graphs by the prediction for their graph."""
    assert dataset.membership is not None and dataset.target is not None and snapshot.output is not None
    member, target = dataset.membership[rows], dataset.target
    fill = scenes.fill_rows(prediction_fill(snapshot.predicted, target), member)
    if not target.classes:
        return {"fill": fill}
    wrong = target.known & (snapshot.predicted != target.values) & (snapshot.epoch > 0)
    return {
        "fill": fill,
        "confidence": _sureness(snapshot)[member],
        "marks": {"index": scenes.CROSS * wrong[member], "cross": "mistake"},
    }


def how_to_read(run: Run, snapshot: Snapshot) -> str:
    weights, target = snapshot.edge_weights(0), run.dataset.target
    if target is None and run.dataset.graph.kinds:
        said = "Colour and shape are the kind of node; watch the embedding take shape."
    elif target is None:
        said = "Watch the embedding take shape: nodes that play a like part draw together."
    elif snapshot.output is None:
        said = "This model isn't shown the colours; watch its embedding take shape."
    else:
        said = "Colour is the prediction, and is paler when unsure." if target.classes else "Colour is the prediction."
    if weights and weights[0] != "coefficients" and not (run.dataset.many or is_grouped(run.dataset.graph)):
        said += f" Thick arrows have high first-layer {'attention' if weights[0] == 'attention' else 'weights'}"
        said += "." if snapshot.rows is None else f", kept for {len(snapshot.rows):,} random nodes."
    return said


def embedding_scene(
    dataset: Dataset, rows: np.ndarray, points: np.ndarray, identity: str, *, of_nodes: bool = False
) -> GraphScene:
    """Some nodes, or some graphs of a set, at projected points, in the colours of their true labels."""
    graphs = dataset.many and not of_nodes
    count = dataset.num_graphs if graphs else dataset.graph.num_nodes
    names = graph_names(dataset, rows) if graphs else dataset.graph.shown_names[rows]
    labelled = rows if graphs or dataset.membership is None else dataset.membership[rows]
    whole = scenes.target_fill(dataset.target, count) if dataset.target or graphs else scenes.kind_fill(dataset.graph)
    fill = scenes.fill_rows(whole, labelled if dataset.target else rows)
    note = f"Showing a random {len(rows):,} of {count:,}" if len(rows) < count else None
    note = "The embeddings are all identical" if identical(points) else note
    scene = scenes.points_scene(identity, names, points, fill, note=note, labels=False)
    return scene if graphs else scenes.with_kinds(scene, dataset.graph, rows)
