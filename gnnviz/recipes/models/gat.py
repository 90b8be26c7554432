"""The settings of GAT and GATv2."""

from __future__ import annotations

from typing import Literal

from gnnviz.graphs import Dataset
from gnnviz.recipes.models.base import GraphSize, LayerSize, OneHopSettings
from gnnviz.recipes.tasks import TaskSettings
from gnnviz.settings import Values, setting


class GatSettings(OneHopSettings):
    label = "GAT"
    about = "Learns how much to listen to each neighbour (Veličković 2018)."
    layer = "gnnviz.models.gat:GatLayer"

    name: Literal["gat"] = "gat"
    heads: int = setting(
        8, "Heads", "Independent attention patterns in a hidden layer, side by side.", usual=(1, 2, 4, 8), ge=1, le=32
    )
    output_heads: int = setting(
        1, "Output heads", "Heads of the last layer, which are averaged.", usual=(1, 2, 4, 8), ge=1, le=32
    )
    attention_dropout: float = setting(
        0.6,
        "Attention dropout",
        "The share of attention weights zeroed at each step.",
        usual=(0, 0.2, 0.4, 0.6, 0.8),
        ge=0,
        le=0.95,
    )
    scoring: Literal["gat", "gatv2"] = setting(
        "gat",
        "Scoring",
        "GATv2 (Brody 2022) lets each node rank its neighbours in its own order.",
        labels={"gat": "GAT", "gatv2": "GATv2"},
    )

    @property
    def uses_weights(self) -> bool:
        return False

    def equation(self) -> str:
        score = {
            "gat": r"\mathrm{LeakyReLU}(a^\top [W h_v \Vert W h_u])",
            "gatv2": r"a^\top \mathrm{LeakyReLU}(W' h_v + W h_u)",
        }[self.scoring]
        update = self.activated(r"\textstyle\sum_u \alpha_{vu} W h_u")
        return rf"h_v' = {update},\quad \alpha_{{vu}} = \mathrm{{softmax}}_u\, {score}"

    @classmethod
    def defaults(cls, dataset: Dataset) -> Values:
        return {"width": 8, "heads": 4, "activation": "elu", "dropout": 0.2, "attention_dropout": 0.1}

    @classmethod
    def task_defaults(cls, task: TaskSettings) -> Values:
        """Attention is dropped out, and heads are many and narrow, only where labels are few."""
        few_labels = task.level == "node" and task.target == "classes"
        return {} if few_labels else {"width": 16, "heads": 4, "attention_dropout": 0}

    def layer_size(self, in_width: int, width: int, last: bool) -> LayerSize:
        heads, pairwise = self.output_heads if last else self.heads, self.scoring == "gatv2"
        inner = heads * width
        edge = 10 * heads + 2 * inner * pairwise
        return LayerSize(in_width * inner * (1 + pairwise), inner, width if last else inner, edge)

    def graph_size(self, nodes: int) -> GraphSize:
        return GraphSize(message=28 + 4 * (self.heads + self.output_heads))
