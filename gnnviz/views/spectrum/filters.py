"""A filter applied to a signal: exactly, and by the Chebyshev polynomial that a network could afford."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from gnnviz import spectral
from gnnviz.caching import cached
from gnnviz.figures import frequencies
from gnnviz.figures.signals import Scale
from gnnviz.figures.types import CurveScene
from gnnviz.spectral.chebyshev import REFERENCE_ORDER
from gnnviz.views.board import Canvas, Changes, Element, Event, Markdown, Text, caption
from gnnviz.views.controls import Button, Slider, choice
from gnnviz.views.spectrum.options import HANDLES, HIGHEST_ORDER, LONGEST_TIME, FilterKind, SpectrumOptions
from gnnviz.views.spectrum.panels import HALF, Painter, quarters
from gnnviz.views.spectrum.signals import Signal, choose_signal
from gnnviz.views.spectrum.subject import Solved, when_solved
from gnnviz.views.view import Context, View

# A filter as plain values, which can key a cache: the name of its function in ``spectral``, and its arguments.
Design = tuple[FilterKind, tuple[Any, ...]]

FILTERS: dict[FilterKind, str] = {
    "low_pass": "Low-pass",
    "high_pass": "High-pass",
    "band_pass": "Band-pass",
    "heat": "Heat",
    "curve": "Your own curve",
}


def _body(context: Context, options: SpectrumOptions, solved: Solved) -> list[Element]:
    subject, order, complete = solved.subject, options.order, solved.overview.spectrum.complete
    signal, signal_controls = choose_signal(subject, context.run, options, "impulse")
    design, design_controls = _design(options, solved.top)
    controls = [
        *signal_controls,
        choice("filter", "Filter", FILTERS, options.filter, style="list"),
        *design_controls,
        Slider("order", "Polynomial order K", order, 0, HIGHEST_ORDER),
        Markdown(rf"$g(L) \approx \sum_{{k=0}}^{{{order}}} c_k T_k(\tilde L)$"),
        caption(*subject.notes),
    ]
    polynomial = spectral.chebyshev_coefficients(_gain(design), order, solved.top)
    polynomial[abs(polynomial) < 1e-13] = 0  # such a term is 0 but for rounding, and must not seem to reach a hop
    exact, near = _filtered(solved, design, signal), spectral.chebyshev_filter(solved.scaled, polynomial, signal.values)
    impulse = signal.source is not None
    painter, scale = Painter(context, subject, options.selection), Scale.of(exact, near, root=impulse)
    before = [*painter.signal(signal.name, signal.values, "before"), Text("The signal before the filter.")]
    exactly = [
        *painter.signal("Exact filter" if complete else f"Order {REFERENCE_ORDER}", exact, "filtered", scale),
        Text(
            "Each Fourier coefficient is scaled by g(λ). That takes every eigenvector."
            if complete
            else f"The graph is too large to solve, so order {REFERENCE_ORDER} stands in for the exact filter."
        ),
    ]
    nearly = [
        *painter.signal(f"Order {order}", near, "approximated", scale, reach=impulse),
        caption(_reach(solved, signal, near), _difference(exact, near)),
    ]
    response = _response(solved, design, polynomial, options.resets)
    return [quarters("filters", controls, before, response, exactly, nearly)]


FILTER = View("filters", SpectrumOptions, when_solved(_body), page="spectrum", section="filters")


def time_unit(top: float) -> float:
    """The unit of the option ``time`` on frequencies up to ``top``, so that its range suits any Laplacian and weights."""
    return float(f"{2 / top:.0e}")


def _design(options: SpectrumOptions, top: float) -> tuple[Design, list[Element]]:
    """The chosen filter on frequencies up to ``top``, and the controls of its shape."""
    kind, step = options.filter, float(10 ** np.floor(np.log10(top / 100) + 0.1))

    def at(share: float, most: float = 1) -> float:
        return round(min(share, most) * top / step) * step

    def slider(name: str, label: str, value: Any, share: Callable[[Any], object], most: float = 1) -> Slider:
        return Slider(name, label, value, 0.0, at(most), step, "%.3g", on_change=lambda new: {name: share(new)})

    if kind == "curve":
        reset = Button("reset", "Reset the curve", {"handles": HANDLES, "resets": options.resets + 1}, "restart_alt")
        return (kind, (tuple((top * x, y) for x, y in options.handles),)), [reset]
    if kind == "heat":
        unit = time_unit(top)
        time = Slider(
            "time",
            "Diffusion time",
            options.time * unit,
            0.0,
            LONGEST_TIME * unit,
            unit / 10,
            "%.3g",
            on_change=lambda new: {"time": round(new / unit, 1)},
        )
        return (kind, (time.value,)), [time]
    softness = slider("softness", "Softness", at(options.softness, 0.5), lambda new: new / top, 0.5)
    if kind == "band_pass":
        band = slider("band", "Band", tuple(map(at, options.band)), lambda new: [end / top for end in new])
        return (kind, (*band.value, softness.value)), [band, softness]
    cutoff = slider("cutoff", "Cut-off", at(options.cutoff), lambda new: new / top)
    return (kind, (cutoff.value, softness.value)), [cutoff, softness]


def _gain(design: Design) -> spectral.Filter:
    return getattr(spectral, design[0])(*design[1])


@cached(4)
def _filtered(solved: Solved, design: Design, signal: Signal) -> np.ndarray:
    return spectral.apply_filter(solved.basis, _gain(design), signal.values)


def _response(solved: Solved, design: Design, polynomial: np.ndarray, resets: int) -> list[Element]:
    spectrum, gain = solved.overview.spectrum, _gain(design)
    chart = frequencies.filter_response(solved.overview, gain, polynomial)
    error = spectral.chebyshev_error(gain, polynomial, solved.top, spectrum.eigenvalues if spectrum.complete else None)
    where = "At the eigenvalues (ticks)" if spectrum.complete else "From 0 to λmax"
    said = f"{where}, the error is {error.largest:.2g} at most, {error.rms:.2g} RMS."
    if design[0] != "curve":
        return [Canvas("response", chart, HALF), Text(said)]

    def reshape(event: Event) -> Changes:
        return {"handles": [(x / solved.top, y) for x, y in event["handles"]]}

    curve = cast(CurveScene, {**chart, "kind": "curve", "handles": design[1][0], "identity": f"{solved.top} {resets}"})
    return [Canvas("response", curve, HALF, reshape), caption("Drag the handles.", said)]


@cached(4)
def _hops(solved: Solved, node: int) -> np.ndarray:
    return spectral.hops_from(solved.subject.adjacency, node)


def _reach(solved: Solved, signal: Signal, near: np.ndarray) -> str:
    """How far the impulse got, as read from the result."""
    if signal.source is None:
        return "Sparse products alone, with no eigenvector."
    hops = _hops(solved, signal.source)[near != 0]
    if len(hops) <= 1:
        return "It stays on its node." if len(hops) else "Nothing is left of it."
    farthest = int(hops.max())
    return f"It spreads {farthest} hop{'s' * (farthest != 1)}, to {len(hops):,} of {len(near):,} nodes."


def _difference(exact: np.ndarray, near: np.ndarray) -> str:
    size = np.linalg.norm(exact)
    if size <= 1e-9 * np.linalg.norm(near):
        return ""
    return f"The result's error is {np.linalg.norm(near - exact) / size:.1%}."
