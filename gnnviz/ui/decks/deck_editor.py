"""The Decks page: choosing a deck, its slides in order, and its file."""

from __future__ import annotations

import io
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from gnnviz.decks import Deck, archive, deck_store, own_deck, tour
from gnnviz.decks.lecture import lecture
from gnnviz.decks.own_deck import OwnDeck, OwnSlide
from gnnviz.exceptions import GnnvizError, StoreError
from gnnviz.ui import access, actions, downloads, forms, navigation, state, text
from gnnviz.ui.decks.add_dialog import CHOSEN, NEW_TITLE, labels, own_first
from gnnviz.ui.present.presentation import preparer
from gnnviz.views.registry import VIEWS

_HOW = (
    'On any page, "Add to deck" at the top right saves what you see as a slide: the graph, the run, the epoch, the '
    "selection and the camera."
)
_COPYING = "You can present or export it, or make a copy to change under New."


def show() -> None:
    decks = own_first()
    wanted = state.remembered(CHOSEN, None) or st.query_params.get("deck")
    chosen = next((one for one in decks if one.id == wanted), decks[0] if decks else None)
    if not chosen:
        st.subheader("Make a deck of your own", anchor=False)
        st.markdown(f"{_HOW} Or begin with the tour's {len(tour().slides)} slides, and mix in your own.")
        with st.container(horizontal=True):
            _copy_tour_button("primary")
            _importer()
            _lecture_button("The tour as one page", "tour", tour)
        return
    state.remember(CHOSEN, chosen.id)
    if st.query_params.get("deck") != chosen.id:
        st.query_params["deck"] = chosen.id
    with st.container(horizontal=True, vertical_alignment="center", key="toolbar"):
        _picker(decks, chosen.id)
        _new_menu(chosen.deck)
        _importer()
        st.space("stretch")
        _actions(chosen)
    if not (deck := chosen.deck):
        text.error(chosen.fault)
        return
    if not access.owns(deck.maker):
        offer = "As the host, you can change it." if access.is_host() else _COPYING
        text.info(f"This deck is by {access.owner(deck.maker)}. {offer}")
    _slides(chosen.id, deck)


def _picker(decks: list[deck_store.Listed], chosen: str) -> None:
    named = labels(decks)
    # The browser knows an option by its label, so the box is another when the chosen one's label is.
    state.controlled(
        st.selectbox,
        "Deck",
        f"deck-picker-{named[chosen]}",
        chosen,
        partial(state.remember, CHOSEN),
        options=list(named),
        format_func=named.__getitem__,
        label_visibility="collapsed",
        icon=":material/slideshow:",
        width=320,
    )


def _begin(title: str, *slides: OwnSlide) -> None:
    deck = OwnDeck(title=NEW_TITLE, maker=access.visitor(), slides=slides).titled(title)
    state.remember(CHOSEN, deck_store.create(deck))


def _copy_tour_button(kind: Any) -> None:
    def begin() -> None:
        _begin("My tour", *own_deck.borrowed())

    actions.button("Start from the tour", begin, "deck-from-tour", type=kind, icon=":material/tour:")


def _new_menu(deck: OwnDeck | None) -> None:
    with st.popover("New", icon=":material/add:", key=f"new-deck-{state.remembered(CHOSEN, '')}"):
        actions.button(
            "An empty deck", partial(_begin, NEW_TITLE), "deck-empty", type="tertiary", icon=":material/draft:"
        )
        _copy_tour_button("tertiary")
        _lecture_button("The tour as one page", "tour", tour, type="tertiary")
        if deck:
            copy = partial(_begin, f"Copy of {deck.title}", *deck.slides)
            actions.button("A copy of this deck", copy, "deck-copy", type="tertiary", icon=":material/content_copy:")


