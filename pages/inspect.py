"""One node: how it is computed, why it is predicted as it is, and what would change that."""

import streamlit as st

from gnnviz.ui import work
from gnnviz.ui.boards import host
from gnnviz.ui.panels import run_controls, run_csv, run_prompt
from gnnviz.views.inspection import INSPECTION

run = run_controls.current_run()
if not run or not (run.status.active or run.snapshot_epochs):
    run_prompt.offer("Train a model to follow one node's computation through it, and to ask why and what if.")
elif run.recipe.own:
    run_prompt.offer(
        "This page runs the model again, so it needs one of gnnviz's, and this run was recorded from your own. "
        "The Embeddings and Attention pages show it."
    )
elif absence := run.recipe.model.absence():
    run_prompt.offer(absence)
else:
    work.warm_inspection()
    toolbar = st.container(horizontal=True, vertical_alignment="center", key="toolbar")
    with toolbar:
        run_controls.picker(width=210)
    host.show(INSPECTION, run, toolbar)
    if run.snapshot_epochs and (not run.recipe.task.on_edges or run.result):
        with toolbar:
            run_csv.button(run, "predictions")
