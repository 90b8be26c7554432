"""Where a run stands, and how often a view of it is drawn."""

from __future__ import annotations

from gnnviz.analysis import folds
from gnnviz.analysis.assessment import better_baseline, estimates, mean_baselines
from gnnviz.baselines import SHORT_LABELS
from gnnviz.jobs.work.baselines import of_run
from gnnviz.runs import Run
from gnnviz.scoring.metrics import METRIC_NAMES, format_score
from gnnviz.ui import pacing, polling, state, text
from gnnviz.ui.server import pool

_QUEUED_SLOWER = 4  # a run that waits has only its place to show


def _moving(run: Run) -> bool:
    status, control = run.status, run.control
    resting = (
        status.state == "paused" and control.until is not None and status.epochs >= control.until and not control.stop
    )
    return status.active and not resting


def pace(run: Run) -> float | None:
    """The seconds between polls, for as long as the run moves."""
    if not _moving(run):
        return None
    seconds = pacing.pace(id(state.session()))
    return min(seconds * _QUEUED_SLOWER, pacing.SLOWEST_SECONDS) if pool().place(run) else seconds


def wait_for_move(run: Run) -> None:
    """Draw the page again when a paused run is stepped, resumed or stopped, perhaps from another tab."""
    epochs = len(run.history)

    @polling.every(1)
    def look() -> None:
        if not run.exists or _moving(run) or not run.status.active or len(run.history) != epochs:
            state.redraw()

    look()


def status_line(run: Run) -> str:
    """Where the run stands, as Markdown. The device gives way to a score, since the results name it."""
    status, name = run.status, text.plain(run.recipe.model.label)
    if status.state == "queued":
        place = pool().place(run)
        return (
            f"{name} is number {place} in the queue."
            if place
            else text.plain(pool().delay(run) or f"{name} is starting…")
        )
    device = text.plain(status.device_name)
    if status.active:
        history = run.history
        if status.state == "running" and (activity := run.activity):
            device = f"{text.plain(activity)} · {device}"
            if not history:
                return f"**{name}** · {device}"
        if not history and status.state == "running":
            return f"{name} is getting ready on {device}…"
        score = history[-1].get("validation_score") if history else None
        scored = (
            "" if score is None else f" · validation {METRIC_NAMES[status.metric]} {format_score(status.metric, score)}"
        )
        doing = "Paused at epoch" if status.state == "paused" else "Epoch"
        planned = "" if run.recipe.own else f" of {run.recipe.training.epochs}"
        return f"**{doing} {len(history)}**{planned}{scored} · {device}"
    if status.best_epoch is None:
        return f"{name} failed." if status.state == "failed" else f"{name} was stopped before it began."
    when = f"at {folds.best_moment(run)}"
    if run.test is None:
        return f"**Trained**, with nothing held out that can be scored. Shown {when} · {device}"
    span = f" ({found.span(status.metric)})" if (found := estimates(run).get(status.metric)) else ""
    tested = f"{METRIC_NAMES[status.metric]} :primary[{format_score(status.metric, run.test)}]"
    rival = better_baseline(status.metric, run.test, mean_baselines([of_run(run).result() or []]))
    behind = f":orange[No better than {SHORT_LABELS[rival]}.] " if rival else ""
    return f"{behind}**Test {tested}**{span}" + (" (stopped)" * (status.state == "stopped") if behind else f" {when}")
