"""A node's computation graph: whole, renumbered, and sampled."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal

import numpy as np

from gnnviz import files, spectral
from gnnviz.figures import inspection, scenes, signals
from gnnviz.figures.types import Fixed
from gnnviz.graphs import Part
from gnnviz.jobs.work import slides
from gnnviz.runs import Run
from gnnviz.views.board import Board, Panel, Progress, Readout
from gnnviz.views.inspection import INSPECTION
from gnnviz.views.layout import instant_positions
from gnnviz.views.selection import selected_or_example
from gnnviz.views.tour.panels import (
    TourOptions,
    accuracy,
    as_signal,
    drawing,
    emphasis,
    picking,
    predictions,
    snapshot_at,
    without_legend,
)
from gnnviz.views.training import TRAINING
from gnnviz.views.view import Context, View


class RenumberingOptions(TourOptions):
    numbering: int = 1  # from 1, which is the graph's own
    numberings: int = 8


def _renumbering(context: Context, options: RenumberingOptions) -> Board:
    """One node's computation graph and prediction, as the network finds them under one numbering of the nodes."""
    run, graph, numbering = context.the_run, context.dataset.graph, options.numbering - 1
    answer = context.ask(slides.renumbered(run.id, options.numberings))
    if (found := answer.result) is None:
        return Board([Progress(answer, "Running the model on each numbering")])
    order, node = found["orders"][numbering], selected_or_example(graph, options.selection)
    numbers, renumbered = np.argsort(order), replace(graph.subgraph(order), ids=np.arange(graph.num_nodes))
    outputs = found["outputs"][numbering][numbers]  # by the old rows again
    places = files.array_json(found["trees"])[numbering][numbers[node]]

    reached = np.isin(numbers, [place["node"] for place in places]).astype(np.uint8)
    scene = as_signal(drawing(context.dataset, options.radius))
    scene |= {"selection": [node], "reached": reached, "unnamed": False, "names": Fixed(renumbered.ids[numbers])}
    tree = inspection.tree_scene(renumbered, scenes.target_fill(renumbered.target, graph.num_nodes), places, -1)
    matrix = signals.node_matrix(renumbered, "A", renumbered.adjacency()) | {"selection": [numbers[node]]}
    assert graph.target is not None and graph.target.classes is not None
    sure = Readout(outputs[node].max(), "{:.2%}", f"sure of class {graph.target.classes[outputs[node].argmax()]}")
    moved = Readout(abs(outputs - found["outputs"][0]).max(), "{:.4f}", "is the largest change of an output")
    changed = Readout((renumbered.adjacency() != graph.adjacency()).nnz, "{}", "cells changed")
    panels = [
        Panel("The graph. Click a node", without_legend(scene), [moved], 1.2, picking(graph.ids)),
        Panel("Its computation graph", tree | {"bold": True}, [sure], 1.2),
        Panel("Adjacency A", without_legend(matrix), [changed], 0.85),
    ]
    link = INSPECTION.link(run, selection=[graph.ids[node]])
    return Board(panels, stops={"numbering": range(1, options.numberings + 1)}, link=link)


RENUMBERING = View("tour-renumbering", RenumberingOptions, _renumbering, page="present")


class SamplingOptions(TourOptions):
    show: Literal["sampling", "unseen"] = "sampling"
    draw: int = 1  # from 1
    draws: int = 10


def _sampling(context: Context, options: SamplingOptions) -> Board:
    """One draw of a node's neighbours, or else the predictions for nodes that training never saw."""
    run, graph = context.the_run, context.dataset.graph
    if options.show == "unseen":
        return _unseen(run, options)
    node, seed = selected_or_example(graph, options.selection), options.draw - 1
    answer = context.ask(slides.sampled(run.id, node, options.draws))
    if answer.result is None:
        return Board([Progress(answer, "Drawing samples")])
    places = files.array_json(answer.result["trees"])[seed]
    drawn = np.isin(np.arange(graph.num_nodes), [place["node"] for place in places])
    pairs = np.array([(place["node"], places[place["parent"]]["node"]) for place in places[1:] if place["size"] >= 0])
    sent = np.unique(pairs, axis=0).T
    scene = as_signal(drawing(context.dataset, options.radius)) | {
        "reached": drawn.astype(np.uint8),
        "marks": {"index": scenes.RING * (np.arange(graph.num_nodes) == node), "ring": f"node {graph.ids[node]}"},
        "arrows": scenes.weighted_edges(sent, np.full(sent.shape[1], 0.7), scenes.LIVE_EDGES)[0],
        "size": emphasis(drawn),
    }
    tree = inspection.tree_scene(graph, scene["fill"], places, -1) | {
        "note": "Dashed: a node's own state",
        "bold": True,
    }
    within = int(np.sum(spectral.hops_from(graph.adjacency(), node) <= run.recipe.model.depth))
    panels = [
        Panel("One draw around one node", scene, [Readout(within, "{}", "nodes lie within two hops")], 1.2),
        Panel("Its computation graph", tree, [Readout(int(drawn.sum()), "{}", "nodes are used")]),
    ]
    link = INSPECTION.link(run, selection=[graph.ids[node]], sample=seed)
    return Board(panels, stops={"draw": range(1, options.draws + 1)}, link=link)


SAMPLING = View("tour-sampling", SamplingOptions, _sampling, page="present")


def _unseen(run: Run, options: SamplingOptions) -> Board:
    dataset, shown = run.dataset, snapshot_at(run, options.epoch)
    seen, new = np.flatnonzero(run.parts == Part.TRAIN), np.asarray(run.parts == Part.TEST)
    known = replace(dataset.graph.subgraph(seen), positions=instant_positions(dataset)[seen])
    before = drawing(replace(dataset, graph=known), options.radius) | {"size": emphasis(new[seen])}
    score = Readout(accuracy(run, shown), "{:.0%}", f"of the {new.sum()} new nodes are right")
    panels = [
        Panel("The graph in training", before, [Readout(len(seen), "{}", "nodes")]),
        Panel("Later, new nodes arrive", predictions(run, shown, options.radius, new, "new"), [score]),
    ]
    return Board(panels, stops={"epoch": run.snapshot_epochs}, link=TRAINING.link(run, epoch=shown.epoch))
