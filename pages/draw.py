"""Draw a graph, or edit a copy of one, and watch its numbers and its spectrum follow."""

import streamlit as st

from gnnviz.ui import canvas, state
from gnnviz.ui.panels import drawing_facts, editor, saving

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
    editor.drawing_canvas(draft, canvas.tall(140))
with facts:
    drawing_facts.facts(draft)
saving.question()
