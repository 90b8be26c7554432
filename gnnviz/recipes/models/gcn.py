"""The settings of GCN."""

from __future__ import annotations

from typing import Literal

from gnnviz.graphs import Graph
from gnnviz.recipes.models.base import LayerSize, OneHopSettings
from gnnviz.settings import Values, setting


class GcnSettings(OneHopSettings):
    label = "GCN"
    about = "Averages each node with its neighbours, with weights fixed by their degrees (Kipf and Welling 2017)."
    layer = "gnnviz.models.gcn:GcnLayer"

    name: Literal["gcn"] = "gcn"
    propagation: Literal["symmetric", "mean", "sum", "both-degrees"] = setting(
        "symmetric",
        "Propagation matrix",
        "How neighbours are weighed. A sum makes the signal grow, and dividing by both degrees makes it shrink.",
        labels={
            "symmetric": "symmetric: √D⁻¹ A √D⁻¹",
            "mean": "mean: D⁻¹ A",
            "sum": "sum: A",
            "both-degrees": "D⁻¹ A D⁻¹",
        },
    )
    self_loops: bool = setting(True, "Self-loops", "Count each node as its own neighbour: Ã = A + I.")
    self_term: Literal["none", "learned", "residual"] = setting(
        "none",
        "Own term",
        "Add the node's own state: through learned weights B, or as it is in layers that keep their width.",
        labels={"learned": "learned: H B", "residual": "residual: H"},
    )

    def equation(self) -> str:
        a, d = (r"\tilde A", r"\tilde D") if self.self_loops else ("A", "D")
        matrix = {
            "symmetric": f"{d}^{{-1/2}} {a} {d}^{{-1/2}}",
            "mean": f"{d}^{{-1}} {a}",
            "sum": a,
            "both-degrees": f"{d}^{{-1}} {a} {d}^{{-1}}",
        }[self.propagation]
        own = {"none": "", "learned": " + H B", "residual": " + H"}[self.self_term]
        return "H' = " + self.activated(f"{matrix} H W{own}") + (r",\quad \tilde A = A + I" * self.self_loops)

    @classmethod
    def modern_defaults(cls) -> Values:
        return {"propagation": "mean", "self_loops": False}

    def layer_size(self, in_width: int, width: int, last: bool) -> LayerSize:
        return LayerSize(in_width * width * (1 + (self.self_term == "learned")), width, width)

    def remarks(self, graph: Graph) -> list[str]:
        idle = self.self_term == "residual" and self.depth < 3
        return ["The residual applies only to layers that keep their width, so it needs more layers."] * idle

    def divergence_advice(self) -> list[str]:
        return ["use a normalised propagation matrix"] * (self.propagation == "sum")
