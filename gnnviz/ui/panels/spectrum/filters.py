"""A filter applied to a signal: exactly, and by the Chebyshev polynomial that a network could afford."""

from __future__ import annotations

from typing import Any

import numpy as np
import streamlit as st

from gnnviz import spectral
from gnnviz.caching import cached
from gnnviz.figures import frequencies, signals
from gnnviz.spectral.chebyshev import REFERENCE_ORDER
from gnnviz.ui import canvas, state, text
from gnnviz.ui.panels.spectrum import board, signal_picker, widgets
from gnnviz.ui.panels.spectrum.signal_picker import Signal
from gnnviz.ui.panels.spectrum.subject import Solved

# A filter as plain values, which can key a cache: the name of its function in ``spectral``, and its arguments.
Design = tuple[str, tuple[Any, ...]]

FILTERS = {
    "low_pass": "Low-pass",
    "high_pass": "High-pass",
    "band_pass": "Band-pass",
    "heat": "Heat",
    "curve": "Your own curve",
}
HIGHEST_ORDER = 30
# The user's curve starts through these points, whose eigenvalues are shares of λmax.
_HANDLES = ((0.0, 1.0), (0.15, 0.8), (0.3, 0.2), (0.5, 0.1), (0.7, 0.5), (0.85, 0.2), (1.0, 0.0))


def show(solved: Solved) -> None:
    painter, complete = board.Painter(solved.subject), solved.view.spectrum.complete
    controls, (before, response, exactly, nearly) = board.quarters("filters")
    with controls:
        signal = signal_picker.choose(solved.subject, ["impulse"])
        design = _design(solved.top)
        order = widgets.slider("Polynomial order K", "filter-order", 0, HIGHEST_ORDER, 2)
        st.markdown(rf"$g(L) \approx \sum_{{k=0}}^{{{order}}} c_k T_k(\tilde L)$")
        text.caption(*solved.subject.notes)
    gain = _gain(design)
    polynomial = spectral.chebyshev_coefficients(gain, order, solved.top)
    polynomial[abs(polynomial) < 1e-13] = 0  # such a term is 0 but for rounding, and must not seem to reach a hop
    exact, near = _filtered(solved, design, signal), spectral.chebyshev_filter(solved.scaled, polynomial, signal.values)
    impulse = signal.source is not None
    scale = signals.Scale.of(exact, near, root=impulse)
    with before:
        painter.signal(signal.name, signal.values, "before")
        st.caption("The signal before the filter.")
    with response:
        _response(solved, design, polynomial)
    with exactly:
        painter.signal("Exact filter" if complete else f"Order {REFERENCE_ORDER}", exact, "filtered", scale)
        st.caption(
            "Each Fourier coefficient is scaled by g(λ). That takes every eigenvector."
            if complete
            else f"The graph is too large to solve, so order {REFERENCE_ORDER} stands in for the exact filter."
        )
    with nearly:
        painter.signal(f"Order {order}", near, "approximated", scale, reach=impulse)
        st.caption(f"{_reach(solved, signal, near)} {_difference(exact, near)}")


def _design(top: float) -> Design:
    name = state.choice(st.selectbox, "Filter", "filter-kind", list(FILTERS), format_func=FILTERS.get)
    step = float(10 ** np.floor(np.log10(top / 100) + 0.1))

    def at(share: float) -> float:
        return round(share * top / step) * step

    def frequency(label: str, default: Any, most: float = 1) -> Any:
        return widgets.slider(label, f"filter-{label}-{top:.4g}", 0.0, at(most), default, step=step, format="%.3g")

    if name == "curve":
        st.button("Reset the curve", icon=":material/restart_alt:", on_click=_reset_curve)
        return name, (tuple((top * x, y) for x, y in state.remembered("filter-handles", _HANDLES)),)
    if name == "heat":
        unit = float(f"{2 / top:.0e}")  # so that the range suits any Laplacian and any weights
        time = widgets.slider(
            "Diffusion time", f"filter-time-{unit}", 0.0, 20 * unit, 3 * unit, step=unit / 10, format="%.3g"
        )
        return name, (time,)
    edges = frequency("Band", (at(0.3), at(0.6))) if name == "band_pass" else [frequency("Cut-off", at(0.3))]
    return name, (*edges, frequency("Softness", at(0.1), 0.5))


def _reset_curve() -> None:
    state.remember("filter-handles", _HANDLES)
    state.remember("filter-resets", state.remembered("filter-resets", 0) + 1)


def _gain(design: Design) -> spectral.Filter:
    return getattr(spectral, design[0])(*design[1])


@cached(4)
def _filtered(solved: Solved, design: Design, signal: Signal) -> np.ndarray:
    return spectral.apply_filter(solved.basis, _gain(design), signal.values)


def _response(solved: Solved, design: Design, polynomial: np.ndarray) -> None:
    spectrum, gain, shaped = solved.view.spectrum, _gain(design), design[0] == "curve"
    scene = frequencies.filter_response(solved.view, gain, polynomial)
    if shaped:
        identity = f"{solved.top} {state.remembered('filter-resets', 0)}"
        scene |= {"kind": "curve", "handles": design[1][0], "identity": identity}

    def reshape(event: dict[str, Any]) -> None:
        state.remember("filter-handles", tuple((x / solved.top, float(y)) for x, y in event["handles"]))

    canvas.show(scene, "response", board.HALF, reshape)
    error = spectral.chebyshev_error(gain, polynomial, solved.top, spectrum.eigenvalues if spectrum.complete else None)
    where = "At the eigenvalues (ticks)" if spectrum.complete else "From 0 to λmax"
    st.caption(
        f"{'Drag the handles. ' * shaped}{where}, the error is {error.largest:.2g} at most, {error.rms:.2g} RMS."
    )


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
