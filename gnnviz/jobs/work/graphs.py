"""Work on a graph alone."""

from __future__ import annotations

from gnnviz import spectral
from gnnviz.analysis import layout as layouts
from gnnviz.files import Arrays
from gnnviz.graphs import catalogue
from gnnviz.jobs.work import Progress
from gnnviz.runs import Store


def fetch(progress: Progress, name: str, attempt: float) -> Arrays:
    """Fills the catalogue's own cache. ``attempt`` tells this request from earlier ones, whose file may be gone."""
    catalogue.load(name, progress)
    return {}


def layout(progress: Progress, dataset: str) -> Arrays:
    found = layouts.layout(
        Store().dataset(dataset).graph, lambda done, xy: progress(done, "Laying out", {"positions": xy})
    )
    return {"positions": found}


def spectrum(progress: Progress, dataset: str, kind: spectral.LaplacianKind) -> Arrays:
    """A rough density comes first, as something true to look at while the rest is solved."""
    graph = Store().dataset(dataset).graph
    rough = spectral.estimate_density(spectral.undirected(graph)[0], kind, order=80, probes=4)
    progress(0, "Solving", {"edges": rough.edges, "density": rough.values})
    return spectral.overview(graph, kind, progress=progress).to_arrays()
