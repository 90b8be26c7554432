"""Work on a graph alone."""

from __future__ import annotations

import numpy as np

from gnnviz import spectral
from gnnviz.analysis import coarsening
from gnnviz.analysis import layout as layouts
from gnnviz.graphs import catalogue
from gnnviz.graphs import statistics as counting
from gnnviz.graphs.named import load_named
from gnnviz.jobs.codecs import ARRAY, Codec, as_json, by_field
from gnnviz.jobs.request import JobProgress, job
from gnnviz.runs import Store


@job(as_json(str))
def fetch(progress: JobProgress, name: str, attempt: float) -> str:
    """Fills the catalogue's own cache. ``attempt`` tells this request from earlier ones, whose file may be gone."""
    return catalogue.load(name, progress).name


@job(as_json(str))
def build(progress: JobProgress, reference: str) -> str:
    """Puts a generated graph in the store, and returns its digest."""
    progress(0.1, "Generating the graph")
    dataset = load_named(reference)
    progress(0.7, "Storing the graph")
    return Store().keep(dataset)


@job(as_json(counting.Statistics))
def statistics(progress: JobProgress, dataset: str) -> counting.Statistics:
    progress(0.1, "Counting")
    return counting.statistics(Store().dataset(dataset).graph)


@job(by_field(coarsening.Groups))
def groups(progress: JobProgress, dataset: str) -> coarsening.Groups:
    doing = "Grouping the nodes for an overview"
    progress(0, doing)
    return coarsening.groups(Store().dataset(dataset).graph, lambda done: progress(0.1 + 0.8 * done, doing))


@job(ARRAY)
def layout(progress: JobProgress, dataset: str) -> np.ndarray:
    return layouts.layout(
        Store().dataset(dataset).graph, lambda done, xy: progress(done, "Laying out", {"positions": xy})
    )


@job(Codec(spectral.Overview.to_arrays, spectral.Overview.from_arrays))
def spectrum(progress: JobProgress, dataset: str, kind: spectral.LaplacianKind) -> spectral.Overview:
    """A rough density comes first, as something true to look at while the rest is solved."""
    graph = Store().dataset(dataset).graph
    rough = spectral.estimate_density(spectral.undirected(graph)[0], kind, order=80, probes=4)
    progress(0, "Solving", {"edges": rough.edges, "density": rough.values})
    return spectral.overview(graph, kind, progress=progress)
