"""Draw a graph, or edit a copy of one, and watch its numbers and its spectrum follow."""

import streamlit as st

from gnnviz.ui import state
from gnnviz.ui.boards import host
from gnnviz.ui.panels import saved_graphs
from gnnviz.ui.panels.draw import editor
from gnnviz.views.board import tall
from gnnviz.views.own_graphs import DRAWING

draft = editor.current()
state.sync_address()
with st.container(horizontal=True, vertical_alignment="center", key="draw-toolbar"):
    editor.start_menu(draft)
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        draft = editor.tidy_button(draft)
    st.space("stretch")
    editor.toolbar(draft)

picture, facts = st.container(key="draw-body").columns([3, 1], gap="medium")
with picture:
    editor.drawing_canvas(draft, tall(140))
with facts:
    if not draft.drawing.nodes:
        st.caption("Once there is a node, the graph's numbers and its spectrum appear here, and follow every edit.")
    else:
        host.show(DRAWING, draft.dataset)
        if kept := len(draft.drawing.kept_features):
            st.caption(f"The graph's own {kept:,} features are kept, but are too many to edit. A new node has zeros.")
saved_graphs.dialog()
