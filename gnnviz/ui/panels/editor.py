"""The draft that the visitor is drawing: starting one, editing it on the canvas, and what can be done with it."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
import streamlit as st

from gnnviz.errors import GnnvizError
from gnnviz.figures import drawings
from gnnviz.graphs import Dataset, Graph, drafts, drawing
from gnnviz.graphs.drafts import Draft
from gnnviz.graphs.named import is_reserved
from gnnviz.recipes import make_recipe, misfit
from gnnviz.recipes.fit import split_columns
from gnnviz.ui import access, canvas, state, text, work
from gnnviz.ui.panels import graph_picker, saving

# With fewer labels than this, none can be spared for validation or testing.
_FEW_LABELS = 20
_LISTED_DRAFTS = 30


def _open(draft_id: str) -> None:
    state.remember("draft", draft_id)
    state.remember("draft-waits-for", None)
    st.query_params["draft"] = draft_id


def _new(graph: Graph | None = None, name: str = drafts.UNNAMED) -> Draft:
    return drafts.create(graph, name, access.visitor())


def current() -> Draft:
    """The draft last drawn on, or after a reload the one in the address, or else a small one to start from."""
    # An edit on its way when another draft is opened still carries the old address, which must not win.
    draft_id = state.remembered("draft", None) or st.query_params.get("draft")
    try:
        draft = drafts.load(draft_id) if draft_id else _new(drafts.starter())
    except GnnvizError as error:
        st.toast(text.plain(f"{error} Here is a new one."), icon=":material/info:", duration="long")
        draft = _new(drafts.starter())
    # A link to a drawing may be handed round a class. Each gets a copy, so that nobody's edits reach another's.
    if not access.owns(draft.maker):
        st.toast("This drawing is someone else's, so you are editing a copy.", icon=":material/info:", duration="long")
        draft = drafts.copy(draft, access.visitor())
    if not draft.id == st.query_params.get("draft") == state.remembered("draft", None):
        _open(draft.id)
    return draft


@lru_cache(maxsize=4)
def bare(graph: Graph) -> Dataset:
    """Nothing but the edges, so that what is worked out from them is found again after a node is moved or painted."""
    return Dataset("drawing", Graph(np.arange(graph.num_nodes), graph.edges, graph.weights, graph.directed))


def start_menu(draft: Draft) -> None:
    st.button("New", icon=":material/add:", on_click=lambda: _open(_new().id), help="Start blank")
    menu = st.popover("Start from", icon=":material/folder_open:", key=f"start-{draft.id}", on_change="rerun")
    if not menu.open:
        return
    with menu, st.container(width=340):
        with st.container(horizontal=True):
            graph_picker.picker()
        try:
            if dataset := graph_picker.current():
                _offer_copy(dataset)
        except GnnvizError as error:
            text.error(error)
        earlier = {
            listed.id: f"{listed.name} · {listed.nodes:,} nodes · {listed.edited:%d %b %H:%M}"
            for listed in [listed for listed in drafts.recent() if access.may_manage(listed.maker)][:_LISTED_DRAFTS]
            if listed.id != draft.id
        }
        if earlier:
            more: dict[str, Any] = {"options": list(earlier), "format_func": earlier.get, "index": None}
            state.controlled(st.selectbox, "Or go back to an earlier drawing", "earlier-drawing", None, _open, **more)
        if draft.revision and st.button("Delete this drawing", icon=":material/delete:", type="tertiary"):
            text.caption(f"'{draft.name}' and its edits will be gone for good. A graph saved from it is kept.")
            st.button("Delete it", type="primary", on_click=_delete, args=(draft,))


def _delete(draft: Draft) -> None:
    drafts.delete(draft.id)
    _open(_new().id)


def _offer_copy(dataset: Dataset) -> None:
    name = f"my {dataset.name}" if is_reserved(dataset.name) else dataset.name
    if dataset.many:
        member = st.number_input("Which graph of the set", 0, dataset.num_graphs - 1, key="draft-member")
        name, dataset = f"{name} {member}", Dataset(name, dataset.member(member))
    if reason := drawing.too_large(dataset.graph.num_nodes, dataset.graph.num_edges):
        text.info(reason)
    elif (positions := work.positions(dataset)) is not None and st.button("Edit a copy", type="primary"):
        _open(_new(replace(dataset.graph, positions=positions), name).id)
        st.rerun()


def tidy_button(draft: Draft) -> Draft:
    """Returns the draft as it is after any tidying. A large graph's progress is shown beside the button."""
    if st.button(
        "Tidy", icon=":material/auto_fix_high:", disabled=not draft.drawing.nodes, help="Lay the graph out afresh"
    ):
        state.remember("draft-waits-for", draft.revision)
    # An edit made while the layout is on its way calls it off.
    if state.remembered("draft-waits-for", None) != draft.revision or not draft.drawing.nodes:
        return draft
    with st.container(width=260 if len(draft.drawing.nodes) > 100 else "content"):
        positions = work.positions(bare(draft.dataset.graph))
    if positions is None:
        return draft
    drafts.arrange(draft.id, list(draft.drawing.nodes), positions)
    return drafts.load(draft.id)


def actions(draft: Draft) -> None:
    """These act on the draft as this run of the page found it, which is after every edit made before the click."""
    empty = not draft.drawing.nodes
    saving.name_box("draft-name", draft.name, partial(drafts.rename, draft.id))
    if st.button("Save", icon=":material/save:", disabled=empty):
        saving.save(draft.dataset, draft.name)
    with st.popover("Download", icon=":material/download:", disabled=empty, key="draft-downloads"):
        saving.downloads(draft.name, lambda: drafts.load(draft.id).dataset, "draft")
    if st.button("Train", key="train", type="primary", icon=":material/play_arrow:", disabled=empty):
        settings = training_settings(draft.dataset)
        if draft.dataset.target is None:
            reason: str | None = (
                "Paint at least two nodes, in two different classes. Training then classifies the rest."
            )
        else:
            reason = misfit(draft.dataset, make_recipe(draft.dataset, state.session().model, **settings))
        if reason is None:
            saving.train(draft.dataset, draft.name, **settings)
        else:
            st.toast(text.plain(reason), icon=":material/brush:", duration="long")


def training_settings(dataset: Dataset) -> dict[str, Any]:
    """Where only a few nodes are painted, every one of them is meant to be learned from."""
    graph = dataset.graph
    if (
        graph.target is None
        or graph.target.known.sum() >= _FEW_LABELS
        or graph.splits is not None
        or split_columns(graph)
    ):
        return {}
    return {"train_share": 1.0, "validation_share": 0.0, "epochs": 100}


def drawing_canvas(draft: Draft, height: str) -> None:
    def received(event: dict[str, Any]) -> None:
        for refusal in drafts.receive(event["draft"], event["steps"]) if event else ():
            state.tell(refusal)

    canvas.show(drawings.editor_scene(draft), "editor", height, received)
