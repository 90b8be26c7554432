"""The reader's question about an upload, with its readings side by side, and the answers that were given."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.upload_forms import Answer
from gnnviz.graphs.uploads import Preview
from gnnviz.phrases import counted
from gnnviz.ui import actions, text
from gnnviz.ui.panels.upload import source

_LISTED_KINDS = 4


def _key(verb: str, answer: Answer) -> str:
    """By what it answers, so that half of a double click doesn't answer the next question too."""
    return f"{verb}-{repr(answer.roles.chosen()).encode(errors='replace').hex()}"


def _answer(answer: Answer) -> None:
    source.enter(source.form().answering(answer))


def _withdraw(answer: Answer) -> None:
    source.enter(source.form().withdrawing(answer))


def readings(preview: Preview) -> None:
    text.info(f"{preview.question} Pick the reading that you mean.")
    for reading, cell in zip(preview.readings, st.columns(len(preview.readings), border=True), strict=True):
        answer = Answer(reading["label"], Roles(**reading["roles"]))
        with cell:
            with st.container(height="stretch"):
                st.markdown(f"**{text.plain(answer.label[:1].upper() + answer.label[1:])}**")
                if "error" in reading:
                    text.caption(reading["error"])
                else:
                    st.markdown("  \n".join(map(text.plain, _lines(reading["counts"]))))
                if reading.get("asks"):
                    st.caption("Another question follows, and may change these counts.")
            actions.button("Use this reading", partial(_answer, answer), _key("answer", answer), type="primary")


def _lines(counts: Mapping[str, Any]) -> list[str]:
    kinds = [f"{name} ({count:,})" for name, count in counts["kinds"].items()]
    listed = ", ".join(kinds[:_LISTED_KINDS]) + " and more" * (len(kinds) > _LISTED_KINDS)
    return [
        counted(counts["nodes"], "node"),
        counted(counts["edges"], "edge"),
        f"{len(kinds):,} kinds: {listed}" if len(kinds) > 1 else "1 kind of node",
        f"{counted(counts['types'] or 1, 'type')} of edge",
        *[f"Times: {counts['times']}"] * bool(counts["times"]),
    ]


def answers() -> None:
    for answer in source.form().answers:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f":material/check: You chose {text.plain(answer.label)}.", width="stretch")
            actions.button("Change", partial(_withdraw, answer), _key("change", answer), type="tertiary")