def _importer() -> None:
    """A new key empties the uploader, so that a file is imported once."""
    key = f"import-{state.remembered('decks-imported', 0)}"
    with st.popover("Import", icon=":material/upload:", key=key), st.container(width=420):
        about = f"A {archive.SUFFIX} file, from Export on this page"
        dropped = forms.file_box(about, f"{key}-file")
        if not dropped:
            return
        try:
            with st.spinner("Opening the deck"):
                deck_id = archive.read(dropped, dropped.name, maker=access.visitor(), owned=access.owns)
                state.remember(CHOSEN, deck_id)
            preparer().open(deck_store.load(deck_id).deck, 0)  # a file brings no layouts, and no other results of jobs
        except GnnvizError as error:
            text.error(error)
            return
    state.remember("decks-imported", state.remembered("decks-imported", 0) + 1)
    st.rerun()


def _lecture_button(label: str, name: str, deck: Callable[[], Deck], called: str = "tour", **look: Any) -> None:
    about = (
        f"One HTML file that presents it with no app and no network, as `gnnviz export {called} --as html` writes it"
    )
    downloads.button(
        label, lambda: lecture(deck(), preparer()), f"{name}.html", f"lecture-{called}", help=about, **look
    )


def _actions(chosen: deck_store.Listed) -> None:
    deck = chosen.deck
    if access.may_manage(chosen.maker) and st.button("Delete", icon=":material/delete:", type="tertiary"):
        _ask_to_delete(chosen)
    if not deck:
        return

    def content() -> bytes:
        archive.write(deck_store.load(chosen.id), file := io.BytesIO())
        return file.getvalue()

    refusal, name = archive.refusal(deck), "-".join(re.findall(r"\w+", deck.title.lower())) or "deck"
    _lecture_button("As one page", name, partial(deck_store.presented, chosen.id), chosen.id, disabled=not deck.slides)
    downloads.button(
        "Export",
        content,
        name + archive.SUFFIX,
        "export-deck",
        help=refusal or "One file, with the graphs and runs that the slides need",
        disabled=bool(refusal) or not deck.slides,
    )
    if st.button("Present", key="present-deck", type="primary", icon=":material/play_arrow:", disabled=not deck.slides):
        _present(chosen.id, deck.slides[0])


def _present(deck_id: str, slide: OwnSlide) -> None:
    st.switch_page(navigation.page("present"), query_params={"deck": deck_id, "slide": slide.id})


@st.dialog("Delete the deck?")
def _ask_to_delete(chosen: deck_store.Listed) -> None:
    what = f"'{chosen.deck.title}' and its slides" if chosen.deck else "It"
    st.markdown(text.plain(f"{what} will be gone for good. The runs and graphs that it shows are kept."))
    with st.container(horizontal=True):
        actions.button("Delete it", partial(deck_store.delete, chosen.id), f"delete-{chosen.id}", type="primary")
        if st.button("Cancel"):
            st.rerun()


def _change(deck_id: str, edit: Callable[[OwnDeck], OwnDeck]) -> None:
    def checked(deck: OwnDeck) -> OwnDeck:
        if not access.may_manage(deck.maker):
            raise StoreError("This deck is someone else's. Make a copy to change.")
        return edit(deck)

    try:
        deck_store.change(deck_id, checked)
    except GnnvizError as error:
        state.tell(str(error))


def _slides(deck_id: str, deck: OwnDeck) -> None:
    locked = not access.may_manage(deck.maker)
    with st.container(horizontal=True, vertical_alignment="center"):
        state.controlled(
            st.text_input,
            "Title of the deck",
            f"deck-title-{deck_id}",
            deck.title,
            lambda title: _change(deck_id, lambda deck: deck.titled(title)),
            max_chars=own_deck.LONGEST_TITLE,
            label_visibility="collapsed",
            icon=":material/edit:",
            disabled=locked,
        )
        titles = {slide.id: slide.title for slide in tour().slides}
        state.controlled(
            st.selectbox,
            "Add a slide of the tour",
            f"deck-borrow-{len(deck.slides)}",
            None,
            lambda slide: _change(deck_id, lambda deck: deck.adding(*own_deck.borrowed(slide)) if slide else deck),
            options=list(titles),
            format_func=titles.__getitem__,
            placeholder="Add a slide of the tour",
            label_visibility="collapsed",
            disabled=locked,
            width=340,
        )
        _undo_button(deck_id)
    for place, slide in enumerate(deck.slides):
        with st.container(border=True, key=f"own-slide-{slide.id}"):
            _row(deck_id, slide, place, len(deck.slides), locked=locked)
    (text.caption if deck.slides else text.info)(_HOW)


