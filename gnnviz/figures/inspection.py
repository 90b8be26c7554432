"""One node's computation, explanation and what-if, as pictures and tables."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gnnviz.analysis import attention, layout, what_if
from gnnviz.figures import palette, scenes, tables
from gnnviz.figures.types import Fill, GraphScene, NodeFields, TableScene, TreeNode, TreeScene
from gnnviz.files import Arrays
from gnnviz.graphs import Graph, edge_evidence, structure_features
from gnnviz.graphs.molecules import graph_names
from gnnviz.recipes.footprint import MADE_UP_WIDTH
from gnnviz.runs import Run, Snapshot
from gnnviz.runs.computation_tree import Place
from gnnviz.scoring.decisions import Cutoff, decided
from gnnviz.scoring.metrics import rare_class

EXPLAINED_EDGES = 20
_LISTED = 30
_KEPT = 0.5  # masks start here, and one that ends below has been let go


def classes_of(run: Run) -> tuple[str, ...] | None:
    """The classes, if they are what the run predicts."""
    target = run.dataset.target
    return target.classes if target and run.recipe.task.supervised else None


def tree_scene(graph: Graph, fill: Fill, places: list[Place], picked: int) -> TreeScene:
    top, bottom = places[0]["layer"], places[-1]["layer"]
    colors = tables.colors_of(fill, [place["node"] for place in places])
    drawn: list[TreeNode] = [
        {
            "parent": place["parent"],
            "size": place["size"],
            "omitted": place.get("omitted"),
            "name": graph.shown_names[place["node"]],
            "color": color,
            "hop": top - place["layer"],
        }
        for place, color in zip(places, colors, strict=True)
    ]
    notes = [
        "(+n): weaker messages, not drawn." * any(place.get("omitted") for place in places),
        "Earlier layers aren't drawn." * (bottom > 0 and "steps" not in places[-1]),
    ]
    headings = [f"layer {layer}" if layer else "input" for layer in range(top, bottom - 1, -1)]
    return {"kind": "tree", "places": drawn, "headings": headings, "picked": picked, "note": " ".join(notes).strip()}


def steps_table(graph: Graph, fill: Fill, place: Place) -> TableScene:
    """The messages that one place of the tree receives, their aggregate, and each step of the update.

    At the root, the steps from there to the prediction follow.
    """
    sources, rest = place["sources"], [] if place["rest"] is None else [place["rest"]]
    more = place["count"] - len(sources)
    names = [f"from {graph.shown_names[source]}" for source in sources] + [f"{more:,} more"] * len(rest)
    read_out = place.get("read_out", [])
    labels, vectors = zip(*place["steps"], *read_out, strict=True)
    columns = [tables.words("", [*names, *labels], tables.colors_of(fill, sources))]
    if place.get("relations"):
        columns.append(tables.words("by", [*place["relations"], *[""] * (len(rest) + len(labels))]))
    if place["weights"]:
        columns.append(tables.numbers("weight", [*place["weights"], *[np.nan] * (len(rest) + len(labels))]))
    rows = [np.array(row) for row in (*place["messages"], *rest, *vectors)]
    state, heading = len(rows) - len(read_out) - 1, f"message = {place['formula']}"
    # A prediction in the user's units would wash out the shades of the rows above it.
    cells = tables.vectors(heading, rows) | {"full": tables.vectors(heading, rows[: state + 1])["full"]}
    return tables.table(
        f"Layer {place['layer']} at node {graph.shown_names[place['node']]}",
        [*columns, cells],
        strong=sorted({len(names), state, len(rows) - 1}),
        note=f"{more:,} more messages aren't listed. " * (more > 0 and not rest)
        + f"Each cell is a channel; orange is positive. The node's new state is '{place['steps'][-1][0]}'.",
    )


def outcome_table(run: Run, node: int, outcome: np.ndarray, note: str, cutoff: float | None = None) -> TableScene:
    dataset, target = run.dataset, run.dataset.target
    row = node if dataset.membership is None else dataset.membership[node]
    whose = graph_names(dataset, np.array([row]))[0] if dataset.many else f"node {dataset.graph.shown_names[node]}"
    if target and (classes := classes_of(run)):
        if cutoff is not None:
            rare, chosen = rare_class(target), decided(outcome[None], cutoff)[0]
            note += (
                f" That makes it {classes[chosen]}: {classes[rare]} takes {cutoff if rare else 1 - cutoff:.1%} or more."
            )
        order, colors = np.argsort(-outcome, kind="stable")[:_LISTED], palette.class_colors(len(classes))
        names = [classes[index] + " (true)" * bool(index == target.values[row]) for index in order]
        shown = [colors[index] for index in order]
        columns = [tables.words("", names, shown), tables.bars("", outcome[order], 1, unit="percent", colors=shown)]
    elif target and run.recipe.task.supervised:
        columns = [tables.words("", ["predicted", "true"]), tables.numbers("", [outcome[0], target.values[row]])]
    else:
        return tables.table(f"Embedding of {whose}", [tables.vectors("", [outcome])], note=note)
    return tables.table(f"Prediction for {whose}", columns, note=note)


def _strongest(found: Arrays) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(-found["edge_mask"], kind="stable")[:EXPLAINED_EDGES]
    return found["edges"][:, order], found["edge_mask"][order]


def verdict(found: Arrays, classifies: bool, cutoff: Cutoff = None) -> tuple[str, str]:
    """A title for an explanation's edges, and why they should not be read as the cause, if they shouldn't."""
    outcomes, whole = found["outcomes"], found["outcomes"][0]
    edges, features = ((found[name] >= _KEPT).any() for name in ("edge_mask", "feature_mask"))
    # How much of the outcome is lost with the explanation alone, and with its inverse.
    chosen = decided(outcomes, cutoff)
    lost = (whole - outcomes[1:])[:, chosen[0]] if classifies else np.linalg.norm(outcomes[1:] - whole, axis=1)
    if not (edges or features):
        return "No explanation found", "Every mask fell below one half, so nothing here stands out as the cause."
    if lost[0] >= lost[1]:
        return (
            "No explanation found",
            "What the masks leave out explains the outcome at least as well as what they keep.",
        )
    if classifies and chosen[1] != chosen[0]:
        return "A partial explanation", "With only what the masks keep, the model predicts another class."
    if not edges:
        return "No edge stood out", "Every edge's mask fell below one half. See the features." * bool(
            len(found["edge_mask"])
        )
    return "The edges that mattered", ""


def explanation_scene(graph: Graph, fill: Fill, node: int, found: Arrays, title: str) -> tuple[GraphScene, np.ndarray]:
    """The edges with the largest masks, laid out by themselves, and the ids of their nodes."""
    edges, mask = _strongest(found)
    rows = np.union1d(edges, node)
    part = replace(graph.subgraph(rows).with_edges(np.searchsorted(rows, edges)), positions=None)
    scene = scenes.graph_scene(part, layout.layout(part), scenes.fill_rows(fill, rows))
    scene = scenes.with_edge_weights(scene, np.searchsorted(rows, edges), mask)
    note = f"The top {len(mask)} of {len(found['edge_mask']):,}" if len(mask) < len(found["edge_mask"]) else None
    more: NodeFields = {
        "title": title,
        "legend": False,
        "dims": False,
        "labels": True,
        "details": [],
    }
    return scenes.with_fields(scene, more) | {
        "size": None,
        "note": note if len(mask) else "No edge has a mask",
    }, part.ids


def edges_table(graph: Graph, fill: Fill, snapshot: Snapshot | None, found: Arrays) -> TableScene:
    """Beside each edge's mask is its attention in every layer of the ``snapshot``, if there is any."""
    (sources, targets), mask = _strongest(found)
    names = [f"{a} → {b}" for a, b in zip(graph.shown_names[sources], graph.shown_names[targets], strict=True)]
    columns = [tables.words("message", names, tables.colors_of(fill, sources)), tables.bars("mask", mask.round(2), 1)]
    layers = [attention.weights_of(snapshot, layer) for layer in range(len(snapshot.layers))] if snapshot else []
    for layer, weights in enumerate(layers if len(mask) else []):
        if weights and weights.kind == "attention":
            own = weights.into(targets)
            if not np.isin(targets, own.edges[1]).all():  # a sampled snapshot lacks them
                continue
            values = own.matrix(own.values.mean(axis=1))[targets, sources].round(2)
            columns.append(tables.bars(f"attention {layer + 1}", values, 1, colors=[palette.UNKNOWN] * len(mask)))
    note = None if len(mask) else "No message reaches this node, or this model's messages can't be masked edge by edge."
    return tables.table("Edges", columns, keys=graph.ids[sources].tolist(), note=note)


