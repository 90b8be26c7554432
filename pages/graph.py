"""The graph: its picture, its key numbers and its distributions."""

import streamlit as st

from gnnviz.ui import welcome
from gnnviz.ui.boards import host
from gnnviz.ui.panels import graph_picker, recipe_form, run_controls
from gnnviz.views.graph import GRAPH

welcome.ways_in()
toolbar = st.container(horizontal=True, vertical_alignment="center", key="toolbar")
with toolbar:
    graph_picker.picker()

if dataset := graph_picker.current():
    recipe = recipe_form.draft(dataset)
    host.show(GRAPH, dataset, toolbar)
    with toolbar:
        st.space("stretch")
        run_controls.train_button(dataset, recipe, f"Train {recipe.model.label}", then="train")
