"""The other run whose errors are set beside the open one's. The address names it as ``b=``."""

from __future__ import annotations

from contextlib import suppress

import streamlit as st

from gnnviz.exceptions import GnnvizError
from gnnviz.runs import Run, Store
from gnnviz.scoring.metrics import format_score
from gnnviz.ui import state
from gnnviz.views.compare.curves import run_names
from gnnviz.views.errors.subject import comparable

_CHOSEN = "errors-rival"
_LISTED_RUNS = 100


def chosen(run: Run) -> Run | None:
    """The run that was asked for, if it can be compared with this one."""
    rival = None
    with suppress(GnnvizError):
        asked = Store().open(state.remembered(_CHOSEN, st.query_params.get("b", "")))
        rival = asked if asked != run and comparable(run, asked) else None
    if rival and st.query_params.get("b") != rival.id:
        st.query_params["b"] = rival.id
    elif not rival:
        st.query_params.pop("b", None)
    state.remember(_CHOSEN, rival.id if rival else "")
    return rival


def picker(run: Run, rival: Run | None) -> None:
    """A list of the other finished runs of this graph and task, if there are any."""
    alike = (run.header["dataset"], run.recipe.task.name)
    others = [
        one
        for one in Store().summaries()
        if one.run == rival
        or (one.run != run and (one.dataset, one.task) == alike and one.status.best_epoch is not None)
    ]
    others = sorted(others, key=lambda one: (one.run != rival, bool(one.group)))[:_LISTED_RUNS]
    if not others:
        return
    labels = {"": "No comparison"} | {
        one.id: f"B: {name} · {format_score(one.status.metric, one.test)}"
        for one, name in zip(others, run_names(others), strict=True)
    }

    def choose(run_id: str) -> None:
        state.remember(_CHOSEN, run_id)
        if run_id and not comparable(run, Store().open(run_id)):
            state.tell("That run was scored on other pairs. Train it with this run's seed and split.")

    shown = rival.id if rival else ""
    state.controlled(
        st.selectbox,
        "Compare with",
        f"rival-{labels[shown]}",
        shown,
        choose,
        options=list(labels),
        format_func=labels.__getitem__,
        label_visibility="collapsed",
        width=170,
    )
