"""Bring a graph in from files or pasted text, check how it was read, and save it or train on it."""

import streamlit as st

from gnnviz.ui import state, text
from gnnviz.ui.panels import saving, upload_preview, upload_roles, upload_source

choices, outcome = st.columns([5, 9], gap="medium")
with choices:
    dropped, pasted, kept = st.tabs(["Files", "Paste", "Saved graphs"], key="upload-tabs")
    with dropped:
        upload_source.drop_zone()
    with pasted:
        upload_source.paste_boxes()
    with kept:
        saving.saved_graphs()

upload = upload_source.current()
state.sync_address()
with outcome:
    preview = upload_preview.read(upload)
if last := upload_source.last_preview():
    with choices:
        upload_roles.controls(last)

with outcome:
    if preview and preview.error:
        text.error(preview.error)
        st.caption("Nothing was changed: the other pages still show the graph that they showed before.")
    elif preview:
        upload_preview.toolbar(upload, preview)
        upload_preview.picture(upload, preview)
    if last:
        upload_preview.tables(last)
saving.question()
