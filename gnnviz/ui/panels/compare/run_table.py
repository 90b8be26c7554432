"""Every stored run as a row, beside the curves of those that are ticked."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from tqdm import tqdm

from gnnviz.exceptions import GnnvizError
from gnnviz.runs import Run, RunSummary, Store
from gnnviz.runs.run import LONGEST_NAME
from gnnviz.scoring.metrics import METRIC_NAMES, in_percent
from gnnviz.studies.ranges import written
from gnnviz.ui import access, actions, state, text
from gnnviz.ui.boards import host
from gnnviz.ui.panels import bundle_upload
from gnnviz.ui.panels.compare import SECTIONS, buttons, deletion, pair_panel, study_form
from gnnviz.views.compare.curves import CURVES, NO_GRAPH

MOST_CURVES = 10
_UNASKED_CURVES = 5
_TICKED = "compare-ticked"
_SIZE_SECONDS = 60


def choose(runs: Sequence[Run]) -> None:
    """Tick these runs, and see that they are listed."""
    state.remember(_TICKED, [run.id for run in runs])
    state.remember("compare-filter", "")
    state.remember("compare-unfolded", any(run.group for run in runs))


def show(summaries: Sequence[RunSummary], toolbar: DeltaGenerator) -> None:
    with toolbar:
        shown = _filtered(summaries)
        st.space("stretch")
        with st.popover("Open a bundle", icon=":material/unarchive:"), st.container(width=420):
            bundle_upload.opener()
        if shown:
            study_form.shortcut()
    if not summaries:
        pair_panel.offer("No run is stored yet.")
        return
    wanted = set(state.remembered(_TICKED, list[str]()))
    ticked = [summary for summary in shown if summary.id in wanted]
    with (bar := st.container(horizontal=True, vertical_alignment="center", key="actions")):
        _actions(ticked)
        buttons.download("runs", lambda: _exported(ticked or shown), "The ticked runs, or else all that are listed")
        st.space("stretch")
    left, right = st.columns([7, 5], gap="small")
    with left:
        _table(shown, ticked)
        size = _size(Store().root, len(summaries), int(time.time() // _SIZE_SECONDS))
        text.caption(
            f"{len(shown):,} of {len(summaries):,} runs are listed. The store takes {tqdm.format_sizeof(size, 'B')}."
        )
    with right:
        _curves(ticked, shown, bar)


@lru_cache(maxsize=1)
def _size(root: Path, runs: int, minute: int) -> int:
    """The store's bytes. That takes a look at every file, so it is kept for a minute, or until a run comes or goes."""
    return Store(root).size()


def _filtered(summaries: Sequence[RunSummary]) -> list[RunSummary]:
    words = state.kept(
        st.text_input,
        "Filter",
        "compare-filter",
        "",
        placeholder="Filter",
        icon=":material/search:",
        label_visibility="collapsed",
        width=170,
    )
    grouped = sum(bool(summary.group) for summary in summaries)
    about = f"Also list the {grouped:,} runs that studies and tours have made"
    unfolded = bool(grouped) and state.kept(
        st.toggle, "Study runs", "compare-unfolded", grouped == len(summaries), help=about
    )
    owners = access.owners(summary.maker for summary in summaries)
    # Words that a maker's name holds are met by all of their runs.
    unmet = {
        maker: " ".join(word for word in words.casefold().split() if word not in owner.casefold())
        for maker, owner in owners.items()
    }
    return [one for one in summaries if (unfolded or not one.group) and one.matches(unmet[one.maker])]


