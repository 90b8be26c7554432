"""What is done with a graph of one's own: naming, saving, training on, downloading and deleting it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gnnviz.graphs import Dataset, saved
from gnnviz.graphs.named import is_reserved
from gnnviz.runs import Store
from gnnviz.ui import access, actions, downloads, state, text
from gnnviz.ui.panels import recipe_form, run_controls

# The label of each download, with its function in ``writers`` and its extension.
_FORMATS = {"GraphML": ("to_graphml", "graphml"), "CSV": ("to_csv", "zip"), "JSON": ("to_json", "json")}
_LISTED_AT_ONCE = 3


def name_box(key: str, name: str, changed: Callable[[str], None]) -> None:
    more: dict[str, Any] = {"label_visibility": "collapsed", "placeholder": "Name", "width": 190, "max_chars": 120}
    state.controlled(st.text_input, "Name of the graph", key, name, changed, icon=":material/label:", **more)


def save_button(act: Callable[[], None], *, disabled: bool = False) -> None:
    actions.button("Save", act, "save-graph", icon=":material/save:", disabled=disabled)


def train_button(act: Callable[[], None], *, disabled: bool = False) -> None:
    actions.button("Train", act, "train-graph", type="primary", icon=":material/play_arrow:", disabled=disabled)


def _ask(question: Callable[[], None] | None) -> None:
    state.remember("graph-question", (state.session().visit, question))


_close = partial(_ask, None)


def dialog() -> None:
    """The dialog that a button has asked for. It is drawn until it is answered, whatever ends behind it meanwhile."""
    visit, question = state.remembered("graph-question", (0, None))
    if question and visit == state.session().visit:
        question()


def _confirm(sentence: str, label: str, name: str, act: Callable[[], None]) -> None:
    def confirmed() -> None:
        _close()
        act()

    st.markdown(text.plain(sentence))
    with st.container(horizontal=True):
        if _may_manage(name):
            actions.button(label, confirmed, "confirm-graph", type="primary")
        actions.button("Cancel", _close, "cancel-graph", repeatable=True)


def _use(reference: str) -> None:
    """Choose a graph afresh, even the one in use: its run and settings belong to the graph that it has replaced."""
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
        _ask(partial(_ask_to_replace, dataset))
    else:
        _save(dataset, overwrite=saved.exists(name))


def _save(dataset: Dataset, *, overwrite: bool) -> None:
    name = saved.save(dataset, dataset.name, overwrite=overwrite, maker=access.visitor()).name
    _use(name)
    state.tell(f"Saved as '{name}', which is now the graph on every page.")


@st.dialog("Replace the saved graph?", on_dismiss=_close)
def _ask_to_replace(dataset: Dataset) -> None:
    sentence = f"Another graph is saved as '{dataset.name}'. To keep both, cancel and change the name."
    _confirm(sentence, "Replace it", dataset.name, partial(_save, dataset, overwrite=True))


def train(dataset: Dataset, name: str, **settings: Any) -> None:
    """Start the visitor's model on this graph, saved or not, and go and watch. The Train page says why it can't start."""
    dataset = replace(dataset, name=name.strip() or dataset.name)
    _use(dataset.name if _is_saved(dataset) else state.STORED + Store().keep(dataset))
    state.session().settings = settings
    recipe = recipe_form.draft(dataset)
    if recipe_form.refusal(dataset, recipe) is None:
        run_controls.start(dataset, recipe)
    state.go("train")


def download_buttons(name: str, dataset: Callable[[], Dataset], key: str) -> None:
    """A button for each format. A file is written only when its button is pressed."""

    def content(writer: str) -> bytes:
        from gnnviz.graphs import writers  # brings in Arrow

        return getattr(writers, writer)(dataset())

    stem = re.sub(r"[^\w. -]+", "_", name).strip(". ") or "graph"
    with st.container(horizontal=True):
        for label, (writer, extension) in _FORMATS.items():
            downloads.button(label, partial(content, writer), f"{stem}.{extension}", f"{key}-{extension}")


def listing() -> None:
    """Every saved graph, with buttons that open, download and delete it."""
    names = saved.names()
    if not names:
        st.caption("Graphs that you save here or on the Draw page are listed here, and in every page's list of graphs.")
        return
    with st.container(height=165 if len(names) > _LISTED_AT_ONCE else "content", border=False):
        for name in names:
            key = f"saved-{name.encode(errors='replace').hex()}"
            with st.container(horizontal=True, vertical_alignment="center", key=key):
                st.markdown(f"**{text.plain(name)}**", width="stretch")
                actions.button("Open", partial(_open, name), f"{key}-open", type="tertiary")
                with st.popover("Download", key=f"{key}-download", type="tertiary"):
                    download_buttons(name, partial(saved.load, name), key)
                if _may_manage(name):
                    ask = partial(_ask, partial(_ask_to_delete, name))
                    actions.button("Delete", ask, f"{key}-delete", type="tertiary")


def _open(name: str) -> None:
    state.choose_graph(name)
    state.go("graph")


@st.dialog("Delete the saved graph?", on_dismiss=_close)
def _ask_to_delete(name: str) -> None:
    def delete() -> None:
        saved.delete(name)
        if state.session().graph == name:
            state.choose_graph(state.FIRST_GRAPH)
        state.tell(f"Deleted '{name}'.")

    sentence = f"'{name}' will be gone for good. Runs that were trained on it keep their own copy."
    _confirm(sentence, "Delete it", name, delete)
