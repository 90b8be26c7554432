"""A signal as a sum of the graph's frequencies, and where the labels lie among them."""

from __future__ import annotations

import numpy as np
import streamlit as st

from gnnviz import spectral
from gnnviz.caching import cached
from gnnviz.figures import frequencies, signals
from gnnviz.jobs.work import spectra
from gnnviz.ui import state, text, work
from gnnviz.ui.panels.spectrum import board, signal_picker
from gnnviz.ui.panels.spectrum.signal_picker import Signal
from gnnviz.ui.panels.spectrum.subject import Solved

# Labels count as smooth, or as rough, when their mean frequency is this share of that of noise.
SMOOTH_BELOW, ROUGH_ABOVE = 0.75, 1.05


def show(solved: Solved) -> None:
    spectrum, painter = solved.view.spectrum, board.Painter(solved.subject)
    controls, (original, transformed, rebuilt, spread) = board.quarters("fourier")
    with controls:
        signal = signal_picker.choose(solved.subject, ["target", "impulse"])
        kept = _choose_count(solved)
        weighted = "D" * (spectrum.kind == "random-walk")
        st.markdown(rf"$\hat x = U^\top {weighted} x, \quad x \approx \sum_{{i < {kept}}} \hat x_i u_i$")
    amounts, captured, shares = _transform(solved, signal)
    scale = signals.Scale.of(signal.values)
    with original:
        painter.signal(signal.name, signal.values, "signal", scale)
        st.caption("The signal x: one number on each node.")
    with transformed:
        board.figure(frequencies.coefficients(spectrum.eigenvalues, amounts, kept), "coefficients")
        st.caption(
            "How much of each eigenvector the signal holds. A smooth one leans left."
            if spectrum.complete
            else f"Only the lowest {len(amounts):,} of {spectrum.num_nodes:,} frequencies are solved."
        )
    with rebuilt:
        painter.signal(
            f"From the lowest {kept:,}", spectral.inverse_fourier(spectrum, amounts[:kept]), "rebuilt", scale
        )
        st.caption(
            f"{kept:,} of {spectrum.num_nodes:,} frequencies hold {captured[kept - 1]:.1%} of the signal's energy."
        )
    verdict = _verdict(solved) if solved.subject.around is None else None  # a part can't speak for the whole
    with spread:
        labels = _label_shares(solved) if verdict else None
        board.figure(frequencies.energy(solved.view.density, shares, labels), "energy")
        st.caption("Energy to the left of that of noise means that neighbours agree.")
    with controls:
        if verdict:
            with st.container(border=True):
                st.markdown(f"**{verdict[0]}**")
                st.caption(verdict[1])
        text.caption(solved.view.summary, *solved.subject.notes)


def _choose_count(solved: Solved) -> int:
    """The steps widen as they go, since the first few frequencies change the picture most."""
    spectrum = solved.view.spectrum
    most = len(spectrum.eigenvalues)
    if most == 1:
        return 1
    zeros = min(spectrum.components, most)
    counts = np.unique(np.r_[np.geomspace(1, most, 60), np.geomspace(1, most - zeros + 1, 120) + zeros - 1].round())
    options = [int(count) for count in counts]
    default = min(options, key=lambda count: abs(count - zeros - np.sqrt(most - zeros)))
    return state.choice(st.select_slider, "Lowest frequencies kept", f"fourier-kept-{most}", options, default)


@cached(4)
def _transform(solved: Solved, signal: Signal) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    spectrum = solved.view.spectrum
    return (
        spectral.fourier(spectrum, signal.values),
        spectral.captured_energy(spectrum, signal.values),
        spectral.band_energy(solved.basis, signal.values).shares,
    )


@cached(4)
def _exact_label_shares(solved: Solved) -> np.ndarray:
    assert solved.subject.graph.target is not None
    return spectral.band_energy(solved.basis, spectral.label_signal(solved.subject.graph.target)).shares


def _label_shares(solved: Solved) -> np.ndarray | None:
    spectrum = solved.view.spectrum
    if spectrum.complete:
        return _exact_label_shares(solved)
    return work.result(spectra.label_energy(solved.subject.digest, spectrum.kind, solved.top), "Transform the labels")


@cached(4)
def _verdict(solved: Solved) -> tuple[str, str] | None:
    """Whether a low-pass model suits the graph, and why. ``None`` if its labels or its edges can't tell."""
    target, adjacency, kind = solved.subject.graph.target, solved.subject.adjacency, solved.view.spectrum.kind
    if target is None or len(np.unique(target.values[target.known])) < 2:
        return None
    labels = spectral.mean_frequency(adjacency, spectral.label_signal(target), kind)
    noise = spectral.noise_frequency(adjacency, target.known, kind)
    if noise == 0:
        return None
    evidence = f"The labels' mean frequency is {labels:.3g}, against {noise:.3g} for noise."
    if adjacency[target.known][:, target.known].nnz < adjacency.nnz / 4:
        return (
            "Too few labels to tell",
            f"{evidence} Few edges join two labelled nodes, which makes any labels look like noise.",
        )
    if labels < SMOOTH_BELOW * noise:
        return "A low-pass model suits", f"{evidence} Averaging neighbours, as GCN does, keeps them."
    if labels > ROUGH_ABOVE * noise:
        return "A low-pass model won't suit", f"{evidence} Neighbours differ, so try ChebNet or GraphSAGE."
    return "Smoothing will help little", f"{evidence} Compare any model with an MLP."
