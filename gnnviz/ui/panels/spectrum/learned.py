"""What a run's layers do to each frequency, epoch by epoch."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from gnnviz import spectral
from gnnviz.analysis import responses
from gnnviz.caching import cached
from gnnviz.figures import charts, frequencies, palette, signals
from gnnviz.figures.types import Scene
from gnnviz.jobs.work import spectra
from gnnviz.recipes import MODELS, sizes
from gnnviz.runs import Run, Snapshot
from gnnviz.ui import canvas, state, text, work
from gnnviz.ui.panels import asking, timeline, watching
from gnnviz.ui.panels.spectrum.widgets import menu

Draw = Callable[[Snapshot, int, int], bool | None]  # of a layer and a channel; True while it waits for a job

# On a graph of more nodes and messages, measuring a layer takes too long to be done within a click.
_INSTANT_ENTRIES = 30_000
_HEIGHT = canvas.tall(240 + timeline.ROOM)
_GAIN_MEANING = "Each line is an output channel: its size when every input carries noise of that frequency."


def show(run: Run) -> None:
    first = run.snapshot(0)
    if first is None:
        watching.watch(run, lambda: st.rerun() if run.snapshot_epochs else st.markdown(watching.status_line(run)))
        return
    toolbar = st.container(horizontal=True, vertical_alignment="center", key="learned-toolbar")
    exact = responses.is_polynomial(first) or responses.has_gains(first)
    if not exact:
        first.require_whole()
    probe = None if exact else _probe(run)
    with toolbar:
        layer = _choose("Layer", len(first.layers))
        channel = _choose("Channel", probe.channels(first, layer) if probe else first.width(layer))
        st.badge("Exact" if exact else "Measured, not exact", color="green" if exact else "orange")
        st.markdown(f"${run.recipe.model.equation()}$")
    draw: Draw | None = None
    if probe:
        draw = partial(_measured, run, probe)
    elif responses.has_gains(first):
        draw = partial(_diagonal, run, first)
    elif exact and (found := _factors(run, first)):
        draw = partial(_polynomial, run, first, found)
    if draw:
        with st.container(key="learned"):
            timeline.follow(run, lambda snapshot: draw(snapshot, layer, channel))


def choose_model() -> str:
    """The model to train next. ChebNet comes first, as its filters have the most freedom."""
    return menu("Model", "learned-model", {name: model.label for name, model in MODELS.items()}, 140, "cheb")


def _choose(label: str, count: int) -> int:
    return menu(label, f"learned-{label.lower()}", {index: f"{label} {index + 1}" for index in range(count)}, 135)


def _factors(run: Run, first: Snapshot) -> spectral.Factors | None:
    if first.rows is None and first.num_nodes <= responses.INSTANT_NODES:
        return responses.operator_factors(first)
    return work.result(spectra.operator(run.id), "Solve the model's operator")


@cached(4)
def _slot(run: Run) -> list[responses.Probe]:
    return []


def _probe(run: Run) -> responses.Probe | None:
    slot = _slot(run)
    if not slot and (found := work.result(spectra.probe(run.id), "Prepare the measurement")):
        slot.append(responses.Probe.from_arrays(found))
    return slot[0] if slot else None


def _polynomial(
    run: Run, first: Snapshot, found: spectral.Factors, snapshot: Snapshot, layer: int, channel: int
) -> None:
    filters = responses.polynomial_filter(snapshot, layer, responses.curve_points(found))
    extra = [frequencies.untrained(responses.polynomial_filter(first, layer, responses.curve_points(found)))]
    values = found.eigenvalues
    if values is not None:
        rug = frequencies.rug(responses.frequencies(snapshot, values))
        notes = ["Ticks mark the eigenvalues of the operator that the model applies."]
        if np.iscomplexobj(values):
            there = responses.polynomial_filter(snapshot, layer, values)
            name = "at each eigenvalue"
            extra += [charts.series(name, there.frequencies, there.gains()[:, channel], palette.ACCENT, "points")]
            notes = [
                "The graph is directed, so eigenvalues are complex: lines hold for real ones, and dots sit at real parts."
            ]
    elif found.density:
        rug = frequencies.rug(responses.frequencies(snapshot, found.density.centres), found.density)
        notes = ["The strip shows the estimated density of the eigenvalues of the model's operator."]
    else:
        rug, notes = None, ["The graph is large and directed, so only the range of its complex eigenvalues is solved."]
    if len(filters.weights) == 2 and not filters.weights[0].any():
        notes.append(
            "With no own term, every filter is a multiple of one line: training can scale it, but not bend it."
        )
    _exact(run, filters, layer, channel, rug, notes, extra)


def _diagonal(run: Run, first: Snapshot, snapshot: Snapshot, layer: int, channel: int) -> None:
    filters, nodes = responses.diagonal_filter(snapshot, layer), snapshot.num_nodes
    notes = ["All channels share one learned gain for each eigenvalue (ticks), and differ in scale."]
    if (kept := len(filters.frequencies)) < nodes:
        notes.append(f"The basis holds the lowest {kept:,} of {nodes:,}; above those, the gain is 0.")
    extra = [frequencies.untrained(responses.diagonal_filter(first, layer))]
    _exact(run, filters, layer, channel, frequencies.rug(filters.frequencies), notes, extra)


def _exact(
    run: Run,
    filters: responses.LayerFilter,
    layer: int,
    channel: int,
    rug: Scene | None,
    notes: list[str],
    extra: list[Scene],
) -> None:
    left, right = st.columns(2)
    with left:
        title = f"Gain of layer {layer + 1}"
        scene = frequencies.channel_gains(
            filters.frequencies, filters.axis, filters.gains(), channel, title=title, rug=rug
        )
        canvas.show(scene | {"series": scene["series"] + extra}, "learned-gains", _HEIGHT)
        text.caption(_GAIN_MEANING, frequencies.left_out(filters.weights.shape[2]))
    with right:
        names = run.dataset.graph.feature_names if layer == 0 and run.recipe.inputs.features == "given" else ()
        scene = frequencies.filters_into(filters, channel, names, rug=rug)
        canvas.show(scene, "learned-filters", _HEIGHT)
        st.caption(
            f"The signed filters from the strongest {len(scene['series'])} of {filters.weights.shape[1]:,} inputs, "
            "before the bias and the activation."
        )
    text.caption(*notes)


def _measured(run: Run, probe: responses.Probe, snapshot: Snapshot, layer: int, channel: int) -> bool:
    """While another epoch of a large graph is measured, the last one stays up."""
    if snapshot.num_nodes + sizes.messages(run.dataset.graph) <= _INSTANT_ENTRIES:
        _response(probe.measure(snapshot, layer), snapshot.width(layer), layer, channel)
        return False
    epoch = (run.snapshot(snapshot.epoch) or snapshot).epoch  # a worker can only read a kept epoch
    answer = asking.ask(spectra.response(run.id, epoch, layer))
    if answer.result:
        state.remember("learned-response", (run, layer, answer.result))
    *whose, last = state.remembered("learned-response", (None, None, None))
    if last is not None and whose == [run, layer] and (answer.result or answer.waiting):
        _response(last, snapshot.width(layer), layer, channel)
    if not answer.result:
        answer.progress(f"Measuring epoch {epoch}")
    return answer.waiting


def _response(response: spectral.Response, width: int, layer: int, channel: int) -> None:
    measured = response.channel_gain.shape[1]

    def select(event: dict[str, Any]) -> None:
        if event["selection"]:
            state.remember("learned-channel", event["selection"][0])

    # A click on the heat map redraws only this panel, so its choice has yet to reach the list above.
    if state.remembered("learned-channel", channel) in set(range(measured)) - {channel}:
        st.rerun()
    left, right = st.columns(2)
    with left:
        heard = np.isfinite(response.gain)
        title = f"Measured gain of layer {layer + 1}"
        scene = frequencies.channel_gains(
            response.centres[heard], "eigenvalue λ of L", response.channel_gain[heard], channel, title=title
        )
        canvas.show(scene, "learned-gains", _HEIGHT)
        text.caption(
            "Each line is an output channel: its size over the input's, band by band.", frequencies.left_out(measured)
        )
    with right:
        canvas.show(signals.band_matrix(response, channel), "learned-bands", _HEIGHT, select)
        st.caption("Where each channel is strongest. Click one to follow it. A blank cell holds no signal.")
    text.caption(
        "This layer is not a filter of one matrix. This is what it does to its present input, with bias and activation,",
        "over the normalised Laplacian of the undirected graph.",
        not heard.any() and "Nothing reaches this layer at this epoch, so there is nothing to measure.",
        not response.exact and "Bands are polynomial estimates, and a wide input is sampled.",
        measured < width and f"The first {measured} of {width:,} channels are measured.",
    )