def _table(shown: Sequence[RunSummary], ticked: Sequence[RunSummary]) -> None:
    ids = [summary.id for summary in shown]
    owners = access.owners(summary.maker for summary in shown)
    wanted = {summary.id for summary in ticked}
    metrics = {summary.status.metric for summary in shown} - {""}
    score = st.column_config.NumberColumn(format="%.1f%%" if in_percent(metrics) else "%.3f")
    scale = 100 if in_percent(metrics) else 1
    columns = {
        "Name": [summary.name or summary.id * summary.damaged for summary in shown],
        **({"By": [owners[summary.maker] for summary in shown]} if access.shared() else {}),
        "Graph": [summary.graph for summary in shown],
        "Model": [summary.model_label for summary in shown],
        "Task": [summary.task for summary in shown],
        "Validation": [None if (value := summary.status.validation) is None else scale * value for summary in shown],
        "Test": [None if summary.test is None else scale * summary.test for summary in shown],
        **({"Score": [METRIC_NAMES.get(summary.status.metric, "") for summary in shown]} if len(metrics) > 1 else {}),
        "State": [summary.state for summary in shown],
        "Started": [
            None if summary.damaged else summary.created.astimezone().replace(tzinfo=None) for summary in shown
        ],
    }
    # The browser holds a tick by its place on screen, and sorts by any column. So a change to any cell makes this
    # another table, which is ticked anew from the ids.
    key = f"runs-{hashlib.sha256(repr((ids, columns)).encode()).hexdigest()[:12]}"
    st.dataframe(
        columns,
        key=key,
        height=460,
        row_height=30,
        hide_index=True,
        placeholder="",
        column_config={
            "Validation": score,
            "Test": score,
            "Started": st.column_config.DatetimeColumn(format="D MMM HH:mm"),
        },
        on_select=lambda: state.remember(_TICKED, [ids[row] for row in state.ticked_rows(key)]),
        selection_default={"selection": {"rows": [row for row, run_id in enumerate(ids) if run_id in wanted]}},
        alt="Stored runs",
    )


def _exported(summaries: Sequence[RunSummary]) -> list[dict[str, Any]]:
    def settings(summary: RunSummary) -> dict[str, Any]:
        if summary.own:  # gnnviz doesn't know how it was trained
            return {}
        groups = (group for group in summary.recipe.values() if isinstance(group, dict))
        return {
            name: written(value) if isinstance(value, list) else value
            for group in groups
            for name, value in group.items()
        }

    return [(facts := summary.facts) | settings(summary) | facts for summary in summaries]


def _actions(ticked: Sequence[RunSummary]) -> None:
    one = ticked[0] if len(ticked) == 1 and not ticked[0].damaged else None

    def clone() -> None:
        state.open_recipe(ticked[0].run.dataset, ticked[0].run.recipe)

    buttons.leaving_button(
        "Open", lambda: state.open_run(ticked[0].run), "open-run", icon=":material/open_in_new:", disabled=not one
    )
    buttons.leaving_button(
        "Clone settings",
        clone,
        "clone-run",
        icon=":material/content_copy:",
        disabled=not one or one.own,
        help="Go to the Train page with this run's graph and settings",
    )
    if st.button("Rename", icon=":material/edit:", disabled=not (one and access.may_manage(one.maker))) and one:
        _rename(one)

    def side_by_side() -> None:
        pair_panel.choose(ticked[1].id, ticked[0].id)
        SECTIONS.go("pair")

    two = len(ticked) == 2 and not any(summary.damaged for summary in ticked)
    actions.button(
        "Set side by side", side_by_side, "set-pair", icon=":material/compare:", disabled=not two, help="Tick two runs"
    )
    deletable = any(access.may_manage(maker) for maker in {summary.maker for summary in ticked})
    if st.button("Delete", key="delete-runs", icon=":material/delete:", disabled=not deletable):
        deletion.confirm_runs(ticked)


@st.dialog("Name the run")
def _rename(summary: RunSummary) -> None:
    with st.form("rename", border=False):
        name = st.text_input("Name", summary.name, max_chars=LONGEST_NAME)
        if st.form_submit_button("Save", type="primary") and access.may_manage(summary.maker):
            try:
                summary.run.rename(name)
            except GnnvizError as error:
                state.tell(str(error))
            st.rerun()


def _curves(ticked: Sequence[RunSummary], shown: Sequence[RunSummary], toolbar: DeltaGenerator) -> None:
    """The curves of the ticked runs, or with none ticked of the newest runs that are like the newest of all."""
    readable = [summary for summary in ticked or shown if not summary.damaged]
    alike = [one for one in readable if (one.dataset, one.task) == (readable[0].dataset, readable[0].task)]
    drawn = readable[:MOST_CURVES] if ticked else alike[:_UNASKED_CURVES]
    if not ticked:
        said = f"The newest runs on {drawn[0].graph}. Tick runs to choose others." if drawn else "No run is listed."
    else:
        said = f"The newest {len(drawn)} of the ticked runs." if len(drawn) < len(readable) else "The ticked runs."
    if len(ticked) == 1 and ticked[0].status.error:
        text.warning(ticked[0].status.error)
    host.show(CURVES, NO_GRAPH, toolbar, compared=tuple(summary.run for summary in drawn))
    text.caption(said)
