"""Work on a graph alone."""

from __future__ import annotations

from dataclasses import asdict

from gnnviz import files, spectral
from gnnviz.analysis import grouping
from gnnviz.analysis import layout as layouts
from gnnviz.files import Arrays
from gnnviz.graphs import catalogue
from gnnviz.graphs import statistics as counting
from gnnviz.graphs.named import load_named
from gnnviz.jobs.work import Progress
from gnnviz.runs import Store


def fetch(progress: Progress, name: str, attempt: float) -> Arrays:
    """Fills the catalogue's own cache. ``attempt`` tells this request from earlier ones, whose file may be gone."""
    catalogue.load(name, progress)
    return {}


def build(progress: Progress, reference: str) -> Arrays:
    """Puts a generated graph in the store."""
    progress(0.1, "Generating the graph")
    dataset = load_named(reference)
    progress(0.7, "Storing the graph")
    return {"digest": files.json_array(Store().keep(dataset))}


def statistics(progress: Progress, dataset: str) -> Arrays:
    progress(0.1, "Counting")
    return {"statistics": files.json_array(asdict(counting.statistics(Store().dataset(dataset).graph)))}


def groups(progress: Progress, dataset: str) -> Arrays:
    doing = "Grouping the nodes for an overview"
    progress(0, doing)
    return vars(grouping.groups(Store().dataset(dataset).graph, lambda done: progress(0.1 + 0.8 * done, doing)))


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
