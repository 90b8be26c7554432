"""From the convolution of an image to the frequencies of a graph."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from gnnviz import spectral
from gnnviz.analysis.embeddings import neighbours
from gnnviz.decks.picture import Given, Lab, Panel, Picture, Reading
from gnnviz.decks.views import parts
from gnnviz.figures import charts, frequencies, palette, scenes, signals
from gnnviz.graphs import Dataset

_RING_POINTS = 361
_ZERO = 1e-9


def pixels(given: Given) -> Picture:
    """A kernel at one place of an image, what it has found so far, and its try at one node of a network."""
    grid, network, step = given.datasets["grid"], given.datasets["network"], given.settings["step"]
    image = np.array([[pixel == "#" for pixel in row] for row in given.settings["image"]], dtype=float)
    kernel, rows = np.array(given.settings["kernel"]), np.arange(image.size).reshape(image.shape)
    windows = np.lib.stride_tricks.sliding_window_view(rows, kernel.shape).reshape(-1, kernel.size)
    found, centres = image.ravel()[windows] @ kernel.ravel(), windows[:, kernel.size // 2]
    output = np.zeros(image.size)
    output[centres[:step]] = found[:step]
    window, node = windows[step - 1], (step - 1) % network.graph.num_nodes
    around = neighbours(network.graph, node)

    shades = scenes.class_fill("pixel", ["0", "1"], image.ravel().astype(int)) | {"colors": [palette.ACCENT] * 2}
    laid = {"kind": "kernel", "framed": True, "legend": False, "title": ""}
    before = parts.drawing(given, grid, shades, **laid, covered=window.tolist(), written=_signed(kernel.ravel()))
    before["confidence"] = scenes.to_bytes(image.ravel())
    after = parts.signal(given, grid, output, signals.Scale.of(found)) | laid
    after |= {"covered": [centres[step - 1]], "written": _signed(found[step - 1 : step])}
    tried = parts.drawing(given, network, scenes.plain_fill(network.graph.num_nodes), kind="kernel")
    tried |= {"selection": [node], "covered": around.tolist(), "written": ["?"] * len(around), "radius": 8}
    return Picture(
        [
            Panel("An image, and a kernel", before, [Reading(len(window) - 1, "{}", "neighbours, in fixed places")]),
            Panel("What it finds", after, [Reading(found[step - 1], "{:z.0f}", "is the weighted sum here")]),
            Panel(
                "A network",
                tried,
                [Reading(len(around), "{}", "neighbours, in no order" if len(around) > 1 else "neighbour")],
                1.2,
            ),
        ],
        Lab("graph", network.name, selection=(network.graph.ids[node],)),
        {"step": range(1, len(windows) + 1)},
    )


def _signed(values: np.ndarray) -> list[str]:
    return [f"{value:z.0f}".replace("-", "−") for value in values]


def laplacian(given: Given) -> Picture:
    """Noise as it diffuses, with each edge as thick as its part of xᵀLx, beside A, D or L."""
    dataset, time, name = given.datasets["graph"], given.settings["time"], given.settings["matrix"]
    graph, found = dataset.graph, parts.spectrum(dataset, "combinatorial")
    adjacency, noise = graph.adjacency(), np.random.default_rng(0).normal(size=graph.num_nodes)
    matrix, x = (
        spectral.laplacian(adjacency, "combinatorial"),
        spectral.filter_exactly(found, spectral.heat(time), noise),
    )
    gaps, first_gaps = (abs(np.subtract(*values[graph.edges])) for values in (x, noise))
    scene = parts.signal(given, dataset, x, signals.Scale.of(noise))
    scene["unnamed"] = False
    scene["edges"]["strength"] = np.maximum(scenes.to_bytes(gaps / first_gaps.max()), 1)
    title, shown, reading = {
        "A": ("Adjacency A", adjacency, Reading(adjacency.nnz, "{}", f"ones, for {graph.num_edges} edges")),
        "D": ("Degrees D", sp.diags_array(spectral.degrees(adjacency)), Reading(adjacency.sum(), "{:.0f}", "in all")),
        "L": (
            "Laplacian L = D − A",
            matrix,
            Reading(abs(matrix.sum(axis=1)).max(), "{:.0f}", "is the sum of every row"),
        ),
    }[name]
    cells = signals.node_matrix(graph, name, shown) | {"written": True, "legend": False, "title": ""}
    return Picture(
        [
            Panel(title, cells, [reading]),
            Panel(
                "A signal x. Thick edges join values that differ",
                scene,
                [Reading(x @ matrix @ x, "{:.2f}", "= xᵀLx")],
                1.7,
            ),
        ],
        parts.spectral_lab(
            dataset, "filters", "combinatorial", {"spectrum-signal": "noise", **parts.heat_choices(found, time)}
        ),
    )


def fourier(given: Given) -> Picture:
    """One eigenvector on its graph. Beside it is the wave that it samples on a ring, or else its place in the spectrum."""
    name = given.settings["graph"]
    dataset, index = given.datasets[name], given.settings[f"{name}-wave"]
    graph, found = dataset.graph, parts.spectrum(dataset)
    vector = found.eigenvectors[:, index]
    scene = parts.signal(given, dataset, vector, signals.Scale(abs(vector).max(), root=False))
    flips = np.sum(vector[graph.edges].prod(axis=0) < -(_ZERO**2))
    readings = [Reading(flips, "{}", f"of {graph.num_edges} edges change sign")]
    frequency = Reading(found.eigenvalues[index], "{:z.2f}", "is its frequency λ, with L normalised")
    if name == "ring":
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
            readings.append(Reading(np.sum(side == (vector > 0)), "{}", f"of {graph.num_nodes} sides foretold"))
    choices = {f"eigenvector-{graph.digest}": index, "spectrum-picture": "Eigenvector"}
    return Picture(
        [Panel(f"Eigenvector {index} of {_called(dataset)}", scene, readings), beside],
        parts.spectral_lab(dataset, "spectrum", "normalized", choices),
    )


def _called(dataset: Dataset) -> str:
    return {"ring": "a ring", "karate": "Zachary's karate club"}.get(dataset.origin, dataset.name)


def _wave(vector: np.ndarray, turns: int) -> dict[str, object]:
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
