"""Bring a graph in from files or pasted text, check how it was read, and save it or train on it."""

import streamlit as st

from gnnviz.ui import state, text
from gnnviz.ui.panels import saved_graphs
from gnnviz.ui.panels.upload import preview, questions, roles, source

choices, outcome = st.columns([5, 9], gap="medium")
with choices:
    dropped, pasted, kept = st.tabs(["Files", "Paste", "Saved graphs"], key="upload-tabs")
    with dropped:
        source.drop_zone()
    with pasted:
        source.paste_boxes()
    with kept:
        saved_graphs.listing()

upload = source.current()
state.sync_address()
with outcome:
    read = preview.read(upload)
if last := source.last_preview():
    with choices:
        questions.answers()
        roles.controls(last)

with outcome:
    if read and read.error:
        text.error(read.error)
        st.caption("Nothing was changed: the other pages still show the graph that they showed before.")
    elif read and read.question:
        questions.readings(read)
    elif read:
        preview.toolbar(upload, read)
        preview.picture(upload, read)
    if last:
        preview.tables(last)
saved_graphs.dialog()
