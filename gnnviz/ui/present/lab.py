"""Leaving a slide for the page that shows the same."""

from __future__ import annotations

import streamlit as st

from gnnviz import studies
from gnnviz.decks.saved_view import SavedView
from gnnviz.runs import Run, Store
from gnnviz.ui import navigation, state
from gnnviz.ui.boards import options
from gnnviz.ui.panels.compare import pair_panel, run_table, study_panel
from gnnviz.views.board import Link
from gnnviz.views.registry import VIEWS
from gnnviz.views.view import View


def open_lab(link: Link, saved: SavedView | None) -> None:
    """``saved`` is the slide's view, if it isn't one of the tour."""
    view, subject = VIEWS[link.view], link.subject
    if isinstance(subject, Run):
        state.open_run(subject)
        options.change(view.options, link.options, subject.dataset, subject)
    else:
        state.open_dataset(subject)
        options.change(view.options, link.options, subject)
    state.session().playing = False
    state.remember(
        state.LEFT_SLIDE, {name: st.query_params[name] for name in ("deck", "slide") if name in st.query_params}
    )
    if saved:
        _restore(view, saved)
    if view.section:
        state.remember(f"{view.page}-section", view.section)
    # A page that had to add anything to the address would put one more step in the way of the Back button.
    address = state.address() | {"section": [view.section] if view.section else []}
    if saved and saved.study:
        address["study"] = [saved.study]
    elif saved and view.section == "pair":
        address |= {side: [run] for side, run in zip("ab", saved.compared, strict=True)}
    st.switch_page(
        navigation.page(view.page), query_params={name: values for name, values in address.items() if values}
    )


def _restore(view: View, saved: SavedView) -> None:
    """Its cameras, its embeddings as they lay, and what it compares."""
    state.remember(
        state.ARRIVAL, (view.page, state.session().graph, {figure.name: figure.camera for figure in saved.figures})
    )
    options.memory(view).projections |= saved.memory().projections
    if saved.study:
        study_panel.choose(studies.open_study(Store(), saved.study))
    elif view.section == "pair":
        pair_panel.choose(*saved.compared)
    elif saved.compared:
        run_table.choose([Store().open(run) for run in saved.compared])
