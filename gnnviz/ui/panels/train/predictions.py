"""A trained run's predictions as a table: on its own graph, or on another with the same features."""

from __future__ import annotations

import streamlit as st

from gnnviz.graphs import Dataset, builtin, catalogue, saved
from gnnviz.jobs.work import training as training_jobs
from gnnviz.recipes.compatibility import transfer_incompatibility
from gnnviz.runs import Run, Store
from gnnviz.ui import state, text, work
from gnnviz.ui.boards import host
from gnnviz.ui.panels import graph_picker
from gnnviz.views.prediction_list import PREDICTIONS
from gnnviz.views.transfer import TRANSFER

_OWN = "its own graph"


def show(run: Run) -> None:
    section = st.expander("Predictions, here or on another graph", key="predictions", on_change="rerun")
    if not section.open:
        return
    with section:
        name = state.choice(st.selectbox, "Predict on", "predict-on", [_OWN, *_others(run.dataset)], width=380)
        if name == _OWN:
            host.show(PREDICTIONS, run)
        elif (other := graph_picker.named(name)) is None:
            return
        elif reason := transfer_incompatibility(run.dataset, run.recipe, other):
            text.info(reason)
        elif work.result(training_jobs.predict(run.id, Store().keep(other)), "Predict") is not None:
            host.show(TRANSFER, other, compared=(run,))
            host.show(PREDICTIONS, other, compared=(run,))


def _others(trained: Dataset) -> list[str]:
    """Every graph at hand. One that was generated at random is also offered with the next seed."""
    generator = builtin.parse(trained.name) if trained.origin else None
    again = []
    if generator and "seed" in generator.settings():
        again = [
            generator.checked(
                generator.model_dump() | {"seed": (generator.model_dump()["seed"] + 1) % 10_000}
            ).reference
        ]
    fetched = [name for name in catalogue.ENTRIES if catalogue.cache_path(name).exists()]
    return [
        name for name in dict.fromkeys([*again, *saved.names(), *builtin.BUILTINS, *fetched]) if name != trained.name
    ]
