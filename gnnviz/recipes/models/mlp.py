"""The settings of the MLP."""

from __future__ import annotations

from typing import Literal

from gnnviz.recipes.models.base import GraphSize, ModelSettings
from gnnviz.settings import Values


class MlpSettings(ModelSettings):
    label = "MLP"
    about = "Ignores the edges: the baseline that tells whether the graph helps."
    layer = "gnnviz.models.mlp:MlpLayer"
    reach = "node"

    name: Literal["mlp"] = "mlp"

    def equation(self) -> str:
        return "H' = " + self.activated("H W")

    @classmethod
    def modern_defaults(cls) -> Values:
        return {"own_state": False}

    def graph_size(self, nodes: int) -> GraphSize:
        return GraphSize(message=12)
