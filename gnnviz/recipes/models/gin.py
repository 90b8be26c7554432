"""The settings of GIN."""

from __future__ import annotations

from typing import Literal

from gnnviz.recipes.models.base import LayerSize, OneHopSettings


class GinSettings(OneHopSettings):
    label = "GIN"
    about = "Sums neighbours and applies a small MLP, so it can count them (Xu 2019)."
    layer = "gnnviz.models.gin:GinLayer"
    reads_edge_features = True

    name: Literal["gin"] = "gin"

    def equation(self) -> str:
        return "h_v' = " + self.activated(r"\mathrm{MLP}((1 + \epsilon) h_v + \textstyle\sum_{u} h_u)")

    def edge_equation(self) -> str:
        return self.equation().replace(
            self.as_read(r"\sum_{u} h_u"), self.as_read(r"\sum_{u} \mathrm{ReLU}(h_u + E e_{uv})")
        )

    def layer_size(self, in_width: int, width: int, last: bool) -> LayerSize:
        return LayerSize((in_width + width) * self.width, self.width, width, states=2)
