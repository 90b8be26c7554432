"""The graph: its picture, its key numbers and its distributions."""

import streamlit as st

from gnnviz.ui import canvas, text
from gnnviz.ui.panels import graph_facts, graph_picker, graph_view, recipe_form, run_controls

toolbar = st.container(horizontal=True, vertical_alignment="center")
with toolbar:
    graph_picker.picker()

if dataset := graph_picker.current():
    recipe = recipe_form.draft(dataset)
    with toolbar:
        fill = graph_view.color_choice(dataset)
        st.space("stretch")
        run_controls.train_button(dataset, recipe, f"Train {recipe.model.label}", then="train")

    picture, facts = st.columns([7, 2], gap="medium")
    with picture:
        graph_view.draw(dataset, fill, "graph", canvas.tall(165))
        text.caption(dataset.about or dataset.name)
    with facts:
        graph_facts.key_numbers(dataset)
        graph_facts.selected(dataset.graph)
        graph_facts.leak_warnings(dataset.notes)
    if dataset.notes:
        graph_facts.import_report(dataset.notes)
    graph_facts.distributions(dataset)
