"""The scenes that the canvas draws: a ``TypedDict`` for each kind, and for their parts.

A field that is ``None`` is left out when a scene is sent. What a field means is said in the module that draws it, which
for the kind ``x`` is ``assets/canvas/scenes/x.js``.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NotRequired, Required, TypedDict

import numpy as np


@dataclass(frozen=True, eq=False)
class Fixed:
    """An array that stays the same from one update to the next, so that the browser fetches it once."""

    array: np.ndarray


class Common(TypedDict, total=False):
    """Fields that a host may read or set on any scene."""

    title: str | None
    note: str | None  # what was left out
    legend: bool | None
    bold: bool  # for a projector


class Legend(TypedDict, total=False):
    """Colours, and what they stand for: the ``names`` of classes, or a ``range`` of numbers."""

    colors: Required[list[str]]
    title: str
    names: list[str]
    range: list[float]


class Fill(Legend):
    index: np.ndarray  # each node's entry of colors
    values: NotRequired[np.ndarray]


class FixedFill(Legend):
    index: Fixed
    values: Fixed


class EdgeFill(Legend):
    index: np.ndarray | Fixed


class Kinds(TypedDict):
    """The kinds of the nodes, which give them their shapes."""

    names: list[str]
    index: Fixed
    ids: Fixed  # as typed


class Marks(TypedDict, total=False):
    index: Required[np.ndarray]  # each node's bits RING and CROSS
    ring: str
    cross: str


class Detail(TypedDict):
    """A line of a node's tooltip."""

    label: str
    values: Fixed
    names: list[str] | None


class SceneEdges(TypedDict):
    ends: np.ndarray | Fixed  # (2, edges)
    directed: bool
    strength: NotRequired[np.ndarray | Fixed | None]
    messages: NotRequired[bool]
    fill: NotRequired[EdgeFill]
    lanes: NotRequired[Fixed | None]
    orders: NotRequired[Fixed]  # of bonds


class Links(TypedDict):
    """Dashed lines on top of the edges."""

    ends: np.ndarray | Fixed
    color: str
    name: str


class Landmark(TypedDict):
    at: np.ndarray
    name: str


class NodeOptions(Common, total=False):
    confidence: np.ndarray | None
    level: np.ndarray | None
    reached: np.ndarray | None
    marks: Marks | None
    details: list[Detail]
    links: Links | None
    dims: bool
    labels: bool


class NodeFields(NodeOptions, total=False):
    """How nodes look, wherever they are drawn. Arrays have a row for each node."""

    fill: Fill


class _Nodes(NodeOptions, total=False):
    identity: Required[str]
    names: Required[Fixed]
    positions: Required[np.ndarray | Fixed]
    fill: Required[Fill]
    kinds: Kinds
    depth: np.ndarray | None
    radius: float
    size: np.ndarray | Fixed | None
    edges: SceneEdges | None
    arrows: SceneEdges | None
    landmark: Landmark | None
    selection: Sequence[int]
    unnamed: bool
    symbols: Fixed  # of atoms


class GraphScene(_Nodes):
    kind: Literal["graph"]


class SignalScene(_Nodes):
    kind: Literal["signal"]


class KernelScene(_Nodes):
    kind: Literal["kernel"]
    covered: Sequence[int] | np.ndarray
    written: list[str]
    framed: NotRequired[bool]


class Multiple(TypedDict):
    title: str
    edges: SceneEdges


class MultiplesScene(_Nodes):
    kind: Literal["multiples"]
    panels: list[Multiple]


class AxisOptions(TypedDict, total=False):
    whole: bool
    percent: bool
    log: bool
    names: list[str]


class Axis(AxisOptions):
    title: str
    low: float | None
    high: float | None


SeriesStyle = Literal["line", "dashed", "points", "bars", "area", "thin", "stems", "specks"]


class Series(TypedDict):
    name: str
    x: np.ndarray
    y: np.ndarray
    color: str
    style: SeriesStyle
    spread: NotRequired[np.ndarray]
    colors: NotRequired[list[str]]
    radius: NotRequired[float]


class Marker(TypedDict):
    x: float
    name: str


class Rug(TypedDict):
    x: np.ndarray | Fixed
    weight: NotRequired[np.ndarray]


