"""The canvas component: one scene, drawn in the browser and updated in place."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import streamlit as st
from streamlit.runtime import Runtime

from gnnviz.figures.encoding import Scene, encode
from gnnviz.ui import server, state

# This text is sent with every update, so it only loads the real modules, which the browser then keeps.
_LOADER = """
export default function (component) {
  const loading = import(new URL("gnnviz/canvas/component.js", location.href));
  loading.then((module) => module.render(component));
  return () => loading.then((module) => module.unmount(component.parentElement));
}
"""
_HTML = '<link rel="stylesheet" href="gnnviz/canvas/canvas.css">\n<div class="gv"></div>'


@cache
def _component(runtime: Any) -> Any:
    """Registered once with each runtime."""
    return st.components.v2.component("gnnviz_canvas", html=_HTML, js=_LOADER)


def tall(reserved: int, share: float = 1) -> str:
    """A height that fills a ``share`` of the window, less the pixels ``reserved`` for the rest of the page."""
    return f"max({round(340 * share)}px, calc((100vh - {reserved}px) * {share}))"


def show(scene: Scene, name: str, height: str, on_event: Callable[[dict[str, Any]], None] | None = None) -> None:
    """``name`` is unique on the page. The keyed container keeps the canvas mounted when elements appear above it."""
    key = f"canvas-{name}"
    with st.container(key=f"around-{name}"):
        _component(Runtime.instance())(
            data={"scene": encode(scene, server.publish), "name": name, "height": height},
            key=key,
            on_event_change=lambda: on_event and on_event(state.component_event(key)),
        )


def show_nodes(scene: Scene, ids: np.ndarray, name: str, height: str, otherwise: str | None = None) -> None:
    """A scene whose points are the nodes with these ids. It shows and changes the selection that all pages share.

    While nothing is selected, the node ``otherwise`` is shown as if it were.
    """
    chosen = set(state.session().selection or ([] if otherwise is None else [otherwise]))
    rows = [row for row, node in enumerate(ids) if node in chosen] if chosen else []

    def select(event: dict[str, Any]) -> None:
        if event.get("identity") == scene["identity"]:
            state.session().selection = tuple(ids[row] for row in event["selection"] if 0 <= row < len(ids))

    show(scene | {"selection": rows}, name, height, select)


def show_table(scene: Scene, name: str, height: str) -> None:
    """A table whose ``keys`` are node ids. A click on a row selects that node."""
    show(scene, name, height, lambda event: setattr(state.session(), "selection", (str(event["key"]),)))


def plot(figure: Any, name: str) -> None:
    """A plotly figure that stands still."""
    st.plotly_chart(figure, key=f"plot-{name}", config={"displayModeBar": False})
