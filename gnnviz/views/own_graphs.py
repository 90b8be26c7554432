"""Previews of a visitor's own graph: an upload as it was read, and the numbers that follow a drawing."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from scipy.sparse.csgraph import connected_components

from gnnviz import spectral
from gnnviz.exceptions import GraphError
from gnnviz.figures import drawings
from gnnviz.figures.types import NodeFields
from gnnviz.graphs import Dataset, Graph
from gnnviz.graphs.uploads import Preview
from gnnviz.jobs.work import own_graphs
from gnnviz.recipes.tasks import TASKS, default_task
from gnnviz.runs import Store
from gnnviz.views import graph_facts
from gnnviz.views.board import Board, Box, Canvas, Element, Markdown, Progress, Text, caption, tall
from gnnviz.views.layout import graph_picture, target_fill
from gnnviz.views.text import plain
from gnnviz.views.view import Context, Options, View

_INSTANT_NODES = 400
_ABOVE_ZERO = 6  # eigenvalues shown beyond the zeros


def upload_view(preview: Preview, origin: str) -> View[Options]:
    """The view of an upload's pictured part, with the report on the whole. ``origin`` says what it was read from."""

    def build(context: Context, options: Options) -> Board:
        shown, counts = context.dataset, preview.counts
        part = f"Showing {shown.graph.num_nodes:,} neighbouring nodes of {counts['nodes']:,}"
        if shown.many:
            part = f"The whole set has {counts['graphs']:,}"
        more: NodeFields = {} if preview.pictured == preview.dataset else {"note": part}
        colours = "Colour is the column to predict."
        if not shown.target:
            colours = f"The nodes have no column to predict, so the task is '{TASKS[default_task(shown)].label}'."
        return Board(
            [
                *graph_facts.leak_warnings(preview.notes),
                *(Markdown(plain(note.message)) for note in preview.notes if note.code == "roles"),
                *graph_picture(context, "upload", target_fill(shown), options.selection, tall(330), more),
                caption(origin, colours),
                graph_facts.import_report(preview.notes, expanded=True),
            ]
        )

    return View("upload", Options, build, page="upload")


def _drawing(context: Context, options: Options) -> Board:
    try:
        spectrum = _low_spectrum(context)
    except GraphError as error:
        spectrum = [Text(str(error), "info")]
    return Board([Box(spectrum, "drawing-spectrum"), *graph_facts.key_numbers(context)])


DRAWING = View("drawing", Options, _drawing, page="draw")


@lru_cache(maxsize=4)
def edges_only(graph: Graph) -> Dataset:
    """Nothing but the edges, so that what is worked out from them is found again after a node is moved or painted."""
    return Dataset("drawing", Graph(np.arange(graph.num_nodes), graph.edges, graph.weights, graph.directed))


@lru_cache(maxsize=8)
def _lowest(graph: Graph, count: int) -> np.ndarray:
    return spectral.spectrum(graph, lowest=count).eigenvalues


def _low_spectrum(context: Context) -> list[Element]:
    graph = context.dataset.graph
    adjacency, notes = spectral.undirected(graph)
    zeros = connected_components(adjacency)[0]
    count = min(zeros + _ABOVE_ZERO, graph.num_nodes)
    if graph.num_nodes <= _INSTANT_NODES:
        values = _lowest(graph, count)
    else:
        answer = context.ask(own_graphs.lowest_eigenvalues(Store().keep(edges_only(graph)), count))
        if answer.result is None:
            return [Progress(answer, "Solve the spectrum")]
        values = answer.result
    said = caption(
        f"The normalised Laplacian has {zeros:,} zero eigenvalue{'s' * (zeros > 1)}: one for each component.",
        zeros < len(values) and f"The next is {values[zeros]:.3g}.",
        graph.weights is not None and not graph.weights.all() and "An edge of weight 0 joins nothing.",
        *notes,
    )
    return [Canvas("low-spectrum", drawings.low_spectrum(values, zeros), tall(165, 0.42)), said]
