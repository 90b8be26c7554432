"""A signal as a sum of the graph's frequencies, and where the labels lie among them."""

from __future__ import annotations

import numpy as np

from gnnviz import spectral
from gnnviz.caching import cached
from gnnviz.figures import frequencies
from gnnviz.figures.signals import Scale
from gnnviz.jobs.work import spectra
from gnnviz.views.board import Box, Canvas, Element, Markdown, Progress, Text, caption
from gnnviz.views.controls import Choice, choice
from gnnviz.views.spectrum.options import SpectrumOptions
from gnnviz.views.spectrum.panels import HALF, Painter, quarters
from gnnviz.views.spectrum.signals import Signal, choose_signal
from gnnviz.views.spectrum.subject import Solved, when_solved
from gnnviz.views.view import Context, View

# Labels count as smooth, or as rough, when their mean frequency is this share of that of noise.
SMOOTH_BELOW, ROUGH_ABOVE = 0.75, 1.05


def _body(context: Context, options: SpectrumOptions, solved: Solved) -> list[Element]:
    subject, spectrum = solved.subject, solved.overview.spectrum
    signal, controls = choose_signal(subject, context.run, options, "target", "impulse")
    count = _count(spectrum, options.kept)
    kept, weighted = count.value, "D" * (spectrum.kind == "random-walk")
    controls += [count] * (len(count.labels) > 1)
    controls.append(Markdown(rf"$\hat x = U^\top {weighted} x, \quad x \approx \sum_{{i < {kept}}} \hat x_i u_i$"))
    verdict = _verdict(solved) if subject.around is None else None  # a part can't speak for the whole
    if verdict:
        controls.append(Box([Markdown(f"**{verdict[0]}**"), Text(verdict[1])], border=True))
    controls.append(caption(solved.overview.summary, *subject.notes))

    amounts, captured, shares = _transform(solved, signal)
    painter, scale = Painter(context, subject, options.selection), Scale.of(signal.values)
    original = [
        *painter.signal(signal.name, signal.values, "signal", scale),
        Text("The signal x: one number on each node."),
    ]
    transformed = [
        Canvas("coefficients", frequencies.coefficients(spectrum.eigenvalues, amounts, kept), HALF),
        Text(
            "How much of each eigenvector the signal holds. A smooth one leans left."
            if spectrum.complete
            else f"Only the lowest {len(amounts):,} of {spectrum.num_nodes:,} frequencies are solved."
        ),
    ]
    rebuilt = [
        *painter.signal(
            f"From the lowest {kept:,}", spectral.inverse_fourier(spectrum, amounts[:kept]), "rebuilt", scale
        ),
        Text(f"{kept:,} of {spectrum.num_nodes:,} frequencies hold {captured[kept - 1]:.1%} of the signal's energy."),
    ]
    labels, progress = _label_shares(context, solved) if verdict else (None, [])
    spread = [
        *progress,
        Canvas("energy", frequencies.energy(solved.overview.density, shares, labels), HALF),
        Text("Energy to the left of that of noise means that neighbours agree."),
    ]
    return [quarters("fourier", controls, original, transformed, rebuilt, spread)]


FOURIER = View("fourier", SpectrumOptions, when_solved(_body), page="spectrum", section="fourier")


def _count(spectrum: spectral.Spectrum, wanted: int | None) -> Choice[int]:
    """The slider of frequencies kept. Its steps widen as they go, since the first few change the picture most."""
    most = len(spectrum.eigenvalues)
    zeros = min(spectrum.components, most)
    counts = np.unique(np.r_[np.geomspace(1, most, 60), np.geomspace(1, most - zeros + 1, 120) + zeros - 1].round())
    labels = {int(count): str(int(count)) for count in counts}
    usual = min(labels, key=lambda count: abs(count - zeros - np.sqrt(most - zeros)))
    return choice("kept", "Lowest frequencies kept", labels, wanted, usual, style="slider")


@cached(4)
def _transform(solved: Solved, signal: Signal) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    spectrum = solved.overview.spectrum
    return (
        spectral.fourier(spectrum, signal.values),
        spectral.captured_energy(spectrum, signal.values),
        spectral.band_energy(solved.basis, signal.values).shares,
    )


@cached(4)
def _exact_label_shares(solved: Solved) -> np.ndarray:
    assert solved.subject.graph.target is not None
    return spectral.band_energy(solved.basis, spectral.label_signal(solved.subject.graph.target)).shares


def _label_shares(context: Context, solved: Solved) -> tuple[np.ndarray | None, list[Progress]]:
    """The labels' energy in each band, or the progress of the job that estimates it on a large graph."""
    spectrum = solved.overview.spectrum
    if spectrum.complete:
        return _exact_label_shares(solved), []
    answer = context.ask(spectra.label_energy(solved.subject.digest, spectrum.kind, solved.top))
    return answer.result, [Progress(answer, "Transform the labels")] * (answer.result is None)


@cached(4)
def _verdict(solved: Solved) -> tuple[str, str] | None:
    """Whether a low-pass model suits the graph, and why. ``None`` if its labels or its edges can't tell."""
    target, adjacency, kind = solved.subject.graph.target, solved.subject.adjacency, solved.overview.spectrum.kind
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
