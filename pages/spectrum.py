"""The graph's frequencies."""

import streamlit as st

from gnnviz.ui.panels import graph_picker, spectrum_view

with st.container(horizontal=True, vertical_alignment="center"):
    graph_picker.picker()
if dataset := graph_picker.current():
    spectrum_view.spectrum_view(dataset)
