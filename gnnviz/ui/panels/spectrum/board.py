"""The parts that the lab's sections are laid out with: controls beside four figures, and drawings."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import streamlit as st

from gnnviz.figures import scenes, signals
from gnnviz.figures.types import Scene
from gnnviz.ui import canvas, work
from gnnviz.ui.panels import exploring
from gnnviz.ui.panels.spectrum.subject import Subject

HALF = canvas.tall(196, 0.5)


def quarters(name: str) -> tuple[Any, list[Any]]:
    """A column for controls, and four cells of height ``HALF``, row by row."""
    with st.container(key=f"board-{name}"):
        controls, figures = st.columns([2.3, 9], gap="medium")
    return controls, [*figures.columns(2), *figures.columns(2)]


def figure(scene: Scene, name: str, height: str = HALF) -> None:
    canvas.show(scene, name, height)


@dataclass
class Painter:
    """Draws a graph any number of times in one pass of a page. While it is laid out, the first drawing shows that."""

    subject: Subject
    height: str = HALF

    @cached_property
    def _positions(self) -> np.ndarray | None:
        graph = self.subject.graph

        def unfolding(positions: np.ndarray) -> None:
            scene = signals.signal_scene(graph, positions, {"fill": scenes.plain_fill(graph.num_nodes)}, moving=True)
            canvas.show(scene, "unfolding", f"calc({self.height} - 50px)")

        return work.positions(self.subject.dataset, unfolding)

    def draw(self, fields: Scene, name: str) -> None:
        graph = self.subject.graph
        if exploring.needed(self.subject.dataset):
            scene, rows = exploring.scene(graph, exploring.groups(self.subject.dataset, name), fields)
            canvas.show_nodes(scene, graph.ids[rows], name, self.height)
        elif self._positions is not None:
            canvas.show_nodes(signals.signal_scene(graph, self._positions, fields), graph.ids, name, self.height)

    def signal(
        self, title: str, values: np.ndarray, name: str, scale: signals.Scale | None = None, *, reach: bool = False
    ) -> None:
        self.draw(signals.signal_fields(title, values, scale, reach=reach), name)
