"""A deck of slides as plain, versioned data. A slide says what is shown, and its view knows how."""

from __future__ import annotations

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, JsonValue, ValidationError, model_validator

from gnnviz import files
from gnnviz.errors import StoreError

FORMAT = 1
MOST_CONTROLS = 2

Value = bool | int | float | str
# One line without a dollar sign, which would end the mathematics and let the rest be read as Markdown.
_LATEX = r"^[^$\r\n]*$"


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Subject(Part):
    """What a slide looks at: a graph by name, a model to train on it ahead of time, or a stored run."""

    graph: str = ""
    model: str = ""
    task: str | None = None
    settings: dict[str, JsonValue] = Field(default_factory=dict)  # as ``make_recipe`` takes them
    run: str = ""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.graph) == bool(self.run):
            raise ValueError("a subject needs either a graph or a run")
        return self


class Option(Part):
    """While it is chosen, its sentences and its equation, if it has any, take the place of the slide's."""

    value: Value
    label: str
    sentences: tuple[str, ...] = ()
    equation: str = Field("", pattern=_LATEX)


class Control(Part):
    """Changes the slide's setting of the same name. One with ``options`` is a row of buttons, and any other a slider."""

    name: str
    label: str
    options: tuple[Option, ...] = ()
    stops: tuple[Value, ...] = ()  # of a slider; without them it takes the view's, such as a run's epochs
    pace: float = Field(0.25, gt=0)  # seconds for each stop while the slider plays
    when: dict[str, Value] = Field(default_factory=dict)  # it is offered only under these settings

    @property
    def kind(self) -> Literal["buttons", "slider"]:
        return "buttons" if self.options else "slider"


class Slide(Part):
    id: str = Field(pattern=r"^[a-z][a-z0-9-]{0,63}$")  # in its address
    title: str
    sentences: tuple[str, ...] = ()  # plain text
    equation: str = Field("", pattern=_LATEX)
    view: str
    subjects: dict[str, Subject] = Field(default_factory=dict)
    settings: dict[str, JsonValue] = Field(default_factory=dict)  # the view's, with each control's first value
    controls: tuple[Control, ...] = ()

    def offered(self, settings: Mapping[str, Any]) -> list[Control]:
        wanted = (c for c in self.controls if all(settings.get(name) == value for name, value in c.when.items()))
        return list(wanted)[:MOST_CONTROLS]

    def variants(self) -> list[dict[str, Any]]:
        """Its first settings, and those that each of its buttons leads to from there."""
        pressed = [self.settings | {c.name: option.value} for c in self.controls for option in c.options]
        return [self.settings, *(settings for settings in pressed if settings != self.settings)]

    def wording(self, settings: Mapping[str, Any]) -> tuple[tuple[str, ...], str]:
        """The sentences and the equation under these settings."""
        sentences, equation = self.sentences, self.equation
        for control in self.offered(settings):
            for option in control.options:
                if option.value == settings.get(control.name):
                    sentences, equation = option.sentences or sentences, option.equation or equation
        return sentences, equation


def distinct_ids(slides: tuple[Any, ...]) -> tuple[Any, ...]:
    if len({slide.id for slide in slides}) < len(slides):
        raise ValueError("two slides have the same id")
    return slides


class Deck(Part):
    format: int = FORMAT
    title: str
    slides: Annotated[tuple[Slide, ...], AfterValidator(distinct_ids)] = ()

    @classmethod
    def from_data(cls, data: Any, source: Path) -> Deck:
        """The inverse of ``model_dump``, for what was read from ``source``."""
        if isinstance(data, dict) and isinstance(data.get("format"), int):
            files.check_version(source, data["format"], FORMAT)
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"])) or "its top"
            cause = fault["msg"].removeprefix("Value error, ")
            raise StoreError(f"{source.name} is not a valid deck (at {where}: {cause}). Export it again.") from None

    def place_of(self, address: str) -> int | None:
        """The index of the slide with this id, or with this number from 1."""
        return next((i for i, slide in enumerate(self.slides) if address in (slide.id, str(i + 1))), None)


@cache
def tour() -> Deck:
    path = files.app_folder() / "assets" / "tour.toml"
    return Deck.from_data(tomllib.loads(path.read_text(encoding="utf-8")), path)