def feature_name(run: Run, column: int) -> str:
    graph, kind = run.dataset.graph, run.recipe.inputs.features
    width = {"given": graph.num_features, "one-hot": graph.num_nodes}.get(kind, MADE_UP_WIDTH)
    if column >= width:
        added = [*run.recipe.inputs.added, *(f"kind={kind}" for kind in run.recipe.inputs.kinds(graph))]
        if run.recipe.task.on_edges and (target := run.recipe.task.target_of(run.dataset)):
            added += edge_evidence.summary_names(graph, target)
        return added[column - width]
    if kind == "given":
        return graph.feature_names[column]
    if kind == "structure":
        return structure_features.NAMES[column]
    return f"eigenvector {column + 1}" if kind == "eigenvectors" else f"id of {graph.shown_names[column]}"


def features_table(run: Run, mask: np.ndarray) -> TableScene:
    order = np.argsort(-mask, kind="stable")[: min(_LISTED, np.count_nonzero(mask))]
    names = [feature_name(run, column) for column in order]
    title = "Features" + f" (the top {_LISTED} of {np.count_nonzero(mask):,})" * bool(np.count_nonzero(mask) > _LISTED)
    return tables.table(title, [tables.words("", names), tables.bars("", mask[order].round(2), 1)])


def fidelity_table(run: Run, outcomes: np.ndarray, cutoff: Cutoff = None) -> TableScene:
    """The outcome as it is, from the explanation alone, and without it."""
    names = ["everything", "explanation alone", "without it"]
    if classes := classes_of(run):
        predicted = int(decided(outcomes, cutoff)[0])
        whole, alone, without = values = outcomes[:, predicted]
        columns = [tables.bars("", values, 1, unit="percent")]
        note = f"Fidelity⁺ {whole - without:z.2f} (high is good); fidelity⁻ {whole - alone:z.2f} (low is good)."
        note = note.replace("-", "−")
        title = f"Fidelity: probability of {classes[predicted]}"
    elif outcomes.shape[1] == 1:
        title, columns = "Fidelity: the prediction", [tables.numbers("", outcomes[:, 0])]
        note = "A faithful explanation keeps the value, and taking it away changes it."
    else:
        title, note = "Fidelity: how far the embedding moves", "It should move little when the explanation is kept."
        columns = [tables.bars("", np.linalg.norm(outcomes - outcomes[0], axis=1))]
    return tables.table(title, [tables.words("", names), *columns], note=note)


