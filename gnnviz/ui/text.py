"""Streamlit reads labels and messages as Markdown. Whatever holds a user's words goes through here, to stay text."""

from __future__ import annotations

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gnnviz.views.text import plain


def unseen(name: str) -> str:
    """The label of a button that shows only its icon. Screen readers say it, and app.css hides it."""
    return f"*{plain(name)}*"


def icon_menu(name: str, icon: str, key: str) -> DeltaGenerator:
    return st.popover(unseen(name), icon=f":material/{icon}:", help=name, key=key)


def caption(*sentences: object) -> None:
    st.caption(plain(" ".join(str(sentence) for sentence in sentences if sentence)))


def info(message: object) -> None:
    st.info(plain(message), icon=":material/info:")


def warning(message: object) -> None:
    st.warning(plain(message), icon=":material/warning:")


def error(message: object) -> None:
    st.error(plain(message), icon=":material/error:")
