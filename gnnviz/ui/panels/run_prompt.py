"""What a page about a run shows when there is no run that it can use: the graph, and the one button that makes one."""

from __future__ import annotations

import streamlit as st

from gnnviz.ui import state, text
from gnnviz.ui.boards import host
from gnnviz.ui.panels import graph_picker, recipe_form, run_controls
from gnnviz.views import graph


def offer(reason: str, model: str | None = None) -> None:
    toolbar = st.container(horizontal=True, vertical_alignment="center")
    with toolbar:
        graph_picker.picker()
    dataset = graph_picker.current()
    with toolbar:
        if dataset:
            recipe = recipe_form.draft(dataset, model=model or state.session().model)
            run_controls.train_button(dataset, recipe, f"Train {recipe.model.label}")
        st.space("stretch")
        run_controls.picker()
    if dataset:
        text.info(reason)
        host.show(graph.preview(), dataset)
