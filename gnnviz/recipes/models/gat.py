"""The settings of GAT and GATv2."""

from __future__ import annotations

from typing import Literal

from gnnviz.recipes.models.attending import AttendingSettings
from gnnviz.recipes.models.base import LayerSize
from gnnviz.settings import setting


class GatSettings(AttendingSettings):
    label = "GAT"
    about = "Learns how much to listen to each neighbour (Veličković 2018)."
    layer = "gnnviz.models.gat:GatLayer"
    reads_edge_features = True

    name: Literal["gat"] = "gat"
    scoring: Literal["gat", "gatv2"] = setting(
        "gat",
        "Scoring",
        "GATv2 (Brody 2022) lets each node rank its neighbours in its own order.",
        labels={"gat": "GAT", "gatv2": "GATv2"},
    )

    def equation(self) -> str:
        score = {
            "gat": r"\mathrm{LeakyReLU}(a^\top [W h_v \Vert W h_u])",
            "gatv2": r"a^\top \mathrm{LeakyReLU}(W' h_v + W h_u)",
        }[self.scoring]
        update = self.activated(r"\textstyle\sum_u \alpha_{vu} W h_u")
        return rf"h_v' = {update},\quad \alpha_{{vu}} = \mathrm{{softmax}}_u\, {self.as_read(score)}"

    def edge_equation(self) -> str:
        return self.equation().removesuffix(")") + " + E e_{uv})"

    def layer_size(self, in_width: int, width: int, last: bool) -> LayerSize:
        heads, pairwise = self.output_heads if last else self.heads, self.scoring == "gatv2"
        inner = heads * width
        edge = 10 * heads + 2 * inner * pairwise
        return LayerSize(in_width * inner * (1 + pairwise), inner, width if last else inner, edge)
