"""A node's computation graph: whole, renumbered, and sampled."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from gnnviz import files, spectral
from gnnviz.decks.picture import Given, Lab, Panel, Picture, Reading
from gnnviz.decks.views import parts
from gnnviz.figures import inspection, scenes, signals
from gnnviz.graphs import Part
from gnnviz.jobs.work import slides


def renumbering(given: Given) -> Picture:
    """One node's computation graph and prediction, as the network finds them under one numbering of the nodes."""
    run, count, numbering = given.runs["graph"], given.settings["numberings"], given.settings["numbering"] - 1
    found = given.job(slides.renumbered(run.id, count), "Running the model on each numbering")
    dataset, order = given.datasets["graph"], found["orders"][numbering]
    graph, node, numbers = dataset.graph, parts.chosen_node(given, dataset), np.argsort(order)
    renumbered = replace(graph.subgraph(order), ids=np.arange(graph.num_nodes))
    outputs = found["outputs"][numbering][numbers]  # by the old rows again
    places = files.array_json(found["trees"])[numbering][numbers[node]]

    reached = np.isin(numbers, [place["node"] for place in places]).astype(np.uint8)
    scene = parts.drawing(given, dataset, kind="signal", selection=[node], reached=reached, unnamed=False)
    scene |= {"names": renumbered.ids[numbers], "legend": False, "title": ""}
    tree = inspection.tree_scene(renumbered, scenes.target_fill(renumbered.target, graph.num_nodes), places, -1)
    tree["bold"] = True
    matrix = signals.node_matrix(renumbered, "A", renumbered.adjacency())
    matrix |= {"selection": [numbers[node]], "legend": False, "title": ""}
    assert graph.target is not None and graph.target.classes is not None
    likeliest = graph.target.classes[outputs[node].argmax()]
    moved = abs(outputs - found["outputs"][0]).max()
    return Picture(
        [
            Panel(
                "The graph. Click a node",
                scene,
                [Reading(moved, "{:.4f}", "is the largest change of an output")],
                1.2,
                graph.ids,
            ),
            Panel(
                "Its computation graph",
                tree,
                [Reading(outputs[node].max(), "{:.2%}", f"sure of class {likeliest}")],
                1.2,
            ),
            Panel(
                "Adjacency A",
                matrix,
                [Reading((renumbered.adjacency() != graph.adjacency()).nnz, "{}", "cells changed")],
                0.85,
            ),
        ],
        Lab("inspect", run, selection=(graph.ids[node],), choices={"InspectionOptions.question.": "computation"}),
        {"numbering": range(1, count + 1)},
    )


def sampling(given: Given) -> Picture:
    """One draw of a node's neighbours, or else the predictions for nodes that training never saw."""
    run, dataset, draws = given.runs["graph"], given.datasets["graph"], given.settings["draws"]
    if given.settings["show"] == "unseen":
        return _unseen(given)
    graph, node, seed = dataset.graph, parts.chosen_node(given, dataset), given.settings["draw"] - 1
    found = given.job(slides.sampled(run.id, node, draws), "Drawing samples")
    places = files.array_json(found["trees"])[seed]
    drawn = np.isin(np.arange(graph.num_nodes), [place["node"] for place in places])
    pairs = np.array([(place["node"], places[place["parent"]]["node"]) for place in places[1:] if place["size"] >= 0])
    sent = np.unique(pairs, axis=0).T
    arrows = scenes.with_edge_weights({}, sent, np.full(sent.shape[1], 0.7))["edges"]
    marks = {"index": scenes.RING * (np.arange(graph.num_nodes) == node), "ring": f"node {graph.ids[node]}"}
    scene = parts.drawing(given, dataset, kind="signal", reached=drawn.astype(np.uint8), marks=marks)
    scene |= {"arrows": arrows, "size": parts.emphasis(drawn)}
    tree = inspection.tree_scene(graph, scene["fill"], places, -1) | {
        "note": "Dashed: a node's own state",
        "bold": True,
    }
    within = int(np.sum(spectral.hops_from(graph.adjacency(), node) <= run.recipe.model.depth))
    choices = {
        "InspectionOptions.question.": "computation",
        "InspectionOptions.sampled.": True,
        "InspectionOptions.sample.": seed,
    }
    return Picture(
        [
            Panel("One draw around one node", scene, [Reading(within, "{}", "nodes lie within two hops")], 1.2),
            Panel("Its computation graph", tree, [Reading(int(drawn.sum()), "{}", "nodes are used")]),
        ],
        Lab("inspect", run, selection=(graph.ids[node],), choices=choices),
        {"draw": range(1, draws + 1)},
    )


def _unseen(given: Given) -> Picture:
    run, dataset = given.runs["graph"], given.datasets["graph"]
    shown, seen = parts.snapshot(given, run), np.flatnonzero(run.parts == Part.TRAIN)
    known, new = dataset.graph.subgraph(seen), np.asarray(run.parts == Part.TEST)
    before = parts.drawing(given, replace(dataset, graph=replace(known, positions=given.positions(dataset)[seen])))
    score = Reading(parts.accuracy(run, shown), "{:.0%}", f"of the {new.sum()} new nodes are right")
    return Picture(
        [
            Panel(
                "The graph in training",
                before | {"size": parts.emphasis(new[seen])},
                [Reading(len(seen), "{}", "nodes")],
            ),
            Panel("Later, new nodes arrive", parts.predictions(given, run, shown, new, "new"), [score]),
        ],
        Lab("train", run, shown.epoch),
        {"epoch": run.snapshot_epochs},
    )
