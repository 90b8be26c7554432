"""Slow work as a page sees it: ask for a result, and show progress until it is there."""

from __future__ import annotations

import secrets
from functools import cache
from typing import TypeVar

import numpy as np
import streamlit as st

from gnnviz.graphs import Dataset
from gnnviz.jobs import Job, Request
from gnnviz.jobs.work import graphs as graph_jobs
from gnnviz.jobs.work import inspection as inspection_jobs
from gnnviz.runs import Store
from gnnviz.ui import actions, polling, state, text
from gnnviz.ui.pacing import POLL_SECONDS
from gnnviz.ui.server import pool
from gnnviz.views import layout

R = TypeVar("R")


def result(request: Request[R], label: str) -> R | None:
    """The result of a job, or ``None`` while its progress is shown here. The page is drawn again when it is done."""
    job = pool().compute(request)
    stage = job.state  # read once: a worker's thread moves the job on
    active = stage in ("queued", "running")
    if stage == "done":
        if (found := request.result()) is None:  # it was damaged, and is made again
            state.redraw()
        return found

    @polling.every(POLL_SECONDS if active else None)
    def waiting() -> None:
        now = pool().compute(request)
        if now.active != active or now.state == "done":
            state.redraw()
        progress_bar(now, label, request.key)

    waiting()
    return None


@cache
def warm_inspection() -> None:
    """Importing torch takes seconds. Inspect's first job has one worker do it, and this one the other."""
    pool().compute(inspection_jobs.warm(server=secrets.token_hex(8)))


def progress_line(job: Job, label: str, key: str) -> None:
    """As ``progress_bar``, in the room of a caption."""
    with st.container(horizontal=True, vertical_alignment="center", key=f"progress-{key}"):
        if job.state in ("failed", "stopped"):
            text.caption(job.message if job.state == "failed" else f"Stopped: {label}.")
            actions.button("Try again", lambda: pool().forget(job), f"again-{key}", type="tertiary")
        else:
            st.caption(text.plain(f"{label}… {job.fraction:.0%}"), width="content")
            st.progress(min(max(job.fraction, 0.0), 1.0))
            actions.button("Stop", lambda: pool().stop(job), f"stop-{key}", type="tertiary")


def progress_bar(job: Job, label: str, key: str) -> None:
    """How far a job is, with Stop, or why it ended, with a way to try again."""
    if job.state == "failed":
        text.warning(job.message)
    with st.container(horizontal=True, vertical_alignment="center"):
        if job.state not in ("failed", "stopped"):
            doing = job.message or (label if job.state == "running" else f"{label}: waiting for a worker")
            st.progress(min(max(job.fraction, 0.0), 1.0), text.plain(doing))
            actions.button("Stop", lambda: pool().stop(job), f"stop-{key}", type="tertiary")
        else:
            actions.button(f"{label} again", lambda: pool().forget(job), f"again-{key}", icon=":material/refresh:")


def positions(dataset: Dataset) -> np.ndarray | None:
    """Where the nodes are drawn, or ``None`` while a large graph is being laid out."""
    if layout.is_instant(dataset):
        return layout.instant_positions(dataset)
    return result(graph_jobs.layout(Store().keep(dataset)), "Lay out the graph")
