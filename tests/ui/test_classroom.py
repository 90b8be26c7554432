"""A shared server, as its host and two visitors see it: whose things are, and what keeps them."""

import json
import shutil
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from gnnviz import studies
from gnnviz.decks import deck_store
from gnnviz.decks.own_deck import OwnDeck, OwnSlide
from gnnviz.decks.saved_view import Figure, SavedView
from gnnviz.exceptions import StoreError
from gnnviz.files import app_folder
from gnnviz.runs import Store
from gnnviz.ui import access, gate, roster, state
from gnnviz.ui.decks import add_dialog
from tests.studies.conftest import ScriptedPool
from tests.waiting import karate_run, wait_for

HOST, A, B = "1ec7", "aaaa1111", "bbbb2222"


@pytest.fixture
def be(home, scenes, monkeypatch):
    """Become this visitor of a server that asks for a token."""
    home.mkdir()
    shutil.copy(Path(__file__).parents[1] / "fixtures" / "visitors-v1.json", home / "visitors.json")
    monkeypatch.setattr(gate, "tokens", lambda: gate.Tokens("visitors", "host"))

    def become(maker):
        monkeypatch.setattr(access, "visitor", lambda: maker)
        monkeypatch.setattr(access, "is_host", lambda: maker == HOST)

    return become


def compare(**address):
    app = AppTest.from_file(app_folder() / "pages" / "compare.py", default_timeout=60)
    app.query_params.update(address)
    assert not app.run().exception
    return app


def finished_run(maker="", name=""):
    run = karate_run(maker=maker)
    run.update(state="finished")
    run.rename(name)
    return run


def overlay_of(run):
    figures = [Figure(name="overlay")]
    return OwnSlide(
        view=SavedView(name="curves", about="", dataset=run.header["dataset"], compared=[run.id], figures=figures)
    )


def test_makers_have_names_except_for_a_lone_user(be, monkeypatch):
    be(A)
    assert access.owners(["", HOST, A, B]) == {"": "Host", HOST: "Host", A: "You", B: "Visitor bbbb"}
    be(HOST)
    assert access.owners(["", HOST, A]) == {"": "You", HOST: "You", A: "Row *3*"}
    monkeypatch.setattr(gate, "tokens", lambda: None)
    assert access.owners(["", A]) == {"": "", A: ""} and access.owns(A)


def test_the_button_in_the_header_sets_a_name_and_marks_the_host(be, home):
    (home / "visitors.json").unlink()
    be(HOST)
    app = AppTest.from_string("from gnnviz.ui import badge; badge.show()", default_timeout=60).run()
    app.text_input[0].set_value(" Front  desk ").run()
    be(A)
    assert access.owner(HOST) == "Front desk (host)"


@pytest.mark.parametrize("name", ["row  *3*", "You", "the Host", "Visitor aaaa", "Ho\u200bst"])
def test_a_name_that_could_pass_for_anothers_is_refused(be, name):
    with pytest.raises(StoreError, match="somebody else's"):
        roster.change(B, name=name)


def test_a_newer_roster_is_left_as_it_is(be, home):
    (home / "visitors.json").write_text(json.dumps({"format": 2}))
    assert roster.load().called(A) == "Visitor aaaa"
    with pytest.raises(StoreError, match="newer gnnviz"):
        roster.change(A, name="Row 4")


def test_a_slide_goes_to_ones_own_deck_even_after_a_look_at_anothers(be, monkeypatch):
    def offered():
        monkeypatch.setattr(state, "session", lambda: state.Session(remembered={add_dialog.CHOSEN: theirs}))
        options, usual = add_dialog.destinations()
        return list(options.values()), usual

    theirs = deck_store.create(OwnDeck(title="Notes", maker=A))
    be(HOST)
    assert offered() == (["A new deck", "Row *3* · Notes"], "")
    own = deck_store.create(OwnDeck(title="Lecture", maker=HOST))
    assert offered() == (["You · Lecture", "A new deck", "Row *3* · Notes"], own)
    be(B)
    assert offered() == (["A new deck"], "")


def test_the_list_of_runs_says_whose_they_are_and_filters_by_that(be):
    for maker in ("", A, B):
        finished_run(maker)
    be(B)
    app = compare(section="runs")
    assert list(app.dataframe[0].value["By"]) == ["You", "Row *3*", "Host"]
    assert list(app.text_input[0].set_value("karate HOST").run().dataframe[0].value["By"]) == ["Host"]


def test_each_who_asks_gets_their_own_study(be, monkeypatch):
    pool = ScriptedPool(lambda run: (0.5, 0.5), slots=50)
    monkeypatch.setattr("gnnviz.ui.panels.compare.study_form.pool", lambda: pool)
    for maker in (A, B):
        be(maker)
        app = compare(section="sweep")
        assert "study" not in app.query_params
        app.text_input("sweep-values-depth").set_value("1, 2")
        app.button("start-study").click().run()
        newest = studies.listed(Store())[0]
        wait_for(lambda study=newest: study.progress.state == "finished")
        assert newest.maker == maker
    options = next(box for box in app.selectbox if box.label == "Study").options
    assert [label.partition(" · ")[0] for label in options] == ["You", "Row *3*"] and len(pool.trained) == 6


@pytest.mark.parametrize(("deleter", "left"), [(A, ["shown"]), (HOST, [])])
def test_only_the_host_deletes_a_run_that_anothers_deck_shows(be, deleter, left):
    def script():
        from gnnviz.runs import Store
        from gnnviz.ui.panels.compare import deletion

        deletion.confirm_runs(Store().summaries())

    for maker, name in ((B, "shown"), (A, "in an own deck")):
        deck_store.create(OwnDeck(title="Notes", maker=maker, slides=[overlay_of(finished_run(A, name))]))
    be(deleter)
    AppTest.from_function(script, default_timeout=60).run().button("confirm-deletion").click().run()
    assert [run.name for run in Store().runs()] == left
