"""As much of a graph's spectrum as its size allows, and a sentence that says how much that is."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from gnnviz.files import Arrays, array_json, json_array
from gnnviz.graphs.graph import Graph
from gnnviz.progress import Progress, stage
from gnnviz.spectral.bands import Bands, estimate_density, histogram
from gnnviz.spectral.chebyshev import Basis, scaled_laplacian
from gnnviz.spectral.components import component_labels
from gnnviz.spectral.fiedler import Fiedler, fiedler
from gnnviz.spectral.operators import LaplacianKind, undirected
from gnnviz.spectral.spectrum import Spectrum, eigenpairs

COMPLETE_UP_TO = 3500
# Beyond that, the non-zero pairs to find at the low and at the high end, by the most nodes plus edges.
EXTREME_PAIRS = ((100_000, 64, 16), (400_000, 24, 8), (np.inf, 8, 4))
# The most numbers to hold in eigenvectors, which matters when thousands of components each bring a zero.
EIGENVECTOR_ENTRIES = 12_000_000
# Eigenvalues come out right to about eight places, and eigenvectors to more than a picture can show.
TOLERANCE = 1e-5


@dataclass(frozen=True, eq=False)
class Overview:
    """What there is to show of a graph's spectrum."""

    spectrum: Spectrum  # every eigenpair of a small graph, or the lowest of a large one
    highest: Spectrum | None  # the highest eigenpairs of a large graph
    density: Bands  # how many eigenvalues lie in each band, over the whole spectrum
    fiedler: Fiedler | None  # None when no edge joins two nodes
    summary: str  # what was solved and what was estimated

    @property
    def notes(self) -> tuple[str, ...]:
        return self.spectrum.notes + (self.fiedler.notes if self.fiedler else ())

    @property
    def solved_eigenvalues(self) -> np.ndarray:
        """The eigenvalues that were solved for: the lowest, followed by the highest."""
        return np.r_[self.spectrum.eigenvalues, self.highest.eigenvalues if self.highest else []]

    def solved_eigenvector(self, place: int) -> tuple[int, np.ndarray]:
        """For a place in ``solved_eigenvalues``: its index in the whole spectrum, and its eigenvector."""
        if self.highest is None or place < len(self.spectrum.eigenvalues):
            return place, self.spectrum.eigenvectors[:, place]
        from_end = place - len(self.solved_eigenvalues)
        return self.spectrum.num_nodes + from_end, self.highest.eigenvectors[:, from_end]

    def basis(self, graph: Graph) -> Basis:
        """What to filter and measure this graph's signals with: exactly if it is small, or else by polynomials."""
        if self.spectrum.complete:
            return self.spectrum
        return scaled_laplacian(undirected(graph)[0], self.spectrum.kind, lambda_max=self.spectrum.lambda_max)

    def to_arrays(self) -> Arrays:
        """The overview as plain arrays, with its text as JSON. ``from_arrays`` is the inverse."""
        arrays = {"text": json_array(self.summary), "edges": self.density.edges, "density": self.density.values}
        for name in ("spectrum", "highest", "fiedler"):
            if (part := getattr(self, name)) is not None:
                arrays |= {f"{name}.{key}": values for key, values in part.to_arrays().items()}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Overview:
        low, high, cut = (
            {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}
            for prefix in ("spectrum.", "highest.", "fiedler.")
        )
        spectrum = Spectrum.from_arrays(low)
        return cls(
            spectrum=spectrum,
            highest=Spectrum.from_arrays(high) if high else None,
            density=Bands(arrays["edges"], arrays["density"], exact=spectrum.complete),
            fiedler=Fiedler.from_arrays(cut) if cut else None,
            summary=array_json(arrays["text"]),
        )


def overview(graph: Graph, kind: LaplacianKind = "normalized", *, progress: Progress | None = None) -> Overview:
    """Solve a small graph fully. Of a large one, solve both ends of the spectrum and estimate the density between."""
    adjacency, notes = undirected(graph)
    nodes, components = graph.num_nodes, int(component_labels(adjacency).max()) + 1
    if nodes <= COMPLETE_UP_TO:
        spectrum, highest = eigenpairs(adjacency, kind, progress=stage(progress, 0, 0.95)), None
        density = histogram(spectrum.eigenvalues, spectrum.lambda_max)
        summary = f"All {nodes:,} eigenvalues and eigenvectors, solved exactly." if nodes > 1 else "One node, one zero."
    else:
        low, high = next(counts for size, *counts in EXTREME_PAIRS if nodes + graph.num_edges <= size)
        low = min(components + low, max(EIGENVECTOR_ENTRIES // nodes, 8), nodes - high)
        spectrum = eigenpairs(adjacency, kind, lowest=low, tolerance=TOLERANCE, progress=stage(progress, 0, 0.5))
        highest = eigenpairs(adjacency, kind, highest=high, tolerance=TOLERANCE, progress=stage(progress, 0.5, 0.8))
        # An estimate of λmax approaches from below, so the better of two is the larger.
        spectrum = replace(spectrum, lambda_max=max(spectrum.lambda_max, highest.lambda_max))
        density = estimate_density(adjacency, kind, lambda_max=spectrum.lambda_max, progress=stage(progress, 0.8, 0.95))
        summary = (
            f"The lowest {low:,} and highest {high:,} of {nodes:,} eigenvalues are solved; the density, band energies "
            "and filters are polynomial estimates."
        )
        if low <= components:
            summary += f" The lowest are all 0, since each of the {components:,} components has a zero."
    cut = None
    if components < nodes:
        cut = fiedler(adjacency, kind, known=spectrum, tolerance=TOLERANCE, progress=stage(progress, 0.95, 1))
    stage(progress)(1, "Solved")
    return Overview(replace(spectrum, notes=notes), highest, density, cut, summary)
