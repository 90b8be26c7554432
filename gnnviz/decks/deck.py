"""A deck of slides as plain data. A slide says what is shown, and its view knows how."""

from __future__ import annotations

import tomllib
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, JsonValue

from gnnviz import files
from gnnviz.decks.saved_view import DeckPart, Name, SavedView
from gnnviz.views.board import Changes

MOST_CONTROLS = 2

Value = bool | int | float | str
# One line without a dollar sign, which would end the mathematics and let the rest be read as Markdown.
_LATEX = r"^[^$\r\n]*$"


class SlideSubject(DeckPart):
    """What a slide of the tour looks at: a graph by name, and perhaps a model to train on it ahead of time."""

    graph: str
    model: str = ""
    task: str | None = None
    settings: dict[str, Any] = Field(default_factory=dict)  # as ``make_recipe`` takes them


class DeckButton(DeckPart):
    """While it is pressed, its sentences and its equation, if it has any, take the place of the slide's."""

    value: Value
    label: str
    sentences: tuple[str, ...] = ()
    equation: str = Field("", pattern=_LATEX)


class DeckControl(DeckPart):
    """Changes the slide's option of the same name. One without ``buttons`` is a slider."""

    name: str
    label: str
    buttons: tuple[DeckButton, ...] = ()
    stops: tuple[Value, ...] = ()  # of a slider; without them it takes the view's, such as a run's epochs
    pace: float = Field(0.25, gt=0)  # seconds for each stop while the slider plays
    when: dict[str, Value] = Field(default_factory=dict)  # it is offered only under these options

    @property
    def kind(self) -> Literal["buttons", "slider"]:
        return "buttons" if self.buttons else "slider"


class Slide(DeckPart):
    id: Name  # in its address
    title: str
    sentences: tuple[str, ...] = ()  # plain text
    equation: str = Field("", pattern=_LATEX)
    view: str  # its name in ``views.registry``
    subjects: dict[str, SlideSubject] = Field(default_factory=dict)
    saved: SavedView | None = None  # in place of subjects, if it was saved from a page
    options: dict[str, JsonValue] = Field(default_factory=dict)  # the view's, with each control's first value
    controls: tuple[DeckControl, ...] = ()

    def offered(self, options: Changes) -> list[DeckControl]:
        wanted = (c for c in self.controls if all(options.get(name) == value for name, value in c.when.items()))
        return list(wanted)[:MOST_CONTROLS]

    def variants(self) -> list[dict[str, JsonValue]]:
        """Its first options, and those that each of its buttons leads to from there."""
        pressed = [self.options | {c.name: button.value} for c in self.controls for button in c.buttons]
        return [self.options, *(options for options in pressed if options != self.options)]

    def wording(self, options: Changes) -> tuple[tuple[str, ...], str]:
        """The sentences and the equation under these options."""
        sentences, equation = self.sentences, self.equation
        for control in self.offered(options):
            for button in control.buttons:
                if button.value == options.get(control.name):
                    sentences, equation = button.sentences or sentences, button.equation or equation
        return sentences, equation


def distinct_ids(slides: tuple[Any, ...]) -> tuple[Any, ...]:
    if len({slide.id for slide in slides}) < len(slides):
        raise ValueError("two slides have the same id")
    return slides


class Deck(DeckPart):
    title: str
    slides: Annotated[tuple[Slide, ...], AfterValidator(distinct_ids)] = ()

    def place_of(self, address: str) -> int | None:
        """The index of the slide with this id, or with this number from 1."""
        return next((i for i, slide in enumerate(self.slides) if address in (slide.id, str(i + 1))), None)


@cache
def tour() -> Deck:
    path = files.app_folder() / "assets" / "tour.toml"
    return Deck.model_validate(tomllib.loads(path.read_text(encoding="utf-8")))
