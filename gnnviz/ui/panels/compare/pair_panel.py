"""Choosing the two runs that are set side by side, or training them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gnnviz.analysis import disagreement
from gnnviz.recipes.models import BASELINE, DEFAULT_MODEL
from gnnviz.runs import Run, RunSummary
from gnnviz.ui import access, actions, state, text
from gnnviz.ui.boards import host
from gnnviz.ui.panels import graph_picker, recipe_form, run_controls
from gnnviz.ui.panels.compare import SECTIONS, buttons
from gnnviz.views import graph
from gnnviz.views.compare.curves import run_names
from gnnviz.views.compare.pair import PAIR, disagreements

_CHOSEN = "compare-pair"
_LISTED_RUNS = 200


def choose(a: str, b: str) -> None:
    state.remember(_CHOSEN, (a, b))


def offer(reason: str) -> None:
    """In place of an empty page: the graph, and the one button that makes two runs worth comparing."""
    bar = st.container(horizontal=True, vertical_alignment="center")
    with bar:
        graph_picker.picker()
    if not (dataset := graph_picker.current()):
        return
    model = DEFAULT_MODEL if state.session().model == BASELINE else state.session().model
    recipes = [recipe_form.draft(dataset, model=name) for name in (BASELINE, model)]

    def train() -> None:
        started = []
        for recipe in recipes:
            run_controls.start(dataset, recipe)
            if run := state.session().run:
                started.append(run.id)
        choose(*reversed(started))
        SECTIONS.go("pair")

    with bar:
        label = f"Train {recipes[1].model.label} and the MLP"
        actions.button(label, train, "train-pair", type="primary", icon=":material/play_arrow:")
        text.caption(reason)
    host.show(graph.preview(215), dataset)


def show(summaries: Sequence[RunSummary], toolbar: DeltaGenerator) -> None:
    usable = {one.id: one for one in summaries if not one.damaged and (one.status.active or one.status.epochs)}
    if len(usable) < 2:
        offer("It takes two runs to compare.")
        return
    a, b = _chosen(usable)
    with toolbar:
        _pickers(usable, a, b)
    runs = a.run, b.run
    host.show(PAIR, a.run.dataset, toolbar, compared=runs)
    if disagreements(*runs):
        with toolbar:
            buttons.download("disagreements", partial(_disputed, *runs), "All on which they disagree")


def _disputed(a: Run, b: Run) -> object:
    found = disagreements(a, b)
    return disagreement.columns(found, a, b) if found else {}


def _ordered(usable: dict[str, RunSummary]) -> list[RunSummary]:
    """The runs, with the visitor's own before others', and those of studies last."""
    own = set(filter(access.owns, {one.maker for one in usable.values()}))
    return sorted(usable.values(), key=lambda one: (bool(one.group), one.maker not in own))


def _chosen(usable: dict[str, RunSummary]) -> tuple[RunSummary, RunSummary]:
    """The two runs asked for, here or in the address, or else the visitor's and the newest other on its graph."""
    asked = state.remembered(_CHOSEN, (st.query_params.get("a", ""), st.query_params.get("b", "")))
    current, ordered = state.session().run, _ordered(usable)
    a = usable.get(asked[0]) or usable.get(current.id if current else "") or ordered[0]
    others = (one for one in ordered if one is not a)
    b = usable.get(asked[1]) or min(others, key=lambda one: (one.dataset != a.dataset, one.task != a.task))
    choose(a.id, b.id)
    if (st.query_params.get("a"), st.query_params.get("b")) != (a.id, b.id):
        st.query_params.update(a=a.id, b=b.id)
    return a, b


def _pickers(usable: dict[str, RunSummary], a: RunSummary, b: RunSummary) -> None:
    listed = _ordered(usable)[:_LISTED_RUNS]
    listed = list({one.id: one for one in (*listed, a, b)}.values())
    owners = access.owners(one.maker for one in listed)
    labels = {
        one.id: " · ".join(filter(None, [owners[one.maker], name]))
        for one, name in zip(listed, run_names(listed), strict=True)
    }
    for side, shown, changed in (("A", a, lambda new: choose(new, b.id)), ("B", b, lambda new: choose(a.id, new))):
        # The browser knows an option by its label, so the box is another when the chosen one's label is.
        state.controlled(
            st.selectbox,
            f"Run {side}",
            f"pair-{side}-{labels[shown.id]}",
            shown.id,
            changed,
            options=list(labels),
            format_func=lambda run_id, side=side: f"{side}: {labels[run_id]}",
            label_visibility="collapsed",
            width=265,
        )
