"""The frame around a slide: its words above, its picture, and the bar with its controls below."""

from __future__ import annotations

from typing import Any

import streamlit as st

from gnnviz.decks import Deck, scenes
from gnnviz.decks.preparer import Pending
from gnnviz.exceptions import GnnvizError
from gnnviz.figures.types import PanelsScene, PresenterScene, SlideProgress
from gnnviz.ui import canvas, navigation, text
from gnnviz.ui.present.lab import open_lab
from gnnviz.ui.present.presentation import THEMES, Presentation, preparer, resume, sync_address
from gnnviz.ui.server import ASSETS
from gnnviz.views.board import Board

_COLORS = {
    "ink": "textColor",
    "paper": "backgroundColor",
    "tint": "secondaryBackgroundColor",
    "line": "borderColor",
    "accent": "primaryColor",
}


def present(deck: Deck, exit_to: str = "graph") -> None:
    """Fill the window with the deck. Its Exit button leads to the page ``exit_to``."""
    if not deck.slides:
        raise GnnvizError(f"The deck '{deck.title}' has no slides yet. Add one, and present it then.")
    presentation = resume(deck)
    st.html(ASSETS / "canvas" / "slides" / "scale.css")
    st.html(ASSETS / "present.css")
    st.html(f"<style>{_theme_rules()}</style>")
    st.fragment(_slide)(presentation, exit_to)


def _theme_rules() -> str:
    """Streamlit has no call that changes its theme, so a slide takes the colours of either and wears them itself."""
    rules = []
    for theme in THEMES:
        colors = "".join(f"--slide-{name}: {st.get_option(f'theme.{theme}.{key}')};" for name, key in _COLORS.items())
        rules.append(f':root[data-slide-theme="{theme}"] {{{colors}}}')
    return "".join(rules)


def _slide(presentation: Presentation, exit_to: str) -> None:
    pending: SlideProgress | None = None
    board, fault = Board(), ""
    try:
        board = preparer().board(presentation.slide, presentation.options)
    except Pending as waiting:
        pending = {"fraction": waiting.fraction, "doing": waiting.doing}
    except GnnvizError as error:
        fault = str(error)
    leaving, presentation.leaving = presentation.leaving, None
    if leaving == "lab" and board.link:
        open_lab(board.link, presentation.slide.saved)
    elif leaving == "exit":
        st.switch_page(navigation.page(exit_to))
    sync_address(presentation)
    with st.container(key="slide"):
        _words(presentation)
        with st.container(key="slide-body"):
            _panels(presentation, board, pending, fault)
        _bar(presentation, board, waiting=pending is not None or bool(board.missing))


def _words(presentation: Presentation) -> None:
    sentences, equation = presentation.slide.wording(presentation.options)
    with st.container(key="slide-words"):
        with st.container(key="slide-title"):
            st.title(text.plain(presentation.slide.title), anchor=False)
        with st.container(key="slide-sentences"):
            st.markdown("\n\n".join(map(text.plain, sentences)))
        with st.container(key="slide-equation"):
            st.markdown(rf"$\displaystyle {equation}$" if equation else "")


def _panels(presentation: Presentation, board: Board, pending: SlideProgress | None, fault: str) -> None:
    """``assets/canvas/slides/panels.js`` draws them, all in one update."""
    slide = presentation.slide

    def pick(event: Any) -> None:
        panel = dict(enumerate(board.panels)).get(event.get("panel", -1))
        if panel is None or panel.on_event is None or not event.get("slide") == presentation.slide.id == slide.id:
            return
        # A click does what it does on the page, unless that would leave the slide none of its figures.
        if (changes := panel.on_event(event)) and (
            not slide.saved or preparer().can_show(slide, {**presentation.options, **changes})
        ):
            presentation.change(changes)

    panels = scenes.panels_of(board)
    scene: PanelsScene = {"kind": "panels", "slide": slide.id, "theme": presentation.theme, "panels": panels}
    scene |= {"pending": pending, "fault": fault}
    canvas.show(scene, "slide", "100cqh", pick)


def _bar(presentation: Presentation, board: Board, *, waiting: bool) -> None:
    """``slides/presenter.js`` draws it, and asks for whole states, so that a later request makes up for a lost one."""
    slide, options = presentation.slide, presentation.options

    def asked(event: dict[str, Any]) -> None:
        presentation.answered, presentation.leaving = event["number"], event.get("leave")
        if event.get("theme") in THEMES:
            presentation.theme = event["theme"]
        if event.get("slide") == presentation.slide.id == slide.id:
            for control in slide.controls:
                values, chosen = scenes.values_of(control, board), event["chosen"].get(control.name, -1)
                if 0 <= chosen < len(values):
                    presentation.change({control.name: values[chosen]})
        presentation.go(event["place"])

    scene: PresenterScene = {
        "kind": "presenter",
        "deck": presentation.deck.title,
        "slides": scenes.summaries(presentation.deck),
        "place": presentation.place,
        "controls": scenes.controls_of(slide, options, board),
        "theme": presentation.theme,
        "lab": board.link is not None,
        "notice": presentation.notice,
        "waiting": waiting,
        "answered": presentation.answered,
    }
    canvas.show(scene, "presenter", "calc(52 * var(--slide-px))", asked)
