"""Which section of the lab is shown. It is kept in the address, so that a link or a reload returns to it."""

from __future__ import annotations

import streamlit as st

from gnnviz.ui import state

SECTIONS = {
    "spectrum": "Spectrum",
    "fourier": "Fourier transform",
    "filters": "Filters",
    "propagation": "Propagation",
    "learned": "Learned filters",
}


def current() -> str:
    section = state.remembered("spectrum-section", st.query_params.get("section", ""))
    return section if section in SECTIONS else "spectrum"


def picker() -> None:
    section = current()
    state.remember("spectrum-section", section)
    state.choice(
        st.segmented_control,
        "Section",
        "spectrum-section",
        list(SECTIONS),
        format_func=SECTIONS.get,
        required=True,
        label_visibility="collapsed",
    )
    if st.query_params.get("section", "spectrum") != section:
        st.query_params["section"] = section
