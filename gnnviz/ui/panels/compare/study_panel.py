"""Choosing a study, and showing it with the buttons that stop, resume, download and delete it."""

from __future__ import annotations

from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gnnviz import studies
from gnnviz.exceptions import GnnvizError, StoreError
from gnnviz.graphs import Dataset
from gnnviz.phrases import listing
from gnnviz.runs import Store
from gnnviz.studies import Plan, Study, StudyProgress, StudyResults
from gnnviz.ui import access, actions, state, text
from gnnviz.ui.boards import host
from gnnviz.ui.panels.compare import buttons, deletion
from gnnviz.ui.server import pool
from gnnviz.views import graph
from gnnviz.views.board import Event
from gnnviz.views.compare.study import STUDIES

_LISTED_STUDIES = 50


def _kind(study: Study) -> str:
    return study.id.partition("-")[0]


def choose(study: Study) -> None:
    state.remember(f"study-{_kind(study)}", study.id)


def _open(study_id: str | None) -> None:
    if not study_id:
        return
    try:
        choose(study := studies.open_study(Store(), study_id))
    except StoreError as error:
        state.tell(str(error))
        return
    with suppress(StoreError):  # ``show`` says what is wrong, and offers to delete it
        state.open_dataset(study.dataset)


def follow_address(kind: str) -> None:
    """Open the study that the address names, with its graph."""
    if state.remembered(f"study-{kind}", None) is None:
        state.remember(f"study-{kind}", "")
        if (study_id := st.query_params.get("study", "")).startswith(kind):
            _open(study_id)
            st.rerun()


def _digest(study: Study) -> str | None:
    """The digest of the study's dataset, or ``None`` if that can't be shown."""
    with suppress(StoreError):
        return (
            str(study.header["dataset"])
            if Store().root.joinpath("datasets", f"{study.header['dataset']}.npz").exists()
            else None
        )
    return None


def _label(study: Study) -> str:
    try:
        when = datetime.fromisoformat(study.header["created"]).astimezone()
        what = f"{len(study.plan.arms)} models" if _kind(study) == "comparison" else study.plan.title
        return f"{study.header['graph']} · {what} · {when:%d %b %H:%M:%S}"
    except (StoreError, ValueError, TypeError):
        return f"{study.id} · can't be read"


def picker(kind: str, dataset: Dataset) -> Study | None:
    """The study that was chosen, while its graph is the current one, or else the visitor's newest of this graph."""
    found = [study for study in studies.listed(Store()) if _kind(study) == kind]
    own = [study for study in found if access.owns(study.maker)]
    wanted = state.remembered(f"study-{kind}", "")
    chosen = (one for one in found if one.id == wanted and _digest(one) in (None, dataset.digest))
    shown = next(chosen, None) or next((one for one in own if _digest(one) == dataset.digest), None)
    if st.query_params.get("study") != (shown and shown.id):
        st.query_params.update(study=shown.id) if shown else st.query_params.pop("study")
    if shown:
        choose(shown)
    labels: dict[str, str] = {}
    owners = access.owners(study.maker for study in found)
    for study in dict.fromkeys([*own[:_LISTED_STUDIES], *found[:_LISTED_STUDIES], *filter(None, [shown])]):
        label = " · ".join(filter(None, [owners[study.maker], _label(study)]))
        labels[study.id] = label + f" · {study.id[-4:]}" * (label in labels.values())
    if labels:
        # The browser knows an option by its label, so the box is another when the chosen one's label is.
        state.controlled(
            st.selectbox,
            "Study",
            f"study-picker-{kind}-{labels[shown.id] if shown else ''}",
            shown and shown.id,
            _open,
            options=list(labels),
            format_func=labels.__getitem__,
            placeholder="Open an earlier study",
            label_visibility="collapsed",
            icon=":material/history:",
            width=400,
        )
    return shown


def preview(dataset: Dataset, plan: Plan) -> None:
    """Before any study: what the button will do, over the graph that it will do it on."""
    runs = f"That is {plan.most_arms * len(plan.seeds):,} runs, which go on if you leave this page."
    if isinstance(plan, studies.Comparison):
        models = listing([plan.label(arm) for arm in plan.arms[1:]])
        said = f"This sets {models} against the MLP, which ignores the edges, and the best against itself on shuffled edges."
    elif isinstance(plan, studies.Sweep):
        said = f"This trains with {plan.setting.replace('_', ' ')} {listing([arm.name for arm in plan.arms])}."
    elif isinstance(plan, studies.Best):
        said = "This tries a few strong recipes, lets Optuna propose others, and retrains the best on fresh seeds."
        runs = f"It takes up to {plan.minutes:g} min, and goes on if you leave this page."
    else:
        said = "Optuna proposes settings, learns from their validation scores, and proposes better ones."
    text.info(f"{said} {runs}")
    host.show(graph.preview(260), dataset)


def show(study: Study, controls: DeltaGenerator) -> None:
    try:
        _, progress, dataset = study.plan, study.progress, study.dataset
    except StoreError as error:
        text.error(error)
        with controls:
            _delete_button(study)
        return
    with controls:
        _controls(study, progress)
    host.show(STUDIES[_kind(study)], dataset, study=study, events={"standings": _open_row})
    if study.progress.state != progress.state:  # it moved on while the buttons were being drawn
        state.redraw()


def _open_row(event: Event) -> None:
    try:
        state.open_run(Store().open(str(event["key"])))
        state.go("train")
    except GnnvizError as error:
        state.tell(str(error))


def _controls(study: Study, progress: StudyProgress) -> None:
    plan, results, mine = study.plan, study.results(progress), access.may_manage(study.maker)
    timed = isinstance(plan, studies.Best)

    def resume() -> None:
        studies.start(study, pool(), state.session().device)

    if progress.state == "running":
        if mine:
            actions.button("Stop", study.stop, f"stop-{study.id}", icon=":material/stop:")
        return
    if mine and (progress.state != "finished" or (not timed and any(trial.error for trial in results.trials))):
        label = "Try the failed again" if progress.state == "finished" else "Resume"
        actions.button(label, resume, f"resume-{study.id}", icon=":material/resume:")
    st.space("stretch")
    if (chosen := plan.chosen(results)) and timed:
        winner = partial(_open_row, {"key": chosen.best_run})
        buttons.leaving_button("Open the winner", winner, f"winner-{study.id}", icon=":material/trophy:")
    elif chosen:
        buttons.leaving_button(
            "Use the best",
            lambda: state.open_recipe(study.dataset, chosen.arm.recipe),
            f"use-{study.id}",
            icon=":material/content_copy:",
            help=text.plain(f"Go to the Train page with the settings of {plan.label(chosen.arm)}"),
        )
    buttons.download(plan.kind, lambda: _rows(plan, results), "These results, with the ids of their runs")
    _delete_button(study)


def _rows(plan: Plan, results: StudyResults) -> list[dict[str, Any]]:
    rows = [plan.row(standing) for standing in results.standings]
    return [{**row.pop("settings", {}), **row, "runs": " ".join(row["runs"])} for row in rows]


def _delete_button(study: Study) -> None:
    if access.may_manage(study.maker) and st.button(
        text.unseen("Delete this study"), key="delete-study", icon=":material/delete:", help="Delete this study"
    ):
        deletion.confirm_study(study)
