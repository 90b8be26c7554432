"""One piece of work, and what it takes to be a worker that performs it."""

from __future__ import annotations

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Generic, Literal, Protocol, TypedDict, TypeVar

from gnnviz.jobs.request import Request
from gnnviz.runs import Run

R = TypeVar("R")
JobState = Literal["queued", "running", "done", "failed", "stopped"]


@dataclass(eq=False)
class Job(Generic[R]):
    """A request that has been handed to a pool, and how far it has got."""

    request: Request[R]
    run: Run | None = None  # the run that it trains, if any
    maker: str = ""  # makers take turns
    background: bool = False  # nobody is watching it, so it waits for those that somebody is
    state: JobState = "queued"
    fraction: float = 0.0
    message: str = ""  # what it is doing, or why it failed
    lost: bool = False  # it was cut short by its worker's end, so another try may succeed
    asked_at: float = field(default_factory=time.monotonic)

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")

    def wait(self, seconds: float = float("inf")) -> bool:
        """Whether it ended within this time."""
        deadline = time.monotonic() + seconds
        while self.active and time.monotonic() < deadline:
            time.sleep(0.01)
        return not self.active


class Order(TypedDict):
    """A job as a worker process is sent it."""

    function: str
    arguments: Mapping[str, object]
    key: str
    run: str | None  # the folder of the run that it trains


class Worker(Protocol):
    """What a lane hands its jobs to: a process here, or a slot of a cluster."""

    @property
    def alive(self) -> bool: ...

    def perform(self, job: Job) -> tuple[JobState, str]:
        """Do the job, and return how it ended and why."""

    def interrupt(self, job: Job) -> None: ...

    def close(self) -> None: ...
