"""The Laplacian's eigenvalues, and what its eigenvectors show of the graph."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from gnnviz import spectral
from gnnviz.analysis import projection
from gnnviz.caching import cached
from gnnviz.figures import frequencies, scenes, signals
from gnnviz.figures.edges import PLAIN
from gnnviz.graphs import Graph
from gnnviz.views import subgraphs
from gnnviz.views.board import Box, Canvas, Changes, Columns, Element, Event, Markdown, Metric, Text, caption, tall
from gnnviz.views.controls import choice
from gnnviz.views.layout import target_fill
from gnnviz.views.selection import node_canvas
from gnnviz.views.spectrum.options import PictureKind, SpectrumOptions
from gnnviz.views.spectrum.panels import Painter
from gnnviz.views.spectrum.subject import LAPLACIANS, Solved, when_solved
from gnnviz.views.view import Context, View

MATRIX_NODES = 150
_PICTURE, _MATRIX = tall(222), "320px"
_PICTURES: dict[PictureKind, str] = {
    "eigenvector": "Eigenvector",
    "cut": "Fiedler cut",
    "embedding": "Spectral embedding",
}


def _body(context: Context, options: SpectrumOptions, solved: Solved) -> list[Element]:
    overview, subject, cut = solved.overview, solved.subject, solved.overview.fiedler
    values = overview.solved_eigenvalues
    fiedler = int(np.searchsorted(overview.spectrum.eigenvalues, cut.gap * (1 - 1e-7))) if cut else 0
    picked = min(fiedler if options.eigenvector is None else options.eigenvector, len(values) - 1)

    def pick(event: Event) -> Changes:
        return {"eigenvector": event["picked"], "picture": "eigenvector"}

    eigenvalues = frequencies.eigenvalues(overview, picked, f"eigenvector-{subject.graph.digest}")
    density = frequencies.density(overview.density, "Density", marker={"x": values[picked], "name": ""})
    charts = [
        Canvas("eigenvalues", eigenvalues, tall(196, 0.62), pick),
        Text("Click one, or step with the arrow keys. Scroll to zoom."),
        Canvas("density", density, tall(196, 0.38)),
        Text("How many eigenvalues lie in each band of frequency."),
    ]
    offered = {kind: label for kind, label in _PICTURES.items() if cut or kind == "eigenvector"}
    kind = choice("picture", "Picture", offered, options.picture, style="buttons")
    if cut is None or kind.value == "eigenvector":
        picture = _eigenvector(overview, picked, Painter(context, subject, options.selection, _PICTURE))
    elif kind.value == "cut":
        picture = _cut(subject.graph, cut, Painter(context, subject, options.selection, _PICTURE))
    else:
        picture = _embedding(solved, cut, options)
    top = Box([Columns([4, 5.4, 2.3], [charts, [kind, *picture], _facts(solved)])], "board-spectrum")
    return [top, *_matrices(context, options, solved)] if subject.graph.num_nodes <= MATRIX_NODES else [top]


EIGEN = View("spectrum", SpectrumOptions, when_solved(_body, whole=True), page="spectrum", section="spectrum")


def _eigenvector(overview: spectral.Overview, picked: int, painter: Painter) -> list[Element]:
    values = overview.solved_eigenvalues
    index, vector = overview.solved_eigenvector(picked)
    copies = np.isclose(values, values[picked], rtol=1e-7, atol=0).sum()
    if values[picked] == 0:
        said = "An eigenvalue of 0 marks one component: its eigenvector has one sign there, and is 0 elsewhere."
    elif copies > 1:
        said = f"{copies:,} eigenvectors share this eigenvalue, and any blend of them is an eigenvector too."
    else:
        said = "Low eigenvalues vary slowly along the edges; high ones change sign between neighbours."
    return [*painter.signal(f"Eigenvector {index:,}, λ = {values[picked]:.3g}", vector, "eigenvector"), Text(said)]


_cut_fields = cached(2)(signals.cut_fields)


def _cut(graph: Graph, cut: spectral.Fiedler, painter: Painter) -> list[Element]:
    counts = f"Cut edges: {cut.cut_edges:,}; conductance {cut.conductance:.3g}."
    said = caption("The signs of the slowest pattern split the graph.", counts)
    return [*painter.draw(_cut_fields(graph, cut), "cut"), said]


@cached(4)
def _largest_component(solved: Solved) -> tuple[Graph, np.ndarray]:
    """The component that the Fiedler vector cuts, sampled if it is too large to draw, and its rows."""
    assert solved.overview.fiedler is not None
    rows = np.flatnonzero(solved.overview.fiedler.side)
    if subgraphs.too_large(solved.subject.dataset):
        rows = rows[projection.sample_rows(len(rows))]
    return solved.subject.graph.subgraph(rows), rows


def _embedding(solved: Solved, cut: spectral.Fiedler, options: SpectrumOptions) -> list[Element]:
    graph, rows = _largest_component(solved)
    fill = scenes.fill_rows(target_fill(solved.subject.dataset), rows)
    scene = scenes.graph_scene(graph, cut.embedding[rows], fill, style=PLAIN)
    if len(rows) < (count := np.count_nonzero(cut.side)):
        note = f"Showing a random {len(rows):,} of {count:,} nodes"
        scene |= {"edges": None, "size": None, "details": [], "note": note}
    return [
        node_canvas("spectral-embedding", scene, graph.ids, options.selection, _PICTURE),
        Text("Each node at its values in the two slowest patterns, which keep neighbours close."),
    ]


def _facts(solved: Solved) -> list[Element]:
    overview, spectrum = solved.overview, solved.overview.spectrum
    highest = (
        "The highest frequency. It grows with the largest degree."
        if spectrum.kind == "combinatorial"
        else "The highest frequency. It is 2 only if a component is bipartite."
    )
    numbers = (
        ("Components", f"{spectrum.components:,}", "Each gives one eigenvalue of 0. No message passes between them."),
        ("Spectral gap", f"{overview.fiedler.gap:.3g}", "The lowest frequency above 0. A small gap means a bottleneck.")
        if overview.fiedler
        else ("Spectral gap", "none", "No edge joins two nodes."),
        ("λmax", f"{spectrum.lambda_max:.4g}", highest),
    )
    return [
        Markdown(f"${LAPLACIANS[spectrum.kind][1]}$"),
        *(Box([Metric(label, value), Text(meaning)], gap=None) for label, value, meaning in numbers),
        caption(overview.summary, *dict.fromkeys([*overview.notes, *solved.subject.choices])),
    ]


def _matrices(context: Context, options: SpectrumOptions, solved: Solved) -> list[Element]:
    """A, D and L as heat maps, linked to a drawing."""
    subject, selection = solved.subject, options.selection
    graph, adjacency = subject.graph, subject.adjacency
    laplacian = spectral.laplacian(adjacency, solved.overview.spectrum.kind)
    drawing = Painter(context, subject, selection, _MATRIX).draw({"fill": target_fill(subject.dataset)}, "matrix-graph")
    cells = [[*drawing, Text("Point at a node to find its row and column, or at a cell to find its edge.")]]
    for title, matrix, meaning in (
        ("A", adjacency, "Adjacency: the weight of the edge between two nodes."),
        ("D", sp.diags_array(spectral.degrees(adjacency)), "Degrees: each row of A, summed."),
        ("L", laplacian, "Laplacian: each row compares a node with its neighbours."),
    ):
        scene = signals.node_matrix(graph, title, matrix)
        cells.append([node_canvas(f"matrix-{title}", scene, graph.ids, selection, _MATRIX), Text(meaning)])
    return [Text("From the graph to its Laplacian", "heading"), Columns([1] * 4, cells)]
