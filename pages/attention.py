"""How much each node listens to each neighbour."""

import streamlit as st

from gnnviz.recipes.models import ATTENTION_MODEL
from gnnviz.ui.boards import host
from gnnviz.ui.panels import run_controls, run_csv, run_prompt
from gnnviz.views.attention import ATTENTION, has_weights

run = run_controls.current_run()
if run and has_weights(run):
    toolbar = st.container(horizontal=True, vertical_alignment="center", key="toolbar")
    with toolbar:
        run_controls.picker(width=210)
    host.show(ATTENTION, run, toolbar)
    if run.snapshot_epochs:
        with toolbar:
            run_csv.button(run, "attention")
elif run and run.recipe.own:
    run_prompt.offer(
        "Your model has no attention layer of PyG's and doesn't call gnnviz.report_weights, so no weights were recorded.",
        ATTENTION_MODEL,
    )
else:
    run_prompt.offer(
        "Train a GAT to see it learn whom to listen to. The graph 'informants' shows it best.", ATTENTION_MODEL
    )
