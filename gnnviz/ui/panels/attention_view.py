"""A run's weights on its edges: on the graph, in summary, and for the selected node."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import streamlit as st

from gnnviz.analysis import attention
from gnnviz.analysis.attention import MEAN, ROLLOUT, Weights
from gnnviz.figures import attention as figures
from gnnviz.figures import run_scenes
from gnnviz.figures.attention import Sieve
from gnnviz.runs import Run, Snapshot
from gnnviz.ui import canvas, state, text
from gnnviz.ui.panels import exporting, graph_view, run_controls, selecting, timeline
from gnnviz.ui.panels.timeline import RESERVED

_OVERVIEW = -2  # among the heads
_COURSES = 6


@dataclass(frozen=True)
class Choice:
    layer: int = 0
    head: int = MEAN
    overview: bool = False
    sieve: Sieve = field(default_factory=Sieve)


def has_weights(run: Run) -> bool:
    snapshot = run.snapshot()
    return bool(snapshot.weighted_layers) if snapshot else run.status.active


def attention_view(run: Run) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        run_controls.picker(width=210)
        choice = controls(first) if (first := run.snapshot(0)) else Choice()
        st.space("stretch")
        selecting.finder(run.dataset.graph)
        if first:
            exporting.download(run, "attention")
    stage = selecting.Stage(run.dataset)

    def draw(snapshot: Snapshot) -> None:
        if choice.overview and state.remembered("head", None) != _OVERVIEW:
            st.rerun()  # a head was picked in the overview, and the toolbar has to follow
        if (weights := attention.weights_of(snapshot, choice.layer)) is None:
            text.info("This layer has no edge weights at this epoch.")
            return
        left, right = st.columns([7, 5], gap="small")
        with left:
            on_graph(stage, weights, choice, canvas.tall(RESERVED))
        with right:
            beside(run, snapshot, weights, choice, f"calc({canvas.tall(RESERVED, 0.5)} - 4.5px)")

    if stage.ready:
        timeline.follow(run, draw)


def controls(snapshot: Snapshot) -> Choice:
    layers = {index: f"Layer {index + 1}" for index in snapshot.weighted_layers or [0]}
    unbroken = len(layers) == len(snapshot.layers) > 1
    layer = selecting.layer("weights-layer", layers | ({ROLLOUT: "Roll-out"} if unbroken else {}))
    head, weights = MEAN, attention.weights_of(snapshot, layer) if layer != ROLLOUT else None
    if weights and weights.heads > 1:
        part = figures.PARTS[weights.kind]
        heads = {MEAN: f"Mean of {part}s", _OVERVIEW: f"All {part}s"}
        heads |= {index: f"{part.capitalize()} {index + 1}" for index in range(weights.heads)}
        quiet: dict[str, Any] = {"label_visibility": "collapsed", "filter_mode": None, "width": 150}
        head = state.choice(st.selectbox, "Head", "head", list(heads), format_func=heads.get, **quiet)
    relative = (
        state.choice(
            st.segmented_control,
            "Scale",
            "weights-scale",
            ["Raw", "Relative"],
            required=True,
            label_visibility="collapsed",
        )
        == "Relative"
    )
    with st.popover("Filter", icon=":material/filter_alt:", key="weights-filter"), st.container(width=320):
        steps = [step / (10 if relative else 50) for step in range(51)]
        unit = "× uniform" if relative else "weight"
        least = state.choice(st.select_slider, f"Threshold ({unit})", f"weights-least-{relative}", steps)
        top = state.choice(
            st.select_slider,
            "Top k for each node",
            "weights-top",
            [*range(1, 11), 0],
            0,
            format_func=lambda k: str(k or "all"),
        )
    return Choice(layer, max(head, MEAN), head == _OVERVIEW, Sieve(relative, least, top))


def on_graph(stage: selecting.Stage, weights: Weights, choice: Choice, height: str) -> None:
    graph, sieve = stage.dataset.graph, choice.sieve
    scene, rows = stage.scene(graph_view.target_fill(stage.dataset))
    selected, shown = np.flatnonzero(np.isin(rows, selecting.rows(graph))), figures.within(weights, rows)
    if choice.overview:
        scene = figures.overview(scene, shown, sieve) | {"selection": selected.tolist()}
        canvas.show(scene, "heads", height, lambda event: state.remember("head", event["picked"]))
    else:
        drawn = figures.on_graph(scene, shown.head(choice.head), sieve, selected)
        drawn["note"] = drawn["note"] or (scene["note"] if stage.dataset.many else None)
        canvas.show_nodes(drawn, graph.ids[rows], "attention", height)
    if choice.layer == ROLLOUT:
        meaning = (
            f"A thicker arrow brings a node more of an input: each layer's {figures.NAMES[weights.kind]}, multiplied."
        )
    else:
        meaning = run_scenes.WEIGHT_MEANINGS[weights.kind]
    text.caption(
        meaning,
        sieve.relative and "Thickest is 4× uniform.",
        (sieve.least or sieve.top) and "Filtered.",
        choice.overview and "Click one to open it.",
        weights.note,
    )


def beside(run: Run, snapshot: Snapshot, weights: Weights, choice: Choice, height: str) -> None:
    """Two small panels: about the selected node, or else about the selected group or the whole graph."""
    selected = selecting.rows(run.dataset.graph)
    own = weights.into(selected) if len(selected) else weights
    spread, kernels = attention.entropy(own), choice.layer != ROLLOUT and attention.gaussians(snapshot, choice.layer)
    if len(selected) == 1 and len(own.values):
        ranking(run, snapshot, own, choice, height)
        course(run, snapshot, own, choice, height)
        text.caption("Each line is one neighbour's weight. Click a row to go to that node.")
    else:
        whose = f" ({len(selected):,} selected)" if len(selected) else ""
        target = run.dataset.graph.target
        panels = [] if spread is None else [(figures.entropy_table(own, spread, whose), "entropy")]
        if panels and target and target.classes and target.known.any():
            panels.append((figures.class_table(own.head(choice.head), target, choice.sieve.relative), "classes"))
        if kernels:
            gaussians(kernels, weights, selected, choice, height)
            kernels = None
        for scene, name in panels:
            canvas.show(scene, name, height)
        st.markdown(f"**{figures.verdict(own, spread)}**")
    if kernels:
        gaussians(kernels, weights, selected, choice, height)


def gaussians(
    kernels: tuple[np.ndarray, np.ndarray, np.ndarray],
    weights: Weights,
    selected: np.ndarray,
    choice: Choice,
    height: str,
) -> None:
    canvas.show(
        figures.gaussians_scene(*kernels, choice.head, np.isin(weights.edges[1], selected)), "gaussians", height
    )
    text.caption("An edge near a Gaussian's centre weighs most. Rings are at ¼, ½ and 1σ.")


def ranking(run: Run, snapshot: Snapshot, own: Weights, choice: Choice, height: str) -> None:
    """``own`` is what one node receives."""
    node = int(own.edges[1, 0])
    worked = int(own.values.max(axis=0).argmax()) if choice.head == MEAN else choice.head
    steps = {} if choice.layer == ROLLOUT else attention.arithmetic(snapshot, choice.layer, worked, node)
    fill = graph_view.target_fill(run.dataset)
    scene = figures.ranking_table(run.dataset.graph, fill, node, own, choice.head, choice.sieve, steps, worked)
    canvas.show_table(scene, "ranking", height)


def course(run: Run, snapshot: Snapshot, own: Weights, choice: Choice, height: str) -> None:
    sources = own.edges[0, figures.ranked(own, choice.head, choice.sieve)]
    epochs, raw, relative = attention.course(run, choice.layer, choice.head, int(own.edges[1, 0]), sources)
    values, title = (relative, "× uniform") if choice.sieve.relative else (raw, figures.NAMES[own.kind])
    names = run.dataset.graph.shown_names[sources[:_COURSES]].tolist()
    canvas.show(figures.course_chart(names, epochs, values, title, snapshot.epoch), "course", height)
