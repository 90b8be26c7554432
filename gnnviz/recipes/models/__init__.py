"""The registry of models. Each has its settings here, and its layer in ``gnnviz.models``, in files of its name."""

from __future__ import annotations

import importlib
import os
import sys
from pathlib import Path

from gnnviz.exceptions import RecipeError
from gnnviz.recipes.models.base import GraphSize, LayerSize, ModelSettings, OneHopSettings
from gnnviz.recipes.models.cheb import ChebSettings
from gnnviz.recipes.models.gat import GatSettings
from gnnviz.recipes.models.gcn import GcnSettings
from gnnviz.recipes.models.gcnii import GcniiSettings
from gnnviz.recipes.models.gin import GinSettings
from gnnviz.recipes.models.gpr import GprSettings
from gnnviz.recipes.models.lightgcn import LightGcnSettings
from gnnviz.recipes.models.mlp import MlpSettings
from gnnviz.recipes.models.monet import MonetSettings
from gnnviz.recipes.models.recorded import RecordedSettings
from gnnviz.recipes.models.rgcn import RgcnSettings
from gnnviz.recipes.models.sage import SageSettings
from gnnviz.recipes.models.spectral import SpectralSettings
from gnnviz.recipes.models.transformer import TransformerSettings

__all__ = ["MODELS", "GraphSize", "LayerSize", "ModelSettings", "OneHopSettings", "RecordedSettings", "register"]

# Files of models from outside the package. Workers inherit the variable, and nothing stored can cause an import.
VARIABLE = "GNNVIZ_MODELS"

MODELS: dict[str, type[ModelSettings]] = {}

# The models that are offered first: for any graph, as the baseline without edges, and to show attention and filters.
DEFAULT_MODEL, BASELINE, ATTENTION_MODEL, FILTER_MODEL = "gcn", "mlp", "gat", "cheb"
MOLECULE_MODEL, RELATION_MODEL, RECOMMENDER = "gin", "rgcn", "lightgcn"


def register(settings: type[ModelSettings]) -> None:
    """Offer a model, by the default of its ``name``, in the forms, the flags and comparisons."""
    name = settings.model_fields["name"].default
    lacking = [fact for fact in ("label", "about", "layer") if not hasattr(settings, fact)]
    if lacking := ["name"] * (not isinstance(name, str)) + lacking:
        raise RecipeError(f"{settings.__name__} lacks its {lacking[0]}, which a model must have.")
    if (taken := stored_settings(name)) and taken is not settings:
        raise RecipeError(f"The name '{name}' is taken by {taken.label}. Give {settings.__name__} another.")
    MODELS[name] = settings


def stored_settings(name: str) -> type[ModelSettings] | None:
    """The settings class of the model that a stored run names, if it is known here."""
    return RecordedSettings if name == RecordedSettings().name else MODELS.get(name)


def import_outside_models() -> None:
    """Import each file that ``GNNVIZ_MODELS`` lists, so that it registers its models. It may import files beside it."""
    paths = [Path(entry).expanduser().resolve() for entry in os.environ.get(VARIABLE, "").split(os.pathsep) if entry]
    for path in paths:
        if path.suffix != ".py" or not path.is_file():
            raise RecipeError(f"{VARIABLE} names {path}, which is not a Python file.")
        sys.path.append(str(path.parent))
        if Path(getattr(importlib.import_module(path.stem), "__file__", None) or "").resolve() != path:
            raise RecipeError(f"{VARIABLE} names {path}, but another module is called '{path.stem}'. Rename the file.")


register(GcnSettings)
register(GatSettings)
register(SageSettings)
register(ChebSettings)
register(SpectralSettings)
register(MonetSettings)
register(GinSettings)
register(MlpSettings)
register(GcniiSettings)
register(GprSettings)
register(TransformerSettings)
register(RgcnSettings)
register(LightGcnSettings)
