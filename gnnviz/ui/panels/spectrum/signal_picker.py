"""Choosing a signal: one number for each node."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
import streamlit as st

from gnnviz import spectral
from gnnviz.caching import cached
from gnnviz.runs import Run
from gnnviz.ui import state, text
from gnnviz.ui.panels import exploring, run_controls
from gnnviz.ui.panels.spectrum.subject import Subject
from gnnviz.ui.panels.spectrum.widgets import menu

_TIGHT_HOPS = 4


@dataclass(frozen=True, eq=False)
class Signal:
    """The same choice gives the same object, so that work on it can be cached."""

    name: str
    values: np.ndarray  # (nodes,)
    note: str = ""
    source: int | None = None  # the node of an impulse


def choose(subject: Subject, preferred: Sequence[str]) -> Signal:
    """Offer the signals that this graph has. Until the user picks one, the first of ``preferred`` that it has is shown."""
    graph, run = subject.graph, _run_on(subject)
    target = graph.target if graph.target and graph.target.known.any() else None
    offered = {
        "impulse": "Impulse on a node",
        "noise": "Noise",
        "target": target and ("A class" if target.classes else "The target"),
        "feature": graph.num_features and "A feature",
        "hidden": run and "A hidden channel",
    }
    labels = {kind: str(label) for kind, label in offered.items() if label}
    default = next(kind for kind in [*preferred, "noise"] if kind in labels)
    kind = state.choice(st.selectbox, "Signal", "spectrum-signal", list(labels), default, format_func=labels.get)
    if kind == "impulse":
        rows = exploring.selected(graph).tolist()
        signal = _impulse(subject, rows[0] if rows else None)
    elif kind == "target" and target:
        signal = _target(subject, _among("Class", target.classes) if target.classes else None)
    elif kind == "feature":
        signal = _feature(subject, _among("Feature", graph.feature_names))
    elif kind == "hidden" and run and (snapshot := run.snapshot(state.session().epoch)):
        with st.container(horizontal=True):
            layer = _among("Layer", [f"Layer {index + 1}" for index in range(len(snapshot.layers))])
            channel = _among("Channel", [f"Ch. {index + 1}" for index in range(snapshot.embedding(layer).shape[1])])
        values = snapshot.embedding(layer)[subject.rows, channel]
        note = f"Of {run.recipe.model.label} at epoch {snapshot.epoch}."
        signal = _hidden(f"Layer {layer + 1}, channel {channel + 1}", values.astype(np.float64).tobytes(), note)
    else:
        signal = _noise(subject)
    if signal.note:
        text.caption(signal.note)
    return signal


def _run_on(subject: Subject) -> Run | None:
    """The present run, if it is on this graph and keeps every node's states."""
    run = run_controls.current_run()
    first = run.snapshot(0) if run and run.dataset.graph.digest == subject.source.graph.digest else None
    return run if first and first.rows is None else None


def _among(label: str, names: Sequence[str]) -> int:
    return menu(label, f"signal-{label.lower()}", dict(enumerate(names)))


@cached(8)
def _impulse(subject: Subject, node: int | None) -> Signal:
    node = _starting_node(subject) if node is None else node
    name = f"Impulse on {subject.graph.shown_names[node]}"
    return Signal(name, spectral.impulse(subject.graph.num_nodes, node), "Click a node to move it.", node)


def _starting_node(subject: Subject) -> int:
    """A node from which an impulse is seen to spread: a large graph's hub, a wide one's centre, or a tight one's rim."""
    if not subject.instant:
        return int(np.diff(subject.adjacency.indptr).argmax())
    hops = spectral.hops_from(subject.adjacency, np.arange(subject.graph.num_nodes))
    reached = np.isfinite(hops)
    rows = np.flatnonzero(reached.sum(axis=1) == reached.sum(axis=1).max())
    distances = np.where(reached, hops, 0)[rows]
    wide = distances.max(axis=1).min() > _TIGHT_HOPS
    return int(rows[distances.sum(axis=1).argmin() if wide else distances.sum(axis=1).argmax()])


@cached(8)
def _target(subject: Subject, index: int | None) -> Signal:
    target = subject.graph.target
    assert target is not None
    if target.classes is None or index is None:
        return _filled(target.name, target.values)
    return Signal(f"{target.name}: {target.classes[index]}", (target.values == index).astype(np.float64))


@cached(8)
def _feature(subject: Subject, index: int) -> Signal:
    column = subject.graph.features[:, [index]]
    return _filled(subject.graph.feature_names[index], (column.toarray() if sp.issparse(column) else column).ravel())


@cached(8)
def _hidden(name: str, content: bytes, note: str) -> Signal:
    return Signal(name, np.nan_to_num(np.frombuffer(content)), note)


@cached(8)
def _noise(subject: Subject) -> Signal:
    return Signal("Noise", np.random.default_rng(0).normal(size=subject.graph.num_nodes))


def _filled(name: str, values: np.ndarray) -> Signal:
    empty = np.isnan(values)
    filled = np.where(empty, 0 if empty.all() else np.nanmean(values), values).astype(np.float64)
    return Signal(name, filled, f"Empty cells ({empty.sum():,}) take the mean." if empty.any() else "")
