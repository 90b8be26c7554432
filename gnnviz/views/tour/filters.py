"""Filters on a graph: exact ones, polynomials, and the single step of GCN."""

from __future__ import annotations

from typing import Literal, cast

import numpy as np
import scipy.sparse as sp

from gnnviz import spectral
from gnnviz.figures import charts, frequencies, palette, signals
from gnnviz.figures.types import Axis, ChartScene, Scene
from gnnviz.graphs import Dataset, Graph
from gnnviz.views.board import Board, Panel, Readout
from gnnviz.views.selection import selected_or_example
from gnnviz.views.spectrum.filters import FILTER, time_unit
from gnnviz.views.spectrum.propagation import PROPAGATION
from gnnviz.views.tour.panels import TourOptions, picking, signal, spectrum, without_legend
from gnnviz.views.view import Context, View

_CURVE_POINTS = 121
_ROUNDING = 1e-12

Step = Literal["sum", "normalised", "with self-loops"]
# The steps by which GCN's matrix is arrived at: the name of each, its kind, and whether it has self-loops.
_MATRICES: dict[Step, tuple[spectral.PropagationKind, bool]] = {
    "sum": ("sum", False),
    "normalised": ("symmetric", False),
    "with self-loops": ("symmetric", True),
}


class LowPassOptions(TourOptions):
    show: Literal["filter", "cost"] = "filter"
    cutoff: float = 0.2


def _low_pass(context: Context, options: LowPassOptions) -> Board:
    """A sharp low-pass filter: what it does to a noisy feature, or what it costs."""
    dataset = context.dataset
    graph, found, gain = dataset.graph, spectrum(dataset), spectral.low_pass(options.cutoff)
    design = {"filter": "low_pass", "cutoff": options.cutoff / found.lambda_max, "softness": 0}
    if options.show == "filter":
        return Board(_denoised(dataset, gain, options.radius), link=FILTER.link(dataset, signal="feature", **design))
    node, matrix = selected_or_example(graph, options.selection), spectral.laplacian(graph.adjacency())
    spread = spectral.filter_exactly(found, gain, spectral.impulse(graph.num_nodes, node))
    reached = _filled(spread, f"of {graph.num_nodes} nodes are reached")
    panels = [
        Panel("The Laplacian L is sparse", _cells(graph, matrix), [_filled(matrix.data, "numbers")]),
        Panel(
            "Its eigenvectors U are dense", _cells(graph, found.eigenvectors), [_filled(found.eigenvectors, "numbers")]
        ),
        Panel(
            "One node's value, filtered", _spread(dataset, options, spread, node), [reached], 1.2, picking(graph.ids)
        ),
    ]
    return Board(panels, link=FILTER.link(dataset, signal="impulse", selection=[graph.ids[node]], **design))


LOW_PASS = View("tour-low-pass", LowPassOptions, _low_pass, page="present")


def _denoised(dataset: Dataset, gain: spectral.Filter, radius: float) -> list[Panel]:
    graph, found = dataset.graph, spectrum(dataset)
    assert graph.target is not None
    x, first = graph.features[:, 0].astype(float), graph.target.values == 0

    def painted(title: str, values: np.ndarray) -> Panel:
        centred = values - values.mean()
        scene = signal(dataset, radius, centred, signals.Scale(1.5 * centred.std(), root=False))
        agreeing = Readout(np.mean((centred > 0) == first), "{:.0%}", "have their community's colour")
        return Panel(title, without_legend(scene | {"note": "Orange is above the mean"}), [agreeing])

    kept = int(gain(found.eigenvalues).sum())
    chart = frequencies.coefficients(found.eigenvalues, spectral.fourier(found, x), kept) | {"title": None}
    return [
        painted("A noisy feature x", x),
        Panel("Its frequencies Uᵀx", chart, [Readout(kept, "{}", f"of {graph.num_nodes} are kept")]),
        painted("Filtered", spectral.filter_exactly(found, gain, x)),
    ]


def _spread(dataset: Dataset, options: TourOptions, values: np.ndarray, node: int) -> Scene:
    """Where the value of one node has gone."""
    scene = signal(dataset, options.radius, values, signals.Scale.of(values, root=True), reach=True)
    return without_legend(scene | {"selection": [node]})


