"""Choosing the graph, and getting hold of it."""

from __future__ import annotations

import time
from pathlib import Path
from typing import Any

import streamlit as st

from gnnviz.analysis import coarsening
from gnnviz.caching import cached
from gnnviz.exceptions import GnnvizError, GraphError
from gnnviz.graphs import Dataset, builtin, catalogue, saved
from gnnviz.graphs.dataset import read_dataset
from gnnviz.graphs.named import is_named, load_named
from gnnviz.jobs.work import graphs as graph_jobs
from gnnviz.runs import Store
from gnnviz.ui import actions, forms, state, text, work


def picker() -> None:
    """The list of graphs, with the settings of a generated one folded away beside it."""
    reference = state.session().graph
    try:
        generator = builtin.parse(reference)
    except GnnvizError:  # current() says what is wrong
        generator = None
    chosen = generator.name if generator else reference
    options = list(dict.fromkeys([*builtin.BUILTINS, *catalogue.ENTRIES, *saved.names(), chosen]))
    state.controlled(
        st.selectbox,
        "Graph",
        "graph-picker",
        chosen,
        state.choose_graph,
        options=options,
        format_func=_label,
        label_visibility="collapsed",
        icon=":material/hub:",
        width=190,
    )
    if generator and generator.settings():

        def changed(name: str, value: Any) -> None:
            now = builtin.parse(state.session().graph)  # another of its settings may have come in the same message
            if now and now.name == generator.name:
                state.choose_graph(now.checked(now.model_dump() | {name: value}).reference)

        with (
            text.icon_menu("Settings of this graph", "tune", "graph-settings"),
            st.container(width=380),
        ):
            forms.fields(generator, changed)


def _label(reference: str) -> str:
    if reference.startswith(state.STORED):
        try:
            return Store().dataset(reference.removeprefix(state.STORED)).name
        except GnnvizError:
            return "a missing graph"
    return reference


@cached(3)
def _cached(path: Path) -> Dataset:
    return read_dataset(path)


def current() -> Dataset | None:
    return named(state.session().graph)


def named(reference: str) -> Dataset | None:
    """The graph of this name. ``None`` while it is being generated or fetched, or waits for leave to be downloaded."""
    if reference.startswith(state.STORED):
        return Store().dataset(reference.removeprefix(state.STORED))
    if not is_named(reference):
        raise GraphError(
            f"There is no graph called '{reference}'. If it was saved here, it has since been deleted. "
            "Choose another from the list."
        )
    if (settings := builtin.parse(reference)) and getattr(settings, "nodes", 0) > coarsening.DRAWN_NODES:
        return _generated(settings)
    if reference not in catalogue.ENTRIES:
        return load_named(reference)
    if not catalogue.cache_path(reference).exists():
        _fetch(catalogue.ENTRIES[reference])
        return None
    return _cached(catalogue.cache_path(reference))


def _generated(settings: builtin.Builtin) -> Dataset | None:
    """A worker makes a large graph and leaves it in the store, unless the open run already has it."""
    reference, run = settings.reference, state.session().run
    if run and run.exists and run.dataset.origin and run.dataset.name == reference:
        return run.dataset
    request = graph_jobs.build(reference)
    if (digest := work.result(request, "Generate the graph")) is None:
        text.caption(settings.about)
        return None
    if not Store().has_dataset(digest):  # tidied away, since no run used it
        request.forget()
        return _generated(settings)
    with st.spinner("Opening the graph"):
        return Store().dataset(digest)


def _fetch(entry: catalogue.Entry) -> None:
    asked, missing = f"fetch-{entry.name}", catalogue.missing_files(entry)
    text.caption(entry.about)
    if missing and not state.remembered(asked, None):
        text.info(
            f"{entry.name} is not on this machine yet. gnnviz can download it, once. Without a network, put "
            f"{', '.join(missing)} in {catalogue.data_folder() / entry.raw_folder}."
        )
        look: dict[str, Any] = {"type": "primary", "icon": ":material/download:"}
        actions.button(f"Download {entry.name}", lambda: state.remember(asked, time.time()), asked, **look)
        return
    state.remember(asked, state.remembered(asked, None) or time.time())
    if work.result(graph_jobs.fetch(entry.name, state.remembered(asked, 0.0)), f"Fetch {entry.name}") is not None:
        state.remember(asked, None)
        state.redraw()
