"""Streamlit reads labels and messages as Markdown. Whatever holds a user's words goes through here, to stay text."""

from __future__ import annotations

import re

import streamlit as st

from gnnviz.ui import offstage

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit turns these into icons, emoji, signs and links even when escaped, unless something invisible parts them.
_SHORTCUTS = re.compile(r":(?=[\w+/-]+:)|-(?=[->])|<(?=[-=])|[>~](?==)|@(?=[\w-]+\.)|https?(?=://)|www(?=\.)", re.I)


def plain(words: object) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", _SHORTCUTS.sub("\\g<0>\u2060", " ".join(str(words).split())))


def caption(*sentences: object) -> None:
    st.caption(plain(" ".join(str(sentence) for sentence in sentences if sentence)))


def info(message: object) -> None:
    st.info(plain(message), icon=":material/info:")


def warning(message: object) -> None:
    st.warning(plain(message), icon=":material/warning:")


def error(message: object) -> None:
    if unseen := offstage.current():
        unseen.errors.append(str(message))
    st.error(plain(message), icon=":material/error:")
