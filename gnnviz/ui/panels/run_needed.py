"""What a page about a run shows when there is no run that it can use: the graph, and the one button that makes one."""

from __future__ import annotations

import streamlit as st

from gnnviz.recipes import MODELS
from gnnviz.ui import canvas, state, text
from gnnviz.ui.panels import graph_picker, graph_view, recipe_form, run_controls


def offer(reason: str, model: str | None = None) -> None:
    model = model or state.session().model
    toolbar = st.container(horizontal=True, vertical_alignment="center")
    with toolbar:
        graph_picker.picker()
    dataset = graph_picker.current()
    with toolbar:
        if dataset:
            run_controls.train_button(dataset, recipe_form.draft(dataset, model=model), f"Train {MODELS[model].label}")
        st.space("stretch")
        run_controls.picker()
    if dataset:
        text.info(reason)
        graph_view.draw(dataset, graph_view.target_fill(dataset), "graph", canvas.tall(205))
