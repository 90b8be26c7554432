"""What a newcomer needs: a line on what this is, the ways in, and the gallery of worked examples."""

from __future__ import annotations

import tomllib
from functools import cache, partial

import streamlit as st
from pydantic import BaseModel, TypeAdapter

from gnnviz.graphs import builtin
from gnnviz.ui import actions, state, text
from gnnviz.ui.decks.presented_deck import put_away
from gnnviz.ui.server import ASSETS

_IN_A_ROW = 3


class Example(BaseModel):
    question: str
    graph: str
    model: str = ""
    task: str | None = None
    icon: str
    look: str  # what to look for


@cache
def examples() -> list[Example]:
    return TypeAdapter(list[Example]).validate_python(
        tomllib.loads((ASSETS / "examples.toml").read_text("utf-8"))["examples"]
    )


def ways_in() -> None:
    def tour() -> None:
        put_away()
        state.go("present")

    ways = (
        ("Take the tour", "tour", tour),
        ("Bring your own data", "upload", partial(state.go, "upload")),
        ("Worked examples", "apps", partial(state.go, "examples")),
    )
    with st.container(horizontal=True, vertical_alignment="center", key="welcome"):
        st.markdown("**Train a graph neural network, and see inside it as it learns.**", width="content")
        st.space("stretch")
        for label, icon, act in ways:
            actions.button(label, act, f"way-{icon}", type="tertiary", icon=f":material/{icon}:")


def _open(example: Example) -> None:
    state.choose_graph(example.graph)
    vars(state.session()).update(model=example.model, task=example.task, settings={}, run=None, set_aside=None)
    state.tell(f"Press Train. {example.look}")
    state.go("train")


def gallery() -> None:
    for first in range(0, len(examples()), _IN_A_ROW):
        for column, example in zip(st.columns(_IN_A_ROW, border=True), examples()[first:], strict=False):
            with column:
                label, key = f"**{text.plain(example.question)}**", f"example-{example.graph}"
                actions.button(label, partial(_open, example), key, icon=f":material/{example.icon}:", width="stretch")
                st.markdown(text.plain(builtin.BUILTINS[example.graph].about))
                text.caption(example.look)
