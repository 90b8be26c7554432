"""Which settings a study may vary, and over what values unless it is told."""

from __future__ import annotations

from typing import Any

from pydantic.fields import FieldInfo

from gnnviz.errors import RecipeError
from gnnviz.recipes import Recipe
from gnnviz.settings import choices

# These decide who is held out, so scores under two of their values aren't of the same thing.
_HELD_STILL = ("seed", "split", "split_column", "validation_share", "folds")

_LADDERS: dict[str, tuple[Any, ...]] = {
    "depth": (1, 2, 3, 4, 6, 8, 12, 16),
    "width": (4, 8, 16, 32, 64, 128),
    "dropout": (0, 0.2, 0.4, 0.6, 0.8),
    "attention_dropout": (0, 0.2, 0.4, 0.6, 0.8),
    "learning_rate": (0.0003, 0.001, 0.003, 0.01, 0.03, 0.1),
    "weight_decay": (0, 1e-5, 1e-4, 5e-4, 1e-3, 1e-2),
    "epochs": (10, 25, 50, 100, 200, 400),
    "patience": (5, 10, 25, 50, 100),
    "heads": (1, 2, 4, 8),
    "output_heads": (1, 2, 4, 8),
    "order": (0, 1, 2, 3, 5, 8),
    "kernels": (1, 2, 3, 5, 8),
    "basis": (8, 16, 32, 64, 128, 256),
    "samples": (1, 2, 5, 10, 25),
    "batch_size": (64, 256, 1024, 4096),
    "graphs_per_step": (8, 16, 32, 64, 128),
    "walk_length": (1, 2, 4, 8, 16),
    "train_share": (0.05, 0.1, 0.2, 0.4, 0.6),
}


def variable(recipe: Recipe) -> dict[str, FieldInfo]:
    """The settings of a recipe that a study may vary."""
    drawn = recipe.split.split in ("random", "inductive") and recipe.task.level != "graph"
    still = (*_HELD_STILL, *(() if drawn else ("train_share",)))
    fields = {name: field for group in recipe.groups.values() for name, field in group.settings().items()}
    return {name: field for name, field in fields.items() if name not in still}


def variable_field(recipe: Recipe, name: str) -> FieldInfo:
    fields = variable(recipe)
    if name not in fields:
        cause = "can't be varied on this split" if name in recipe.flat() else "is not a setting of this model or task"
        raise RecipeError(f"'{name}' {cause}. Choose one of: {', '.join(fields)}.")
    return fields[name]


def usual_values(recipe: Recipe, name: str) -> tuple[Any, ...]:
    field = variable_field(recipe, name)
    if field.annotation is bool:
        return False, True
    return tuple(choices(field)) or _LADDERS.get(name, (recipe.flat()[name],))


def listed(text: str | None) -> list[str]:
    """Names or values as a user types them, with commas between."""
    return [piece.strip() for piece in (text or "").split(",") if piece.strip()]


def written(value: Any) -> str:
    """A setting's value as a user would type it."""
    if isinstance(value, bool):
        return ("no", "yes")[value]
    if isinstance(value, tuple | list):
        return " ".join(map(str, value))
    return f"{value:g}" if isinstance(value, float) else str(value)
