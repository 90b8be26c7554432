"""The Laplacian's eigenvalues, and the chosen one's eigenvector on the graph."""

from __future__ import annotations

import numpy as np
import streamlit as st

from gnnviz import spectral
from gnnviz.figures import charts, scenes
from gnnviz.graphs import Dataset
from gnnviz.runs import Store
from gnnviz.ui import canvas, state, text, work
from gnnviz.ui.panels import graph_view


def spectrum_view(dataset: Dataset) -> None:
    found = work.result("graphs.spectrum", "Solve the spectrum", dataset=Store().keep(dataset), kind="normalized")
    if found is None:
        return
    overview = spectral.Overview.from_arrays(found)
    values, name = overview.spectrum.eigenvalues, f"eigenvector-{dataset.digest}"
    picked = min(state.remembered(name, overview.spectrum.components), len(values) - 1)
    left, right = st.columns([2, 3])
    with left:
        points = charts.series("", np.arange(len(values)), values, style="points")
        scene = charts.chart(charts.axis("index", whole=True), charts.axis("eigenvalue λ"), [points], picked=picked)
        canvas.show(scene, "eigenvalues", canvas.tall(175), lambda event: state.remember(name, event["picked"]))
        text.caption("Click an eigenvalue.", overview.summary, *overview.notes)
    with right:
        vector = overview.spectrum.eigenvectors[:, picked]
        fill = scenes.value_fill(f"Eigenvector {picked}, λ = {values[picked]:.3g}", vector, signed=True)
        graph_view.draw(dataset, fill, "eigenvector", canvas.tall(175))
        st.caption("Low eigenvalues vary slowly along the edges; high ones change sign between neighbours.")
