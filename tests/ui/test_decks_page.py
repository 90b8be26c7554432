"""The Decks page, and the warning on the Compare page."""

from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from gnnviz.decks import archive, deck_store, tour
from gnnviz.files import app_folder
from gnnviz.runs import Store

FIXTURE = Path(__file__).parents[1] / "fixtures" / "deck-v1.gnnviz-deck"


@pytest.fixture
def guest(home, monkeypatch):
    """The page, as a visitor who is not the host sees it."""
    monkeypatch.setattr("gnnviz.ui.access.visitor", lambda: "guest")
    monkeypatch.setattr("gnnviz.ui.access.is_host", lambda: False)
    return AppTest.from_file(app_folder() / "pages" / "decks.py", default_timeout=60)


def imported(maker):
    with FIXTURE.open("rb") as file:
        return archive.read(file, maker=maker)


def press(app, label):
    next(button for button in app.button if label in (button.label, button.help)).click().run()
    assert not app.exception


def test_a_deck_begins_as_the_tour_and_a_removal_can_be_undone(guest):
    press(guest.run(), "Start from the tour")
    ((deck_id, deck),) = [(one.id, one.deck) for one in deck_store.listed()]
    assert (deck.maker, [slide.tour for slide in deck.slides]) == ("guest", [slide.id for slide in tour().slides])
    press(guest, "Remove")
    assert deck_store.load(deck_id).slides == deck.slides[1:]
    press(guest, "Undo removal")
    assert deck_store.load(deck_id) == deck
    guest.selectbox(f"place-{deck_id}-{deck.slides[0].id}-0").set_value(2).run()
    assert deck_store.load(deck_id).slides[:3] == (*deck.slides[1:3], deck.slides[0])


def test_someone_elses_deck_can_be_copied_but_not_changed(guest):
    theirs = imported("lecturer")
    guest.run()
    assert all(field.disabled for field in [*guest.text_input, *guest.text_area]) and len(guest.text_area) == 5
    usable = {button.label.strip("*") for button in guest.button if not button.disabled}
    beginnings = {"An empty deck", "Start from the tour", "A copy of this deck"}
    assert usable == {*beginnings, "Export", "As one page", "The tour as one page", "Present", "Present from here"}
    press(guest, "A copy of this deck")
    guest.text_area[0].set_value("Mine now").run()
    captions = {one.deck.maker: one.deck.slides[0].caption for one in deck_store.listed()}
    assert captions == {"guest": "Mine now", "lecturer": deck_store.load(theirs).slides[0].caption}
    assert captions["lecturer"] != "Mine now"


def test_a_slide_whose_epoch_was_thinned_away_is_presented_at_the_nearest(home):
    def script():
        import streamlit as st

        from gnnviz.ui.decks.presented_deck import presented_deck

        st.text(presented_deck().slides[0].options["epoch"])

    app = AppTest.from_function(script, default_timeout=60)
    app.query_params["deck"] = imported("")
    assert app.run().text[0].value == "1"
    (Store().runs()[0].folder / "snapshots" / "1.npz").unlink()
    assert app.run().text[0].value == "0"


def test_the_dialog_that_deletes_runs_names_the_decks_that_show_them(home):
    from gnnviz.ui.panels.compare import deletion

    imported("")
    (said,) = deletion.warnings(Store().summaries())
    assert said.startswith("2 slides of the deck 'Attention")
