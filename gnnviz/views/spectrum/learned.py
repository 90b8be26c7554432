"""What a run's layers do to each frequency, epoch by epoch."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np
from pydantic import NonNegativeInt

from gnnviz import spectral
from gnnviz.analysis import frequency_response
from gnnviz.caching import cached
from gnnviz.figures import charts, frequencies, palette, signals
from gnnviz.figures.types import Rug, Series
from gnnviz.jobs.work import spectra
from gnnviz.recipes import sizes
from gnnviz.runs import Run, Snapshot
from gnnviz.views import timeline
from gnnviz.views.board import (
    Board,
    Box,
    Canvas,
    Changes,
    Columns,
    Element,
    Event,
    Markdown,
    Progress,
    Row,
    RunStatus,
    Text,
    caption,
    tall,
)
from gnnviz.views.controls import Choice, choice
from gnnviz.views.view import Context, Options, View

Draw = Callable[[Snapshot, int, int], list[Element]]  # of a layer and a channel

# On a graph of more nodes and messages, measuring a layer takes too long to be done within a click.
_INSTANT_ENTRIES = 30_000
_HEIGHT = tall(240 + timeline.ROOM)
_GAIN_MEANING = "Each line is an output channel: its size when every input carries noise of that frequency."


class LearnedOptions(Options):
    layer: NonNegativeInt | None = None  # None is the first, or the last where that blends hops
    channel: NonNegativeInt = 0


def _board(context: Context, options: LearnedOptions) -> Board:
    run = context.the_run
    if (first := run.snapshot(0)) is None:
        return Board([RunStatus(run)], live=True)
    # What a modern network puts around a layer is no filter. A blend of hops is one whatever surrounds it.
    exact = frequency_response.is_polynomial(first) or frequency_response.has_gains(first)
    exact = (blended := frequency_response.has_blend(first)) or (exact and not run.recipe.model.modern)
    found = _exact_drawer(context, first) if exact else _probe(context, first)
    layer = _numbered(
        "layer", len(first.layers), (len(first.layers) - 1) * blended if options.layer is None else options.layer
    )
    width = (
        found.channels(first, layer.value) if isinstance(found, frequency_response.Probe) else first.width(layer.value)
    )
    channel = _numbered("channel", width, options.channel)
    badge = Markdown(":green-badge[Exact]" if exact else ":orange-badge[Measured, not exact]", width="content")
    heading = Row(
        [layer, *[channel] * (not blended), badge, Markdown(f"${run.recipe.model.equation()}$")], "learned-toolbar"
    )
    if isinstance(found, Progress):
        return Board([heading, found])
    draw: Draw = partial(_measured, context, found) if isinstance(found, frequency_response.Probe) else found
    followed = timeline.follow(run, options.epoch, lambda snapshot: draw(snapshot, layer.value, channel.value))
    return Board([heading, Box(followed, "learned")], live=True)


LEARNED = View("learned-filters", LearnedOptions, _board, page="spectrum", section="learned")


def _numbered(name: str, count: int, wanted: int) -> Choice[int]:
    label = name.capitalize()
    return choice(name, label, {index: f"{label} {index + 1}" for index in range(count)}, wanted, width=135)


def _exact_drawer(context: Context, first: Snapshot) -> Draw | Progress:
    """What draws a layer that is a filter of one matrix, or the progress of solving that matrix."""
    run = context.the_run
    if frequency_response.has_gains(first):
        return partial(_diagonal, run, first)
    if first.rows is None and first.num_nodes <= frequency_response.INSTANT_NODES:
        return partial(_polynomial, run, first, frequency_response.operator_factors(first))
    answer = context.ask(spectra.operator(run.id))
    if answer.result is None:
        return Progress(answer, "Solve the model's operator")
    return partial(_polynomial, run, first, answer.result)


@cached(4)
def _slot(run: Run) -> list[frequency_response.Probe]:
    return []


def _probe(context: Context, first: Snapshot) -> frequency_response.Probe | Progress:
    """What measures any other layer, or the progress of preparing that."""
    first.require_whole()
    if not (slot := _slot(context.the_run)):
        answer = context.ask(spectra.probe(context.the_run.id))
        if answer.result is None:
            return Progress(answer, "Prepare the measurement")
        slot.append(frequency_response.Probe.from_arrays(answer.result))
    return slot[0]


def _polynomial(
    run: Run, first: Snapshot, found: spectral.Factors, snapshot: Snapshot, layer: int, channel: int
) -> list[Element]:
    filters = frequency_response.polynomial_filter(snapshot, layer, frequency_response.curve_points(found))
    if frequency_response.has_blend(first):
        return _blend(first, snapshot, layer, found)
    extra = [
        frequencies.untrained(
            frequency_response.polynomial_filter(first, layer, frequency_response.curve_points(found))
        )
    ]
    values = found.eigenvalues
    if values is not None:
        rug = frequencies.rug(frequency_response.frequencies(snapshot, values))
        notes = ["Ticks mark the eigenvalues of the operator that the model applies."]
        if np.iscomplexobj(values):
            there = frequency_response.polynomial_filter(snapshot, layer, values)
            name = "at each eigenvalue"
            extra += [charts.series(name, there.frequencies, there.gains()[:, channel], palette.ACCENT, "points")]
            notes = [
                "The graph is directed, so eigenvalues are complex: lines hold for real ones, and dots sit at real parts."
            ]
    elif found.density:
        rug = frequencies.rug(frequency_response.frequencies(snapshot, found.density.centres), found.density)
        notes = ["The strip shows the estimated density of the eigenvalues of the model's operator."]
    else:
        rug, notes = None, ["The graph is large and directed, so only the range of its complex eigenvalues is solved."]
    if len(filters.weights) == 2 and not filters.weights[0].any():
        notes.append(
            "With no own term, every filter is a multiple of one line: training can scale it, but not bend it."
        )
    return _exact(run, filters, layer, channel, rug, notes, extra)


def _blend(first: Snapshot, snapshot: Snapshot, layer: int, found: spectral.Factors) -> list[Element]:
    points = frequency_response.curve_points(found)
    before, now = (frequency_response.polynomial_filter(each, layer, points) for each in (first, snapshot))
    at = None if found.eigenvalues is None else frequency_response.frequencies(snapshot, found.eigenvalues)
    left = [
        Canvas("learned-gains", frequencies.blend_filter(now, before, frequencies.rug(at)), _HEIGHT),
        Text(f"This filter is {frequency_response.character(now)}. All channels share it."),
    ]
    right = [
        Canvas(
            "learned-filters",
            frequencies.hop_weights(*(each.layers[layer]["blend"] for each in (snapshot, first))),
            _HEIGHT,
        ),
        Text("Weights of one sign average over the hops. Signs that alternate take differences."),
    ]
    return [Columns([1, 1], [left, right])]


def _diagonal(run: Run, first: Snapshot, snapshot: Snapshot, layer: int, channel: int) -> list[Element]:
    filters, nodes = frequency_response.diagonal_filter(snapshot, layer), snapshot.num_nodes
    notes = ["All channels share one learned gain for each eigenvalue (ticks), and differ in scale."]
    if (kept := len(filters.frequencies)) < nodes:
        notes.append(f"The basis holds the lowest {kept:,} of {nodes:,}; above those, the gain is 0.")
    extra = [frequencies.untrained(frequency_response.diagonal_filter(first, layer))]
    return _exact(run, filters, layer, channel, frequencies.rug(filters.frequencies), notes, extra)


def _exact(
    run: Run,
    filters: frequency_response.LayerFilter,
    layer: int,
    channel: int,
    rug: Rug | None,
    notes: list[str],
    extra: list[Series],
) -> list[Element]:
    title = f"Gain of layer {layer + 1}"
    gains = frequencies.channel_gains(filters.frequencies, filters.axis, filters.gains(), channel, title=title, rug=rug)
    left = [
        Canvas("learned-gains", gains | {"series": gains["series"] + extra}, _HEIGHT),
        caption(_GAIN_MEANING, frequencies.left_out(filters.weights.shape[2])),
    ]
    graph, inputs = run.dataset.graph, run.recipe.inputs
    given = (*graph.feature_names, *inputs.added, *(f"kind={kind}" for kind in inputs.kinds(graph)))
    names = given if layer == 0 and inputs.features == "given" else ()
    signed = frequencies.filters_into(filters, channel, names, rug=rug)
    right = [
        Canvas("learned-filters", signed, _HEIGHT),
        Text(
            f"The signed filters from the strongest {len(signed['series'])} of {filters.weights.shape[1]:,} inputs, "
            "before the bias and the activation."
        ),
    ]
    return [Columns([1, 1], [left, right]), caption(*notes)]


def _measured(
    context: Context, probe: frequency_response.Probe, snapshot: Snapshot, layer: int, channel: int
) -> list[Element]:
    """A layer's measured response. While another epoch of a large graph is measured, the last one stays up."""
    run, width = context.the_run, snapshot.width(layer)
    if snapshot.num_nodes + sizes.messages(run.dataset.graph) <= _INSTANT_ENTRIES:
        return _response(probe.measure(snapshot, layer), width, layer, channel)
    epoch = (run.snapshot(snapshot.epoch) or snapshot).epoch  # a worker can only read a kept epoch
    answer = context.ask(spectra.response(run.id, epoch, layer))
    last = context.latest(answer, (run, layer))
    shown = [] if last is None else _response(last, width, layer, channel)
    return shown if answer.result else [*shown, Progress(answer, f"Measuring epoch {epoch}", compact=True)]


