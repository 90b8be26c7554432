"""Filters on a graph: exact ones, polynomials, and the single step of GCN."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from gnnviz import spectral
from gnnviz.decks.picture import Given, Panel, Picture, Reading
from gnnviz.decks.views import parts
from gnnviz.figures import charts, frequencies, palette, signals
from gnnviz.figures.types import Scene

_CURVE_POINTS = 121
_ROUNDING = 1e-12
# The steps by which GCN's matrix is arrived at: the name of each, its kind, and whether it has self-loops.
_MATRICES: dict[str, tuple[spectral.PropagationKind, bool]] = {
    "sum": ("sum", False),
    "normalised": ("symmetric", False),
    "with self-loops": ("symmetric", True),
}


def spectral_filter(given: Given) -> Picture:
    """A sharp low-pass filter: what it does to a noisy feature, or what it costs."""
    dataset, cutoff = given.datasets["graph"], given.settings["cutoff"]
    graph, found, gain = dataset.graph, parts.spectrum(dataset), spectral.low_pass(cutoff)
    assert graph.target is not None
    top = f"{found.lambda_max:.4g}"
    choices = {"filter-kind": "low_pass", f"filter-Cut-off-{top}": float(cutoff), f"filter-Softness-{top}": 0.0}
    if given.settings["show"] == "cost":
        node = parts.chosen_node(given, dataset)
        spread = spectral.filter_exactly(found, gain, spectral.impulse(graph.num_nodes, node))
        scene = parts.signal(given, dataset, spread, signals.Scale.of(spread, root=True), reach=True)
        matrix = spectral.laplacian(graph.adjacency())
        panels = [
            Panel("The Laplacian L is sparse", _cells(given, matrix), [_filled(matrix.data, "numbers")]),
            Panel(
                "Its eigenvectors U are dense",
                _cells(given, found.eigenvectors),
                [_filled(found.eigenvectors, "numbers")],
            ),
            Panel(
                "One node's value, filtered",
                scene | {"selection": [node], "legend": False, "title": ""},
                [_filled(spread, f"of {graph.num_nodes} nodes are reached")],
                1.2,
                graph.ids,
            ),
        ]
        choices["spectrum-signal"] = "impulse"
        return Picture(panels, parts.spectral_lab(dataset, "filters", "normalized", choices, graph.ids[node]))

    x, first = graph.features[:, 0].astype(float), graph.target.values == 0

    def painted(title: str, values: np.ndarray) -> Panel:
        centred = values - values.mean()
        scale = signals.Scale(1.5 * centred.std(), root=False)
        scene = parts.signal(given, dataset, centred, scale) | {
            "legend": False,
            "title": "",
            "note": "Orange is above the mean",
        }
        return Panel(
            title, scene, [Reading(np.mean((centred > 0) == first), "{:.0%}", "have their community's colour")]
        )

    kept = int(gain(found.eigenvalues).sum())
    chart = frequencies.coefficients(found.eigenvalues, spectral.fourier(found, x), kept) | {"title": None}
    panels = [
        painted("A noisy feature x", x),
        Panel("Its frequencies Uᵀx", chart, [Reading(kept, "{}", f"of {graph.num_nodes} are kept")]),
        painted("Filtered", spectral.filter_exactly(found, gain, x)),
    ]
    choices |= {"spectrum-signal": "feature", "signal-feature": 0}
    return Picture(panels, parts.spectral_lab(dataset, "filters", "normalized", choices))


def _cells(given: Given, matrix: np.ndarray | sp.csr_array) -> Scene:
    """Small entries are lifted by a root, so that none is mistaken for 0."""
    values = sp.csr_array(matrix)
    scene = signals.node_matrix(given.datasets["graph"].graph, "entry", values.sign() * abs(values).power(0.25))
    scene["fill"]["values"] = values.toarray().ravel()
    return scene | {"legend": False, "title": ""}


def _filled(values: np.ndarray, words: str) -> Reading:
    return Reading(int(np.sum(abs(values) > _ROUNDING)), "{:,}", words)


def chebyshev(given: Given) -> Picture:
    """The polynomial of one order that stands in for a heat filter, and how far it carries an impulse."""
    dataset, order, time = given.datasets["graph"], given.settings["order"], given.settings["time"]
    graph, found, node = dataset.graph, parts.spectrum(dataset), parts.chosen_node(given, dataset)
    adjacency, gain, top = graph.adjacency(), spectral.heat(time), found.lambda_max
    polynomial = spectral.chebyshev_coefficients(gain, order, top)
    scaled = spectral.scaled_laplacian(adjacency, lambda_max=top)
    spread = spectral.chebyshev_filter(scaled, polynomial, spectral.impulse(graph.num_nodes, node))
    hops = spectral.hops_from(adjacency, node)[spread != 0]
    at = np.linspace(0, top, _CURVE_POINTS)
    lines = [
        charts.series("the filter g(λ)", at, gain(at), style="area"),
        charts.series(f"order {order}", at, spectral.chebyshev_response(polynomial, top)(at), frequencies.CONTRAST),
    ]
    chart = charts.chart(charts.axis(frequencies.LAMBDA, 0, top), charts.axis("gain", -0.2, 1.05), lines)
    scene = parts.signal(given, dataset, spread, signals.Scale.of(spread, root=True), reach=True)
    error = spectral.chebyshev_error(gain, polynomial, top).largest
    reach = [
        Reading(hops.max(), "{:.0f}", "hop" if hops.max() == 1 else "hops"),
        Reading(len(hops), "{}", f"of {graph.num_nodes} nodes"),
    ]
    choices = {"spectrum-signal": "impulse", "filter-order": order, **parts.heat_choices(found, time)}
    return Picture(
        [
            Panel("A filter, and its polynomial", chart, [Reading(error, "{:.3f}", "is the largest error")]),
            Panel(
                "One node's value, filtered. Click to move it",
                scene | {"selection": [node], "legend": False, "title": ""},
                reach,
                1.2,
                graph.ids,
            ),
        ],
        parts.spectral_lab(dataset, "filters", "normalized", choices, graph.ids[node]),
    )


def propagation(given: Given) -> Picture:
    """An impulse after some steps of one matrix, and how all three treat its size and its own node."""
    dataset, step, chosen = given.datasets["graph"], given.settings["step"], given.settings["matrix"]
    graph, node, steps = dataset.graph, parts.chosen_node(given, dataset), given.settings["steps"]
    impulse = spectral.impulse(graph.num_nodes, node)
    paths = {
        name: spectral.propagate(graph.adjacency(), impulse, steps, kind, self_loops=loops)
        for name, (kind, loops) in _MATRICES.items()
    }
    shape, path = paths[chosen].shapes[step], paths[chosen]
    scene = parts.signal(given, dataset, shape, signals.Scale(abs(shape).max(), root=True), reach=True)

    def over_steps(y: Scene, curves: dict[str, np.ndarray]) -> Scene:
        chart = frequencies.over_steps("", y, curves, chosen, step)
        for line in chart["series"]:  # the matrices that aren't chosen recede
            line |= (
                {"color": palette.ACCENT} if line["name"] == chosen else {"color": f"{palette.UNKNOWN}88", "name": ""}
            )
        chart["series"].sort(key=lambda line: line["name"] == chosen)
        return chart

    sizes = over_steps(charts.axis("size", log=True), {name: 10**one.log10_size for name, one in paths.items()})
    own = over_steps(charts.axis("value, rescaled", 0, 1), {name: one.shapes[:, node] for name, one in paths.items()})
    kind, loops = _MATRICES[chosen]
    choices = {
        "spectrum-signal": "impulse",
        "propagation-kind": kind,
        "propagation-loops": loops,
        "propagation-step": step,
    }
    size = 10 ** path.log10_size[step]
    return Picture(
        [
            Panel(
                f"One node's value, after {step} step{'s' * (step != 1)}",
                scene | {"selection": [node], "legend": False, "title": "", "note": None},
                [Reading(int(np.count_nonzero(shape)), "{}", f"of {graph.num_nodes} nodes hold some")],
                1.1,
                graph.ids,
            ),
            Panel(
                "Does it blow up?", sizes, [Reading(size, "{:,.0f}×" if size >= 10 else "{:.2f}×", "its first size")]
            ),
            Panel("Does it settle?", own, [Reading(shape[node], "{:.2f}", "at the node where it began")]),
        ],
        parts.spectral_lab(dataset, "propagation", "normalized", choices, graph.ids[node]),
        {"step": range(steps + 1)},
    )
