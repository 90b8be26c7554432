"""The canvas component: one scene, drawn in the browser and updated in place.

A canvas honours the inherited CSS property ``--gv-scale``: at 1.5 its text, lines, nodes and paddings are 1.5 times as
large. To keep a view, take its cameras from ``cameras``. To show it again, pass one to ``show``, or call
``open_with`` before the panel that draws it.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypedDict

import numpy as np
import streamlit as st

from gnnviz.figures.encoding import encode
from gnnviz.figures.types import Fixed, Scene
from gnnviz.ui import server, state

# Plain JSON that holds for a canvas of any size: ``zoom``, ``x``, ``y``, ``yaw`` and ``pitch`` for a graph (see
# camera.js), or ``low`` and ``high`` for a chart that is zoomed into. An empty one shows the whole scene.
Camera = dict[str, float]


class Stamp(TypedDict):
    """Which state of a board a scene is of: see ``views.previews``."""

    view: str
    subject: str
    state: dict[str, float]


# A component's text is sent with every update, so it only loads the real modules, which the browser then keeps.
# ``assets/start.js`` notes the app's root. Updates share one promise, which keeps their order: Chromium settles
# several pending imports of a module in any order, and an old scene could end up on top.
_LOAD = """
const load = (name) => ((window.gnnvizModules ??= {})[name] ??=
  import(new URL(`gnnviz/canvas/${name}`, window.__streamlit?.BACKEND_BASE_URL ?? location.href)));
"""
_LOADER = """
export default function (component) {
  const loading = load("component.js");
  loading.then((module) => module.render(component));
  return () => loading.then((module) => module.unmount(component.parentElement));
}
"""
_HTML = '<link rel="stylesheet">\n<div class="gv"></div>'
_ASKER = """
export default function ({ parentElement, data, setStateValue }) {
  if (parentElement.answered === data.request) return;
  parentElement.answered = data.request;
  load("component.js").then((module) => setStateValue("answer", { ...data, cameras: module.cameras() }));
}
"""


@cache
def component(name: str, js: str, html: str | None = None) -> Any:
    """A Streamlit component whose script can ``load`` a module of ``assets/canvas`` by its name."""
    return st.components.v2.component(f"gnnviz_{name}", html=html, js=_LOAD + js)


def open_with(cameras: Mapping[str, Camera]) -> None:
    """The canvases of these names, wherever the rest of this page shows them, open with these cameras."""
    state.remember("canvas-cameras", dict(cameras))


def cameras(request: str | int) -> dict[str, Camera] | None:
    """Ask the browser for the camera of each canvas on screen, by name. One that has no camera gives an empty one.

    This is ``None`` until the answer comes, which reruns the fragment or dialog that asked. The browser answers once,
    and again only when ``request`` changes or a run has gone by without this call. Call it at most once in a run.
    """
    asked = {"request": str(request)}
    with st.container(key="around-cameras"):
        found = component("cameras", _ASKER)(data=asked, key="cameras", on_answer_change=lambda: None)
    answer = found.get("answer") or {}
    return dict(answer["cameras"]) if answer.get("request") == asked["request"] else None


def show(
    scene: Scene,
    name: str,
    height: str,
    on_event: Callable[[dict[str, Any]], None] | None = None,
    camera: Camera | None = None,
    *,
    stamp: Stamp | None = None,
    ids: np.ndarray | None = None,
) -> None:
    """``name`` is unique on the page. The keyed container keeps the canvas mounted when elements appear above it.

    It opens with ``camera``, which the user is then free to move: only a different camera or scene moves it again.
    Canvases that have the ``ids`` of their points show each other's selection at once.
    """
    if camera is None:
        camera = state.remembered("canvas-cameras", dict[str, Camera]()).get(name)
    with st.container(key=f"around-{name}"):
        _mount(
            scene,
            name,
            on_event,
            height=height,
            camera=encode(camera),
            **encode({"stamp": stamp, "ids": None if ids is None else Fixed(ids)}, server.publish),
        )


def _mount(scene: Scene, name: str, on_event: Callable[[dict[str, Any]], None] | None, **more: Any) -> None:
    key = f"canvas-{name}"
    component("canvas", _LOADER, _HTML)(
        data={"scene": encode(scene, server.publish), "name": name, "subject": _subject(), **more},
        key=key,
        on_event_change=lambda: on_event and on_event(state.component_event(key)),
    )


def _subject() -> str:
    """The graph's name, with which the name of a download begins."""
    current = state.session()
    if not current.graph.startswith(state.STORED):
        return current.graph
    return current.run.dataset.name if current.run and current.run.exists else ""


def plot(figure: Any, name: str) -> None:
    """A plotly figure that stands still. Heat maps and WebGL traces would be pixels in its SVG file."""
    with st.container(key=f"around-plot-{name}"):
        st.plotly_chart(figure, key=f"plot-{name}", config={"displayModeBar": False})
        _mount({"kind": "plot"}, f"plot-{name}", None, height="1px")
