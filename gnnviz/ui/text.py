"""Streamlit reads labels and messages as Markdown. Whatever holds a user's words goes through here, to stay text."""

from __future__ import annotations

import streamlit as st

from gnnviz.views.text import plain


def caption(*sentences: object) -> None:
    st.caption(plain(" ".join(str(sentence) for sentence in sentences if sentence)))


def info(message: object) -> None:
    st.info(plain(message), icon=":material/info:")


def warning(message: object) -> None:
    st.warning(plain(message), icon=":material/warning:")


def error(message: object) -> None:
    st.error(plain(message), icon=":material/error:")
