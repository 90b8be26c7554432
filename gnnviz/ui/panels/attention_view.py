"""A run's weights on its edges: on the graph, in summary, and for the selected node."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import streamlit as st

from gnnviz.analysis import attention, folds
from gnnviz.analysis.attention import MEAN, ROLLOUT, Weights
from gnnviz.figures import attention as figures
from gnnviz.figures import run_scenes
from gnnviz.figures.attention import Sieve
from gnnviz.figures.encoding import Scene
from gnnviz.jobs.work import inspection
from gnnviz.runs import Run, Snapshot
from gnnviz.ui import canvas, state, text
from gnnviz.ui.panels import asking, exploring, exporting, graph_view, run_controls, selecting, timeline
from gnnviz.ui.panels.timeline import RESERVED

_OVERVIEW = -2  # among the heads
_COURSES = 6
_WORKED_OUT = 200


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
        choice = controls(first, relative=exploring.needed(run.dataset)) if (first := run.snapshot(0)) else Choice()
        st.space("stretch")
        selecting.finder(run.dataset.graph)
        if first:
            exporting.download(run, "attention")
    stage = selecting.Stage(run.dataset)

    def draw(snapshot: Snapshot) -> bool:
        if choice.overview and state.remembered("head", None) != _OVERVIEW:
            st.rerun()  # a head was picked in the overview, and the toolbar has to follow
        snapshot, pending = _with_selection(run, snapshot)
        if (weights := attention.weights_of(snapshot, choice.layer)) is None:
            text.info("This layer has no edge weights at this epoch.")
            return False
        left, right = st.columns([7, 5], gap="small")
        with left:
            on_graph(stage, weights, choice, canvas.tall(RESERVED), _whose(run, snapshot, weights))
        with right:
            if pending:
                pending.progress("Working out the selection's weights")
            else:
                beside(run, snapshot, weights, choice, f"calc({canvas.tall(RESERVED, 0.5)} - 4.5px)")
        return bool(pending and pending.waiting)

    if stage.ready:
        timeline.follow(run, draw)


def _whose(run: Run, snapshot: Snapshot, weights: Weights) -> str:
    if not folds.has_folds(run) or weights.kind == "coefficients":
        return ""
    if folds.first_only(run, snapshot):
        return "This run kept only fold 1's, though other folds predict most graphs."
    return "From each graph's test fold."


def _with_selection(run: Run, snapshot: Snapshot) -> tuple[Snapshot, asking.Answer | None]:
    """A run that keeps a sample of its nodes has the selected ones worked out by a job, which may still be pending."""
    rows = np.sort(exploring.selected(run.dataset.graph)[:_WORKED_OUT])
    if snapshot.rows is None or run.recipe.own or np.isin(rows, snapshot.rows).all():
        return snapshot, None
    epoch = (run.snapshot(snapshot.epoch) or snapshot).epoch  # only a kept epoch can be rebuilt
    answer = asking.ask(inspection.readings(run.id, inspection.epoch_key(run, epoch), rows.tolist()))
    return (_WorkedOut.from_arrays(answer.result), None) if answer.result else (snapshot, answer)


class _WorkedOut(Snapshot):
    @property
    def note(self) -> str:
        return f"Worked out for {len(self.held(0)[0]):,} of {self.num_nodes:,} nodes."


def controls(snapshot: Snapshot, *, relative: bool = False) -> Choice:
    """``relative`` is the scale until the visitor chooses one."""
    layers = {index: f"Layer {index + 1}" for index in snapshot.weighted_layers or [0]}
    unbroken = len(layers) == len(snapshot.layers) > 1 and snapshot.rows is None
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
            "Relative" if relative else "Raw",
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


def _senders(stage: selecting.Stage, weights: Weights) -> tuple[Scene, np.ndarray, Weights]:
    """Of a graph too large to draw: the selected nodes or else some others, their senders, and what they receive."""
    graph, received = stage.dataset.graph, np.bincount(weights.edges[1], minlength=weights.count)
    nodes, whose = exploring.selected(graph), "the selection"
    if not len(nodes):
        nodes, whose = np.random.default_rng(0).permutation(np.flatnonzero(received)), "a few random nodes"
    nodes = nodes[: max(1, np.searchsorted(np.cumsum(received[nodes] + 1), exploring.NEAREST_NODES))]
    own = weights.into(nodes)
    rows = np.union1d(nodes, own.edges[0, : exploring.NEAREST_NODES])
    some = (
        f"{exploring.NEAREST_NODES} of the {len(own.values):,}" if len(own.values) > exploring.NEAREST_NODES else "The"
    )
    fields = {"fill": graph_view.target_fill(stage.dataset)}
    return *exploring.part(graph, tuple(rows.tolist()), fields, f"{some} messages into {whose}"), own


def on_graph(stage: selecting.Stage, weights: Weights, choice: Choice, height: str, whose: str = "") -> None:
    graph, sieve = stage.dataset.graph, choice.sieve
    if stage.explored:
        scene, rows, weights = _senders(stage, weights)
    else:
        scene, rows = stage.scene(graph_view.target_fill(stage.dataset))
    selected, shown = np.flatnonzero(np.isin(rows, exploring.selected(graph))), figures.within(weights, rows)
    if choice.overview:
        scene = figures.overview(scene, shown, sieve) | {"selection": selected.tolist()}
        canvas.show(scene, "heads", height, lambda event: state.remember("head", event["picked"]))
    else:
        drawn = figures.on_graph(scene, shown.head(choice.head), sieve, selected)
        drawn["note"] = drawn["note"] or (scene["note"] if stage.dataset.many or stage.explored else None)
        canvas.show_nodes(drawn, graph.ids[rows], "attention", height)
    if choice.layer == ROLLOUT:
        meaning = (
            f"A thicker arrow brings a node more of an input: each layer's {figures.NAMES[weights.kind]}, multiplied."
        )
    else:
        meaning = run_scenes.WEIGHT_MEANINGS[weights.kind]
    text.caption(
        meaning,
        whose,
        sieve.relative and "Thickest is 4× uniform.",
        (sieve.least or sieve.top) and "Filtered.",
        choice.overview and "Click one to open it.",
        weights.note,
    )


def beside(run: Run, snapshot: Snapshot, weights: Weights, choice: Choice, height: str) -> None:
    """Two small panels: about the selected node, or else about the selected group or the whole graph."""
    selected = exploring.selected(run.dataset.graph)
    own = weights.into(selected) if len(selected) else weights
    spread, fold = attention.entropy(own), folds.weighing_fold(run, snapshot, selected)
    kernels = choice.layer != ROLLOUT and attention.gaussians(snapshot, choice.layer, fold)
    of_fold = f"These are fold {fold + 1}'s." * folds.has_folds(run)
    if len(selected) == 1 and len(own.values):
        ranking(run, snapshot, own, choice, height)
        if isinstance(snapshot, _WorkedOut):
            text.caption("This node's course over the epochs was not kept. Move the slider to work out another epoch.")
        else:
            course(run, snapshot, own, choice, height)
            text.caption("Each line is one neighbour's weight. Click a row to go to that node.")
    elif len(selected) and snapshot.rows is not None and not np.isin(selected, snapshot.rows).any():
        text.info(f"{snapshot.note} The selection is not among them.")
    else:
        whose = f" ({len(selected):,} selected)" if len(selected) else ""
        target = run.dataset.graph.target
        panels = [] if spread is None else [(figures.entropy_table(own, spread, whose), "entropy")]
        if panels and target and target.classes and target.known.any():
            panels.append((figures.class_table(own.head(choice.head), target, choice.sieve.relative), "classes"))
        if kernels:
            gaussians(kernels, weights, selected, choice, height, of_fold)
            kernels = None
        for scene, name in panels:
            canvas.show(scene, name, height)
        st.markdown(f"**{figures.verdict(own, spread)}**")
    if kernels:
        gaussians(kernels, weights, selected, choice, height, of_fold)


def gaussians(
    kernels: tuple[np.ndarray, np.ndarray, np.ndarray],
    weights: Weights,
    selected: np.ndarray,
    choice: Choice,
    height: str,
    whose: str,
) -> None:
    canvas.show(
        figures.gaussians_scene(*kernels, choice.head, np.isin(weights.edges[1], selected)), "gaussians", height
    )
    text.caption("An edge near a Gaussian's centre weighs most. Rings are at ¼, ½ and 1σ.", whose)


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
    epochs, raw, relative = attention.weights_by_epoch(run, choice.layer, choice.head, int(own.edges[1, 0]), sources)
    values, title = (relative, "× uniform") if choice.sieve.relative else (raw, figures.NAMES[own.kind])
    names = run.dataset.graph.shown_names[sources[:_COURSES]].tolist()
    canvas.show(figures.course_chart(names, epochs, values, title, snapshot.epoch), "course", height)
