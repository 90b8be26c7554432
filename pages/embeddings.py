"""What each layer makes of the nodes."""

import streamlit as st

from gnnviz.analysis.embeddings import INPUT
from gnnviz.ui.boards import host
from gnnviz.ui.panels import run_controls, run_csv, run_prompt
from gnnviz.views.embeddings import EMBEDDINGS

run = run_controls.current_run()
if run and (run.status.active or run.snapshot_epochs):
    toolbar = st.container(horizontal=True, vertical_alignment="center", key="toolbar")
    with toolbar:
        run_controls.picker(width=200)
    shown = host.show(EMBEDDINGS, run, toolbar)
    if run.snapshot_epochs:
        with toolbar:
            run_csv.button(run, "embeddings", None if shown.layer == INPUT else shown.layer)
else:
    run_prompt.offer("Train a model to see where each of its layers places the nodes.")
