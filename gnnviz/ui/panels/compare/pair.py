"""Two runs side by side: their embeddings, the settings that differ, and the nodes on which they disagree."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gnnviz.analysis import disagreement, embeddings, projection
from gnnviz.analysis.disagreement import Disagreement
from gnnviz.caching import cached
from gnnviz.figures import run_pairs, run_scenes, scenes
from gnnviz.runs import Run, Snapshot, Summary
from gnnviz.runs.scores import format_score
from gnnviz.ui import access, actions, canvas, state, text
from gnnviz.ui.panels import asking, graph_picker, graph_view, projecting, recipe_form, run_controls, selecting
from gnnviz.ui.panels.compare import SECTIONS, common

_PAIR = "compare-pair"
_LISTED_RUNS = 200
_RESERVED = 215


def choose(a: str, b: str) -> None:
    state.remember(_PAIR, (a, b))


def offer(reason: str) -> None:
    """In place of an empty page: the graph, and the one button that makes two runs worth comparing."""
    bar = st.container(horizontal=True, vertical_alignment="center")
    with bar:
        graph_picker.picker()
    if not (dataset := graph_picker.current()):
        return
    model = "gcn" if state.session().model == "mlp" else state.session().model
    recipes = [recipe_form.draft(dataset, model=name) for name in ("mlp", model)]

    def train() -> None:
        started = []
        for recipe in recipes:
            run_controls.start(dataset, recipe)
            if run := state.session().run:
                started.append(run.id)
        choose(*reversed(started))
        SECTIONS.go("pair")

    with bar:
        label = f"Train {recipes[1].model.label} and the MLP"
        actions.button(label, train, "train-pair", type="primary", icon=":material/play_arrow:")
        text.caption(reason)
    graph_view.draw(dataset, graph_view.target_fill(dataset), "graph", canvas.tall(_RESERVED))


def show(summaries: Sequence[Summary], toolbar: DeltaGenerator) -> None:
    usable = {one.id: one for one in summaries if not one.damaged and (one.status.active or one.status.epochs)}
    if len(usable) < 2:
        offer("It takes two runs to compare.")
        return
    a, b = _chosen(usable)
    with toolbar:
        _pickers(usable, a, b)
        name = state.choice(
            st.segmented_control,
            "Projection",
            "pair-projection",
            ["PCA", "t-SNE"],
            required=True,
            label_visibility="collapsed",
        )
    alike = disagreement.comparable(a.run, b.run)
    stage = selecting.Stage(a.run.dataset) if alike else None
    if stage and not stage.ready:
        return
    method = projecting.Method(name)

    def draw() -> None:
        waiting = _draw(a.run, b.run, stage, method)
        if waiting != state.remembered("pair-waiting", False):
            state.remember("pair-waiting", waiting)
            st.rerun()

    def states() -> object:
        return [run.exists and run.status.active for run in (a.run, b.run)]

    common.follow(states, draw, moving=a.status.active or b.status.active or state.remembered("pair-waiting", False))


def _ordered(usable: dict[str, Summary]) -> list[Summary]:
    """The visitor's own before others', and those of studies last."""
    own = set(filter(access.owns, {one.maker for one in usable.values()}))
    return sorted(usable.values(), key=lambda one: (bool(one.group), one.maker not in own))


def _chosen(usable: dict[str, Summary]) -> tuple[Summary, Summary]:
    """As asked, here or in the address. Otherwise the visitor's run, against the newest other on its graph."""
    asked = state.remembered(_PAIR, (st.query_params.get("a", ""), st.query_params.get("b", "")))
    current, ordered = state.session().run, _ordered(usable)
    a = usable.get(asked[0]) or usable.get(current.id if current else "") or ordered[0]
    others = (one for one in ordered if one is not a)
    b = usable.get(asked[1]) or min(others, key=lambda one: (one.dataset != a.dataset, one.task != a.task))
    choose(a.id, b.id)
    if (st.query_params.get("a"), st.query_params.get("b")) != (a.id, b.id):
        st.query_params.update(a=a.id, b=b.id)
    return a, b


def _pickers(usable: dict[str, Summary], a: Summary, b: Summary) -> None:
    listed = _ordered(usable)[:_LISTED_RUNS]
    listed = list({one.id: one for one in (*listed, a, b)}.values())
    owners = access.owners(one.maker for one in listed)
    labels = {
        one.id: " · ".join(filter(None, [owners[one.maker], name]))
        for one, name in zip(listed, common.names(listed), strict=True)
    }
    for side, shown, changed in (("A", a, lambda new: choose(new, b.id)), ("B", b, lambda new: choose(a.id, new))):
        # The browser knows an option by its label, so the box is another when the chosen one's label is.
        state.controlled(
            st.selectbox,
            f"Run {side}",
            f"pair-{side}-{labels[shown.id]}",
            shown.id,
            changed,
            options=list(labels),
            format_func=lambda run_id, side=side: f"{side}: {labels[run_id]}",
            label_visibility="collapsed",
            width=265,
        )


