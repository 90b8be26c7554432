"""One node of a run: its computation graph, and the explanation of its prediction."""

from __future__ import annotations

import secrets
from functools import cache, partial
from typing import Any

import numpy as np
import streamlit as st

from gnnviz import files
from gnnviz.analysis import folds
from gnnviz.figures import inspection as figures
from gnnviz.jobs import Request
from gnnviz.jobs.work import inspection as inspection_jobs
from gnnviz.runs import Run, Snapshot
from gnnviz.ui import actions, canvas, state, text
from gnnviz.ui.panels import (
    asking,
    exploring,
    exporting,
    graph_view,
    run_controls,
    run_needed,
    selecting,
    timeline,
    what_if_view,
)
from gnnviz.ui.panels.timeline import RESERVED
from gnnviz.ui.server import pool

_PARTS = ("Computation", "Why", "What if")


@cache
def _warm() -> None:
    """Importing torch takes seconds. The page's first job has one worker do it, and this one the other."""
    pool().compute(inspection_jobs.warm(server=secrets.token_hex(8)))


def inspect_view(run: Run) -> None:
    if run.recipe.own:
        run_needed.offer(
            "This page runs the model again, so it needs one of gnnviz's, and this run was recorded from your own. "
            "The Embeddings and Attention pages show it."
        )
        return
    _warm()
    with st.container(horizontal=True, vertical_alignment="center"):
        run_controls.picker(width=210)
        part = state.choice(
            st.segmented_control, "View", "inspect-part", list(_PARTS), required=True, label_visibility="collapsed"
        )
        sample = sampling(run) if part == "Computation" else None
        st.space("stretch")
        selecting.finder(run.dataset.graph)
        if run.snapshot_epochs and (run.recipe.task.name != "link" or run.result):
            exporting.download(run, "predictions")

    def draw(snapshot: Snapshot) -> bool:
        # A worker can only rebuild the network at an epoch that was kept.
        snapshot = run.snapshot(snapshot.epoch) or snapshot
        node = inspected(run)
        if part == "What if":
            return what_if_view.what_if(run, snapshot, node)
        return why(run, snapshot, node) if part == "Why" else computation(run, snapshot, node, sample)

    best = run.snapshot() if run.status.best_epoch is not None else None
    only_best = best is not None and folds.first_only(run, best)
    timeline.follow(run, draw, only_best="This run kept its folds' networks only at their best epochs." * only_best)


def inspected(run: Run) -> int:
    """The first selected node, or else one with few enough neighbours to follow."""
    graph = run.dataset.graph
    selected = exploring.selected(graph)
    return int(selected[0] if len(selected) else exploring.example(graph))


def sampling(run: Run) -> int | None:
    """The seed of the sampled tree, for a model that samples its neighbours in training."""
    if not any(getattr(run.recipe.model, "fanouts", ())):
        return None
    options = ["Sampled", "All neighbours"]
    sampled = options[0] == state.choice(
        st.segmented_control, "Neighbours", "sampled", options, required=True, label_visibility="collapsed"
    )
    seed = state.remembered("sample", 0)
    resample = partial(state.remember, "sample", seed + 1)
    actions.button("Resample", resample, "resample", repeatable=True, icon=":material/casino:", disabled=not sampled)
    return seed if sampled else None


def _graph(run: Run, node: int, height: str) -> None:
    graph = run.dataset.graph
    scene, rows = selecting.surroundings(run.dataset, graph_view.target_fill(run.dataset), [node])
    scene |= {"legend": False, "title": "Click a node"}
    canvas.show_nodes(scene, graph.ids[rows], "graph", height, otherwise=graph.ids[node])


def _ask(request: Request[files.Arrays], run: Run, node: int) -> tuple[asking.Answer, files.Arrays | None]:
    """While another epoch is worked out, the last result for this node stays up, so that a replay doesn't flicker."""
    answer = asking.ask(request)
    if answer.result:
        state.remember(request.function, (run, node, answer.result))
    *whose, last = state.remembered(request.function, (None, None, None))
    return answer, last if whose == [run, node] and (answer.result or answer.waiting) else None


