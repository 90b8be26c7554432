"""Charts over a graph's frequencies."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Unpack

import numpy as np

from gnnviz import spectral
from gnnviz.analysis.frequency_response import LayerFilter
from gnnviz.figures import palette, scenes
from gnnviz.figures.charts import axis, chart, series
from gnnviz.figures.types import Axis, ChartOptions, ChartScene, Fixed, Marker, Rug, Series

LAMBDA = "eigenvalue λ"
CONTRAST = palette.class_colors(2)[1]
_CURVE_POINTS = 241
_MOST_CURVES = 64
_MOST_INPUTS = 6
# Beyond this many, the points of a curve that is sent several times a second are thinned.
_MOST_POINTS = 400


def rug(places: np.ndarray | None, density: spectral.Bands | None = None) -> Rug | None:
    """Where the eigenvalues lie: a tick for each, or with ``density`` a shade for the band at each place."""
    if places is None:
        return None
    if density is None:
        return {"x": Fixed(places)}
    return {"x": places, "weight": scenes.to_bytes(np.sqrt(density.values / density.values.max()))}


def _overview_rug(view: spectral.Overview) -> Rug | None:
    return rug(view.spectrum.eigenvalues) if view.spectrum.complete else rug(view.density.centres, view.density)


def eigenvalues(view: spectral.Overview, picked: int, identity: str) -> ChartScene:
    values, lowest = view.solved_eigenvalues, len(view.spectrum.eigenvalues)
    skipped = view.spectrum.num_nodes - len(values)
    return chart(
        axis("solved eigenvalues, in order" if skipped else "index", whole=True),
        axis(LAMBDA),
        [series("", np.arange(len(values)), values, style="points")],
        title="Eigenvalues",
        picked=picked,
        identity=identity,
        marker={"x": lowest - 0.5, "name": f"{skipped:,} lie between"} if skipped else None,
    )


def density(bands: spectral.Bands, title: str, name: str = LAMBDA, marker: Marker | None = None) -> ChartScene:
    bars = series("", bands.centres, bands.values, style="bars")
    title += "" if bands.exact else ", estimated"
    return chart(
        axis(name, bands.edges[0], bands.edges[-1]),
        axis("eigenvalues", 0, whole=True),
        [bars],
        title=title,
        marker=marker,
    )


def coefficients(values: np.ndarray, amounts: np.ndarray, kept: int) -> ChartScene:
    stems = [
        series("kept", values[:kept], amounts[:kept], style="stems"),
        series("dropped", values[kept:], amounts[kept:], palette.UNKNOWN, "stems"),
    ]
    return chart(axis(LAMBDA), axis("coefficient"), stems, title="Fourier coefficients")


def energy(density: spectral.Bands, signal: np.ndarray, labels: np.ndarray | None) -> ChartScene:
    """Shares of energy in the bands of ``density``, which is itself how noise spreads its energy."""
    at = density.centres
    lines = [] if labels is None else [series("labels", at, labels, CONTRAST, "bars")]
    lines += [series("this signal", at, signal), series("noise", at, density.shares, palette.TRAIN, "dashed")]
    title = "Energy by band" + ("" if density.exact else ", estimated")
    return chart(axis(LAMBDA, 0, density.edges[-1]), axis("share of energy", 0, percent=True), lines, title=title)


def filter_response(view: spectral.Overview, gain: spectral.Filter, polynomial: np.ndarray) -> ChartScene:
    top = view.density.edges[-1]
    at = np.linspace(0, top, _CURVE_POINTS)
    near = spectral.chebyshev_response(polynomial, top)(at)
    lines = [series("g(λ)", at, gain(at), style="area"), series(f"order {len(polynomial) - 1}", at, near, CONTRAST)]
    return chart(axis(LAMBDA, 0, top), axis("gain", -0.25, 1.25), lines, title="Filter", rug=_overview_rug(view))


def factors(found: spectral.Factors, title: str) -> ChartScene:
    """A propagation matrix's eigenvalues, largest first, between the lines beyond which a signal grows."""
    if found.eigenvalues is None:
        assert found.density is not None
        return density(found.density, title, "eigenvalue μ")
    count = len(found.eigenvalues)
    lines = [series("", np.arange(count), found.eigenvalues[::-1], style="points")]
    lines += [series("", [0, max(count - 1, 1)], [bound, bound], palette.UNKNOWN, "thin") for bound in (-1, 1)]
    return chart(axis("index, largest first", whole=True), axis("eigenvalue μ"), lines, title=title)


