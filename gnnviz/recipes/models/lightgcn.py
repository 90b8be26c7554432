"""The settings of LightGCN."""

from __future__ import annotations

from typing import Literal

from gnnviz.graphs import Dataset
from gnnviz.recipes.models.base import LayerSize, ModelSettings
from gnnviz.recipes.tasks import TaskSettings
from gnnviz.settings import Values, setting


class LightGcnSettings(ModelSettings):
    label = "LightGCN"
    about = "A learned vector for each node, averaged over 0 to K hops, and nothing else. Made to recommend (He 2020)."
    layer = "gnnviz.models.lightgcn:LightGcnLayer"
    uses_direction = wrapped = False

    name: Literal["lightgcn"] = "lightgcn"
    hops: int = setting(2, "Hops K", "The highest power of P in the blend.", usual=(1, 2, 3, 4), ge=1, le=32)

    def equation(self) -> str:
        mean = rf"\tfrac{{1}}{{{self.hops + 1}}} \textstyle\sum_{{k=0}}^{{{self.hops}}} P^k H W"
        update = self.activated(mean) if self.modern or self.depth > 1 else mean
        return rf"H' = {update},\quad P = D^{{-1/2}} A D^{{-1/2}}"

    @classmethod
    def defaults(cls, dataset: Dataset) -> Values:
        return {"width": 64}

    @classmethod
    def task_defaults(cls, task: TaskSettings) -> Values:
        return {"depth": 1} if task.on_edges else {}

    def message_work(self) -> float:
        return self.hops * self.width

    def layer_size(self, in_width: int, width: int, last: bool) -> LayerSize:
        return LayerSize(in_width * width, 3 * width, width, states=2)
