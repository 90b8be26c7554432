"""The settings of GPR-GNN, of which APPNP is the fixed case."""

from __future__ import annotations

from typing import Literal

from gnnviz.graphs import Dataset
from gnnviz.recipes.models.base import LayerSize, ModelSettings
from gnnviz.settings import Values, setting


class GprSettings(ModelSettings):
    label = "GPR"
    about = "An MLP, then a learned blend of 0 to K hops, which can be any filter. Fixed, it is APPNP (Chien 2021)."
    layer = "gnnviz.models.gpr:GprLayer"
    uses_direction = wrapped = False

    name: Literal["gpr"] = "gpr"
    hops: int = setting(10, "Hops K", "The highest power of P in the blend.", usual=(1, 2, 4, 10, 16), ge=1, le=32)
    alpha: float = setting(
        0.1,
        "Return α",
        "The share that is taken from the first state.",
        usual=(0.05, 0.1, 0.2, 0.5),
        ge=0,
        le=1,
    )
    blend: Literal["learned", "fixed"] = setting(
        "learned",
        "Blend γ",
        "Learn each hop's weight, or keep it at α (1 − α)ᵏ, which is APPNP.",
        labels={"fixed": "fixed: APPNP"},
    )

    def first_blend(self) -> list[float]:
        """α (1 − α)ᵏ for each hop. The last takes what is left, so that they sum to 1."""
        return [*(self.alpha * (1 - self.alpha) ** k for k in range(self.hops)), (1 - self.alpha) ** self.hops]

    def equation(self) -> str:
        blend = rf"\textstyle\sum_{{k=0}}^{{{self.hops}}} \gamma_k P^k"
        fixed = r",\quad \gamma_k = \alpha (1 - \alpha)^k" * (self.blend == "fixed")
        update = self.activated(f"{blend} H W") if self.modern else rf"{blend}\, \mathrm{{MLP}}(X)"
        return rf"H' = {update}{fixed},\quad P = \tilde D^{{-1/2}} \tilde A \tilde D^{{-1/2}}"

    @classmethod
    def defaults(cls, dataset: Dataset) -> Values:
        return {"width": 64}

    @classmethod
    def modern_defaults(cls) -> Values:
        return {"hops": 3, "alpha": 0.2}

    def message_work(self) -> float:
        return self.hops * self.width

    def layer_size(self, in_width: int, width: int, last: bool) -> LayerSize:
        return LayerSize(in_width * width, 3 * width, width, states=1 + self.hops * (last or self.modern))
