"""The parts that the lab's sections are laid out with: controls beside four figures, and drawings of the graph."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from gnnviz.figures import scenes, signals
from gnnviz.figures.edges import PLAIN
from gnnviz.figures.types import NodeFields
from gnnviz.views import subgraphs
from gnnviz.views.board import Box, Canvas, Columns, Element, tall
from gnnviz.views.layout import lay_out
from gnnviz.views.selection import node_canvas
from gnnviz.views.spectrum.subject import Subject
from gnnviz.views.view import Context

HALF = tall(196, 0.5)


def quarters(name: str, controls: Sequence[Element], *cells: Sequence[Element]) -> Box:
    """A column of controls, and four cells of height ``HALF``, row by row."""
    rows = [Columns([1, 1], cells[:2]), Columns([1, 1], cells[2:])]
    return Box([Columns([2.3, 9], [controls, rows], "medium")], f"board-{name}")


class Painter:
    """Draws the subject any number of times on one board. While it is laid out, the first drawing shows that."""

    def __init__(self, context: Context, subject: Subject, selection: Sequence[str], height: str = HALF) -> None:
        self._graph, self._selection, self._height = subject.graph, selection, height
        self._layout, self._first = lay_out(context, subject.dataset), True

    def draw(self, fields: NodeFields, name: str) -> list[Element]:
        graph, placed, first = self._graph, self._layout, self._first
        self._first, progress = False, placed.progress if first else ()
        if placed.ready and placed.positions is not None:
            scene = signals.signal_scene(graph, placed.positions, fields)
            return [node_canvas(name, scene, graph.ids, self._selection, self._height)]
        if placed.ready:
            overview, rows = subgraphs.overview(graph, placed.groups, self._selection, fields, PLAIN)
            return [*progress, node_canvas(name, overview, graph.ids[rows], self._selection, self._height)]
        if not first or placed.positions is None:
            return [*progress]
        scene = signals.signal_scene(graph, placed.positions, {"fill": scenes.plain_fill(graph.num_nodes)}, moving=True)
        return [Canvas("unfolding", scene, f"calc({self._height} - 50px)"), *progress]

    def signal(
        self, title: str, values: np.ndarray, name: str, scale: signals.Scale | None = None, *, reach: bool = False
    ) -> list[Element]:
        return self.draw(signals.signal_fields(title, values, scale, reach=reach), name)
