"""The settings of Spectral CNN."""

from __future__ import annotations

from typing import Literal

import numpy as np

from gnnviz import memory
from gnnviz.graphs import Dataset, Graph
from gnnviz.graphs.statistics import components
from gnnviz.recipes import sizes
from gnnviz.recipes.models.base import GraphSize, ModelSettings
from gnnviz.settings import Values, setting
from gnnviz.spectral.spectrum import most_eigenpairs, solver_bytes

_LARGE_BASIS = 16


class SpectralSettings(ModelSettings):
    label = "Spectral CNN"
    about = "Learns a gain for each of the graph's own frequencies (Bruna 2014)."
    layer = "gnnviz.models.spectral:SpectralLayer"
    uses_direction = wrapped = False
    shrinkable = ("width", "basis")

    name: Literal["spectral"] = "spectral"
    basis: int = setting(
        256,
        "Basis size",
        "How many of the lowest eigenvectors are kept.",
        usual=(8, 16, 32, 64, 128, 256),
        ge=1,
        le=20_000,
    )
    gains: Literal["smooth", "free"] = setting(
        "smooth",
        "Filter g",
        "A smooth curve in λ, or one free number for each eigenvector.",
        labels={"smooth": "smooth in λ", "free": "free per eigenvector"},
    )

    def equation(self) -> str:
        gains = r"g(\Lambda)" if self.gains == "smooth" else r"\mathrm{diag}(g)"
        basis = f"U_{{{self.basis}}}"
        return "H' = " + self.activated(rf"{basis}\, {gains}\, {basis}^\top H W") + r",\quad L = U \Lambda U^\top"

    @classmethod
    def defaults(cls, dataset: Dataset) -> Values:
        """Each component has an eigenvector of frequency 0, which says nothing about what varies within it."""
        graph = dataset.graph
        large = sizes.is_large(graph) and not dataset.many
        varying = _LARGE_BASIS if large else int(np.clip(graph.num_nodes // 4, 8, 200))
        return {"basis": max(1, min(_components(graph) + varying, most_eigenpairs(graph.num_nodes), 2000))}

    def graph_size(self, nodes: int) -> GraphSize:
        return GraphSize(message=12, node=4 * min(self.basis, nodes), preparing=solver_bytes(nodes, self.basis))

    def refusal(self, graph: Graph, *, inductive: bool) -> str | None:
        if not inductive:
            return None
        return (
            "Spectral CNN learns a filter on one graph's eigenvectors, so it can't carry over to other graphs or new "
            "nodes. ChebNet can."
        )

    def transfer_refusal(self, trained: Graph, other: Graph) -> str | None:
        if np.array_equal(trained.ids, other.ids) and np.array_equal(trained.edges, other.edges):
            return None
        return (
            "Spectral CNN's filter is tied to the eigenvectors of the graph it was trained on. ChebNet's carries over."
        )

    def size_refusal(self, nodes: int, needed: float, room: float) -> str | None:
        if (basis := min(self.basis, nodes)) <= (most := most_eigenpairs(nodes)):
            return None
        fewer = f"Use a basis of {most:,} or fewer, or" if most else "Use"
        return (
            f"A basis of {basis:,} eigenvectors of {nodes:,} nodes would take about "
            f"{memory.in_words(needed)} of memory{'' if needed > room else ', and too long to solve for'}. "
            f"{fewer} ChebNet, which filters without eigenvectors."
        )

    def remarks(self, graph: Graph) -> list[str]:
        if self.basis > (zeros := _components(graph)):
            return []
        return [f"The graph has {zeros} components, so a basis this small holds only eigenvectors of frequency 0."]


def _components(graph: Graph) -> int:
    return int(components(graph).max()) + 1