def _remove(deck_id: str, slide: OwnSlide, place: int) -> None:
    _change(deck_id, lambda deck: deck.without(slide.id))
    state.remember(f"removed-from-{deck_id}", (*state.remembered(f"removed-from-{deck_id}", ()), (slide, place)))


def _undo_button(deck_id: str) -> None:
    removed: tuple[tuple[OwnSlide, int], ...] = state.remembered(f"removed-from-{deck_id}", ())

    def restore() -> None:
        slide, place = removed[-1]
        _change(deck_id, lambda deck: deck.without(slide.id).adding(slide).moving(slide.id, place))
        state.remember(f"removed-from-{deck_id}", removed[:-1])

    actions.button(
        "Undo removal", restore, f"undo-{deck_id}", repeatable=True, icon=":material/undo:", disabled=not removed
    )


def _row(deck_id: str, slide: OwnSlide, place: int, count: int, *, locked: bool) -> None:
    usual = slide.model_copy(update={"title": "", "caption": ""}).slide
    key, quiet = f"{deck_id}-{slide.id}", {"label_visibility": "collapsed", "disabled": locked}

    def move(to: int) -> None:
        _change(deck_id, lambda deck: deck.moving(slide.id, to))

    def words(widget: Callable[..., Any], part: str, **more: Any) -> None:
        def changed(typed: str) -> None:
            _change(deck_id, lambda deck: deck.wording(slide.id, **{part: typed}))

        label = f"{part.capitalize()} of slide {place + 1}"
        state.controlled(widget, label, f"{part}-{key}", getattr(slide, part), changed, **quiet, **more)

    with st.container(horizontal=True, vertical_alignment="center"):
        state.controlled(
            st.selectbox,
            f"Place of slide {place + 1}",
            f"place-{key}-{place}",
            place,
            move,
            options=list(range(count)),
            format_func=lambda index: str(index + 1),
            width=76,
            **quiet,
        )
        with st.container(width=330, gap="xxsmall"):
            words(st.text_input, "title", max_chars=own_deck.LONGEST_TITLE, placeholder=usual.title)
            text.caption(_source(slide))
        words(
            st.text_area,
            "caption",
            max_chars=own_deck.LONGEST_CAPTION,
            placeholder=" ".join(usual.sentences) or "Caption",
            height=68,
        )
        look: dict[str, Any] = {"type": "tertiary", "width": 30}
        for name, about, icon, act, barred in (
            ("up", "Move up", "arrow_upward", partial(move, place - 1), place == 0),
            ("down", "Move down", "arrow_downward", partial(move, place + 1), place == count - 1),
            ("remove", "Remove", "close", partial(_remove, deck_id, slide, place), False),
        ):
            more: dict[str, Any] = {"help": about, "icon": f":material/{icon}:", "disabled": locked or barred}
            actions.button(text.unseen(about), act, f"{name}-{key}", **(look | more))
        if st.button(
            text.unseen("Present from here"), f"show-{key}", "Present from here", icon=":material/play_arrow:", **look
        ):
            _present(deck_id, slide)
    if lack := slide.view and deck_store.lack(slide.view):
        text.warning(lack)


def _source(slide: OwnSlide) -> str:
    if not (view := slide.view):
        return "From the tour"
    epoch, selection = view.shared.epoch, view.shared.selection
    page = view.name in VIEWS and navigation.PAGES[VIEWS[view.name].page]
    parts = [page, view.about, epoch is not None and f"epoch {epoch}", selection and f"{len(selection):,} selected"]
    return " · ".join(str(part) for part in parts if part)
