"""What is done with a graph of one's own: naming, saving, training on, downloading and deleting it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gnnviz.errors import GnnvizError
from gnnviz.graphs import Dataset, saved
from gnnviz.graphs.named import is_reserved
from gnnviz.recipes import make_recipe, misfit
from gnnviz.runs import Store
from gnnviz.ui import access, state, text
from gnnviz.ui.navigation import page
from gnnviz.ui.panels import run_controls

# The label of each download, with its function in ``writers`` and its extension.
_FORMATS = {"GraphML": ("to_graphml", "graphml"), "CSV": ("to_csv", "zip"), "JSON": ("to_json", "json")}
_LISTED_AT_ONCE = 3


def name_box(key: str, name: str, changed: Callable[[str], None]) -> None:
    more: dict[str, Any] = {"label_visibility": "collapsed", "placeholder": "Name", "width": 190, "max_chars": 120}
    state.controlled(st.text_input, "Name of the graph", key, name, changed, icon=":material/label:", **more)


def _use(reference: str) -> None:
    """The name may be that of the graph in use, whose run and settings then belong to what it replaced."""
    state.choose_graph(state.FIRST_GRAPH)
    state.choose_graph(reference)


def _is_saved(dataset: Dataset) -> bool:
    return (
        not is_reserved(dataset.name)
        and saved.exists(dataset.name)
        and saved.load(dataset.name).digest == dataset.digest
    )


def _may_manage(name: str) -> bool:
    return access.may_manage(saved.maker_of(name))


def save(dataset: Dataset, name: str) -> None:
    """Save the graph and make it the one in use. A name that is taken is asked about first."""
    dataset = replace(dataset, name=name.strip())
    if is_reserved(name) or dataset.name.startswith(state.STORED):
        state.tell(f"'{dataset.name}' is a name that gnnviz keeps for its own graphs. Choose another.")
    elif saved.exists(name) and not _may_manage(name):
        state.tell(f"Someone else has saved a graph as '{dataset.name}'. Choose another name.")
    elif saved.exists(name) and not _is_saved(dataset):
        _ask_to_replace(dataset)
        return
    else:
        _save(dataset, overwrite=saved.exists(name))
    st.rerun()


def _save(dataset: Dataset, *, overwrite: bool) -> None:
    try:
        name = saved.save(dataset, dataset.name, overwrite=overwrite, maker=access.visitor()).name
    except GnnvizError as error:
        state.tell(str(error))
        return
    _use(name)
    state.tell(f"Saved as '{name}', which is now the graph on every page.")


@st.dialog("Replace the saved graph?")
def _ask_to_replace(dataset: Dataset) -> None:
    st.markdown(text.plain(f"Another graph is saved as '{dataset.name}'. To keep both, cancel and change the name."))
    with st.container(horizontal=True):
        if _may_manage(dataset.name) and st.button("Replace it", type="primary"):
            _save(dataset, overwrite=True)
            st.rerun()
        if st.button("Cancel"):
            st.rerun()


def train(dataset: Dataset, name: str, **settings: Any) -> None:
    """Start the visitor's model on this graph, saved or not, and go and watch. The Train page explains a misfit."""
    dataset = replace(dataset, name=name.strip() or dataset.name)
    _use(dataset.name if _is_saved(dataset) else state.STORED + Store().keep(dataset))
    current = state.session()
    current.settings = settings
    recipe = make_recipe(dataset, current.model, **settings)
    if misfit(dataset, recipe) is None:
        run_controls.start(dataset, recipe)
    st.switch_page(page("train"))


def downloads(name: str, dataset: Callable[[], Dataset], key: str) -> None:
    """A button for each format. A file is written only when its button is pressed."""

    def content(writer: str) -> bytes:
        from gnnviz.graphs import writers  # brings in Arrow

        return getattr(writers, writer)(dataset())

    stem = re.sub(r"[^\w. -]+", "_", name).strip(". ") or "graph"
    with st.container(horizontal=True):
        for label, (writer, extension) in _FORMATS.items():
            st.download_button(
                label,
                partial(content, writer),
                f"{stem}.{extension}",
                key=f"{key}-{extension}",
                on_click="ignore",
                icon=":material/download:",
            )


def saved_graphs() -> None:
    names = saved.names()
    if not names:
        st.caption("Graphs that you save here or on the Draw page are listed here, and in every page's list of graphs.")
        return
    with st.container(height=165 if len(names) > _LISTED_AT_ONCE else "content", border=False):
        for name in names:
            key = f"saved-{name.encode(errors='replace').hex()}"
            with st.container(horizontal=True, vertical_alignment="center", key=key):
                st.markdown(f"**{text.plain(name)}**", width="stretch")
                if st.button("Open", key=f"{key}-open", type="tertiary"):
                    state.choose_graph(name)
                    st.switch_page(page("graph"))
                with st.popover("Download", key=f"{key}-download", type="tertiary"):
                    downloads(name, partial(saved.load, name), key)
                if _may_manage(name) and st.button("Delete", key=f"{key}-delete", type="tertiary"):
                    _ask_to_delete(name)


@st.dialog("Delete the saved graph?")
def _ask_to_delete(name: str) -> None:
    st.markdown(text.plain(f"'{name}' will be gone for good. Runs that were trained on it keep their own copy."))
    with st.container(horizontal=True):
        if _may_manage(name) and st.button("Delete it", type="primary"):
            saved.delete(name)
            if state.session().graph == name:
                state.choose_graph(state.FIRST_GRAPH)
            state.tell(f"Deleted '{name}'.")
            st.rerun()
        if st.button("Cancel"):
            st.rerun()
