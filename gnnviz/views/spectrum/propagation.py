"""The four propagation matrices, and what each does to a signal when it is applied again and again."""

from __future__ import annotations

from gnnviz import spectral
from gnnviz.caching import cached
from gnnviz.figures import charts, frequencies
from gnnviz.jobs.work import spectra
from gnnviz.views.board import Board, Canvas, Element, Markdown, Progress, Text, caption
from gnnviz.views.controls import Slider, Toggle, choice
from gnnviz.views.spectrum.options import STEPS, SpectrumOptions
from gnnviz.views.spectrum.panels import HALF, Painter, quarters
from gnnviz.views.spectrum.signals import Signal, choose_signal
from gnnviz.views.spectrum.subject import Subject, choose_subject
from gnnviz.views.view import Context, View

# The name of each matrix, and its equation.
MATRICES: dict[spectral.PropagationKind, tuple[str, str]] = {
    "symmetric": ("symmetric", "{D}^{{-1/2}} {A} {D}^{{-1/2}}"),
    "mean": ("mean", "{D}^{{-1}} {A}"),
    "sum": ("sum", "{A}"),
    "both-degrees": ("both degrees", "{D}^{{-1}} {A} {D}^{{-1}}"),
}


def _board(context: Context, options: SpectrumOptions) -> Board:
    kind, loops, step = options.matrix, options.self_loops, options.steps
    subject, toolbar = choose_subject(context.dataset, options)
    signal, controls = choose_signal(subject, context.run, options, "noise")
    names = {one: name for one, (name, _) in MATRICES.items()}
    letters = {"A": r"\tilde A", "D": r"\tilde D"} if loops else {"A": "A", "D": "D"}
    controls += [
        choice("matrix", "Propagation matrix P", names, kind, style="radio"),
        Toggle("self_loops", "Self-loops", loops),
        Slider("steps", "Steps", step, 0, STEPS),
        Markdown(f"$P = {MATRICES[kind][1].format(**letters)}$" + "  \n$\\tilde A = A + I$" * loops),
        caption(*subject.notes),
    ]
    paths, chosen = _trajectories(subject, signal, loops), names[kind]
    shape, title = paths[chosen].shapes[step], f"{signal.name}, after {step} step{'s' * (step != 1)}"
    drawing = [
        *Painter(context, subject, options.selection).signal(title, shape, "propagated"),
        Text("The shape of the signal, rescaled to size 1." if shape.any() else "Nothing is left of the signal."),
    ]
    sizes = {name: path.log10_size for name, path in paths.items()}
    size = [
        Canvas("size", frequencies.over_steps("Size", charts.axis("log₁₀ of size"), sizes, chosen, step), HALF),
        Text("One unit up is ten times larger. A deep network explodes or fades with it."),
    ]
    rough = {name: path.roughness for name, path in paths.items()}
    roughness = [
        Canvas(
            "roughness", frequencies.over_steps("Roughness", charts.axis("roughness", 0), rough, chosen, step), HALF
        ),
        Text("At 0 all neighbours agree, and no node can be told apart: over-smoothing."),
    ]
    factors = _factors(context, subject, kind, loops)
    return Board([quarters("propagation", controls, drawing, factors, size, roughness)], toolbar)


PROPAGATION = View("propagation", SpectrumOptions, _board, page="spectrum", section="propagation")


@cached(16)
def _instant_factors(subject: Subject, kind: spectral.PropagationKind, loops: bool) -> spectral.Factors:
    return spectral.propagation_spectrum(subject.adjacency, kind, self_loops=loops)


def _factors(context: Context, subject: Subject, kind: spectral.PropagationKind, loops: bool) -> list[Element]:
    if subject.instant:
        found = _instant_factors(subject, kind, loops)
    else:
        answer = context.ask(spectra.propagation(subject.digest, kind, loops))
        if answer.result is None:
            return [Progress(answer, "Solve the matrix")]
        found = answer.result
    return [
        Canvas("factors", frequencies.factors(found, "Eigenvalues of P"), HALF),
        Text(f"From {found.smallest:.3g} to {found.largest:.3g}. {_fate(found)}"),
    ]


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
