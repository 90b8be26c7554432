"""What each page says of itself: its question, its symbols, and where to look next. ``assets/guide.toml`` has the words."""

from __future__ import annotations

import tomllib
from contextlib import suppress
from functools import cache, partial

import streamlit as st
from pydantic import BaseModel, TypeAdapter

from gnnviz.exceptions import GnnvizError
from gnnviz.ui import actions, state, text
from gnnviz.ui.navigation import PAGES
from gnnviz.ui.server import ASSETS


class Guide(BaseModel):
    question: str
    symbols: tuple[tuple[str, str], ...] = ()
    next: tuple[str, ...] = ()


@cache
def guides() -> dict[str, Guide]:
    return TypeAdapter(dict[str, Guide]).validate_python(tomllib.loads((ASSETS / "guide.toml").read_text("utf-8")))


def question(page: str) -> None:
    """In the header. It opens the key to the page's symbols."""
    if (guide := guides().get(page)) is None:
        return
    if not guide.symbols:
        st.container(key="page-question").markdown(text.plain(guide.question))
        return
    with st.popover(text.plain(guide.question), type="tertiary", key="page-question"):
        rows = (f"| ${symbol}$ | {text.plain(words)} |" for symbol, words in guide.symbols)
        st.markdown("\n".join(["| On this page | Means |", "|---|---|", *rows]))


def onward(page: str) -> None:
    """Once there is a finished run, the pages that follow from this one."""
    run, guide = state.session().run, guides().get(page)
    with suppress(GnnvizError):
        if not (run and guide and guide.next and run.status.best_epoch is not None and (first := run.snapshot(0))):
            return
        lacking = {"attention": not first.weighted_layers, "inspect": run.recipe.own, "train": True}
        with st.container(horizontal=True, vertical_alignment="center", key="onward"):
            st.caption("Look next:", width="content")
            for name in (name for name in guide.next if not lacking.get(name)):
                label = text.plain(guides()[name].question)
                actions.button(
                    label,
                    partial(state.go, name),
                    f"onward-{name}",
                    type="tertiary",
                    icon=":material/arrow_forward:",
                    help=f"The {PAGES[name]} page",
                )
