"""What a run knows of a model that ``gnnviz.Recorder`` watched."""

from __future__ import annotations

import re
from itertools import groupby
from typing import Literal

from pydantic.fields import FieldInfo

from gnnviz.recipes.models.base import ModelSettings
from gnnviz.settings import setting


class RecordedSettings(ModelSettings):
    """Stands for a user's own module, in a run that ``gnnviz.Recorder`` made. It is no choice, so ``MODELS`` lacks it."""

    label = "Own model"
    about = "Recorded from a training loop outside gnnviz."

    name: Literal["own"] = "own"
    depth: int = setting(1, "Layers", "How many layers were recorded.", ge=1)
    layers: tuple[str, ...] = ()  # the class of each

    @classmethod
    def settings(cls) -> dict[str, FieldInfo]:
        return {"depth": cls.model_fields["depth"]}

    def equation(self) -> str:
        steps = [(re.sub(r"[^A-Za-z0-9]", "", kind), len(list(repeats))) for kind, repeats in groupby(self.layers)]
        shown = [rf"\text{{{kind}}}" + rf" \times {count}" * (count > 1) for kind, count in steps]
        return r" \to ".join(["X", *(shown if len(shown) <= 4 else [*shown[:2], r"\cdots", shown[-1]])])
