"""Starting a run, steering it, and choosing among stored ones."""

from __future__ import annotations

from datetime import datetime
from functools import lru_cache

import streamlit as st

from gnnviz.errors import GnnvizError
from gnnviz.graphs import Dataset
from gnnviz.recipes import Recipe, misfit
from gnnviz.runs import Control, Run, Status, Store
from gnnviz.runs.scores import format_score
from gnnviz.ui import access, forms, state, text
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
    """A paused run that is left behind would hold a worker for ever, so it is stopped, and kept."""
    current = state.session()
    try:
        left = state.remembered("started", None)
        if left and left.folder.exists() and left.status.active and left.control.until is not None:
            pool().stop_run(left)
        run = Store().create(dataset, recipe, Control(pace=SPEEDS[_speed(dataset)]), maker=access.visitor())
    except GnnvizError as error:
        state.tell(str(error))
        return
    pool().train(run, current.device)
    state.remember("started", run)
    current.run, current.model, current.task, current.epoch = run, recipe.model.name, recipe.task.name, None


def train_button(dataset: Dataset, recipe: Recipe, label: str = "Train") -> bool:
    reason = misfit(dataset, recipe)
    return st.button(
        label,
        key="train",
        type="primary",
        icon=":material/play_arrow:",
        on_click=start,
        args=(dataset, recipe),
        disabled=reason is not None,
        help=reason and text.plain(reason),
    )


def steering(run: Run) -> None:
    """Pause or resume, step and stop."""

    def step() -> None:
        run.steer(until=max(run.control.until or 0, len(run.history)) + 1)

    if run.control.until is None:
        st.button("Pause", icon=":material/pause:", type="primary", on_click=run.steer, kwargs={"until": 0}, width=105)
    else:
        st.button(
            "Resume",
            icon=":material/play_arrow:",
            type="primary",
            on_click=run.steer,
            kwargs={"until": None},
            width=105,
        )
    st.button("Step", icon=":material/skip_next:", on_click=step)
    st.button("Stop", key="stop-run", icon=":material/stop:", on_click=pool().stop_run, args=(run,))


def speed(dataset: Dataset, run: Run | None) -> None:
    def change(name: str) -> None:
        state.session().speed = name
        if run and run.status.active:
            run.steer(pace=SPEEDS[name])

    shown = _speed(dataset)
    if run and run.status.active:
        shown = next((name for name, pace in SPEEDS.items() if pace == run.control.pace), shown)
    forms.select("Speed", "speed", shown, _SPEED_LABELS, change, {}, label_visibility="collapsed", width=135)


def picker(width: int = 330) -> None:
    """The stored runs, newest first."""
    current = current_run()
    runs = list(dict.fromkeys([*Store().runs()[:_LISTED_RUNS], *filter(None, [current])]))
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
    for run in runs:
        label = _label(run)
        labels[run.id] = f"{label} · {run.id[-8:]}" if label in labels.values() else label
    state.controlled(
        st.selectbox,
        "Run",
        f"run-picker-{labels[current.id] if current else ''}",
        current and current.id,
        choose,
        options=list(labels),
        format_func=labels.__getitem__,
        placeholder="Open an earlier run",
        label_visibility="collapsed",
        icon=":material/history:",
        width=width,
    )


def _label(run: Run) -> str:
    try:
        return _described(run, (status := run.status).state, _score(status))
    except GnnvizError:
        return f"{run.id} · can't be read"


def _score(status: Status) -> str:
    score = status.scores.get(status.metric)
    return "" if score is None else format_score(status.metric, score)


@lru_cache(maxsize=2 * _LISTED_RUNS)
def _described(run: Run, run_state: str, score: str) -> str:
    made = datetime.fromisoformat(run.header["created"]).astimezone()
    outcome = [score, "" if run_state == "finished" else run_state]
    return " · ".join(filter(None, [run.recipe.model.label, run.header["graph"], *outcome, f"{made:%d %b %H:%M:%S}"]))
