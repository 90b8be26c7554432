"""Starting a run, steering it, and choosing among stored ones."""

from __future__ import annotations

from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import streamlit as st

from gnnviz.exceptions import GnnvizError
from gnnviz.graphs import Dataset
from gnnviz.recipes import Recipe
from gnnviz.runs import Run, RunControl, Store
from gnnviz.runs.summary import RunSummary, summarise
from gnnviz.scoring.metrics import format_score
from gnnviz.ui import access, actions, forms, state, text
from gnnviz.ui.panels import recipe_form
from gnnviz.ui.server import pool

SPEEDS = {"crawl": 2.0, "watch": 20.0, "full": None}
_SPEED_LABELS = {"crawl": "2 epochs/s", "watch": "20 epochs/s", "full": "Full speed"}
# A graph this small would be trained before the eye could follow.
_WATCHED_NODES = 1000
_LISTED_RUNS = 100


def current_run() -> Run | None:
    """The run that the visitor is looking at, unless it has since been deleted."""
    current = state.session()
    if current.run and not current.run.exists:
        st.toast("The run that you were looking at has been deleted.", icon=":material/info:")
        current.run = None
    return current.run


def _speed(dataset: Dataset) -> str:
    return state.session().speed or ("watch" if dataset.graph.num_nodes < _WATCHED_NODES else "full")


def start(dataset: Dataset, recipe: Recipe) -> None:
    """Start a run and open it. A paused one that is left behind would hold a worker for ever, so it is stopped."""
    current = state.session()
    left = state.remembered("started", None)
    if left and left.exists and left.status.active and left.control.until is not None:
        pool().stop_run(left)
    run = Store().create(dataset, recipe, RunControl(pace=SPEEDS[_speed(dataset)]), maker=access.visitor())
    pool().train(run, current.device)
    state.remember("started", run)
    current.run, current.set_aside, current.epoch = run, None, None
    current.model, current.task = recipe.model.name, recipe.task.name


def train_button(dataset: Dataset, recipe: Recipe, label: str = "Train", then: str | None = None) -> None:
    """A button that starts the recipe. ``then`` is the page on which to watch, if not this one."""

    def train() -> None:
        start(dataset, recipe)
        if then:
            state.go(then)

    reason = recipe_form.refusal(dataset, recipe)
    look: dict[str, Any] = {"type": "primary", "icon": ":material/play_arrow:", "help": reason and text.plain(reason)}
    actions.button(label, train, "train", disabled=reason is not None, **look)


def steerable(run: Run | None) -> bool:
    """Whether the run trains and the visitor may pause or stop it. Someone else's can only be watched."""
    return run is not None and run.status.active and access.may_manage(run.maker)


def steering(run: Run) -> None:
    """Stop, step, and pause or resume. The last is where Train was, so that a double click on that stops nothing."""

    def step() -> None:
        run.steer(until=max(run.control.until or 0, len(run.history)) + 1)

    actions.button("Stop", partial(pool().stop_run, run), "stop-run", icon=":material/stop:")
    actions.button("Step", step, "step", repeatable=True, icon=":material/skip_next:")
    label, icon, until = ("Pause", "pause", 0) if run.control.until is None else ("Resume", "play_arrow", None)
    look: dict[str, Any] = {"icon": f":material/{icon}:", "type": "primary", "width": 105}
    actions.button(label, partial(run.steer, until=until), label.lower(), repeatable=True, **look)


def speed(dataset: Dataset, run: Run | None) -> None:
    def change(name: str) -> None:
        state.session().speed = name
        if run and steerable(run):
            run.steer(pace=SPEEDS[name])

    shown = _speed(dataset)
    if run and steerable(run):
        shown = next((name for name, pace in SPEEDS.items() if pace == run.control.pace), shown)
    forms.select("Speed", "speed", shown, _SPEED_LABELS, change, {}, label_visibility="collapsed", width=135)


def picker(width: int = 330) -> None:
    """The list of runs, newest first and the visitor's own before others'. Those of studies and the tour are on Compare."""
    current = current_run()
    alone = [summary for summary in Store().summaries() if not summary.group]
    mine = set(filter(access.owns, {summary.maker for summary in alone}))
    alone.sort(key=lambda summary: summary.maker not in mine)
    at_hand = [summarise(run) for run in (current, state.session().set_aside) if run and run.exists]
    runs = {summary.id: summary for summary in [*alone[:_LISTED_RUNS], *at_hand]}
    if not runs:
        return

    def choose(run_id: str | None) -> None:
        try:
            if run_id:
                state.open_run(Store().open(run_id))
        except GnnvizError as error:
            state.tell(str(error))

    # The browser knows an option by its label. So labels must differ, and when the chosen one changes, so must the box.
    labels: dict[str, str] = {}
    owners = access.owners(run.maker for run in runs.values())
    for run in runs.values():
        label = " · ".join(filter(None, [owners[run.maker], _label(run)]))
        labels[run.id] = f"{label} · {run.id[-8:]}" if label in labels.values() else label
    state.controlled(
        st.selectbox,
        "Run",
        f"run-picker-{labels[current.id] if current else ''}",
        current and current.id,
        choose,
        options=list(labels),
        format_func=labels.__getitem__,
        placeholder="Earlier runs",
        label_visibility="collapsed",
        icon=":material/history:",
        width=width,
    )


def _label(summary: RunSummary) -> str:
    if summary.damaged:
        return f"{summary.id} · can't be read"
    status = summary.status
    what = [summary.name] if summary.name else [_model_label(summary.run.folder), summary.graph]
    score = "" if summary.test is None else format_score(status.metric, summary.test)
    outcome = [score, "" if status.state == "finished" else status.state]  # first, since a narrow box cuts the end
    return " · ".join(filter(None, [*outcome, *what, f"{summary.created.astimezone():%d %b %H:%M:%S}"]))


@lru_cache(maxsize=2 * _LISTED_RUNS)
def _model_label(folder: Path) -> str:
    try:
        return Run(folder).recipe.model.label
    except GnnvizError:
        return "An unknown model"
