"""The graph's frequencies, and what filters, propagation and trained layers do to them."""

import streamlit as st

from gnnviz.recipes import MODELS
from gnnviz.recipes.models import FILTER_MODEL
from gnnviz.ui import state, text
from gnnviz.ui.boards import host
from gnnviz.ui.panels import graph_picker, recipe_form, run_controls
from gnnviz.ui.panels.sections import Sections
from gnnviz.views import graph
from gnnviz.views.spectrum import eigen, filters, fourier, learned, propagation

SECTIONS = Sections(
    "spectrum-section",
    {
        "spectrum": "Spectrum",
        "fourier": "Fourier transform",
        "filters": "Filters",
        "propagation": "Propagation",
        "learned": "Learned filters",
    },
)
# These take a signal, which may be a hidden channel of the open run.
OF_A_SIGNAL = {view.section: view for view in (fourier.FOURIER, filters.FILTER, propagation.PROPAGATION)}

section = SECTIONS.current()
toolbar = st.container(horizontal=True, vertical_alignment="center", key="toolbar")
with toolbar:
    graph_picker.picker()
    SECTIONS.picker()
    st.space("stretch")

dataset, run = graph_picker.current(), run_controls.current_run()
if dataset and section == "learned":
    with toolbar:
        if run and run_controls.steerable(run):
            run_controls.steering(run)
        else:
            run_controls.picker(width=180)
            model = state.choice(
                st.selectbox,
                "Model",
                "learned-model",
                list(MODELS),
                FILTER_MODEL,
                format_func=lambda name: MODELS[name].label,
                label_visibility="collapsed",
                width=140,
            )
            run_controls.train_button(dataset, recipe_form.draft(dataset, model=model))
    if run and not run.recipe.own:
        host.show(learned.LEARNED, run)
    else:
        own = "This view needs one of gnnviz's models, and this run was recorded from your own. " if run else ""
        text.info(f"{own}Train a model to watch its filters form. ChebNet is free to learn any smooth one.")
        host.show(graph.preview(), dataset)
elif dataset and section in OF_A_SIGNAL:
    host.show(OF_A_SIGNAL[section], run if run and run.dataset.digest == dataset.digest else dataset, toolbar)
elif dataset:
    host.show(eigen.EIGEN, dataset, toolbar)
