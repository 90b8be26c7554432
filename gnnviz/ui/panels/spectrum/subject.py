"""The one graph that the lab looks at, and what has been solved of it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp
import streamlit as st

from gnnviz import spectral
from gnnviz.analysis.responses import INSTANT_NODES
from gnnviz.caching import cached
from gnnviz.figures import frequencies
from gnnviz.files import Arrays
from gnnviz.graphs import Dataset, Graph
from gnnviz.jobs.work import graphs as graph_jobs
from gnnviz.runs import Store
from gnnviz.ui import canvas, work
from gnnviz.ui.panels import exploring
from gnnviz.ui.panels.spectrum.widgets import menu

# The name of each Laplacian, and its equation.
LAPLACIANS: dict[spectral.LaplacianKind, tuple[str, str]] = {
    "normalized": ("Normalised Laplacian", "L = D^{-1/2} (D - A) D^{-1/2}"),
    "combinatorial": ("Combinatorial Laplacian", "L = D - A"),
    "random-walk": ("Random-walk Laplacian", "L = D^{-1} (D - A)"),
}
_WEIGHTS = {
    "absolute": ("Absolute weights", "Some weights are negative, which gives no frequencies, so their sizes are used."),
    "none": ("No weights", "Some weights are negative, which gives no frequencies, so all are ignored."),
}


@dataclass(frozen=True, eq=False)
class Subject:
    """One graph with no negative weight. It is kept from one click to the next, and with it what it has worked out."""

    source: Dataset
    member: int = 0  # of a set of graphs
    weights: str | None = None  # what to do about negative ones
    around: int | None = None  # the node whose neighbourhood stands in for a large graph

    @cached_property
    def rows(self) -> np.ndarray:
        """Of its nodes in the source."""
        if self.around is None:
            return self.source.nodes_of(np.array([self.member]))
        return np.array(exploring.nearest(self.source.graph, (self.around,), exploring.NEAREST_NODES))

    @cached_property
    def dataset(self) -> Dataset:
        if not self.source.many and self.weights is None and self.around is None:
            return self.source
        graph = self.source.member(self.member) if self.around is None else self.source.graph.subgraph(self.rows)
        if self.weights and graph.weights is not None:
            graph = graph.with_edges(graph.edges, abs(graph.weights) if self.weights == "absolute" else None)
        return Dataset(self.source.name, graph)

    @property
    def graph(self) -> Graph:
        return self.dataset.graph

    @property
    def instant(self) -> bool:
        return self.graph.num_nodes <= INSTANT_NODES

    @cached_property
    def _undirected(self) -> tuple[sp.csr_array, tuple[str, ...]]:
        return spectral.undirected(self.graph)

    @property
    def adjacency(self) -> sp.csr_array:
        return self._undirected[0]

    @property
    def choices(self) -> tuple[str, ...]:
        """How it differs from its source."""
        said = _WEIGHTS[self.weights][1:] if self.weights else ()
        if self.around is None:
            return said
        whole = self.source.graph
        part = f"This is the graph of the {len(self.rows)} nodes nearest to {whole.shown_names[self.around]}"
        return *said, f"{part}, as all {whole.num_nodes:,} would be too slow. Its frequencies are its own."

    @property
    def notes(self) -> tuple[str, ...]:
        """What was changed to give the graph frequencies."""
        return self._undirected[1] + self.choices

    @property
    def digest(self) -> str:
        """What a job knows the graph by. Asking stores it."""
        return Store().keep(self.dataset)


@dataclass(frozen=True, eq=False)
class Solved:
    subject: Subject
    view: spectral.Overview

    @property
    def top(self) -> float:
        """The end of the frequency axis."""
        return float(self.view.density.edges[-1])

    @cached_property
    def scaled(self) -> spectral.ScaledLaplacian:
        return spectral.scaled_laplacian(self.subject.adjacency, self.view.spectrum.kind, lambda_max=self.top)

    @property
    def basis(self) -> spectral.Basis:
        return self.view.spectrum if self.view.spectrum.complete else self.scaled


_subject = cached(8)(Subject)


def choose(dataset: Dataset, *, whole: bool) -> Subject:
    """Offer whatever choices it takes to get one graph with frequencies out of a dataset.

    Unless it is wanted ``whole``, a large graph gives the neighbourhood of the selected node.
    """
    member, weights = 0, None
    if dataset.many:
        member = menu("Graph of the set", "spectrum-member", {i: f"Graph {i}" for i in range(dataset.num_graphs)}, 125)
    if dataset.graph.weights is not None and (dataset.graph.weights < 0).any():
        weights = menu("Negative weights", "spectrum-weights", {key: name for key, (name, _) in _WEIGHTS.items()}, 170)
    if whole or not exploring.needed(dataset):
        return _subject(dataset, member, weights)
    selected = exploring.selected(dataset.graph)
    return _subject(dataset, member, weights, int(selected[0]) if len(selected) else exploring.example(dataset.graph))


def choose_laplacian() -> spectral.LaplacianKind:
    return menu("Laplacian", "spectrum-laplacian", {kind: name for kind, (name, _) in LAPLACIANS.items()}, 215)


@cached(4)
def _slot(subject: Subject, kind: spectral.LaplacianKind) -> list[Solved]:
    """Where a solution is kept once it is there. A few only, as one can take 100 MB."""
    return []


def solve(subject: Subject, kind: spectral.LaplacianKind) -> Solved | None:
    """The spectrum, or ``None`` while its progress is shown."""
    slot = _slot(subject, kind)
    if not slot and subject.instant:
        slot.append(Solved(subject, spectral.overview(subject.graph, kind)))
    if not slot:
        found = work.result(graph_jobs.spectrum(subject.digest, kind), "Solve the spectrum", _rough_density)
        if found is None:
            return None
        slot.append(Solved(subject, found))
    return slot[0]


def _rough_density(partial: Arrays | None) -> None:
    if partial:
        bands = spectral.Bands(partial["edges"], partial["density"], exact=False)
        canvas.show(frequencies.density(bands, "Density"), "rough-density", canvas.tall(220))
    st.caption(
        "A first estimate of the eigenvalues shows here while the spectrum is solved. That is done once, and kept."
    )
