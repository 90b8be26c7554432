"""Which settings a study may vary, and over what values unless it is told."""

from __future__ import annotations

from collections.abc import Mapping

from pydantic.fields import FieldInfo

from gnnviz.exceptions import RecipeError
from gnnviz.recipes import Recipe
from gnnviz.settings import Settings, SettingValue, choices, usual

# These decide who is held out, or how that is scored, so scores under two of their values aren't of the same thing.
_HELD_STILL = (
    "seed",
    "split_seed",
    "split",
    "split_column",
    "validation_share",
    "folds",
    "metric",
    "targets",
    "non_edges",
    "link_direction",
)


def variable(recipe: Recipe) -> dict[str, FieldInfo]:
    """The settings of a recipe that a study may vary."""
    drawn = recipe.split.split in ("random", "inductive") and recipe.task.networks == 1
    still = (*_HELD_STILL, *(() if drawn else ("train_share",)))
    fields = {name: field for group in recipe.groups.values() for name, field in group.settings().items()}
    return {name: field for name, field in fields.items() if name not in still}


def variable_field(recipe: Recipe, name: str) -> FieldInfo:
    fields = variable(recipe)
    if name not in fields:
        cause = "can't be varied on this split" if name in recipe.flat() else "is not a setting of this model or task"
        raise RecipeError(f"'{name}' {cause}. Choose one of: {', '.join(fields)}.")
    return fields[name]


def usual_values(recipe: Recipe, name: str) -> tuple[SettingValue, ...]:
    field = variable_field(recipe, name)
    if field.annotation is bool:
        return False, True
    return tuple(choices(field)) or usual(field) or (recipe.flat()[name],)


def changed(recipe: Recipe, settings: Mapping[str, SettingValue]) -> Recipe:
    """The recipe with these settings in place of its own."""

    def update(group: Settings) -> Settings:
        return group.checked(
            group.model_dump() | {name: settings[name] for name in group.settings() if name in settings}
        )

    return Recipe.checked({key: update(group) for key, group in recipe.groups.items()})


def listed(text: str | None) -> list[str]:
    """Names or values as a user types them, with commas between."""
    return [piece.strip() for piece in (text or "").split(",") if piece.strip()]


def written(value: SettingValue) -> str:
    """A setting's value as a user would type it."""
    if isinstance(value, bool):
        return ("no", "yes")[value]
    if isinstance(value, tuple | list):
        return " ".join(map(str, value))
    return f"{value:g}" if isinstance(value, float) else str(value)
