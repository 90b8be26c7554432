"""The one graph that the lab looks at, and what has been solved of it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from gnnviz import spectral
from gnnviz.analysis.frequency_response import INSTANT_NODES
from gnnviz.caching import cached
from gnnviz.figures import frequencies
from gnnviz.graphs import Dataset, Graph
from gnnviz.jobs.work import graphs as graph_jobs
from gnnviz.runs import Store
from gnnviz.views import subgraphs
from gnnviz.views.board import Board, Canvas, Element, JobAnswer, Progress, Text, tall
from gnnviz.views.controls import choice
from gnnviz.views.selection import selected_or_example
from gnnviz.views.spectrum.options import NegativeWeights, SpectrumOptions
from gnnviz.views.view import Context

# The name of each Laplacian, and its equation.
LAPLACIANS: dict[spectral.LaplacianKind, tuple[str, str]] = {
    "normalized": ("Normalised Laplacian", "L = D^{-1/2} (D - A) D^{-1/2}"),
    "combinatorial": ("Combinatorial Laplacian", "L = D - A"),
    "random-walk": ("Random-walk Laplacian", "L = D^{-1} (D - A)"),
}
_WEIGHTS: dict[NegativeWeights, tuple[str, str]] = {
    "absolute": ("Absolute weights", "Some weights are negative, which gives no frequencies, so their sizes are used."),
    "none": ("No weights", "Some weights are negative, which gives no frequencies, so all are ignored."),
}


@dataclass(frozen=True, eq=False)
class Subject:
    """One graph with no negative weight. It is kept from one click to the next, and with it what it has worked out."""

    source: Dataset
    member: int = 0  # of a set of graphs
    weights: NegativeWeights | None = None  # what to do about negative ones
    around: int | None = None  # the node whose neighbourhood stands in for a large graph

    @cached_property
    def rows(self) -> np.ndarray:
        """Of its nodes in the source."""
        if self.around is None:
            return self.source.nodes_of(np.array([self.member]))
        return np.array(subgraphs.nearest(self.source.graph, (self.around,), subgraphs.NEAREST_NODES))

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
        """Sentences on how it differs from its source."""
        said = _simplified(self.source.graph) + (_WEIGHTS[self.weights][1:] if self.weights else ())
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


def _simplified(graph: Graph) -> tuple[str, ...]:
    """A sentence on what the spectrum ignores, if the graph has any of it."""
    table = graph.edge_table
    has = {"kinds": graph.kinds, "types": table and table.types, "times": table and table.times is not None}
    ignored = " or ".join(name for name, there in has.items() if there)
    if not (table or ignored):
        return ()
    return (f"This is the simple graph: one edge for each joined pair{f', and no {ignored}' * bool(ignored)}.",)


@dataclass(frozen=True, eq=False)
class Solved:
    """A subject with its spectrum."""

    subject: Subject
    overview: spectral.Overview

    @property
    def top(self) -> float:
        """The end of the frequency axis."""
        return float(self.overview.density.edges[-1])

    @cached_property
    def scaled(self) -> spectral.ScaledLaplacian:
        return spectral.scaled_laplacian(self.subject.adjacency, self.overview.spectrum.kind, lambda_max=self.top)

    @property
    def basis(self) -> spectral.Basis:
        return self.overview.spectrum if self.overview.spectrum.complete else self.scaled


_subject = cached(8)(Subject)


def choose_subject(dataset: Dataset, options: SpectrumOptions, *, whole: bool = False) -> tuple[Subject, list[Element]]:
    """One graph with frequencies out of a dataset, and whatever controls it takes to choose it.

    Unless it is wanted ``whole``, a large graph gives the neighbourhood of the selected node.
    """
    controls: list[Element] = []
    member, weights = 0, None
    if dataset.many:
        members = {index: f"Graph {index}" for index in range(dataset.num_graphs)}
        which = choice("member", "Graph of the set", members, options.member, width=125)
        member = which.value
        controls.append(replace(which, on_change=lambda index: {"member": index, "eigenvector": None}))
    if dataset.graph.weights is not None and (dataset.graph.weights < 0).any():
        weights, labels = options.negative_weights, {key: name for key, (name, _) in _WEIGHTS.items()}
        controls.append(choice("negative_weights", "Negative weights", labels, weights, width=170))
    part = not whole and subgraphs.too_large(dataset)
    around = selected_or_example(dataset.graph, options.selection) if part else None
    return _subject(dataset, member, weights, around), controls


@cached(4)
def _slot(subject: Subject, kind: spectral.LaplacianKind) -> list[Solved]:
    """Where a solution is kept once it is there. A few only, as one can take 100 MB."""
    return []


def when_solved(
    body: Callable[[Context, SpectrumOptions, Solved], list[Element]], *, whole: bool = False
) -> Callable[[Context, SpectrumOptions], Board]:
    """A view's function that shows ``body`` once the spectrum is solved, and until then how far that is."""

    def build(context: Context, options: SpectrumOptions) -> Board:
        (subject, controls), kind = choose_subject(context.dataset, options, whole=whole), options.laplacian
        labels = {one: name for one, (name, _) in LAPLACIANS.items()}
        toolbar, slot = [*controls, choice("laplacian", "Laplacian", labels, kind, width=215)], _slot(subject, kind)
        if not slot and subject.instant:
            slot.append(Solved(subject, spectral.overview(subject.graph, kind)))
        if not slot:
            answer = context.ask(graph_jobs.spectrum(subject.digest, kind))
            if answer.result is None:
                return Board(_unsolved(answer), toolbar)
            slot.append(Solved(subject, answer.result))
        return Board(body(context, options, slot[0]), toolbar)

    return build


def _unsolved(answer: JobAnswer[spectral.Overview]) -> list[Element]:
    said = "A first estimate of the eigenvalues shows here while the spectrum is solved. That is done once, and kept."
    waiting = [Text(said), Progress(answer, "Solve the spectrum")]
    if not answer.partial:
        return waiting
    bands = spectral.Bands(answer.partial["edges"], answer.partial["density"], exact=False)
    return [Canvas("rough-density", frequencies.density(bands, "Density"), tall(220)), *waiting]
