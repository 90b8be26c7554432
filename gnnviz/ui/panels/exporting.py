"""The download that matches ``gnnviz export``."""

from __future__ import annotations

import streamlit as st

from gnnviz.analysis import exports
from gnnviz.runs import Run
from gnnviz.ui import state


def download(run: Run, kind: str, layer: int | None = None) -> None:
    """The file is made on the click, for the epoch that the slider is at by then."""
    current = state.session()
    st.download_button(
        "CSV",
        lambda: exports.export(run, kind, current.epoch, layer),
        f"{kind}.csv",
        "text/csv",
        key=f"download-{kind}",
        help=f"Download the {kind} of this epoch",
        icon=":material/download:",
        on_click="ignore",
    )