def over_steps(title: str, y: Axis, curves: Mapping[str, np.ndarray], chosen: str, step: int) -> ChartScene:
    """A line for each propagation matrix, with the chosen one solid."""
    lines = [
        series(name, np.arange(len(values)), values, color, "line" if name == chosen else "dashed")
        for (name, values), color in zip(curves.items(), palette.class_colors(len(curves)), strict=True)
    ]
    return chart(axis("step", 0, whole=True), y, lines, title=title, marker={"x": step, "name": ""})


def channel_gains(
    at: np.ndarray, name: str, gains: np.ndarray, chosen: int, **more: Unpack[ChartOptions]
) -> ChartScene:
    """``gains`` is (points, channels). The chosen channel stands out from the others and from their root mean square."""
    rows = np.linspace(0, len(at) - 1, min(len(at), _MOST_POINTS)).round().astype(int)
    others = [series("", at[rows], one[rows], f"{palette.TRAIN}77", "thin") for one in gains.T[:_MOST_CURVES]]
    lines = [
        series("all channels", at, _typical(gains), CONTRAST),
        series(f"channel {chosen + 1}", at, gains[:, chosen]),
    ]
    return chart(axis(name), axis("gain", 0), [*others, *lines], **more)


def untrained(layer: LayerFilter) -> Series:
    """A line for ``channel_gains``, of the layer as it began."""
    return series("before training", layer.frequencies, _typical(layer.gains()), CONTRAST, "dashed")


def blend_filter(now: LayerFilter, before: LayerFilter, rug: Rug | None) -> ChartScene:
    lines = [
        series("learned", now.frequencies, now.shapes[:, 0]),
        series("before training", before.frequencies, before.shapes[:, 0], CONTRAST, "dashed"),
    ]
    return chart(axis(now.axis), axis("gain"), lines, title="The filter Σ γₖ (1 − λ)ᵏ", rug=rug)


def hop_weights(now: np.ndarray, before: np.ndarray) -> ChartScene:
    hops = np.arange(len(now))
    lines = [series("learned", hops, now, style="bars"), series("before training", hops, before, CONTRAST, "points")]
    return chart(axis("hop k", -0.5, len(now) - 0.5, whole=True), axis("γₖ"), lines, title="The weight of each hop")


def _typical(gains: np.ndarray) -> np.ndarray:
    return np.sqrt(np.mean(gains**2, axis=1))


def left_out(channels: int) -> str:
    """What ``channel_gains`` doesn't draw of so many channels."""
    return f"The first {_MOST_CURVES} of {channels:,} are drawn." if channels > _MOST_CURVES else ""


def filters_into(layer: LayerFilter, channel: int, names: Sequence[str], rug: Rug | None = None) -> ChartScene:
    """The signed filters from the strongest inputs into one channel. ``names`` are the inputs', if they have any."""
    inputs = layer.strongest_inputs(channel, _MOST_INPUTS)
    lines = [
        series(names[row] if names else f"input {row + 1}", layer.frequencies, gain, color)
        for row, gain, color in zip(
            inputs, layer.into(channel, inputs).T, palette.class_colors(len(inputs)), strict=True
        )
    ]
    signs = np.sign([line["y"] for line in lines])  # the axis always shows 0
    y = axis("signed gain g", 0 if signs.min() > 0 else None, 0 if signs.max() < 0 else None)
    return chart(axis(layer.axis), y, lines, title=f"Into channel {channel + 1}", rug=rug)
