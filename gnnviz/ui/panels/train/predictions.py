"""A trained run's predictions as a table: on its own graph, or on another with the same features."""

from __future__ import annotations

import streamlit as st

from gnnviz.analysis import folds
from gnnviz.analysis.predictions import prediction_table, run_predictions
from gnnviz.graphs import Dataset, builtin, catalogue, saved, writers
from gnnviz.jobs.work import training as training_jobs
from gnnviz.recipes.compatibility import transfer_incompatibility
from gnnviz.runs import Run, Store
from gnnviz.ui import downloads, state, text, work
from gnnviz.ui.boards import host
from gnnviz.ui.panels import graph_picker
from gnnviz.views.transfer import TRANSFER

_LISTED = 5000
_OWN = "its own graph"


def show(run: Run) -> None:
    section = st.expander("Predictions, here or on another graph", key="predictions", on_change="rerun")
    if not section.open:
        return
    with section:
        name = state.choice(st.selectbox, "Predict on", "predict-on", [_OWN, *_others(run.dataset)], width=380)
        if name == _OWN:
            table = run_predictions(run)
        else:
            if (other := graph_picker.named(name)) is None:
                return
            if reason := transfer_incompatibility(run.dataset, run.recipe, other):
                text.info(reason)
                return
            found = work.result(training_jobs.predict(run.id, Store().keep(other)), "Predict")
            if found is None:
                return
            table = prediction_table(run, other, found)
            host.show(TRANSFER, other, compared=(run,))
        st.dataframe(table.iloc[:_LISTED, :40], hide_index=True, height=320)
        text.caption(
            f"At {folds.best_moment(run)}.",
            len(table) > _LISTED and f"The first {_LISTED:,} of {len(table):,} rows. The file has them all.",
        )
        downloads.button("Download as CSV", lambda: writers.csv_bytes(table), "predictions.csv", "download-predicted")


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
