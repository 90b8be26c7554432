"""t-SNE of a run's layers."""

from __future__ import annotations

import streamlit as st

from gnnviz.analysis import projection
from gnnviz.figures import run_scenes
from gnnviz.files import Arrays
from gnnviz.runs import Run
from gnnviz.ui import canvas, state, text, work
from gnnviz.ui.panels import run_controls, watching


def embedding_view(run: Run) -> None:
    dataset, active, layers = run.dataset, run.status.active, list(range(run.recipe.model.depth))
    with st.container(horizontal=True, vertical_alignment="center"):
        run_controls.picker()
        layer = state.choice(
            st.segmented_control,
            "Layer",
            "layer",
            layers,
            format_func=lambda index: f"Layer {index + 1}",
            required=True,
            label_visibility="collapsed",
        )
    rows = projection.sample_rows(dataset.graph.num_nodes)
    perplexity = projection.usable_perplexity(30, len(rows))

    def show(found: Arrays | None, name: str = "embedding", reserved: int = 205) -> None:
        snapshot = run.snapshot()
        if snapshot:
            points = found["points"] if found else projection.pca(snapshot.embedding(layer)[rows])
            scene = run_scenes.embedding_scene(dataset, rows, points, run.id, of_nodes=True)
            canvas.show_nodes(scene, dataset.graph.ids[rows], name, canvas.tall(reserved))

    def training() -> None:
        st.markdown(watching.status_line(run))
        show(None)
        st.caption("PCA while the model trains. t-SNE follows when it ends.")

    if active:
        watching.watch(run, training)
        return
    st.markdown(watching.status_line(run))
    snapshot = run.snapshot()
    if snapshot is None:
        return
    if projection.identical(snapshot.embedding(layer)):
        text.info("This layer gives every node the same embedding, so there is nothing to lay out.")
        return
    arguments = {"run": run.id, "epoch": snapshot.epoch, "layer": layer, "perplexity": perplexity}
    if found := work.result(
        "embeddings.tsne", "Run t-SNE", lambda partial: show(partial, "converging", 230), **arguments
    ):
        show(found)
        st.caption(f"t-SNE with perplexity {perplexity:.3g}. Nodes that the layer treats alike lie together.")
