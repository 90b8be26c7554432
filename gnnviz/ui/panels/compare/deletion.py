"""Deleting runs and studies. It can't be undone, so it is asked twice, and says what else it touches."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from gnnviz.decks import deck_store
from gnnviz.phrases import listing
from gnnviz.runs import RunSummary, Store
from gnnviz.studies import Study, listed
from gnnviz.studies.references import referrers
from gnnviz.ui import access, actions, state, text
from gnnviz.ui.server import pool
from gnnviz.views.compare.curves import run_names


def used_by_others() -> set[str]:
    """The ids of the runs and studies that the visitor can't delete without harm to what they may not manage."""
    if access.is_host():
        return set()
    makers: dict[Path, str] = {study.folder: study.maker for study in listed(Store())}
    makers |= {deck_store.path_of(one.id): one.maker for one in deck_store.listed()}
    own = {path for path, maker in makers.items() if access.may_manage(maker)}
    return {used for used, users in referrers(Store()).items() if users - own}


def warnings(summaries: Sequence[RunSummary]) -> list[str]:
    """What deleting these runs does besides deleting them."""
    said = []
    if any(summary.status.active for summary in summaries):
        said.append("Training that is under way will be stopped.")
    users = referrers(Store())
    if any(user.parent.name == "studies" for summary in summaries for user in users.get(summary.id, ())):
        said.append("A study keeps the scores of its deleted runs, but can no longer open them.")
    return said + deck_store.warnings([summary.id for summary in summaries])


@st.dialog("Delete for good?")
def confirm_runs(summaries: Sequence[RunSummary]) -> None:
    """Ask before deleting runs. The click that confirms runs this again, so it deletes what is free to delete then."""
    managed, used = [summary for summary in summaries if access.may_manage(summary.maker)], used_by_others()
    allowed = [summary for summary in managed if summary.id not in used]
    names = [
        (summary.id if summary.damaged else name) + _whose(summary.maker)
        for name, summary in zip(run_names(allowed), allowed, strict=True)
    ]
    count = f"{len(allowed):,} run{'s' * (len(allowed) != 1)}"
    if allowed:
        st.markdown(text.plain(f"{count} will be deleted, with curves, snapshots and weights: {listing(names)}."))
    if kept := len(summaries) - len(managed):
        text.info(f"{kept:,} of those that you ticked belong to others, and will stay.")
    if kept := len(managed) - len(allowed):
        text.info(f"{kept:,} of those that you ticked will stay, for someone else's study or deck.")

    def delete() -> None:
        for summary in allowed:
            if summary.status.active:
                pool().stop_run(summary.run)
            Store().delete(summary.run)
            if state.session().run == summary.run:
                state.session().run = None
        state.tell(f"Deleted {count}.")

    _ask(warnings(allowed), f"Delete {count}", delete if allowed else None)


def _whose(maker: str) -> str:
    return "" if access.owns(maker) else f" (by {access.owner(maker)})"


@st.dialog("Delete for good?")
def confirm_study(study: Study) -> None:
    if study.id in used_by_others():
        _ask(["Someone else's deck shows this study, so it stays. The host can delete it."], "Delete the study", None)
        return
    runs = len(study.unshared_runs())
    taken = f" and {runs:,} stored run{'s' * (runs != 1)}" * bool(runs)
    kept = "Runs that another study or a deck uses will stay."
    st.markdown(text.plain(f"The study{_whose(study.maker)} will be deleted, with its results{taken}. {kept}"))

    def delete() -> None:
        if access.may_manage(study.maker):
            study.delete()
            state.tell("Deleted the study.")

    _ask(deck_store.warnings([study.id]), "Delete the study", delete)


def _ask(cautions: Sequence[str], label: str, delete: Callable[[], None] | None) -> None:
    for caution in cautions:
        text.warning(caution)
    with st.container(horizontal=True):
        look: dict[str, Any] = {"type": "primary", "icon": ":material/delete:", "disabled": not delete}
        actions.button(label, lambda: delete and delete(), "confirm-deletion", **look)
        if st.button("Cancel", key="cancel-deletion"):
            st.rerun()
