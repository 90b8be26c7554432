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
    return spectral.overview(Store().dataset(dataset).graph, kind, progress=progress).to_arrays()