def _response(response: spectral.Response, width: int, layer: int, channel: int) -> list[Element]:
    measured, heard = response.channel_gain.shape[1], np.isfinite(response.gain)

    def select(event: Event) -> Changes:
        return {"channel": event["selection"][0]} if event["selection"] else {}

    title = f"Measured gain of layer {layer + 1}"
    gains = frequencies.channel_gains(
        response.centres[heard], "eigenvalue λ of L", response.channel_gain[heard], channel, title=title
    )
    left = [
        Canvas("learned-gains", gains, _HEIGHT),
        caption(
            "Each line is an output channel: its size over the input's, band by band.", frequencies.left_out(measured)
        ),
    ]
    right = [
        Canvas("learned-bands", signals.band_matrix(response, channel), _HEIGHT, select),
        Text("Where each channel is strongest. Click one to follow it. A blank cell holds no signal."),
    ]
    said = caption(
        "This layer, with what surrounds it, is not a filter of one matrix. This is what it does to its present",
        "input, with bias and activation, over the normalised Laplacian of the undirected graph.",
        not heard.any() and "Nothing reaches this layer at this epoch, so there is nothing to measure.",
        not response.exact and "Bands are polynomial estimates, and a wide input is sampled.",
        measured < width and f"The first {measured} of {width:,} channels are measured.",
    )
    return [Columns([1, 1], [left, right]), said]
