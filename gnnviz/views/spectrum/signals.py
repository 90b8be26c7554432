"""The signals that the lab offers, and the controls that choose one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from gnnviz import spectral
from gnnviz.caching import cached
from gnnviz.runs import Run
from gnnviz.views.board import Element, Row, Text
from gnnviz.views.controls import Choice, choice
from gnnviz.views.selection import selected_rows
from gnnviz.views.spectrum.options import SignalKind, SpectrumOptions
from gnnviz.views.spectrum.subject import Subject

_TIGHT_HOPS = 4


@dataclass(frozen=True, eq=False)
class Signal:
    """One number on each node. The same choice gives the same object, so that work on it can be cached."""

    name: str
    values: np.ndarray  # (nodes,)
    note: str = ""
    source: int | None = None  # the node of an impulse


def choose_signal(
    subject: Subject, run: Run | None, options: SpectrumOptions, usual: SignalKind, fallback: SignalKind = "noise"
) -> tuple[Signal, list[Element]]:
    """The chosen signal, and controls that offer those that this graph has. ``usual`` is shown until one is chosen."""
    graph = subject.graph
    target = graph.target if graph.target and graph.target.known.any() else None
    first = run.snapshot(0) if run else None
    labels: dict[SignalKind, str] = {"impulse": "Impulse on a node", "noise": "Noise"}
    if target:
        labels["target"] = "A class" if target.classes else "The target"
    if graph.num_features:
        labels["feature"] = "A feature"
    if first and first.rows is None:  # the run keeps every node's states
        labels["hidden"] = "A hidden channel"
    kind = choice("signal", "Signal", labels, options.signal, usual if usual in labels else fallback, style="list")
    controls: list[Element] = [kind]
    if kind.value == "impulse":
        rows = selected_rows(graph, options.selection).tolist()
        signal = _impulse(subject, rows[0] if rows else None)
    elif kind.value == "target" and target and target.classes:
        controls.append(which := _among("label", "Class", target.classes, options.label))
        signal = _target(subject, which.value)
    elif kind.value == "target":
        signal = _target(subject, None)
    elif kind.value == "feature":
        controls.append(which := _among("feature", "Feature", graph.feature_names, options.feature))
        signal = _feature(subject, which.value)
    elif kind.value == "hidden" and run and (snapshot := run.snapshot(options.epoch)):
        layer = _among("layer", "Layer", [f"Layer {at + 1}" for at in range(len(snapshot.layers))], options.layer)
        states = snapshot.embedding(layer.value)
        channel = _among("channel", "Channel", [f"Ch. {at + 1}" for at in range(states.shape[1])], options.channel)
        controls.append(Row([layer, channel], align="top"))
        signal = _hidden(
            f"Layer {layer.value + 1}, channel {channel.value + 1}",
            states[subject.rows, channel.value].astype(np.float64).tobytes(),
            f"Of {run.recipe.model.label} at epoch {snapshot.epoch}.",
        )
    else:
        signal = _noise(subject)
    return signal, [*controls, Text(signal.note)] if signal.note else controls


def _among(name: str, label: str, names: Sequence[str], wanted: int) -> Choice[int]:
    return choice(name, label, dict(enumerate(names)), wanted)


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
    if target.kind == "numbers" or index is None:
        return _filled(target.name, target.values)
    return Signal(f"{target.name}: {target.labels(np.array([index]))[0]}", (target.values == index).astype(np.float64))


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
