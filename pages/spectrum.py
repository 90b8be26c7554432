"""The graph's frequencies, and what filters, propagation and trained layers do to them."""

import streamlit as st

from gnnviz.ui import canvas, text
from gnnviz.ui.panels import graph_picker, graph_view, recipe_form, run_controls
from gnnviz.ui.panels.spectrum import eigen, filters, fourier, learned, propagation, sections, subject

section = sections.current()
toolbar = st.container(horizontal=True, vertical_alignment="center", key="toolbar")
with toolbar:
    graph_picker.picker()
    sections.picker()
    st.space("stretch")

dataset = graph_picker.current()
if dataset and section == "learned":
    run = run_controls.current_run()
    with toolbar:
        if run and run_controls.steerable(run):
            run_controls.steering(run)
        else:
            run_controls.picker(width=180)
            run_controls.train_button(dataset, recipe_form.draft(dataset, model=learned.choose_model()))
    if run and not run.recipe.own:
        learned.show(run)
    else:
        own = "This view needs one of gnnviz's models, and this run was recorded from your own. " if run else ""
        text.info(f"{own}Train a model to watch its filters form. ChebNet is free to learn any smooth one.")
        graph_view.draw(dataset, graph_view.target_fill(dataset), "graph", canvas.tall(205))
elif dataset:
    with toolbar:
        chosen = subject.choose(dataset, whole=section == "spectrum")
        kind = None if section == "propagation" else subject.choose_laplacian()
    if kind is None:
        propagation.show(chosen)
    elif solved := subject.solve(chosen, kind):
        {"spectrum": eigen.show, "fourier": fourier.show, "filters": filters.show}[section](solved)
