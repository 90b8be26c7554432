"""A presenter's own deck as plain data: views saved from the app's pages, and slides borrowed from the tour."""

from __future__ import annotations

import json
import secrets
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, ValidationError, field_validator, model_validator

from gnnviz import files
from gnnviz.decks import format1
from gnnviz.decks.deck import Deck, DeckControl, Slide, distinct_ids, tour
from gnnviz.decks.saved_view import DeckPart, Name, SavedView
from gnnviz.exceptions import StoreError

FORMAT = 2
MOST_SLIDES = 200
# Of these lengths, a title and a caption still fit above the picture.
LONGEST_TITLE = 56
LONGEST_CAPTION = 300


def _one_line(words: str) -> str:
    return " ".join(words.split())


class OwnSlide(DeckPart):
    """Either a saved ``view``, or the id of a slide of the ``tour``, whose own words stand in for empty ones."""

    id: Name = Field(default_factory=lambda: f"s{secrets.token_hex(3)}")
    title: str = Field(default="", max_length=LONGEST_TITLE)
    caption: str = Field(default="", max_length=LONGEST_CAPTION)
    view: SavedView | None = None
    tour: Name | None = None

    _tidy = field_validator("title", "caption")(_one_line)

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.view is None) == (self.tour is None):
            raise ValueError("a slide needs either a view or a slide of the tour")
        return self

    @property
    def slide(self) -> Slide:
        """As presentation mode takes it."""
        if view := self.view:
            base = Slide(
                id=self.id,
                title=view.about,
                equation="",
                view=view.name,
                saved=view,
                options=view.options,
                controls=(DeckControl(name="epoch", label="Epoch", pace=0.25),) if view.playable else (),
            )
        else:
            unknown = Slide(id=self.id, title="A slide of a later tour", equation="", view=f"tour/{self.tour}")
            base = next((slide for slide in tour().slides if slide.id == self.tour), unknown)
        sentences = (self.caption,) if self.caption else base.sentences
        return base.model_copy(update={"id": self.id, "title": self.title or base.title, "sentences": sentences})


class OwnDeck(DeckPart):
    format: int = Field(default=FORMAT, ge=1)
    title: str = Field(min_length=1, max_length=LONGEST_TITLE)
    maker: str = ""
    slides: Annotated[tuple[OwnSlide, ...], Field(max_length=MOST_SLIDES), AfterValidator(distinct_ids)] = ()

    @classmethod
    def from_data(cls, data: Any, source: Path) -> OwnDeck:
        """The inverse of ``model_dump``, for what was read from ``source`` in this format or an earlier one."""
        if isinstance(data, dict) and isinstance(data.get("format"), int):
            files.check_version(source, data["format"], FORMAT)
        if isinstance(data, dict) and data.get("format", 1) == 1:
            data = format1.migrate(data)
        try:
            return cls.model_validate_json(json.dumps(data))  # which also refuses text that isn't Unicode
        except ValidationError as error:
            where = ".".join(map(str, error.errors()[0]["loc"]))[:80] or "its top"
            raise StoreError(
                f"{source.name} is damaged: its list of slides is invalid at '{where}'. Use another copy of it."
            ) from None

    @property
    def deck(self) -> Deck:
        """As presentation mode takes it."""
        return Deck(title=self.title, slides=tuple(own.slide for own in self.slides))

    @property
    def views(self) -> list[SavedView]:
        return [slide.view for slide in self.slides if slide.view]

    @property
    def runs(self) -> list[str]:
        return list(dict.fromkeys(run for view in self.views for run in view.runs))

    @property
    def studies(self) -> list[str]:
        return list(dict.fromkeys(view.study for view in self.views if view.study))

    def titled(self, title: str) -> OwnDeck:
        if not (title := _one_line(title)[:LONGEST_TITLE]):
            raise StoreError("A deck needs a title. Type one.")
        return self.model_copy(update={"title": title})

    def adding(self, *slides: OwnSlide) -> OwnDeck:
        if len(self.slides) + len(slides) > MOST_SLIDES:
            raise StoreError(f"A deck holds up to {MOST_SLIDES} slides. Remove some, or begin another deck.")
        return self.model_copy(update={"slides": (*self.slides, *slides)})

    def without(self, slide_id: str) -> OwnDeck:
        return self.model_copy(update={"slides": tuple(slide for slide in self.slides if slide.id != slide_id)})

    def moving(self, slide_id: str, place: int) -> OwnDeck:
        """With that slide at this index, or as near to it as can be."""
        others, place = self.without(slide_id).slides, max(place, 0)
        return self.model_copy(update={"slides": (*others[:place], self._find(slide_id), *others[place:])})

    def wording(self, slide_id: str, **words: str) -> OwnDeck:
        """With another ``title`` or ``caption`` on that slide."""
        worded = OwnSlide.model_validate(dict(self._find(slide_id)) | words)
        return self.model_copy(update={"slides": tuple(worded if s.id == slide_id else s for s in self.slides)})

    def _find(self, slide_id: str) -> OwnSlide:
        if found := next((slide for slide in self.slides if slide.id == slide_id), None):
            return found
        raise StoreError("That slide has been removed from the deck, perhaps in another tab.")


def borrowed(*ids: str) -> list[OwnSlide]:
    """These slides of the tour, or all of them."""
    return [OwnSlide(tour=slide_id) for slide_id in ids or [slide.id for slide in tour().slides]]
