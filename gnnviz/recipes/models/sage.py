"""The settings of GraphSAGE."""

from __future__ import annotations

from typing import ClassVar, Literal

from gnnviz.graphs import Graph
from gnnviz.recipes.models.base import (
    BATCH_SIZE_HELP,
    SAMPLES_HELP,
    USUAL_BATCH_SIZES,
    USUAL_SAMPLES,
    LayerSize,
    OneHopSettings,
    Samples,
)
from gnnviz.settings import Values, setting


class SageSettings(OneHopSettings):
    label = "GraphSAGE"
    about = "Keeps a node's own state apart from a sample of its neighbours', so it scales (Hamilton 2017)."
    layer = "gnnviz.models.sage:SageLayer"
    # The most neighbours that the LSTM reads for one node, since it takes one step for each.
    lstm_neighbours: ClassVar[int] = 64

    name: Literal["sage"] = "sage"
    aggregator: Literal["mean", "sum", "max-pool", "lstm"] = setting(
        "mean", "Aggregator", "How the neighbours' states are combined.", labels={"lstm": "LSTM"}
    )
    samples: Samples = setting((10, 25), "Neighbours sampled", SAMPLES_HELP, usual=USUAL_SAMPLES, min_length=1)
    l2_normalize: bool = setting(True, "L2 step", "Scale each hidden state to length 1.")
    batch_size: int = setting(512, "Batch size", BATCH_SIZE_HELP, usual=USUAL_BATCH_SIZES, ge=0, le=1_000_000)

    @property
    def uses_weights(self) -> bool:
        return self.aggregator in ("mean", "sum")

    def equation(self) -> str:
        gathered = {
            "mean": r"\mathrm{mean}_{u \in S(v)}\, h_u",
            "sum": r"\textstyle\sum_{u \in S(v)} h_u",
            "max-pool": r"\textstyle\max_{u \in S(v)} \mathrm{ReLU}(Q h_u)",
            "lstm": r"\mathrm{LSTM}(h_u : u \in S(v))",
        }[self.aggregator]
        l2 = r",\quad h_v' \leftarrow h_v' / \lVert h_v' \rVert" * self.l2_normalize
        return "h_v' = " + self.activated(rf"W [h_v \,\Vert\, {gathered}]") + l2

    @classmethod
    def modern_defaults(cls) -> Values:
        return {"own_state": False, "l2_normalize": False, "samples": (0,), "batch_size": 0}

    def message_work(self) -> float:
        return self.width * {"max-pool": 40, "lstm": 200}.get(self.aggregator, 1)

    def layer_size(self, in_width: int, width: int, last: bool) -> LayerSize:
        if self.aggregator in ("mean", "sum"):
            return LayerSize(2 * in_width * width, width, width, states=2)
        gates, edge = (4, 13 * self.width) if self.aggregator == "lstm" else (1, 2 * self.width)
        inner = gates * self.width
        weights = in_width * (width + inner) + self.width * (width + inner * (gates > 1))
        return LayerSize(weights, inner, width, edge, states=2)

    def remarks(self, graph: Graph) -> list[str]:
        return [f"The LSTM reads at most {self.lstm_neighbours} neighbours of a node."] * (self.aggregator == "lstm")
