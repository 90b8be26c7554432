"""Jobs for a view that follows the timeline. Such a view keeps its canvases up while it waits, so that they can glide."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import Generic, TypeVar

import streamlit as st

from gnnviz import files
from gnnviz.jobs import Job, Request
from gnnviz.ui import actions, offstage, text
from gnnviz.ui.server import pool

R = TypeVar("R")

# A job that is done within this time is simply waited for, which saves a round trip to the browser.
_BRIEF_SECONDS = 0.08


@dataclass(frozen=True)
class Answer(Generic[R]):
    job: Job[R]
    result: R | None = None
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


def ask(request: Request[R]) -> Answer[R]:
    job, deadline = pool().compute(request), time.monotonic() + _BRIEF_SECONDS
    while job.active and not job.fraction and time.monotonic() < deadline:
        time.sleep(0.005)
    if job.state == "done" and (result := request.result()) is not None:
        return Answer(job, result)
    offstage.waits_for(job)
    return Answer(job, partial=request.partial())
