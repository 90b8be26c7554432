"""The settings of ChebNet."""

from __future__ import annotations

from typing import Literal

from pydantic import field_validator

from gnnviz.recipes.models.base import LayerSize, ModelSettings
from gnnviz.settings import Values, setting


class ChebSettings(ModelSettings):
    label = "ChebNet"
    about = "Filters with a polynomial of the Laplacian, so it reaches exactly K hops (Defferrard 2016)."
    layer = "gnnviz.models.cheb:ChebLayer"
    uses_direction = False

    name: Literal["cheb"] = "cheb"
    order: int = setting(
        2,
        "Order K",
        "The polynomial's degree, and the hops that one layer reaches.",
        usual=(0, 1, 2, 3, 5, 8),
        ge=0,
        le=20,
    )
    lambda_max: Literal["computed", "2"] = setting(
        "2", "λmax", "The largest eigenvalue, by which the Laplacian is rescaled: computed, or its upper bound of 2."
    )

    @field_validator("lambda_max", mode="before")
    @classmethod
    def _spelled(cls, value: object) -> object:
        return "2" if value == 2 else value

    def equation(self) -> str:
        scaled = r"2L/\lambda_{\max} - I" if self.lambda_max == "computed" else "L - I"
        update = self.activated(rf"\textstyle\sum_{{k=0}}^{{{self.order}}} T_k(\tilde L) H W_k")
        return rf"H' = {update},\quad \tilde L = {scaled}"

    @classmethod
    def modern_defaults(cls) -> Values:
        return {"own_state": False}

    def message_work(self) -> float:
        return self.order * self.width

    def layer_size(self, in_width: int, width: int, last: bool) -> LayerSize:
        return LayerSize(in_width * width * (self.order + 1), width * (self.order + 3), width)
