"""A board: what a view shows, as a tree of plain values that any host can draw."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Generic, Literal, TypedDict, TypeVar

import numpy as np

from gnnviz.figures.types import Scene
from gnnviz.files import Arrays
from gnnviz.graphs import Dataset
from gnnviz.jobs import Job
from gnnviz.recipes.models.network import Diagram
from gnnviz.runs import Run

if TYPE_CHECKING:  # both are slow to import
    from pandas import DataFrame
    from plotly.graph_objects import Figure

R = TypeVar("R")
# New values for some of a view's options, by name.
Changes = Mapping[str, object]


class Event(TypedDict, total=False):
    """What a canvas reports of a click or a drag. Each kind of scene sends some of these."""

    identity: str  # of the scene that was clicked
    selection: list[int]  # rows of its points
    picked: int
    key: str  # of a table's row
    cell: list[int]  # the row and the column, of a table or a matrix
    handles: list[tuple[float, float]]


@dataclass(frozen=True)
class JobAnswer(Generic[R]):
    """How a job stood when it was asked about."""

    job: Job[R]
    result: R | None = None
    partial: Arrays | None = None
    waiting: bool = False  # it has neither ended nor failed


class Element:
    """Anything on a board."""

    @property
    def children(self) -> Iterable[Element]:
        return ()


E = TypeVar("E", bound=Element)


@dataclass(frozen=True)
class Canvas(Element):
    name: str  # unique in its view, and stored in slides
    scene: Scene
    height: str  # in CSS
    on_event: Callable[[Event], Changes] | None = None
    ids: np.ndarray | None = None  # of the nodes that its points are


@dataclass(frozen=True)
class Readout:
    """A computed number under a panel, written large, and the words after it."""

    value: float
    form: str  # such as "{:.0%}"
    words: str

    @property
    def written(self) -> str:
        return self.form.format(self.value).replace("-", "−")


@dataclass(frozen=True)
class Panel(Element):
    """A scene on a slide, under its title and above its numbers. A slide's panels stand side by side."""

    title: str
    scene: Scene
    readings: Sequence[Readout] = ()
    share: float = 1  # of the width, relative to the other panels
    on_event: Callable[[Event], Changes] | None = None
    camera: Mapping[str, float] | None = None


@dataclass(frozen=True)
class Timeline(Element):
    """The epoch slider. It changes the option ``epoch``."""

    run: Run
    epochs: Sequence[int]
    place: int  # among them
    live: bool  # the last stop follows the newest epoch
    best: int | None
    locked: bool = False  # no epoch but the best can be shown

    @property
    def brisk(self) -> bool:
        """Whether its pictures are too large to glide from one epoch to the next, and so play best as a film."""
        return self.run.dataset.graph.num_nodes > 1000


@dataclass(frozen=True)
class Plot(Element):
    name: str
    figure: Figure


@dataclass(frozen=True)
class DataTable(Element):
    rows: DataFrame
    height: int
    formats: Mapping[str, str] = field(default_factory=dict)  # of columns of numbers, as for printf


@dataclass(frozen=True)
class Text(Element):
    """Plain text, which may be a user's."""

    words: str
    style: Literal["caption", "heading", "info", "warning", "error"] = "caption"


@dataclass(frozen=True)
class Markdown(Element):
    """Any words of a user's in it have been through ``text.plain``."""

    source: str
    align: Literal["left", "right"] = "left"
    width: Literal["auto", "content", "stretch"] = "auto"


@dataclass(frozen=True)
class Equation(Element):
    latex: str


@dataclass(frozen=True)
class NetworkDiagram(Element):
    diagram: Diagram


@dataclass(frozen=True)
class Metric(Element):
    label: str
    value: str
    help: str = ""
    width: Literal["content", "stretch"] = "stretch"
    under: str = ""  # a few words below the value, such as its interval


@dataclass(frozen=True)
class RunStatus(Element):
    """A line on where a run stands: its place in the queue, its epoch, or its score."""

    run: Run
    align: Literal["left", "right"] = "left"
    width: Literal["auto", "content"] = "auto"


@dataclass(frozen=True)
class Progress(Element):
    """How far a job is, with a way to stop it, or why it ended, with a way to try again."""

    answer: JobAnswer
    label: str
    compact: bool = False  # as low as a caption, whose place it takes


@dataclass(frozen=True)
class Bar(Element):
    """How far some work is that isn't one job."""

    fraction: float
    words: str


@dataclass(frozen=True)
class Space(Element):
    """Pushes the rest of a row to the right."""


@dataclass(frozen=True)
class Box(Element):
    """Elements one below another. A ``key`` keeps its canvases mounted when something appears above it."""

    items: Sequence[Element]
    key: str | None = None
    gap: Literal["xsmall", "small", "large"] | None = "small"
    border: bool = field(default=False, kw_only=True)

    @property
    def children(self) -> Iterable[Element]:
        return self.items


@dataclass(frozen=True)
class Row(Box):
    """Elements side by side, each as wide as it needs."""

    align: Literal["top", "center", "bottom"] = "center"
    spread: bool = False


@dataclass(frozen=True)
class Expander(Element):
    """Elements that are folded away under a heading."""

    label: str
    icon: str  # the name of a Material symbol
    items: Sequence[Element]
    expanded: bool = False

    @property
    def children(self) -> Iterable[Element]:
        return self.items


@dataclass(frozen=True)
class Columns(Element):
    shares: Sequence[float]  # of the width
    cells: Sequence[Sequence[Element]]
    gap: Literal["small", "medium"] = "small"
    align: Literal["top", "center"] = "top"

    @property
    def children(self) -> Iterable[Element]:
        return (item for cell in self.cells for item in cell)


@dataclass(frozen=True)
class Link:
    """The way to a view on its own page. ``View.link`` makes one."""

    view: str  # its name
    subject: Run | Dataset
    options: Changes  # every one, so that none stays as the visitor had it


@dataclass(frozen=True)
class Board:
    body: Sequence[Element] = ()
    toolbar: Sequence[Element] = ()  # a page puts these among its own buttons
    live: bool = False  # it changes by itself: for as long as its run trains, or without one for as long as this is set
    stage: Hashable = None  # when this changes, so may the page around the board
    missing: Sequence[JobAnswer] = ()  # the jobs whose results it had to do without; ``View.board`` fills this in
    stops: Mapping[str, Sequence[int]] = field(default_factory=dict)  # of options, for a slide's own sliders
    link: Link | None = None  # to the page that shows the same as a slide

    @property
    def panels(self) -> list[Panel]:
        return self.find(Panel)

    @property
    def waiting(self) -> bool:
        return any(answer.waiting for answer in self.missing)

    @property
    def canvases(self) -> dict[str, Canvas]:
        return {canvas.name: canvas for canvas in self.find(Canvas)}

    def find(self, kind: type[E]) -> list[E]:
        """Every element of this kind, in reading order."""
        return [element for element in _walk([*self.toolbar, *self.body]) if isinstance(element, kind)]


def _walk(elements: Iterable[Element]) -> Iterator[Element]:
    for element in elements:
        yield element
        yield from _walk(element.children)


def caption(*sentences: object) -> Text:
    """A caption of those sentences that aren't empty or false."""
    return Text(" ".join(str(sentence) for sentence in sentences if sentence))


def tall(reserved: int, share: float = 1, *, less: float = 0) -> str:
    """A height that fills a ``share`` of the window, bar the pixels ``reserved`` for the rest of the page."""
    height = f"max({round(340 * share)}px, calc((100vh - {reserved}px) * {share}))"
    return f"calc({height} - {less}px)" if less else height
