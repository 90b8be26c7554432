"""What the page's sections share: naming runs, leaving for the Train page, downloads, and following live work."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from gnnviz.errors import GnnvizError, StoreError
from gnnviz.runs import Summary
from gnnviz.runs.summary import summarise
from gnnviz.ui import navigation, offstage, polling, state, text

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


def leave_after(opening: Callable[[], None]) -> None:
    """A callback that opens something for the Train page. ``leave_if_asked`` then goes there."""
    try:
        opening()
    except GnnvizError as error:
        state.tell(str(error))
    else:
        state.remember("compare-leaving", True)


def leave_if_asked() -> None:
    if state.remembered("compare-leaving", False):
        state.remember("compare-leaving", False)
        st.switch_page(navigation.page("train"))


def download(name: str, columns: Callable[[], Any], about: str) -> None:
    """``columns`` gives whatever makes a pandas table, on the click."""

    def content() -> bytes:
        import pandas as pd

        from gnnviz.graphs.writers import csv_bytes

        return csv_bytes(pd.DataFrame(columns()))

    icon = ":material/download:"
    st.download_button("CSV", content, f"{name}.csv", "text/csv", f"download-{name}", about, "ignore", icon=icon)


def follow(stage: Callable[[], object], draw: Callable[[], object], *, moving: bool) -> None:
    """Draw now, and while things are ``moving`` twice a second. When ``stage`` changes, the whole page is drawn again."""
    if offstage.current():
        draw()
        return
    first = stage()

    @polling.every(POLL_SECONDS if moving else None)
    def live() -> None:
        leave_if_asked()
        state.sync_address()
        if stage() != first or state.session().messages:
            st.rerun()
        try:
            draw()
        except StoreError as error:
            text.error(error)

    live()


def follow_runs(summaries: Sequence[Summary], draw: Callable[[], object]) -> None:
    active = [summary for summary in summaries if summary.status.active]
    follow(lambda: [summarise(summary.run).state for summary in active], draw, moving=bool(active))
