"""The app's pages. The page ``train`` is ``pages/train.py``, at the address ``/train``; the first is at ``/``."""

from __future__ import annotations

import streamlit as st

from gnnviz.files import app_folder

PAGES = {
    "graph": "Graph",
    "examples": "Examples",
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

# The pages of the first group stand in the header by themselves, and each of the others is a menu.
GROUPS = {
    "": ("graph", "train", "compare"),
    "Data": ("examples", "upload", "draw"),
    "Look inside": ("errors", "attention", "embeddings", "inspect", "spectrum"),
    "Teach": ("present", "decks"),
}


def page(name: str) -> st.Page:
    path = app_folder() / "pages" / f"{name}.py"
    return st.Page(path, title=PAGES[name], url_path=name, default=name == "graph")
