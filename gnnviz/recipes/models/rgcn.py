"""The settings of R-GCN."""

from __future__ import annotations

from typing import Literal

from gnnviz.graphs import Dataset, Graph
from gnnviz.graphs.relations import relation_names
from gnnviz.recipes.models.base import GraphSize, LayerSize, OneHopSettings
from gnnviz.settings import Values, setting

# With more relations than this, they share bases by default.
_OWN_WEIGHTS = 12


class RgcnSettings(OneHopSettings):
    label = "R-GCN"
    about = "Gives each relation its own weights: each type, direction and sign of edge (Schlichtkrull 2018)."
    layer = "gnnviz.models.rgcn:RgcnLayer"
    uses_direction, reads_relations = False, True
    shrinkable = ("width", "bases")

    name: Literal["rgcn"] = "rgcn"
    bases: int = setting(
        0,
        "Bases",
        "Each relation's weights are a blend of so many shared matrices. 0 gives each its own.",
        usual=(2, 4, 8, 16),
        ge=0,
        le=128,
    )

    @property
    def uses_weights(self) -> bool:
        return False

    def equation(self) -> str:
        heard = r"W_0 h_v + \textstyle\sum_r \mathrm{mean}_{u \in N_r(v)} W_r h_u"
        return f"h_v' = {self.activated(heard)}" + r",\quad W_r = \textstyle\sum_b a_{rb} V_b" * (self.bases > 0)

    @classmethod
    def defaults(cls, dataset: Dataset) -> Values:
        return {"bases": 8} if len(relation_names(dataset.graph)) > _OWN_WEIGHTS else {}

    @classmethod
    def modern_defaults(cls) -> Values:
        return {"own_state": False}  # it has a term of its own for that

    def message_work(self) -> float:
        return (self.bases or 2) * self.width

    def on_relations(self, size: LayerSize, relations: int) -> LayerSize:
        matrices = self.bases or relations
        return LayerSize(size.weights * (1 + matrices), size.inner * matrices, size.outputs, edge=3 * self.bases)

    def graph_size(self, nodes: int) -> GraphSize:
        return GraphSize(message=72 + 12 * self.bases)

    def remarks(self, graph: Graph) -> list[str]:
        return [
            "R-GCN passes messages both ways, and the reverse of an edge is a relation of its own."
        ] * graph.directed
