"""What to train: the one input of the app, the command line and the API."""

from gnnviz.recipes.compatibility import check_compatibility, incompatibility
from gnnviz.recipes.layer_files import offer_inherited
from gnnviz.recipes.models import MODELS, ModelSettings, import_outside_models
from gnnviz.recipes.omissions import remarks
from gnnviz.recipes.presets import make_recipe
from gnnviz.recipes.recipe import Recipe
from gnnviz.recipes.tasks import TASKS

__all__ = [
    "MODELS",
    "TASKS",
    "ModelSettings",
    "Recipe",
    "check_compatibility",
    "incompatibility",
    "make_recipe",
    "remarks",
]

import_outside_models()
offer_inherited()
