"""Groups of settings. A setting is described once, on its field; forms, ``--help`` and the docs read it there."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo

from gnnviz.exceptions import RecipeError

# What one setting can be: as its field holds it, as JSON does, or as the text that a user typed.
SettingValue = bool | int | float | str | tuple[int, ...] | list[int]
# Settings' values by their names, as a user or a preset gives them. They are checked when a group is made of them.
Values = dict[str, Any]


def setting(
    default: Any,
    title: str,
    description: str,
    *,
    labels: Mapping[str, str] | None = None,
    usual: tuple[float, ...] = (),
    **bounds: Any,
) -> Any:
    """A field with a title for forms and a sentence of help.

    A choice may have ``labels`` to show for its values, and a number the ``usual`` values that a sweep tries.
    """
    extra: dict[str, Any] = {"labels": dict(labels or {}), "usual": usual}
    return Field(default, title=title, description=description, json_schema_extra=extra, **bounds)


def later_setting(default: Any, title: str, description: str, **more: Any) -> Any:
    """A ``setting`` that stored recipes may lack, whose ``default`` computes what they did.

    At that value it is left out of JSON, so that they keep their hash and their studies resume.
    """
    return setting(default, title, description, exclude_if=lambda value: value == default, **more)


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def settings(cls) -> dict[str, FieldInfo]:
        """The fields that a user may set."""
        return {name: field for name, field in cls.model_fields.items() if field.description}

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        """Validate, with the first fault as one sentence."""
        try:
            return cls(**values)
        except ValidationError as error:
            fault = error.errors()[0]
            name = fault["loc"][0]
            if fault["type"] == "extra_forbidden":
                known = ", ".join(cls.settings()) or "none"
                raise RecipeError(f"There is no setting '{name}' here. The settings are: {known}.") from None
            cause = fault["msg"].removeprefix("Input ").removeprefix("Value error, ")
            raise RecipeError(f"The setting '{name}' can't be {fault['input']!r}: it {cause}.") from None


def choices(field: FieldInfo) -> dict[str, str]:
    """The values of a choice, with their labels. Empty for any other kind of setting."""
    if get_origin(field.annotation) is not Literal:
        return {}
    labels: Any = field.json_schema_extra
    return {value: labels["labels"].get(value, value) for value in get_args(field.annotation)}


def usual(field: FieldInfo) -> tuple[float, ...]:
    """The values of a number that a sweep tries, if the setting names any."""
    extra: Any = field.json_schema_extra
    return extra["usual"]


def bounds(field: FieldInfo) -> tuple[Any, Any]:
    """The least and the greatest value of a number."""
    found = {name: getattr(rule, name) for rule in field.metadata for name in ("ge", "le") if hasattr(rule, name)}
    return found.get("ge"), found.get("le")