def _cells(graph: Graph, matrix: np.ndarray | sp.csr_array) -> Scene:
    """Small entries are lifted by a root, so that none is mistaken for 0."""
    values = sp.csr_array(matrix)
    scene = signals.node_matrix(graph, "entry", values.sign() * abs(values).power(0.25))
    return without_legend(cast(Scene, {**scene, "fill": {**scene["fill"], "values": values.toarray().ravel()}}))


def _filled(values: np.ndarray, words: str) -> Readout:
    return Readout(int(np.sum(abs(values) > _ROUNDING)), "{:,}", words)


class ChebyshevOptions(TourOptions):
    order: int = 2
    time: float = 8  # of the heat filter


def _chebyshev(context: Context, options: ChebyshevOptions) -> Board:
    """The polynomial of one order that stands in for a heat filter, and how far it carries an impulse."""
    dataset, graph, order = context.dataset, context.dataset.graph, options.order
    node, top = selected_or_example(graph, options.selection), spectrum(dataset).lambda_max
    adjacency, gain = graph.adjacency(), spectral.heat(options.time)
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
    error = spectral.chebyshev_error(gain, polynomial, top).largest
    reach = [
        Readout(hops.max(), "{:.0f}", "hop" if hops.max() == 1 else "hops"),
        Readout(len(hops), "{}", f"of {graph.num_nodes} nodes"),
    ]
    scene = _spread(dataset, options, spread, node)
    panels = [
        Panel("A filter, and its polynomial", chart, [Readout(error, "{:.3f}", "is the largest error")]),
        Panel("One node's value, filtered. Click to move it", scene, reach, 1.2, picking(graph.ids)),
    ]
    design = {"filter": "heat", "time": options.time / time_unit(top), "order": order}
    return Board(panels, link=FILTER.link(dataset, signal="impulse", selection=[graph.ids[node]], **design))


CHEBYSHEV = View("tour-chebyshev", ChebyshevOptions, _chebyshev, page="present")


class GcnOptions(TourOptions):
    matrix: Step = "sum"
    step: int = 0
    steps: int = 12


def _gcn(context: Context, options: GcnOptions) -> Board:
    """An impulse after some steps of one matrix, and how all three treat its size and its own node."""
    dataset, graph, step, chosen = context.dataset, context.dataset.graph, options.step, options.matrix
    node = selected_or_example(graph, options.selection)
    impulse = spectral.impulse(graph.num_nodes, node)
    paths = {
        str(name): spectral.propagate(graph.adjacency(), impulse, options.steps, kind, self_loops=loops)
        for name, (kind, loops) in _MATRICES.items()
    }
    shape, size = paths[chosen].shapes[step], 10 ** paths[chosen].log10_size[step]
    scene = signal(dataset, options.radius, shape, signals.Scale(abs(shape).max(), root=True), reach=True)

    def over_steps(y: Axis, curves: dict[str, np.ndarray]) -> ChartScene:
        chart = frequencies.over_steps("", y, curves, chosen, step)
        for line in chart["series"]:  # the matrices that aren't chosen recede
            line["color"], line["name"] = (
                (palette.ACCENT, chosen) if line["name"] == chosen else (f"{palette.UNKNOWN}88", "")
            )
        chart["series"].sort(key=lambda line: line["name"] == chosen)
        return chart

    sizes = over_steps(charts.axis("size", log=True), {name: 10**one.log10_size for name, one in paths.items()})
    own = over_steps(charts.axis("value, rescaled", 0, 1), {name: one.shapes[:, node] for name, one in paths.items()})
    panels = [
        Panel(
            f"One node's value, after {step} step{'s' * (step != 1)}",
            without_legend(scene | {"selection": [node], "note": None}),
            [Readout(int(np.count_nonzero(shape)), "{}", f"of {graph.num_nodes} nodes hold some")],
            1.1,
            picking(graph.ids),
        ),
        Panel("Does it blow up?", sizes, [Readout(size, "{:,.0f}×" if size >= 10 else "{:.2f}×", "its first size")]),
        Panel("Does it settle?", own, [Readout(shape[node], "{:.2f}", "at the node where it began")]),
    ]
    kind, loops = _MATRICES[chosen]
    link = PROPAGATION.link(
        dataset, signal="impulse", selection=[graph.ids[node]], matrix=kind, self_loops=loops, steps=step
    )
    return Board(panels, stops={"step": range(options.steps + 1)}, link=link)


GCN = View("tour-gcn", GcnOptions, _gcn, page="present")
