"""Deleting runs and studies. It can't be undone, so it is asked twice, and says what else it touches."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import streamlit as st

from gnnviz.decks import shelf
from gnnviz.errors import GnnvizError
from gnnviz.runs import Store, Summary
from gnnviz.studies import Study
from gnnviz.studies.plan import listing
from gnnviz.ui import access, state, text
from gnnviz.ui.panels.compare import common
from gnnviz.ui.server import pool


def warnings(summaries: Sequence[Summary]) -> list[str]:
    """What deleting these runs does besides deleting them."""
    said = []
    if any(summary.status.active for summary in summaries):
        said.append("Training that is under way will be stopped.")
    if any((Store().root / "studies" / summary.group).is_dir() for summary in summaries if summary.group):
        said.append("A study keeps the scores of its deleted runs, but can no longer open them.")
    return said + shelf.warnings([summary.id for summary in summaries])


@st.dialog("Delete for good?")
def confirm_runs(summaries: Sequence[Summary]) -> None:
    allowed = [summary for summary in summaries if access.may_manage(summary.maker)]
    names = [
        summary.id if summary.damaged else name for name, summary in zip(common.names(allowed), allowed, strict=True)
    ]
    count = f"{len(allowed):,} run{'s' * (len(allowed) != 1)}"
    st.markdown(
        text.plain(f"{count} will be deleted, with curves, snapshots and weights: {listing(names or ['none'])}.")
    )
    if kept := len(summaries) - len(allowed):
        text.info(f"{kept:,} of those that you ticked belong to others, and will stay.")

    def delete() -> None:
        for summary in allowed:
            if summary.status.active:
                pool().stop_run(summary.run)
            Store().delete(summary.run)
            if state.session().run == summary.run:
                state.session().run = None
        state.tell(f"Deleted {count}.")

    _ask(warnings(allowed), f"Delete {count}", delete)


@st.dialog("Delete for good?")
def confirm_study(study: Study) -> None:
    runs = [summary for summary in Store().summaries() if summary.group == study.id]
    st.markdown(f"The study will be deleted, with its results and its {len(runs):,} stored runs.")

    def delete() -> None:
        if access.may_manage(study.maker):
            study.delete()
            state.tell("Deleted the study.")

    _ask(shelf.warnings([study.id, *(summary.id for summary in runs)]), "Delete the study", delete)


def _ask(cautions: Sequence[str], label: str, delete: Callable[[], None]) -> None:
    for caution in cautions:
        text.warning(caution)
    with st.container(horizontal=True):
        confirmed = st.button(label, key="confirm-deletion", type="primary", icon=":material/delete:")
        cancelled = st.button("Cancel", key="cancel-deletion")
    if confirmed:
        try:
            delete()
        except GnnvizError as error:
            state.tell(str(error))
    if confirmed or cancelled:
        st.rerun()
