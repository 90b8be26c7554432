"""The frame around a slide: its words above, its picture, and the bar with its controls below."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import streamlit as st

from gnnviz.decks import Control, Deck, Lab, Pending, Picture
from gnnviz.errors import GnnvizError
from gnnviz.figures.types import Scene
from gnnviz.runs import Run
from gnnviz.ui import canvas, navigation, state, text
from gnnviz.ui.present.showing import THEMES, Showing, resume, sync_address
from gnnviz.ui.present.views import preparer
from gnnviz.ui.server import ASSETS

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
    showing = resume(deck)
    st.html(ASSETS / "present.css")
    st.html(f"<style>{_theme_rules()}</style>")
    st.fragment(_slide)(showing, exit_to)


def _theme_rules() -> str:
    """Streamlit has no call that changes its theme, so a slide takes the colours of either and wears them itself."""
    rules = []
    for theme in THEMES:
        colors = "".join(f"--slide-{name}: {st.get_option(f'theme.{theme}.{key}')};" for name, key in _COLORS.items())
        rules.append(f':root[data-slide-theme="{theme}"] {{{colors}}}')
    return "".join(rules)


def _slide(showing: Showing, exit_to: str) -> None:
    picture, pending, fault = Picture(), None, ""
    try:
        picture = preparer().picture(showing.slide, showing.settings)
    except Pending as waiting:
        pending = {"fraction": waiting.fraction, "doing": waiting.doing}
    except GnnvizError as error:
        fault = str(error)
    leaving, showing.leaving = showing.leaving, None
    if leaving == "lab" and picture.lab:
        _open_lab(picture.lab)
    elif leaving == "exit":
        st.switch_page(navigation.page(exit_to))
    sync_address(showing)
    with st.container(key="slide"):
        _words(showing)
        with st.container(key="slide-body"):
            if picture.draw:
                picture.draw()
            else:
                _panels(showing, picture, pending=pending, fault=fault)
        _bar(showing, picture, waiting=pending is not None or picture.waiting)


def _open_lab(lab: Lab) -> None:
    current = state.session()
    if isinstance(lab.subject, Run):
        state.open_run(lab.subject)
    else:
        state.choose_graph(lab.subject)
    current.epoch, current.playing, current.selection = lab.epoch, False, lab.selection
    for name, value in lab.choices.items():
        state.remember(name, value)
    # A page that had to add its section to the address would put one more step in the way of the Back button.
    st.switch_page(navigation.page(lab.page), query_params={"section": lab.section} if lab.section else None)


def _words(showing: Showing) -> None:
    sentences, equation = showing.slide.wording(showing.settings)
    with st.container(key="slide-words"):
        with st.container(key="slide-title"):
            st.title(text.plain(showing.slide.title), anchor=False)
        with st.container(key="slide-sentences"):
            st.markdown("\n\n".join(map(text.plain, sentences)))
        with st.container(key="slide-equation"):
            st.markdown(rf"$\displaystyle {equation}$" if equation else "")


def _panels(showing: Showing, picture: Picture, **more: Any) -> None:
    """``assets/canvas/slides/panels.js`` draws them, all in one update."""
    slide = showing.slide

    def pick(event: dict[str, Any]) -> None:
        panel, rows = dict(enumerate(picture.panels)).get(event.get("panel", -1)), event.get("selection", ())
        if panel is None or event.get("slide") != showing.slide.id:
            return
        if panel.picks is not None and rows and 0 <= rows[0] < len(panel.picks):
            showing.change("node", panel.picks[rows[0]])
        for name, value in panel.react(event).items() if panel.react else ():
            showing.change(name, value)

    panels = [
        {
            "title": panel.title,
            "scene": panel.scene,
            "readings": [[reading.written, reading.words] for reading in panel.readings],
            "share": panel.share,
            "camera": panel.camera and dict(panel.camera),
        }
        for panel in picture.panels
    ]
    scene = {"kind": "panels", "slide": slide.id, "theme": showing.theme, "panels": panels, **more}
    canvas.show(scene, "slide", "100cqh", pick)


def _values(control: Control, picture: Picture) -> Sequence[Any]:
    return [option.value for option in control.options] or control.stops or picture.stops.get(control.name, ())


def _control(control: Control, values: Sequence[Any], value: Any) -> Scene:
    """A slider whose setting isn't among its stops, as a run's best epoch needn't be named, stands at its last."""
    return {
        "name": control.name,
        "label": control.label,
        "kind": control.kind,
        "labels": [option.label for option in control.options] or [str(stop) for stop in values],
        "chosen": list(values).index(value) if value in values else len(values) - 1,
        "pace": control.pace,
    }


def _bar(showing: Showing, picture: Picture, *, waiting: bool) -> None:
    """``slides/presenter.js`` draws it, and asks for whole states, so that a later request makes up for a lost one."""
    slide, settings = showing.slide, showing.settings

    def asked(event: dict[str, Any]) -> None:
        showing.answered, showing.leaving = event["number"], event.get("leave")
        if event.get("theme") in THEMES:
            showing.theme = event["theme"]
        if event.get("slide") == showing.slide.id == slide.id:
            for control in slide.controls:
                values, chosen = _values(control, picture), event["chosen"].get(control.name, -1)
                if 0 <= chosen < len(values):
                    showing.change(control.name, values[chosen])
        showing.go(event["place"])

    offered = [(control, _values(control, picture)) for control in slide.offered(settings)]
    scene = {
        "kind": "presenter",
        "deck": showing.deck.title,
        "slides": [
            {"id": one.id, "title": one.title, "about": " ".join(one.sentences[:1])} for one in showing.deck.slides
        ],
        "place": showing.place,
        "controls": [_control(control, values, settings.get(control.name)) for control, values in offered if values],
        "theme": showing.theme,
        "lab": picture.lab is not None,
        "notice": showing.notice,
        "waiting": waiting,
        "answered": showing.answered,
    }
    canvas.show(scene, "presenter", "calc(52 * var(--slide-px))", asked)
