"""The dialog of "Add to deck": which figures, with what words, into which deck."""

from __future__ import annotations

import secrets

import streamlit as st

from gnnviz.decks import deck_store, own_deck, panels
from gnnviz.decks.capture import NO_PICTURE, Capture, capture
from gnnviz.decks.own_deck import OwnDeck, OwnSlide
from gnnviz.decks.saved_view import MOST_FIGURES
from gnnviz.exceptions import GnnvizError
from gnnviz.ui import access, canvas, roster, state, text
from gnnviz.ui.boards import on_screen
from gnnviz.ui.panels.draw import editor
from gnnviz.ui.panels.upload import preview
from gnnviz.views.graph import GRAPH, GraphOptions
from gnnviz.views.view import Context

CHOSEN = "deck"  # remembered: the id of the deck that the visitor works on
NEW_TITLE = "My deck"
_UNREADABLE = "A deck that can't be read"
# These pages show a graph of their own, in the canvas of this name. It is saved as the Graph page would show it.
_OWN_GRAPH = {"draw": "editor", "upload": "upload"}


def show(page: str, *, anew: bool) -> None:
    """The view is taken at the click, as the page may move on while the caption is typed."""
    try:
        source, captured, request = (
            (page, _capture(page), secrets.token_hex(4)) if anew else state.session().remembered[state.ADDING]
        )
    except GnnvizError as error:
        st.toast(text.plain(error), icon=":material/info:", duration="long")
        return
    if source == page:
        state.remember(state.ADDING, (source, captured, request))
        _ask(page, captured, request)
    else:
        _close()


def _capture(page: str) -> Capture:
    if (shown := on_screen.current()) is None:
        raise GnnvizError(NO_PICTURE)
    if page not in _OWN_GRAPH:
        return capture(shown.view, shown.context, shown.options)
    if (dataset := preview.dataset() if page == "upload" else editor.current().dataset) is None:
        raise GnnvizError(NO_PICTURE)
    return capture(GRAPH, Context(shown.context.jobs, dataset), GraphOptions(selection=shown.options.selection))


def _close() -> None:
    state.remember(state.ADDING, None)


def own_first() -> list[deck_store.Listed]:
    """Every deck: the visitor's, then the host's, then the rest, and among those the one changed last first."""
    people = roster.load()
    return sorted(
        deck_store.listed(),
        key=lambda one: (not one.deck, not access.owns(one.maker), not people.person(one.maker).host),
    )


def labels(decks: list[deck_store.Listed]) -> dict[str, str]:
    """By id. The browser knows an option by its label, so no two are the same."""
    found: dict[str, str] = {}
    owners = access.owners(one.maker for one in decks)
    for one in sorted(decks, key=lambda one: one.id):
        label = " · ".join(filter(None, [owners[one.maker], one.deck.title])) if one.deck else _UNREADABLE
        found[one.id] = f"{label} · {one.id[:4]}" if label in found.values() else label
    return {one.id: found[one.id] for one in decks}


def destinations() -> tuple[dict[str, str], str]:
    """The decks that a slide may go to, and the usual one, which is never someone else's. A new deck's id is empty."""
    decks = [one for one in own_first() if one.deck and access.may_manage(one.maker)]
    mine, chosen = [one.id for one in decks if access.owns(one.maker)], state.remembered(CHOSEN, "")
    named = labels(decks)
    options = {deck_id: named[deck_id] for deck_id in mine} | {"": "A new deck"} | named
    return options, chosen if chosen in mine else next(iter(options))


@st.dialog("Add to deck", width="medium", on_dismiss=_close)
def _ask(page: str, captured: Capture, request: str) -> None:
    titles = {name: panels.title(name, scene) for name, scene in captured.scenes.items()}
    titles = {name: title + f" ({name})" * (list(titles.values()).count(title) > 1) for name, title in titles.items()}
    options, usual = destinations()
    with st.form(f"add-{request}", border=False):
        names = st.pills(
            f"Figures, up to {MOST_FIGURES} side by side",
            list(titles),
            default=panels.leading(captured.view.page, captured.scenes),
            format_func=lambda name: text.plain(titles[name]),
            selection_mode="multi",
        )
        title = st.text_input("Title", max_chars=own_deck.LONGEST_TITLE, placeholder=captured.about)
        caption = st.text_area(
            "Caption", max_chars=own_deck.LONGEST_CAPTION, placeholder="What should the audience see here?", height=80
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            deck_id = st.selectbox(
                "Deck", list(options), list(options).index(usual), options.__getitem__, f"deck-for-{request}"
            )
            pressed = st.form_submit_button("Add the slide", type="primary", icon=":material/add:")
    cameras = canvas.cameras(request)
    if pressed and not 0 < len(names) <= MOST_FIGURES:
        text.warning(f"Choose from 1 to {MOST_FIGURES} figures.")
    elif pressed:
        state.remember("deck-adding", request)
    # A quick hand may press before the browser has told its cameras, which then runs this again.
    if state.remembered("deck-adding", None) == request and cameras is not None:
        state.remember("deck-adding", None)
        cameras = {"graph": cameras.get(_OWN_GRAPH[page], {})} if page in _OWN_GRAPH else cameras
        try:
            _add(deck_id, OwnSlide(title=title, caption=caption, view=captured.saved(names, cameras)))
        except GnnvizError as error:
            text.error(error)
        else:
            _close()
            st.rerun()


def _add(deck_id: str, slide: OwnSlide) -> None:
    deck_id = deck_id or deck_store.create(OwnDeck(title=NEW_TITLE, maker=access.visitor()))
    deck = deck_store.change(deck_id, lambda deck: deck.adding(slide))
    state.remember(CHOSEN, deck_id)
    state.tell(f"Added as slide {len(deck.slides)} of '{deck.title}'. Arrange and present it on the Decks page.")
