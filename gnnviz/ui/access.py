"""Who the visitor is, and what they may change."""

from __future__ import annotations

import streamlit as st

from gnnviz.ui import gate


def visitor() -> str:
    """The same in all of a browser's tabs, and after a reload. What they make is marked with it."""
    return gate.maker_of(st.context.cookies)


def is_host() -> bool:
    """Where the app serves this machine alone, everyone is."""
    return gate.is_host(st.context.cookies)


def may_manage(maker: str) -> bool:
    """Whether the visitor may stop, change or delete what this maker made."""
    return is_host() or (bool(maker) and maker == visitor())
