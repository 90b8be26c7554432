"""The app's pages. The page ``train`` is ``pages/train.py``, at the address ``/train``; the first is at ``/``."""

from __future__ import annotations

import streamlit as st

from gnnviz.files import app_folder

PAGES = {
    "graph": "Graph",
    "upload": "Upload",
    "draw": "Draw",
    "train": "Train",
    "errors": "Errors",
    "spectrum": "Spectrum",
    "attention": "Attention",
    "embeddings": "Embeddings",
    "inspect": "Inspect",
    "compare": "Compare",
    "present": "Present",
    "decks": "Decks",
}


def page(name: str) -> st.Page:
    path = app_folder() / "pages" / f"{name}.py"
    return st.Page(path, title=PAGES[name], url_path=name, default=name == "graph")