@cached(4)
def _between(a: Run, b: Run, moments: tuple[object, ...]) -> Disagreement | None:
    first, second = a.snapshot(), b.snapshot()
    return disagreement.between(a, b, (first, second)) if first and second else None


def _draw(a: Run, b: Run, stage: selecting.Stage | None, method: projecting.Method) -> bool:
    """Returns whether it waits for a job."""
    snapshots = a.snapshot(), b.snapshot()
    moments = tuple(
        (snapshot and snapshot.epoch, run.status.active) for run, snapshot in zip((a, b), snapshots, strict=True)
    )
    found = _between(a, b, moments) if stage else None
    top, bottom = canvas.tall(_RESERVED - 30, 0.56), canvas.tall(_RESERVED - 30, 0.42)
    like, pending = None, None
    pictures = st.columns(3 if stage else 2, gap="small")
    for side, run, snapshot, column in zip("AB", (a, b), snapshots, pictures, strict=False):
        with column:
            if snapshot:
                points, waits = _embedding(side, run, snapshot, method, found, like if stage else None, top)
                like, pending = points, pending or waits
            else:
                text.info(f"{side} is starting." if run.status.active else f"{side} kept no snapshot.")
    if stage and found:
        with pictures[2]:
            fill, membership = run_pairs.disagreement_fill(found, a), a.dataset.membership
            scene, rows = stage.scene(fill if membership is None else scenes.fill_rows(fill, membership), opened=True)
            canvas.show_nodes(scene, a.dataset.graph.ids[rows], "disputed", top)
    left, middle, right = st.columns(3, gap="small")
    with left:
        canvas.show(run_pairs.differences_table(a, b), "differences", bottom)
    with middle:
        curve: run_pairs.Curve = (
            "training loss" if "embed" in (a.recipe.task.name, b.recipe.task.name) else "validation score"
        )
        canvas.show(run_pairs.overlay({"A": a, "B": b}, curve), "pair-curves", bottom)
    with right:
        if found:
            canvas.show_table(run_pairs.disagreement_table(found, a, b), "disagreements", bottom)
        elif not stage:
            text.info("These runs are of different nodes, so there are none for them to disagree on.")
    with st.container(horizontal=True, vertical_alignment="center", key="pair-foot"):
        if pending:
            pending.progress("t-SNE")
        else:
            ringed = " Rings mark those on which they disagree." * bool(found and found.kind == "classes")
            text.caption(
                f"Each run's embedding by {method.name}, coloured by the true labels.{ringed} Select in any picture."
            )
        if found:
            common.download("disagreements", lambda: disagreement.columns(found, a, b), "All on which they disagree")
    return bool(pending and pending.waiting)


def _embedding(
    side: str,
    run: Run,
    snapshot: Snapshot,
    method: projecting.Method,
    found: Disagreement | None,
    like: np.ndarray | None,
    height: str,
) -> tuple[np.ndarray, asking.Answer | None]:
    """Its points are turned to lie as close as they can to ``like``, so that the eye compares shapes, not angles."""
    dataset, trimmed = run.dataset, snapshot.rows is not None
    rows, vectors = disagreement.points(run, snapshot)
    if trimmed or run.status.active or method.name == "PCA":
        frame = projecting.Frame(projection.pca(vectors), "PCA.")
    else:
        frame = projecting.frame(run, snapshot.epoch, embeddings.usual_layer(run), vectors, method)
    points = projection.aligned(frame.points, like)
    scene = run_scenes.embedding_scene(dataset, rows, points, f"{side}-{run.id}", of_nodes=trimmed)
    tested = "" if run.test is None else f", test {format_score(run.metric, run.test)}"
    scene |= {"title": f"{side}: {run.recipe.model.label}{tested}", "legend": False}
    graphs = dataset.many and not trimmed
    if found and found.kind == "classes" and graphs == dataset.many:
        scene["marks"] = {"index": scenes.RING * (found.amount[rows] > 0), "ring": "disputed"}
    if graphs or not found:
        canvas.show(scene, f"embedding-{side}", height)
    else:
        canvas.show_nodes(scene, dataset.graph.ids[rows], f"embedding-{side}", height)
    return points, frame.pending
