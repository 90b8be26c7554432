"""The settings of MoNet."""

from __future__ import annotations

from typing import Literal

from gnnviz.graphs import Graph
from gnnviz.recipes.models.base import GraphSize, LayerSize, OneHopSettings
from gnnviz.settings import setting


class MonetSettings(OneHopSettings):
    label = "MoNet"
    about = "Weighs neighbours by learned Gaussians over their pseudo-coordinates (Monti 2017)."
    layer = "gnnviz.models.monet:MonetLayer"

    name: Literal["monet"] = "monet"
    kernels: int = setting(3, "Kernels", "How many Gaussians a layer has.", usual=(1, 2, 3, 5, 8), ge=1, le=32)
    coordinates: Literal["degrees", "positions"] = setting(
        "degrees", "Pseudo-coordinates", "What describes an edge: its two ends' degrees, or the offset between them."
    )
    kernel_scaling: Literal["softmax", "degree"] = setting(
        "softmax",
        "Kernel scaling",
        "Make each kernel's weights sum to 1 over a neighbourhood, or divide them by the node's degree.",
        labels={"softmax": "sum to 1", "degree": "divide by degree"},
    )

    @property
    def uses_weights(self) -> bool:
        return False

    def equation(self) -> str:
        pseudo = r"(d_v^{-1/2}, d_u^{-1/2})" if self.coordinates == "degrees" else "p_u - p_v"
        update = self.activated(rf"\textstyle\sum_{{j=1}}^{{{self.kernels}}} \sum_u w_j(\mathbf u_{{vu}})\, h_u G_j")
        return rf"h_v' = {update},\quad \mathbf u_{{vu}} = {pseudo}"

    def message_work(self) -> float:
        return self.kernels * (3 * self.width + 300)

    def layer_size(self, in_width: int, width: int, last: bool) -> LayerSize:
        return LayerSize(in_width * width * self.kernels, width * self.kernels, width, 10 * self.kernels + 10)

    def graph_size(self, nodes: int) -> GraphSize:
        return GraphSize(message=36 + 4 * self.kernels)

    def refusal(self, graph: Graph, *, inductive: bool) -> str | None:
        if self.coordinates == "positions" and graph.positions is None:
            return "This graph has no node positions. Take MoNet's pseudo-coordinates from the degrees."
        return None

    def transfer_refusal(self, trained: Graph, other: Graph) -> str | None:
        if self.coordinates == "positions" and other.positions is None:
            return "This run uses node positions, and the graph has none."
        return None
