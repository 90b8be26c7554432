"""The scenes that a board would have if its controls or its epoch slider stood elsewhere.

A browser asks for these ahead of time, so that it can redraw at once and tell Python afterwards. A *state* says where each
control stands: by the place of its value among those offered, or for a slider of numbers by the number.
"""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, TypedDict

from pydantic import ValidationError

from gnnviz.exceptions import GnnvizError
from gnnviz.figures.types import Scene
from gnnviz.jobs import Job, Request
from gnnviz.views.board import Board, Changes, R, Timeline
from gnnviz.views.controls import Choice, Control, Slider
from gnnviz.views.view import Context, Memory, O, Projection, View

EPOCH = "epoch"
_KEPT_PROJECTIONS = 64

State = Mapping[str, float]


class Axis(TypedDict, total=False):
    """One way in which a state can change."""

    name: str
    style: str  # of a ``Choice``, or "number", or "epoch"
    labels: list[str]  # of a menu's entries
    count: int
    low: float  # of a slider of numbers, which has ``count`` steps
    step: float


class _Unready(Exception):
    """The board would take a job."""


class _FinishedJobs:
    def compute(self, request: Request[R]) -> Job[R]:
        if not request.done:
            raise _Unready
        return Job(request, state="done")


@dataclass(frozen=True, eq=False)
class Previews(Generic[O]):
    """Of a ``board`` that was built with these options. ``laid`` has how each preview's embeddings lay."""

    view: View[O]
    context: Context
    options: O
    board: Board
    laid: dict[O, dict[tuple[str, str], Projection]] = field(default_factory=dict)

    @cached_property
    def _controls(self) -> dict[str, Choice[Any] | Slider[Any]]:
        found = self.board.find(Control)
        return {
            each.name: each
            for each in found
            if isinstance(each, Choice) or (isinstance(each, Slider) and not isinstance(each.value, tuple))
        }

    @cached_property
    def _timeline(self) -> Timeline | None:
        return next((each for each in self.board.find(Timeline) if len(each.epochs) > 1), None)

    @property
    def possible(self) -> bool:
        """Whether there is anything to preview, and it stands still."""
        run = self.context.run
        moving = run.status.active if run else self.board.live
        return bool(self.board.canvases and (self._controls or self._timeline)) and not moving

    @cached_property
    def state(self) -> dict[str, float]:
        found = {
            name: list(each.labels).index(each.value) if isinstance(each, Choice) else each.value
            for name, each in self._controls.items()
        }
        return found | ({EPOCH: self._timeline.place} if self._timeline else {})

    @property
    def axes(self) -> list[Axis]:
        found: list[Axis] = (
            [{"name": EPOCH, "style": EPOCH, "count": len(self._timeline.epochs)}] if self._timeline else []
        )
        for name, each in self._controls.items():
            if isinstance(each, Choice):
                labels = list(each.labels.values()) if each.style in ("menu", "list") else []
                found.append({"name": name, "style": each.style, "count": len(each.labels), "labels": labels})
            else:
                step = each.stride
                count = round((each.high - each.low) / step) + 1
                found.append({"name": name, "style": "number", "count": count, "low": each.low, "step": step})
        return found

    @cached_property
    def subject(self) -> str:
        """A hash of all that decides a scene, apart from the state."""
        context, rest = self.context, self.options.model_dump(exclude=set(self.state))
        runs = [(run.id, run.status.state) for run in (context.run, *context.compared) if run]
        offered = [list(each.labels) for each in self._controls.values() if isinstance(each, Choice)]
        about = self.view.name, context.dataset.digest, runs, context.recipe, rest, offered, self.board.stage
        return hashlib.sha256(
            repr((about, context.study and context.study.id, self.board.waiting)).encode()
        ).hexdigest()[:16]

    def _changes(self, name: str, at: float) -> Changes:
        if name == EPOCH and (slider := self._timeline):
            epoch = slider.epochs[int(at)]
            return {
                EPOCH: None if epoch == (slider.best if slider.best in slider.epochs else slider.epochs[-1]) else epoch
            }
        control = self._controls[name]
        if isinstance(control, Choice):
            return control.changes(list(control.labels)[int(at)])
        return control.changes(type(control.value)(min(max(at, control.low), control.high)))

    def scenes(self, state: State) -> dict[str, Scene] | None:
        """By name, those of the board's canvases. ``None`` if they would take a job, or there is no such state."""
        try:
            options = self.options
            for name, at in state.items():
                options = options if at == self.state[name] else options.changed(self._changes(name, at))
        except (GnnvizError, ValidationError, LookupError, TypeError, ValueError):
            return None
        own = self.context.memory
        memory = Memory(own.projections | self.laid.get(options, {}), dict(own.results), dict(own.job_keys))
        try:
            board = self.view.board(replace(self.context, jobs=_FinishedJobs(), memory=memory), options)
        except (_Unready, GnnvizError):
            return None
        self.laid[options] = memory.projections
        for old in list(self.laid)[:-_KEPT_PROJECTIONS]:
            self.laid.pop(old, None)
        return {name: canvas.scene for name, canvas in board.canvases.items() if name in self.board.canvases}
