"""The draft that the visitor is drawing: starting one, editing it on the canvas, and what can be done with it."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from itertools import chain, count
from typing import Any

import streamlit as st

from gnnviz.exceptions import GnnvizError
from gnnviz.figures import drawings
from gnnviz.graphs import Dataset, Graph, drafts, drawing, saved
from gnnviz.graphs.drafts import UNNAMED, Draft
from gnnviz.graphs.named import is_reserved
from gnnviz.recipes import make_recipe
from gnnviz.recipes.compatibility import split_columns
from gnnviz.ui import access, actions, canvas, state, text, work
from gnnviz.ui.panels import graph_picker, recipe_form, saved_graphs
from gnnviz.views.own_graphs import edges_only

# With fewer labels than this, none can be spared for validation or testing.
_FEW_LABELS = 20
_LISTED_DRAFTS = 30


def _open(draft: Draft) -> None:
    state.remember("draft", draft.id)
    state.remember("draft-waits-for", None)


def _new(graph: Graph | None = None, name: str | None = None) -> Draft:
    """A new draft. Unless it is given a name, it has one that no saved graph and none of the visitor's drawings has."""
    if name is None:
        taken = {*saved.names(), *(listed.name for listed in drafts.recent() if access.owns(listed.maker))}
        name = next(free for free in chain([UNNAMED], (f"{UNNAMED} {n}" for n in count(2))) if free not in taken)
    return drafts.create(graph, name, access.visitor())


def _own(draft: Draft) -> Draft:
    """The draft if it is the visitor's, or else a copy: a link may be handed round a class, whose edits must not cross."""
    if access.owns(draft.maker):
        return draft
    state.tell("This drawing is someone else's, so you are editing a copy.")
    return drafts.copy(draft, access.visitor())


def current() -> Draft:
    """The draft last drawn on, which the address keeps through a reload, or else a small one to start from."""
    draft_id, draft = state.remembered("draft", None), None
    try:
        draft = drafts.load(draft_id) if draft_id else None
    except GnnvizError as error:
        state.tell(f"{error} Here is a new one.")
    # Someone else's drawing may have come along in a link to another page, which was not meant to share it.
    wanted = draft and (access.owns(draft.maker) or state.session().visit <= 1)
    draft = _own(draft) if draft and wanted else _new(drafts.starter())
    if draft.id != draft_id:
        _open(draft)
    return draft


def start_menu(draft: Draft) -> None:
    actions.button("New", lambda: _open(_new()), "new-drawing", icon=":material/add:", help="Start blank")
    menu = st.popover("Start from", icon=":material/folder_open:", key=f"start-{draft.id}", on_change="rerun")
    if not menu.open:
        state.remember("draft-to-delete", None)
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
            state.controlled(
                st.selectbox, "Or go back to an earlier drawing", "earlier-drawing", None, _go_back, **more
            )
        if draft.revision:
            ask = partial(state.remember, "draft-to-delete", draft.id)
            actions.button("Delete this drawing", ask, "delete-drawing", icon=":material/delete:", type="tertiary")
        if state.remembered("draft-to-delete", None) == draft.id:
            text.caption(f"'{draft.name}' and its edits will be gone for good. A graph saved from it is kept.")
            actions.button("Delete it", partial(_delete, draft), f"delete-{draft.id}", type="primary")


def _go_back(draft_id: str) -> None:
    _open(_own(drafts.load(draft_id)))


def _delete(draft: Draft) -> None:
    drafts.delete(draft.id)
    _open(_new())


def _offer_copy(dataset: Dataset) -> None:
    name = f"my {dataset.name}" if is_reserved(dataset.name) else dataset.name
    if dataset.many:
        member = st.number_input("Which graph of the set", 0, dataset.num_graphs - 1, key="draft-member")
        name, dataset = f"{name} {member}", Dataset(name, dataset.member(member))
    if reason := drawing.too_large(dataset.graph.num_nodes, dataset.graph.num_edges):
        text.info(reason)
    elif (positions := work.positions(dataset)) is not None:
        graph = dataset.graph
        if lost := drawing.left_out(graph):
            text.caption(lost)
        actions.button(
            "Edit a copy", lambda: _open(_new(replace(graph, positions=positions), name)), "copy-graph", type="primary"
        )


def tidy_button(draft: Draft) -> Draft:
    """A button that lays the draft out afresh, beside any progress. Returns the draft as it is after that."""
    ask, about = partial(state.remember, "draft-waits-for", draft.revision), "Lay the graph out afresh"
    actions.button("Tidy", ask, "tidy", icon=":material/auto_fix_high:", disabled=not draft.drawing.nodes, help=about)
    # An edit made while the layout is on its way calls it off.
    if state.remembered("draft-waits-for", None) != draft.revision or not draft.drawing.nodes:
        return draft
    with st.container(width=260 if len(draft.drawing.nodes) > 100 else "content"):
        positions = work.positions(edges_only(draft.dataset.graph))
    if positions is None:
        return draft
    drafts.arrange(draft.id, list(draft.drawing.nodes), positions)
    return drafts.load(draft.id)


def toolbar(draft: Draft) -> None:
    """Name, Save, Download and Train. They act on the draft as it is after every edit made before the click."""
    empty = not draft.drawing.nodes
    saved_graphs.name_box("draft-name", draft.name, partial(drafts.rename, draft.id))
    saved_graphs.save_button(lambda: saved_graphs.save(draft.dataset, draft.name), disabled=empty)
    with st.popover("Download", icon=":material/download:", disabled=empty, key="draft-downloads"):
        saved_graphs.download_buttons(draft.name, lambda: draft.dataset, "draft")
    saved_graphs.train_button(partial(_train, draft), disabled=empty)


def _train(draft: Draft) -> None:
    settings = training_settings(draft.dataset)
    if draft.dataset.target is None:
        state.tell("Paint at least two nodes, in two different classes. Training then classifies the rest.")
    elif reason := recipe_form.refusal(draft.dataset, make_recipe(draft.dataset, state.session().model, **settings)):
        state.tell(reason)
    else:
        saved_graphs.train(draft.dataset, draft.name, **settings)


def training_settings(dataset: Dataset) -> dict[str, Any]:
    """The settings for a drawing. Where only a few nodes are painted, every one of them is meant to be learned from."""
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