class ChartOptions(Common, total=False):
    marker: Marker | None
    rug: Rug | None
    picked: int
    identity: str


class _Chart(ChartOptions):
    x: Axis
    y: Axis
    series: list[Series]


class ChartScene(_Chart):
    kind: Literal["chart"]


class CurveScene(_Chart):
    kind: Literal["curve"]
    handles: Sequence[tuple[float, float]]


class ColumnOptions(TypedDict, total=False):
    colors: Sequence[str] | None
    shades: np.ndarray
    texts: Sequence[str]
    middle: float
    unit: Literal["percent", "times"] | None


ColumnStyle = Literal["text", "number", "bar", "heat", "vector"]


class TableColumn(ColumnOptions):
    heading: str
    style: ColumnStyle
    values: list[str] | np.ndarray | list[np.ndarray]
    full: NotRequired[float | None]


class TableOptions(TypedDict, total=False):
    keys: list[str] | None
    strong: list[int]
    note: str | None


class TableScene(Common):
    kind: Literal["table"]
    columns: list[TableColumn]
    signs: list[str]
    keys: NotRequired[list[str] | None]
    strong: NotRequired[list[int]]
    cells: NotRequired[bool]


class MatrixScene(Common):
    kind: Literal["matrix"]
    identity: str
    rows: list[str] | Fixed
    fill: Fill | FixedFill
    columns: NotRequired[list[str]]
    axes: NotRequired[list[str]]
    written: NotRequired[bool]
    selection: NotRequired[Sequence[int]]


class TreeNode(TypedDict):
    name: str
    color: str
    hop: int
    parent: int
    size: float
    omitted: int | None


class TreeScene(Common):
    kind: Literal["tree"]
    places: list[TreeNode]
    headings: list[str]
    picked: int
    fill: NotRequired[Fill]


class Gaussian(TypedDict):
    name: str
    mean: np.ndarray
    width: np.ndarray
    color: str


class GaussiansScene(Common):
    kind: Literal["gaussians"]
    points: np.ndarray
    own: np.ndarray
    kernels: list[Gaussian]


class TimelineScene(Common):
    kind: Literal["timeline"]
    identity: str
    epochs: Sequence[int]
    place: int
    live: bool
    best: int | None
    playing: bool
    brisk: bool
    waiting: bool
    answered: int


class EditorScene(Common):
    """See ``assets/canvas/editor/model.js``."""

    kind: Literal["editor"]
    draft: str
    revision: int
    received: dict[str, int]
    framing: int
    nodes: Fixed
    edges: Fixed
    directed: bool
    target: str
    classes: Sequence[str] | None
    features: Sequence[str]
    colors: list[str]
    ramp: list[str]
    unknown: str
    undoable: int
    redoable: int


class PlotScene(Common):
    """The download buttons of the plotly figure before it."""

    kind: Literal["plot"]


class SlidePanel(TypedDict):
    title: str
    scene: Scene
    readings: list[list[str]]
    share: float
    camera: Mapping[str, float] | None


class SlideProgress(TypedDict):
    fraction: float
    doing: str


class PanelsScene(Common):
    """See ``assets/canvas/slides/panels.js``."""

    kind: Literal["panels"]
    slide: str
    theme: str
    panels: list[SlidePanel]
    pending: NotRequired[SlideProgress | None]
    fault: NotRequired[str | None]


class SlideControl(TypedDict):
    name: str
    label: str
    kind: str
    labels: list[str]
    chosen: int
    pace: float


class SlideSummary(TypedDict):
    id: str
    title: str
    about: str


class PresenterScene(Common):
    """See ``assets/canvas/slides/presenter.js``."""

    kind: Literal["presenter"]
    deck: str
    slides: list[SlideSummary]
    place: int
    controls: list[SlideControl]
    theme: str
    lab: bool
    notice: str
    waiting: bool
    answered: int


NodeScene = GraphScene | SignalScene | KernelScene | MultiplesScene
Scene = (
    NodeScene
    | ChartScene
    | CurveScene
    | TableScene
    | MatrixScene
    | TreeScene
    | GaussiansScene
    | TimelineScene
    | EditorScene
    | PlotScene
    | PanelsScene
    | PresenterScene
)
