"""What the page's sections share: naming runs, leaving for the Train page, downloads, and following live work."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from gnnviz.errors import StoreError
from gnnviz.runs import Summary
from gnnviz.runs.summary import summarise
from gnnviz.ui import actions, downloads, offstage, polling, state, text

POLL_SECONDS = 0.5


def names(summaries: Sequence[Summary]) -> list[str]:
    """As short as tells the runs apart."""
    graphs = len({summary.graph for summary in summaries}) > 1
    short = [summary.name or summary.model_label + f" · {summary.graph}" * graphs for summary in summaries]
    for more in (lambda summary: f"{summary.created.astimezone():%H:%M:%S}", lambda summary: summary.id[-8:]):
        uses = Counter(short)
        short = [
            f"{name} · {more(one)}" if uses[name] > 1 else name for name, one in zip(short, summaries, strict=True)
        ]
    return short


def leaving_button(label: str, opening: Callable[[], None], key: str, **look: Any) -> None:
    """A button that opens something for the Train page, and goes there."""

    def leave() -> None:
        opening()
        state.go("train")

    actions.button(label, leave, key, **look)


def download(name: str, columns: Callable[[], Any], about: str) -> None:
    """``columns`` gives whatever makes a pandas table, on the click."""

    def content() -> bytes:
        import pandas as pd

        from gnnviz.graphs.writers import csv_bytes

        return csv_bytes(pd.DataFrame(columns()))

    downloads.button("CSV", content, f"{name}.csv", f"download-{name}", help=about)


def follow(stage: Callable[[], object], draw: Callable[[], object], *, moving: bool) -> None:
    """Draw now, and while things are ``moving`` twice a second. When ``stage`` changes, the whole page is drawn again."""
    if offstage.current():
        draw()
        return
    first = stage()

    @polling.every(POLL_SECONDS if moving else None)
    def live() -> None:
        state.sync_address()
        if stage() != first or state.session().messages or state.session().destination:
            st.rerun()
        try:
            draw()
        except StoreError as error:
            text.error(error)

    live()


def follow_runs(summaries: Sequence[Summary], draw: Callable[[], object]) -> None:
    active = [summary for summary in summaries if summary.status.active]
    follow(lambda: [summarise(summary.run).state for summary in active], draw, moving=bool(active))
