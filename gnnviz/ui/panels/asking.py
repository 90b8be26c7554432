"""Jobs for a view that follows the timeline. Such a view keeps its canvases up while it waits, so that they can glide."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import Any

import streamlit as st

from gnnviz import files
from gnnviz.errors import StoreError
from gnnviz.jobs import Job, cache
from gnnviz.runs import Run
from gnnviz.ui import actions, offstage, text
from gnnviz.ui.server import pool

# A job that is done within this time is simply waited for, which saves a round trip to the browser.
_BRIEF_SECONDS = 0.08


@dataclass(frozen=True)
class Answer:
    job: Job
    result: files.Arrays | None = None
    partial: files.Arrays | None = None

    @property
    def waiting(self) -> bool:
        return self.result is None and self.job.state not in ("failed", "stopped")

    def progress(self, label: str) -> None:
        """One line: how far the job is, with Stop, or why it ended, with a way to try again."""
        job = self.job
        with st.container(horizontal=True, vertical_alignment="center", key="progress"):
            if self.waiting:
                st.caption(text.plain(f"{label}… {job.fraction:.0%}"), width="content")
                st.progress(min(max(job.fraction, 0.0), 1.0))
                actions.button("Stop", lambda: pool().stop(job), "stop-answer", type="tertiary")
            else:
                text.caption(job.message if job.state == "failed" else f"Stopped: {label}.")
                actions.button("Try again", lambda: pool().forget(job), "again-answer", type="tertiary")


def ask(work: str, **arguments: Any) -> Answer:
    job, deadline = pool().compute(work, **arguments), time.monotonic() + _BRIEF_SECONDS
    while job.active and not job.fraction and time.monotonic() < deadline:
        time.sleep(0.005)
    if job.state == "done":
        try:
            return Answer(job, result=files.read_arrays(cache.result_path(job.key)))
        except StoreError:  # damaged, so it is made again when next asked for
            cache.forget(job.key)
    offstage.waits_for(job)
    return Answer(job, partial=cache.read_partial(job.key))


def ask_at(work: str, run: Run, epoch: int, **arguments: Any) -> Answer:
    """A job of ``jobs.work.inspection``, about a run's networks at a kept epoch."""
    return ask(work, run=run.id, epoch=None if epoch == run.status.best_epoch else epoch, **arguments)
