"""Who the visitor is, what is theirs, and what they may change."""

from __future__ import annotations

from collections.abc import Iterable

import streamlit as st

from gnnviz.ui import gate, roster

YOU = "You"


def visitor() -> str:
    """The same in all of a browser's tabs, and after a reload. What they make is marked with it."""
    return gate.maker_of(st.context.cookies)


def is_host() -> bool:
    """Where the app serves this machine alone, everyone is."""
    return gate.is_host(st.context.cookies)


def may_manage(maker: str) -> bool:
    """Whether the visitor may stop, change or delete what this maker made."""
    return is_host() or (bool(maker) and maker == visitor())


def shared() -> bool:
    """Whether the app serves several people. Otherwise all that is stored is its one user's, from whatever browser."""
    return gate.tokens() is not None


def owns(maker: str) -> bool:
    """Whether what this maker made is the visitor's own. The host may manage more than that."""
    if is_host() and (not shared() or roster.load().person(maker).host):
        return True
    return bool(maker) and maker == visitor()


def owners(makers: Iterable[str]) -> dict[str, str]:
    """What a list calls each of these makers: "You", "Host", or a visitor's name. All are empty for a lone user."""
    if not shared():
        return dict.fromkeys(makers, "")
    people = roster.load()
    return {maker: YOU if owns(maker) else people.called(maker) for maker in set(makers)}


def owner(maker: str) -> str:
    return owners([maker])[maker]
