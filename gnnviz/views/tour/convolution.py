"""From the convolution of an image to the frequencies of a graph."""

from __future__ import annotations

from typing import Literal

import numpy as np
import scipy.sparse as sp

from gnnviz import spectral
from gnnviz.analysis.embeddings import neighbours
from gnnviz.figures import charts, frequencies, palette, scenes, signals
from gnnviz.figures.types import ChartScene
from gnnviz.graphs import Dataset
from gnnviz.views.board import Board, Panel, Readout
from gnnviz.views.graph import GRAPH
from gnnviz.views.spectrum.eigen import EIGEN
from gnnviz.views.spectrum.filters import FILTER, time_unit
from gnnviz.views.tour.panels import TourOptions, drawing, signal, spectrum, with_kernel, without_legend
from gnnviz.views.view import Context, View

_RING_POINTS = 361
_ZERO = 1e-9


class PixelsOptions(TourOptions):
    image: tuple[str, ...] = ()  # a line for each row of the grid, in which "#" is 1
    kernel: tuple[tuple[int, ...], ...] = ((1,),)
    step: int = 1  # the kernel's place


def _pixels(context: Context, options: PixelsOptions) -> Board:
    """A kernel at one place of an image, what it has found so far, and its try at one node of a network."""
    grid, network, step = context.datasets["grid"], context.datasets["network"], options.step
    image = np.array([[pixel == "#" for pixel in row] for row in options.image], dtype=float)
    kernel, rows = np.array(options.kernel), np.arange(image.size).reshape(image.shape)
    windows = np.lib.stride_tricks.sliding_window_view(rows, kernel.shape).reshape(-1, kernel.size)
    found, centres = image.ravel()[windows] @ kernel.ravel(), windows[:, kernel.size // 2]
    output = np.zeros(image.size)
    output[centres[:step]] = found[:step]
    window, node = windows[step - 1], (step - 1) % network.graph.num_nodes
    around = neighbours(network.graph, node).tolist()

    shades = scenes.class_fill("pixel", ["0", "1"], image.ravel().astype(int)) | {"colors": [palette.ACCENT] * 2}
    before = with_kernel(drawing(grid, options.radius, shades), window.tolist(), _signed(kernel.ravel()))
    before |= {"framed": True, "confidence": scenes.to_bytes(image.ravel())}
    painted = signal(grid, options.radius, output, signals.Scale.of(found))
    after = with_kernel(painted, [centres[step - 1]], _signed(found[step - 1 : step])) | {"framed": True}
    tried = with_kernel(drawing(network, 8, scenes.plain_fill(network.graph.num_nodes)), around, ["?"] * len(around))
    unordered = Readout(len(around), "{}", "neighbours, in no order" if len(around) > 1 else "neighbour")
    panels = [
        Panel(
            "An image, and a kernel",
            without_legend(before),
            [Readout(len(window) - 1, "{}", "neighbours, in fixed places")],
        ),
        Panel(
            "What it finds", without_legend(after), [Readout(found[step - 1], "{:z.0f}", "is the weighted sum here")]
        ),
        Panel("A network", tried | {"selection": [node]}, [unordered], 1.2),
    ]
    link = GRAPH.link(network, selection=[network.graph.ids[node]])
    return Board(panels, stops={"step": range(1, len(windows) + 1)}, link=link)


PIXELS = View("tour-pixels", PixelsOptions, _pixels, page="present")


def _signed(values: np.ndarray) -> list[str]:
    return [f"{value:z.0f}".replace("-", "−") for value in values]


class LaplacianOptions(TourOptions):
    matrix: Literal["A", "D", "L"] = "L"
    time: float = 0  # of diffusion


def _laplacian(context: Context, options: LaplacianOptions) -> Board:
    """Noise as it diffuses, with each edge as thick as its part of xᵀLx, beside A, D or L."""
    dataset = context.dataset
    graph, found = dataset.graph, spectrum(dataset, "combinatorial")
    adjacency, noise = graph.adjacency(), np.random.default_rng(0).normal(size=graph.num_nodes)
    matrix = spectral.laplacian(adjacency, "combinatorial")
    x = spectral.filter_exactly(found, spectral.heat(options.time), noise)
    gaps, first_gaps = (abs(np.subtract(*values[graph.edges])) for values in (x, noise))
    scene = signal(dataset, options.radius, x, signals.Scale.of(noise)) | {"unnamed": False}
    assert scene["edges"]
    scene["edges"]["strength"] = np.maximum(scenes.to_bytes(gaps / first_gaps.max()), 1)
    row_sum = Readout(abs(matrix.sum(axis=1)).max(), "{:.0f}", "is the sum of every row")
    title, shown, reading = {
        "A": ("Adjacency A", adjacency, Readout(adjacency.nnz, "{}", f"ones, for {graph.num_edges} edges")),
        "D": ("Degrees D", sp.diags_array(spectral.degrees(adjacency)), Readout(adjacency.sum(), "{:.0f}", "in all")),
        "L": ("Laplacian L = D − A", matrix, row_sum),
    }[options.matrix]
    energy = Readout(x @ matrix @ x, "{:.2f}", "= xᵀLx")
    panels = [
        Panel(title, without_legend(signals.node_matrix(graph, options.matrix, shown) | {"written": True}), [reading]),
        Panel("A signal x. Thick edges join values that differ", scene, [energy], 1.7),
    ]
    time = options.time / time_unit(found.lambda_max)
    return Board(panels, link=FILTER.link(dataset, laplacian="combinatorial", signal="noise", filter="heat", time=time))


LAPLACIAN = View("tour-laplacian", LaplacianOptions, _laplacian, page="present")


class WavesOptions(TourOptions):
    graph: Literal["ring", "network"] = "ring"
    ring_wave: int = 1  # the eigenvector that is shown of each
    network_wave: int = 1


def _waves(context: Context, options: WavesOptions) -> Board:
    """One eigenvector on its graph. Beside it is the wave that it samples on a ring, or else its place in the spectrum."""
    dataset, ring = context.datasets[options.graph], options.graph == "ring"
    graph, found, index = dataset.graph, spectrum(dataset), options.ring_wave if ring else options.network_wave
    vector = found.eigenvectors[:, index]
    scene = signal(dataset, options.radius, vector, signals.Scale(abs(vector).max(), root=False))
    flips = np.sum(vector[graph.edges].prod(axis=0) < -(_ZERO**2))
    readings = [Readout(flips, "{}", f"of {graph.num_edges} edges change sign")]
    frequency = Readout(found.eigenvalues[index], "{:z.2f}", "is its frequency λ, with L normalised")
    if ring:
        beside = Panel("The same, with the ring unrolled", _wave(vector, (index + 1) // 2), [frequency], 1.15)
    else:
        points = charts.series("", np.arange(graph.num_nodes), found.eigenvalues, style="points")
        axes = charts.axis("eigenvector", whole=True), charts.axis(frequencies.LAMBDA)
        chart = charts.chart(*axes, [points], marker={"x": index, "name": "shown"})
        beside = Panel("All of this network's frequencies", chart, [frequency], 0.7)
        if index == 1:
            assert graph.target is not None and graph.target.classes is not None
            side = graph.target.values == graph.target.values[vector.argmax()]
            leader = graph.target.classes[graph.target.values[vector.argmax()]]
            scene["marks"] = {"index": scenes.RING * side, "ring": f"sided with {leader}"}
            readings.append(Readout(np.sum(side == (vector > 0)), "{}", f"of {graph.num_nodes} sides foretold"))
    panels = [Panel(f"Eigenvector {index} of {_called(dataset)}", scene, readings), beside]
    return Board(panels, link=EIGEN.link(dataset, eigenvector=index))


WAVES = View("tour-waves", WavesOptions, _waves, page="present")


def _called(dataset: Dataset) -> str:
    return {"ring": "a ring", "karate": "Zachary's karate club"}.get(dataset.origin, dataset.name)


def _wave(vector: np.ndarray, turns: int) -> ChartScene:
    """The nodes' values, and the sinusoid of so many turns that comes closest to them."""
    count = len(vector)
    nodes, between = np.arange(count), np.linspace(0, count, _RING_POINTS)

    def basis(at: np.ndarray) -> np.ndarray:
        return np.c_[np.cos(2 * np.pi * turns * at / count), np.sin(2 * np.pi * turns * at / count)]

    wave = basis(between) @ np.linalg.lstsq(basis(nodes), vector, rcond=_ZERO)[0]
    reach = 1.15 * np.sqrt(2 / count)
    lines = [
        charts.series(f"a sinusoid of {turns} turn{'s' * (turns != 1)}", between, wave, frequencies.CONTRAST),
        charts.series("eigenvector", nodes, vector, style="stems"),
    ]
    return charts.chart(charts.axis("node", 0, count, whole=True), charts.axis("value", -reach, reach), lines)
