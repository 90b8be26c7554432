"""Where a presenter stands in a deck, and how that is kept in the address."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache

import streamlit as st

from gnnviz.decks import Deck, Slide
from gnnviz.decks.preparer import Preparer
from gnnviz.ui import state
from gnnviz.ui.server import pool
from gnnviz.views.board import Changes

THEMES = ("light", "dark")


@cache
def preparer() -> Preparer:
    return Preparer(pool())


@dataclass
class Presentation:
    deck: Deck
    theme: str
    place: int = 0
    changed: dict[str, dict[str, object]] = field(default_factory=dict)  # options, by the id of their slide
    addressed: str | None = None  # the slide that was last written to the address
    notice: str = ""
    answered: int = 0  # the number of the browser's last request
    leaving: str | None = None  # "lab" or "exit"

    @property
    def slide(self) -> Slide:
        return self.deck.slides[self.place]

    @property
    def options(self) -> Changes:
        return {**self.slide.options, **self.changed.get(self.slide.id, {})}

    def change(self, changes: Changes) -> None:
        self.changed.setdefault(self.slide.id, {}).update(changes)

    def go(self, place: int) -> None:
        place = min(max(place, 0), len(self.deck.slides) - 1)
        if place != self.place:
            self.place, self.notice = place, ""
            preparer().focus(self.deck, place)


def resume(deck: Deck) -> Presentation:
    """The slide that the address names, or else the one that the visitor left this deck at."""
    before: Presentation | None = state.remembered("presentation", None)
    theme = next(
        name for name in (st.query_params.get("theme"), before and before.theme, _app_theme()) if name in THEMES
    )
    presentation = before if before and before.deck == deck else Presentation(deck, str(theme))
    asked = st.query_params.get("slide")
    if asked and asked != presentation.addressed:
        place = deck.place_of(asked)
        presentation.go(place or 0)
        if place is None:
            presentation.notice = (
                f"This deck has no slide '{asked[:40]}', so here is its first. Press O to see them all."
            )
    if presentation is not before:
        state.remember("presentation", presentation)
        preparer().open(deck, presentation.place)
    return presentation


def _app_theme() -> str:
    return st.context.theme.type or "light"


def sync_address(presentation: Presentation) -> None:
    presentation.addressed = presentation.slide.id
    if st.query_params.get("slide") != presentation.addressed:
        st.query_params["slide"] = presentation.addressed
    if st.query_params.get("theme", _app_theme()) != presentation.theme:
        st.query_params["theme"] = presentation.theme
