"""The four propagation matrices, and what each does to a signal when it is applied again and again."""

from __future__ import annotations

import streamlit as st

from gnnviz import spectral
from gnnviz.caching import cached
from gnnviz.figures import charts, frequencies
from gnnviz.jobs.work import spectra
from gnnviz.ui import state, text, work
from gnnviz.ui.panels.spectrum import board, signal_picker, widgets
from gnnviz.ui.panels.spectrum.signal_picker import Signal
from gnnviz.ui.panels.spectrum.subject import Subject

STEPS = 30
# The name of each matrix, and its equation.
MATRICES: dict[spectral.PropagationKind, tuple[str, str]] = {
    "symmetric": ("symmetric", "{D}^{{-1/2}} {A} {D}^{{-1/2}}"),
    "mean": ("mean", "{D}^{{-1}} {A}"),
    "sum": ("sum", "{A}"),
    "both-degrees": ("both degrees", "{D}^{{-1}} {A} {D}^{{-1}}"),
}


def show(subject: Subject) -> None:
    controls, (drawing, eigenvalues, size, roughness) = board.quarters("propagation")
    with controls:
        signal = signal_picker.choose(subject, ["noise"])
        loops = state.remembered("propagation-loops", True)
        letters = {"A": r"\tilde A", "D": r"\tilde D"} if loops else {"A": "A", "D": "D"}
        kind = state.choice(
            st.radio, "Propagation matrix P", "propagation-kind", list(MATRICES), format_func=lambda k: MATRICES[k][0]
        )
        state.controlled(
            st.toggle, "Self-loops", "propagation-loops", loops, lambda on: state.remember("propagation-loops", on)
        )
        step = widgets.slider("Steps", "propagation-step", 0, STEPS, 2)
        st.markdown(f"$P = {MATRICES[kind][1].format(**letters)}$" + "  \n$\\tilde A = A + I$" * loops)
        text.caption(*subject.notes)
    with eigenvalues:
        if found := _factors(subject, kind, loops):
            board.figure(frequencies.factors(found, "Eigenvalues of P"), "factors")
            st.caption(f"From {found.smallest:.3g} to {found.largest:.3g}. {_fate(found)}")
    paths, chosen = _trajectories(subject, signal, loops), MATRICES[kind][0]
    with drawing:
        shape = paths[chosen].shapes[step]
        board.Painter(subject).signal(f"{signal.name}, after {step} step{'s' * (step != 1)}", shape, "propagated")
        st.caption("The shape of the signal, rescaled to size 1." if shape.any() else "Nothing is left of the signal.")
    with size:
        curves = {name: path.log10_size for name, path in paths.items()}
        board.figure(frequencies.over_steps("Size", charts.axis("log₁₀ of size"), curves, chosen, step), "size")
        st.caption("One unit up is ten times larger. A deep network explodes or fades with it.")
    with roughness:
        curves = {name: path.roughness for name, path in paths.items()}
        board.figure(
            frequencies.over_steps("Roughness", charts.axis("roughness", 0), curves, chosen, step), "roughness"
        )
        st.caption("At 0 all neighbours agree, and no node can be told apart: over-smoothing.")


@cached(16)
def _instant_factors(subject: Subject, kind: spectral.PropagationKind, loops: bool) -> spectral.Factors:
    return spectral.propagation_spectrum(subject.adjacency, kind, self_loops=loops)


def _factors(subject: Subject, kind: spectral.PropagationKind, loops: bool) -> spectral.Factors | None:
    if subject.instant:
        return _instant_factors(subject, kind, loops)
    return work.result(spectra.propagation(subject.digest, kind, loops), "Solve the matrix")


def _fate(found: spectral.Factors) -> str:
    if found.largest > 1 + 1e-6:
        return "Patterns beyond ±1 grow at every step."
    if found.largest < 1 - 1e-6:
        return "All lie within ±1, so every signal fades."
    if found.smallest < -1 + 1e-6:
        return "Patterns at 1 last, and those at −1 flip sign for ever."
    return "Patterns at 1 last, and all others fade."


@cached(2)
def _trajectories(subject: Subject, signal: Signal, loops: bool) -> dict[str, spectral.Trajectory]:
    return {
        name: spectral.propagate(subject.adjacency, signal.values, STEPS, kind, self_loops=loops)
        for kind, (name, _) in MATRICES.items()
    }
