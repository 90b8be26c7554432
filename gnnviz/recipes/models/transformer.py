"""The settings of the graph transformer."""

from __future__ import annotations

from typing import Literal

from gnnviz.recipes.models.attending import AttendingSettings
from gnnviz.recipes.models.base import LayerSize
from gnnviz.settings import Values


class TransformerSettings(AttendingSettings):
    label = "Transformer"
    about = "Attends to each neighbour by how well its key fits the node's query (Shi 2021)."
    layer = "gnnviz.models.transformer:TransformerLayer"

    name: Literal["transformer"] = "transformer"

    def equation(self) -> str:
        update = self.activated(r"W h_v + \textstyle\sum_u \alpha_{vu} V h_u")
        score = self.as_read(r"(Q h_v)^\top K h_u / \sqrt d")
        return rf"h_v' = {update},\quad \alpha_{{vu}} = \mathrm{{softmax}}_u\, {score}"

    @classmethod
    def modern_defaults(cls) -> Values:
        return super().modern_defaults() | {"own_state": False}

    def layer_size(self, in_width: int, width: int, last: bool) -> LayerSize:
        heads = self.output_heads if last else self.heads
        return LayerSize(4 * in_width * heads * width, 4 * heads * width, width if last else heads * width, 10 * heads)
