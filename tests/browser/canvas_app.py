"""One small figure of every kind, on a page of their own. Run it with ``--port``."""

import json
import sys

import numpy as np
import streamlit as st
from streamlit.web import cli

import gnnviz
from gnnviz.figures import attention, charts, mistakes, plots, scenes, signals, tables
from gnnviz.ui import canvas, server

NAME = """<b>"R&D"</b> 's"""
UNSPACED = "图神经网络从邻居学习" * 20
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


def rarer_figures():
    """The other kinds, for ``?all``."""
    graph, usual = gnnviz.load("karate").graph, figures()
    plain, chart, colors = usual["graph"], usual["chart"], usual["graph"]["fill"]["colors"]
    places = [{"name": "root", "hop": 0, "parent": -1}, {"name": "<i>&", "hop": 1, "parent": 0}]
    nodes = [{"key": f"k{x}", "name": "<i>&" * (1 + x), "x": x, "y": x, "label": NAME, "values": []} for x in (0, 1)]
    ones = np.ones((1, 2))
    bunches = np.c_[np.arange(34) % 17, np.arange(34) // 17 * 25]
    return {
        "bunched": scenes.graph_scene(graph, bunches, plain["fill"], note=UNSPACED),
        "signal": plain
        | {"kind": "signal", "fill": scenes.value_fill(NAME, np.arange(34.0)), "reached": np.arange(34) % 2},
        "kernel": plain | {"kind": "kernel", "covered": [0, 1], "written": ["½", "½"], "framed": True},
        "multiples": plain | {"kind": "multiples", "panels": [{"title": "Head 1", "edges": plain["edges"]}]},
        "confusion": mistakes.confusion_matrix(np.array([[7, 1], [0, 12]]), [NAME, "Officer"]),
        "matrix": signals.node_matrix(graph, NAME, graph.adjacency()),
        "curve": chart | {"kind": "curve", "identity": "curve", "handles": [[0, 1], [8, 0]]},
        "gaussians": attention.gaussians_scene(0.5 * ones, 0 * ones, ones, 0, np.array([True])),
        "tree": {"kind": "tree", "headings": ["layer 1", "input"], "picked": 0, "fill": plain["fill"]}
        | {"places": [place | {"size": 1, "color": colors[0]} for place in places]},
        "editor": {"kind": "editor", "draft": "d", "revision": 0, "received": {}, "framing": 0, "features": []}
        | {"nodes": nodes, "edges": [{"source": "k0", "target": "k1", "weight": 2.5}], "directed": True}
        | {"target": "club", "classes": [NAME], "colors": colors, "ramp": colors, "unknown": colors[-1]},
    }


def page():
    st.set_page_config(layout="wide")
    canvas.open_with({"turned": CAMERA})
    cells, events = st.columns(3), st.session_state.setdefault("events", [])
    for index, (name, scene) in enumerate((figures() | (rarer_figures() if "all" in st.query_params else {})).items()):
        with cells[index % 3]:
            canvas.show(scene, name, "280px", events.append)
    if "all" in st.query_params:
        with cells[0]:
            canvas.plot(
                plots.predicted_against_true(np.arange(2), np.arange(2), np.array(["a", "b"]), NAME), "predicted"
            )
    if st.toggle("Ask"):
        st.code(json.dumps([canvas.cameras(1), events]), wrap_lines=True)


app = st.App(page, routes=server.routes())

if "--port" in sys.argv:
    port, sys.argv = sys.argv[-1], sys.argv[:1]
    cli.main(["run", __file__, "--server.port", port])
