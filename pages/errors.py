"""Where is a run wrong, and why?"""

from functools import partial

import streamlit as st

from gnnviz.ui import actions, state
from gnnviz.ui.boards import host
from gnnviz.ui.panels import rival_picker, run_controls, run_prompt
from gnnviz.views.errors.view import ERRORS

run = run_controls.current_run()
if run and (run.status.active or run.snapshot_epochs):
    toolbar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="toolbar")
    with toolbar:
        run_controls.picker(width=190)
    rival = rival_picker.chosen(run)
    host.show(ERRORS, run, toolbar, compared=(rival,) if rival else ())
    with toolbar:
        rival_picker.picker(run, rival)
        st.space("stretch")
        if not run.recipe.own:
            about = "Open the selection's worst node on the Inspect page"
            actions.button(
                "Inspect", partial(state.go, "inspect"), "inspect", icon=":material/troubleshoot:", help=about
            )
else:
    run_prompt.offer("Train a model to see where it is wrong, and which labels may be.")