def _source(run: Run, epoch: int, predicting: np.ndarray) -> str:
    """When the outcome was worked out, and in a set of graphs by which of the folds."""
    if not folds.has_folds(run):
        return f"at epoch {epoch}"
    if len(predicting) > 1:
        return f"by the mean of {len(predicting)} folds, at {folds.moment(run, epoch)}"
    when = "its best epoch" if epoch == run.status.best_epoch else f"epoch {epoch}"
    return f"by fold {predicting[0] + 1}, which held this graph out, at {when}"


def computation(run: Run, snapshot: Snapshot, node: int, sample: int | None) -> bool:
    graph, fill, height = run.dataset.graph, graph_view.target_fill(run.dataset), canvas.tall(RESERVED)
    epoch = inspection_jobs.epoch_key(run, snapshot.epoch)
    answer, found = _ask(inspection_jobs.unroll(run.id, epoch, node, sample), run, node)
    left, middle, right = st.columns([3, 4, 5], gap="small")
    with left:
        _graph(run, node, f"calc({canvas.tall(RESERVED, 0.6)} - 9px)")
    if found is None:
        with middle:
            answer.progress("Rebuilding the network")
        return answer.waiting
    tree = files.array_json(found["tree"])
    places, wanted = tree["places"], state.remembered("inspect-place", None)
    picked = next((i for i, p in enumerate(places) if "steps" in p and (node, p["node"], p["layer"]) == wanted), 0)

    def pick(event: dict[str, Any]) -> None:
        place = places[min(event["picked"], len(places) - 1)]
        state.remember("inspect-place", (node, place["node"], place["layer"]))
        if "steps" not in place:
            state.session().selection = (graph.ids[place["node"]],)

    with left:
        note = _source(run, snapshot.epoch, found["folds"]).capitalize()
        note += ", from this sample" * (sample is not None and not run.dataset.many)
        note += ". The steps are fold 1's" * (len(found["folds"]) > 1)
        scene = figures.outcome_table(run, node, np.array(tree["outcome"]), note + ".")
        canvas.show(scene, "outcome", canvas.tall(RESERVED, 0.4))
    with middle:
        canvas.show(figures.tree_scene(graph, fill, places, picked), "tree", height, pick)
        if sample is None:
            st.caption("Thicker is a longer message. Click a step to open it.")
        else:
            st.caption("A sample, as in training. Evaluation uses all neighbours.")
    with right:
        canvas.show(figures.steps_table(graph, fill, places[picked]), "steps", height)
        st.caption("The messages are combined into the aggregate, which the rows below it update.")
    return answer.waiting


def why(run: Run, snapshot: Snapshot, node: int) -> bool:
    graph, fill = run.dataset.graph, graph_view.target_fill(run.dataset)
    upper, lower = f"calc({canvas.tall(RESERVED, 0.6)} - 9px)", canvas.tall(RESERVED, 0.4)
    epoch = inspection_jobs.epoch_key(run, snapshot.epoch)
    answer, found = _ask(inspection_jobs.explain(run.id, epoch, node), run, node)
    left, middle, right = st.columns([3, 5, 4], gap="small")
    with left:
        _graph(run, node, upper)
        if found:
            canvas.show(figures.fidelity_table(run, found["outcomes"]), "fidelity", lower)
    with middle:
        title, doubt = figures.verdict(found, figures.classes_of(run) is not None) if found else ("", "")
        if found:
            canvas.show_nodes(
                *figures.explanation_scene(graph, fill, node, found, title),
                "explanation",
                canvas.tall(RESERVED),
                graph.ids[node],
            )
        if answer.result:
            source = _source(run, snapshot.epoch, answer.result["folds"])
            text.caption(doubt, f"GNNExplainer's mask for the outcome {source}.")
        else:
            answer.progress("GNNExplainer")
    if found:
        with right:
            own = found["folds"].tolist() == [folds.weighing_fold(run, snapshot, np.array([node]))]
            canvas.show_table(figures.edges_table(graph, fill, snapshot if own else None, found), "edges", upper)
            canvas.show(figures.features_table(run, found["feature_mask"]), "features", lower)
            st.caption("A mask of 1 is needed in full, and one of 0 can go.")
    return answer.waiting
