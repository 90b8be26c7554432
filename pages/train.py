"""Choose a model, train it, and watch."""

from functools import partial

import streamlit as st

from gnnviz.recipes import remarks
from gnnviz.recipes.presets import network_reason
from gnnviz.ui import actions, state, text
from gnnviz.ui.boards import host
from gnnviz.ui.panels import graph_picker, recipe_form, run_controls
from gnnviz.ui.panels.compare import study_form
from gnnviz.ui.panels.train import export_menu, predictions
from gnnviz.views.results import RESULTS
from gnnviz.views.training import TRAINING

toolbar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="toolbar")
with toolbar:
    graph_picker.picker()

if dataset := graph_picker.current():
    recipe, run = recipe_form.draft(dataset), run_controls.current_run()
    status = run.status if run else None
    with toolbar:
        recipe_form.model_and_task(dataset, recipe)
        recipe_form.settings(dataset, recipe)
        st.space("stretch")
        run_controls.speed(dataset, run)
        if run and run_controls.steerable(run):
            run_controls.steering(run)
        else:
            run_controls.picker(width=170)
            export_menu.menu(run)
            run_controls.train_button(dataset, recipe)

    if reason := recipe_form.refusal(dataset, recipe):
        text.warning(reason)
    if status and status.error:
        text.error(status.error)
    if status and status.device_note:
        text.caption(status.device_note)
    with st.container(key="live"):
        host.show(TRAINING, run or dataset, recipe=recipe)

    if run and status and status.best_epoch is not None:
        host.show(RESULTS, run)
        if run.test is not None:
            with st.container(horizontal=True):
                actions.button("See where it is wrong", partial(state.go, "errors"), "errors", icon=":material/rule:")
                actions.button("Look for a better model", study_form.go_to_best, "better", icon=":material/trophy:")
        predictions.show(run)
    else:
        text.caption(network_reason(dataset, recipe), *remarks(dataset, recipe))
