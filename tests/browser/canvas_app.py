"""One small figure of every kind, on a page of their own. Run it with ``--port``."""

import json
import sys

import numpy as np
import streamlit as st
from streamlit.web import cli

import gnnviz
from gnnviz.figures import charts, scenes, tables
from gnnviz.ui import canvas, server

NAME = """<b>"R&D"</b> 's"""
CAMERA = {"zoom": 2, "x": 0.1, "y": -0.05, "yaw": 1, "pitch": 0.2}


def figures():
    graph, rng = gnnviz.load("karate").graph, np.random.default_rng(0)
    places, fill = rng.normal(size=(34, 2)), scenes.class_fill("club", [NAME, "Officer"], graph.target.values)
    plain = scenes.graph_scene(graph, places, fill, note="A note")
    lines = [
        charts.series(NAME, range(9), rng.random(9)),
        charts.series("b", range(9), rng.random(9), "#e69f00", "bars"),
    ]
    columns = [tables.words("who", [NAME, "b"], fill["colors"]), tables.bars("share", [0.7, 0.3], 1, unit="percent")]
    return {
        "graph": plain,
        "turned": scenes.points_scene("turned", graph.ids, places, fill, depth=rng.normal(size=34)),
        "chart": charts.chart(charts.axis("epoch"), charts.axis("loss"), lines, title="Curves"),
        "table": tables.table("Shares", [*columns, tables.vectors("state", rng.normal(size=(2, 3)))], note="A note"),
    }


def page():
    st.set_page_config(layout="wide")
    canvas.begin_page()
    canvas.open_with({"turned": CAMERA})
    cells, events = st.columns(3), st.session_state.setdefault("events", [])
    for index, (name, scene) in enumerate(figures().items()):
        with cells[index % 3]:
            canvas.show(scene, name, "280px", events.append)
    if st.toggle("Ask"):
        st.code(json.dumps([canvas.cameras(1), [drawn.name for drawn in canvas.drawn()], events]), wrap_lines=True)


app = st.App(page, routes=server.ROUTES)

if "--port" in sys.argv:
    port, sys.argv = sys.argv[-1], sys.argv[:1]
    cli.main(["run", __file__, "--server.port", port])
