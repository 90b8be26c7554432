"""The Laplacian's eigenvalues, and what its eigenvectors show of the graph."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp
import streamlit as st

from gnnviz import spectral
from gnnviz.analysis import projection
from gnnviz.caching import cached
from gnnviz.figures import frequencies, scenes, signals
from gnnviz.graphs import Graph
from gnnviz.ui import canvas, state, text
from gnnviz.ui.panels import exploring, graph_view
from gnnviz.ui.panels.spectrum import board
from gnnviz.ui.panels.spectrum.subject import LAPLACIANS, Solved

MATRIX_NODES = 150
_PICTURE, _MATRIX = canvas.tall(222), "320px"


def show(solved: Solved) -> None:
    view, painter = solved.view, board.Painter(solved.subject, _PICTURE)
    values, name = view.solved_eigenvalues, f"eigenvector-{solved.subject.graph.digest}"
    fiedler = int(np.searchsorted(view.spectrum.eigenvalues, view.fiedler.gap * (1 - 1e-7))) if view.fiedler else 0
    picked = int(np.clip(state.remembered(name, fiedler), 0, len(values) - 1))

    def pick(place: int) -> None:
        state.remember(name, place)
        state.remember("spectrum-picture", "Eigenvector")

    with st.container(key="board-spectrum"):
        charts, picture, facts = st.columns([4, 5.4, 2.3])
    with charts:
        scene = frequencies.eigenvalues(view, picked, name)
        canvas.show(scene, "eigenvalues", canvas.tall(196, 0.62), lambda event: pick(event["picked"]))
        st.caption("Click one, or step with the arrow keys. Scroll to zoom.")
        scene = frequencies.density(view.density, "Density", marker={"x": values[picked], "name": ""})
        board.figure(scene, "density", canvas.tall(196, 0.38))
        st.caption("How many eigenvalues lie in each band of frequency.")
    with picture:
        options = ["Eigenvector", *(["Fiedler cut", "Spectral embedding"] if view.fiedler else [])]
        chosen = state.choice(
            st.segmented_control, "Picture", "spectrum-picture", options, required=True, label_visibility="collapsed"
        )
        if view.fiedler is None or chosen == "Eigenvector":
            _eigenvector(view, picked, painter)
        elif chosen == "Fiedler cut":
            _cut(view.fiedler, painter)
        else:
            _embedding(solved)
    with facts:
        _facts(solved)
    if solved.subject.graph.num_nodes <= MATRIX_NODES:
        matrices(solved)


def _eigenvector(view: spectral.Overview, picked: int, painter: board.Painter) -> None:
    values = view.solved_eigenvalues
    index, vector = view.solved_eigenvector(picked)
    painter.signal(f"Eigenvector {index:,}, λ = {values[picked]:.3g}", vector, "eigenvector")
    copies = np.isclose(values, values[picked], rtol=1e-7, atol=0).sum()
    if values[picked] == 0:
        st.caption("An eigenvalue of 0 marks one component: its eigenvector has one sign there, and is 0 elsewhere.")
    elif copies > 1:
        st.caption(f"{copies:,} eigenvectors share this eigenvalue, and any blend of them is an eigenvector too.")
    else:
        st.caption("Low eigenvalues vary slowly along the edges; high ones change sign between neighbours.")


_cut_fields = cached(2)(signals.cut_fields)


def _cut(cut: spectral.Fiedler, painter: board.Painter) -> None:
    painter.draw(_cut_fields(painter.subject.graph, cut), "cut")
    st.caption(
        f"The signs of the slowest pattern split the graph. Cut edges: {cut.cut_edges:,}; conductance {cut.conductance:.3g}."
    )


@cached(4)
def _largest_component(solved: Solved) -> tuple[Graph, np.ndarray]:
    assert solved.view.fiedler is not None
    rows = np.flatnonzero(solved.view.fiedler.side)
    if exploring.needed(solved.subject.dataset):
        rows = rows[projection.sample_rows(len(rows))]
    return solved.subject.graph.subgraph(rows), rows


def _embedding(solved: Solved) -> None:
    assert solved.view.fiedler is not None
    graph, rows = _largest_component(solved)
    fill = scenes.fill_rows(graph_view.target_fill(solved.subject.dataset), rows)
    scene = scenes.graph_scene(graph, solved.view.fiedler.embedding[rows], fill)
    if len(rows) < (count := np.count_nonzero(solved.view.fiedler.side)):
        scene |= {
            "edges": None,
            "size": None,
            "details": [],
            "note": f"Showing a random {len(rows):,} of {count:,} nodes",
        }
    canvas.show_nodes(scene, graph.ids, "spectral-embedding", _PICTURE)
    st.caption("Each node at its values in the two slowest patterns, which keep neighbours close.")


def _facts(solved: Solved) -> None:
    view, spectrum = solved.view, solved.view.spectrum
    st.markdown(f"${LAPLACIANS[spectrum.kind][1]}$")
    highest = (
        "The highest frequency. It grows with the largest degree."
        if spectrum.kind == "combinatorial"
        else "The highest frequency. It is 2 only if a component is bipartite."
    )
    for label, value, meaning in (
        ("Components", f"{spectrum.components:,}", "Each gives one eigenvalue of 0. No message passes between them."),
        (
            "Spectral gap",
            f"{view.fiedler.gap:.3g}" if view.fiedler else "none",
            "The lowest frequency above 0. A small gap means a bottleneck."
            if view.fiedler
            else "No edge joins two nodes.",
        ),
        ("λmax", f"{spectrum.lambda_max:.4g}", highest),
    ):
        with st.container(gap=None):
            st.metric(label, value)
            st.caption(meaning)
    text.caption(view.summary, *dict.fromkeys([*view.notes, *solved.subject.choices]))


def matrices(solved: Solved) -> None:
    """A, D and L as heat maps, linked to a drawing."""
    graph, adjacency = solved.subject.graph, solved.subject.adjacency
    st.subheader("From the graph to its Laplacian", anchor=False)
    drawing, *cells = st.columns(4)
    with drawing:
        fill = graph_view.target_fill(solved.subject.dataset)
        board.Painter(solved.subject, _MATRIX).draw({"fill": fill}, "matrix-graph")
        st.caption("Point at a node to find its row and column, or at a cell to find its edge.")
    shown = (
        ("A", adjacency, "Adjacency: the weight of the edge between two nodes."),
        ("D", sp.diags_array(spectral.degrees(adjacency)), "Degrees: each row of A, summed."),
        (
            "L",
            spectral.laplacian(adjacency, solved.view.spectrum.kind),
            "Laplacian: each row compares a node with its neighbours.",
        ),
    )
    for cell, (title, matrix, meaning) in zip(cells, shown, strict=True):
        with cell:
            canvas.show_nodes(signals.node_matrix(graph, title, matrix), graph.ids, f"matrix-{title}", _MATRIX)
            st.caption(meaning)
