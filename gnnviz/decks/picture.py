"""What a view is given, and what it gives back. A view is a plain function from the one to the other."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Protocol, TypeVar

import numpy as np

from gnnviz.analysis import layout
from gnnviz.decks.deck import Value
from gnnviz.figures.types import Scene
from gnnviz.graphs import Dataset
from gnnviz.jobs import Request
from gnnviz.jobs.work import graphs as graph_jobs
from gnnviz.runs import Run, Store

R = TypeVar("R")


class Pending(Exception):
    """Something that the slide needs is still being worked out."""

    def __init__(self, fraction: float, doing: str) -> None:
        super().__init__(doing)
        self.fraction, self.doing = fraction, doing


class Results(Protocol):
    def __call__(self, request: Request[R], label: str) -> R:
        """The result of a job. Raises ``Pending`` until it is there."""


@dataclass(frozen=True)
class Given:
    """A slide's subjects by name, with its settings as the presenter has left them."""

    datasets: Mapping[str, Dataset]
    runs: Mapping[str, Run]  # of the subjects that have one
    settings: Mapping[str, Any]
    job: Results

    def positions(self, dataset: Dataset) -> np.ndarray:
        if dataset.graph.positions is not None or dataset.graph.num_nodes <= layout.INSTANT_NODES:
            return _layout(dataset)
        return self.job(graph_jobs.layout(Store().keep(dataset)), "Laying out the graph")


@lru_cache(maxsize=32)
def _layout(dataset: Dataset) -> np.ndarray:
    return layout.layout(dataset.graph)


@dataclass(frozen=True)
class Reading:
    """A computed number under a panel, written large, and the words after it."""

    value: float
    form: str  # such as "{:.0%}"
    words: str

    @property
    def written(self) -> str:
        return self.form.format(self.value).replace("-", "−")


@dataclass(frozen=True)
class Panel:
    title: str
    scene: Scene
    readings: Sequence[Reading] = ()
    share: float = 1  # of the width, relative to the other panels
    picks: np.ndarray | None = None  # the ids of the scene's nodes, if a click is to change the setting ``node``
    camera: Mapping[str, float] | None = None
    react: Callable[[dict[str, Any]], Mapping[str, Any]] | None = None  # the settings that a canvas's event changes


@dataclass(frozen=True)
class Lab:
    """The full page that shows the same, and the state to open it in."""

    page: str
    subject: Run | str  # a run, or a graph's name
    epoch: int | None = None
    selection: tuple[str, ...] = ()
    choices: Mapping[str, Any] = field(default_factory=dict)  # the values that the page's controls remember, by name
    section: str = ""  # of a page that names it in its address


@dataclass(frozen=True)
class Picture:
    """Panels side by side. In their place, ``draw`` may fill the slide with the app's own elements, 100cqh tall."""

    panels: Sequence[Panel] = ()
    lab: Lab | None = None
    stops: Mapping[str, Sequence[Value]] = field(default_factory=dict)  # of sliders that have none of their own
    draw: Callable[[], None] | None = None
    waiting: bool = False  # a job will improve it, so it is asked for again


# A view is also called ahead of time, outside any page, so that its jobs start and its caches fill.
View = Callable[[Given], Picture]
