"""The app's pages. The page ``train`` is ``pages/train.py``, at the address ``/train``; the first is at ``/``."""

from __future__ import annotations

import streamlit as st

from gnnviz.files import app_folder

PAGES = {
    "graph": ("Graph", "hub"),
    "upload": ("Upload", "upload_file"),
    "draw": ("Draw", "draw"),
    "train": ("Train", "play_circle"),
    "spectrum": ("Spectrum", "graphic_eq"),
    "attention": ("Attention", "visibility"),
    "embeddings": ("Embeddings", "scatter_plot"),
    "inspect": ("Inspect", "troubleshoot"),
    "compare": ("Compare", "compare_arrows"),
    "present": ("Present", "co_present"),
    "decks": ("Decks", "slideshow"),
}


def page(name: str) -> st.Page:
    title, icon = PAGES[name]
    path = app_folder() / "pages" / f"{name}.py"
    return st.Page(path, title=title, icon=f":material/{icon}:", url_path=name, default=name == "graph")
