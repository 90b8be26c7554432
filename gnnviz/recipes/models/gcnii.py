"""The settings of GCNII."""

from __future__ import annotations

import math
from typing import Literal

from gnnviz.graphs import Dataset
from gnnviz.recipes.models.base import LayerSize, OneHopSettings
from gnnviz.settings import Values, setting


class GcniiSettings(OneHopSettings):
    label = "GCNII"
    about = (
        "A GCN that stays sharp at any depth: each layer mixes the first state back in, and changes little (Chen 2020)."
    )
    layer = "gnnviz.models.gcnii:GcniiLayer"
    needs_ends, wrapped = True, False

    name: Literal["gcnii"] = "gcnii"
    alpha: float = setting(
        0.1, "Return α", "The share that is taken from the first state.", usual=(0.05, 0.1, 0.2, 0.5), ge=0, le=1
    )
    theta: float = setting(
        0.5,
        "Strength λ",
        "How much weights count: β = log(λ / l + 1) in layer l.",
        usual=(0.25, 0.5, 1, 1.5),
        ge=0,
        le=2,
    )
    layer_decay: float = setting(
        0.01,
        "Decay of the layers",
        "The L2 penalty on the stacked layers, in place of the weight decay.",
        usual=(0, 5e-4, 0.01),
        ge=0,
        le=1,
    )

    @property
    def own_decay(self) -> float:
        return self.layer_decay

    def beta(self, index: int) -> float:
        """How much the weights count in the layer of this index, from 0."""
        return math.log(self.theta / (index + 1) + 1)

    def equation(self) -> str:
        mixed = r"\big((1 - \alpha) P H + \alpha H^0\big)\big((1 - \beta) I + \beta W\big)"
        return "H' = " + self.activated(mixed) + r",\quad P = \tilde D^{-1/2} \tilde A \tilde D^{-1/2}"

    @classmethod
    def defaults(cls, dataset: Dataset) -> Values:
        return {"depth": 8, "width": 64, "layer_decay": 5e-4}

    @classmethod
    def modern_defaults(cls) -> Values:
        return {"layer_decay": 0}

    def layer_size(self, in_width: int, width: int, last: bool) -> LayerSize:
        return LayerSize(width * width, 2 * width, width, states=2)