def described(graph: Graph, change: what_if.Change) -> str:
    node, sign = graph.shown_names[change.node], "→" if graph.directed else "–"
    if change.kind == "feature":
        return f"{graph.feature_names[change.other]} of {node} is {change.value:g}"
    return f"{'with' if change.kind == 'add' else 'without'} {node} {sign} {graph.shown_names[change.other]}"


def changed_edges(scene: GraphScene, rows: np.ndarray, changes: Sequence[what_if.Change]) -> GraphScene:
    """Dashed lines for the edges that were added or removed, among the ``rows`` of a scene."""
    pairs = np.array([(c.node, c.other) for c in changes if c.kind != "feature"], dtype=int).reshape(-1, 2)
    ends = np.searchsorted(rows, pairs[np.isin(pairs, rows).all(axis=1)].T)
    return scene | {"links": {"ends": ends, "color": "#e0457b", "name": "changed edge"}} if ends.size else scene


def shifts_table(run: Run, found: Arrays, cutoff: Cutoff = None) -> TableScene:
    dataset, classes, before, after = run.dataset, classes_of(run), found["before"], found["after"]
    moved, flipped, order = what_if.shifts(before, after, classes is not None, cutoff)
    rows = order[:_LISTED]
    columns = [tables.words("", graph_names(dataset, rows) if dataset.many else dataset.graph.shown_names[rows])]
    for heading, output in (("before", before), ("after", after)):
        if classes:
            colors, chosen = palette.class_colors(len(classes)), decided(output, cutoff)[rows]
            names = [f"{output[row, index]:.0%} {classes[index]}" for row, index in zip(rows, chosen, strict=True)]
            columns.append(tables.words(heading, names, [colors[index] for index in chosen]))
        elif output.shape[1] == 1:
            columns.append(tables.numbers(heading, output[rows, 0]))
    title = f"{len(order):,} of {len(moved):,} moved"
    if classes:
        title = f"{flipped.sum():,} changed class; {title}"
    return tables.table(
        title,
        [*columns, tables.bars("moved", moved[rows], unit="percent" if classes else None)],
        keys=None if dataset.many else dataset.graph.ids[rows].tolist(),
        note=f"The {_LISTED} most affected." if len(order) > _LISTED else None,
    )
