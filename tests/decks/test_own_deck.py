"""Own decks in the store, and as a file."""

import io
import json
import os
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from gnnviz import studies
from gnnviz.cli import gnnviz as command
from gnnviz.decks import archive, deck_store, own_deck, tour
from gnnviz.decks.own_deck import OwnDeck
from gnnviz.exceptions import StoreError
from gnnviz.runs import Store
from gnnviz.runs.cleanup import tidy

FIXTURES = Path(__file__).parents[1] / "fixtures"
FIXTURE = FIXTURES / "deck-v1.gnnviz-deck"


def opened(content=None, **more):
    return archive.read(io.BytesIO(FIXTURE.read_bytes() if content is None else content), "talk.gnnviz-deck", **more)


def repacked(start, change):
    """The fixture, with the members whose paths begin so changed, or for ``None`` left out."""
    with zipfile.ZipFile(FIXTURE) as source, zipfile.ZipFile(file := io.BytesIO(), "w") as packed:
        for path in source.namelist():
            content = change(source.read(path)) if path.startswith(start) else source.read(path)
            if content is not None:
                packed.writestr(path, content)
    return file.getvalue()


def replaced(old, new):
    assert old in zipfile.ZipFile(FIXTURE).read("deck.json")
    return repacked("deck.json", lambda content: content.replace(old, new))


def pickled(content):
    np.savez(file := io.BytesIO(), dataset=np.array([{}], dtype=object))
    return file.getvalue()


def test_slides_are_added_moved_worded_and_removed(home):
    a, b, c = own_deck.borrowed("pixels", "gcn", "gat")
    deck_id = deck_store.create(OwnDeck(title="Mine", slides=[a, b]))
    deck_store.change(deck_id, lambda deck: deck.adding(c).moving(c.id, -1).moving(a.id, 99).titled(" Week\n3 "))
    deck_store.change(deck_id, lambda deck: deck.wording(c.id, caption="Look\nhere").without(b.id))
    deck = deck_store.load(deck_id).deck
    gat, pixels = (tour().slides[tour().place_of(name)] for name in ("gat", "pixels"))
    assert (deck.title, [slide.id for slide in deck.slides]) == ("Week 3", [c.id, a.id])
    assert (deck.slides[0].title, deck.slides[0].sentences) == (gat.title, ("Look here",))
    assert deck.slides[1] == pixels.model_copy(update={"id": a.id})


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (lambda deck: deck.titled(" "), "needs a title"),
        (lambda deck: deck.moving("gone", 0), "has been removed"),
        (lambda deck: deck.adding(*own_deck.borrowed(*["gat"] * own_deck.MOST_SLIDES)), "up to 200 slides"),
    ],
)
def test_a_refused_edit_changes_nothing(home, edit, said):
    deck_id = deck_store.create(deck := OwnDeck(title="Mine", slides=own_deck.borrowed()))
    with pytest.raises(StoreError, match=said):
        deck_store.change(deck_id, edit)
    assert deck_store.load(deck_id) == deck


def test_edits_from_several_tabs_are_all_kept(home):
    deck_id = deck_store.create(OwnDeck(title="Mine"))
    with ThreadPoolExecutor(4) as tabs:
        list(tabs.map(lambda slide: deck_store.change(deck_id, lambda deck: deck.adding(slide)), own_deck.borrowed()))
    assert len(deck_store.load(deck_id).slides) == len(tour().slides)


@pytest.mark.parametrize(("content", "said"), [("{", "damaged"), ("[]", "damaged"), ('{"format": 3}', "newer gnnviz")])
def test_a_stored_deck_that_cannot_be_read_is_listed_and_can_be_deleted(home, content, said):
    good, bad = (deck_store.create(OwnDeck(title=title)) for title in "ab")
    (home / "decks" / f"{bad}.json").write_text(content)
    assert {one.id: said in one.fault for one in deck_store.listed()} == {good: False, bad: True}
    deck_store.delete(bad)
    assert [one.id for one in deck_store.listed()] == [good]
    with pytest.raises(StoreError, match="There is no deck"):
        deck_store.load(f"../decks/{good}")


def test_the_first_format_opens_whole_and_its_graphs_are_never_tidied(home):
    deck = deck_store.load(opened(maker="me"))
    (run,), (study,) = Store().runs(), studies.listed(Store())
    assert (deck.title, deck.maker, run.maker, study.maker) == ("Attention <b>*&*</b>", "me", "me", "me")
    assert (deck.runs, deck.studies, study.progress.state) == ([run.id], [study.id], "finished")
    assert [slide.tour for slide in deck.slides] == [None, None, None, None, "gat"]
    for path in (home / "datasets").iterdir():
        os.utime(path, (0, 0))
    tidy(Store())
    assert [deck_store.lack(view) for view in deck.views] == [""] * 4


def test_a_second_import_shares_the_runs_and_a_file_names_no_maker(home):
    first = deck_store.load(opened(maker="me"))
    archive.write(first, file := io.BytesIO())
    assert deck_store.load(opened(file.getvalue(), owned=lambda maker: True)) == first.model_copy(update={"maker": ""})
    assert (len(deck_store.listed()), len(Store().runs())) == (2, 1)
    assert "maker" not in json.loads(zipfile.ZipFile(file).read("deck.json"))


def test_a_run_whose_id_is_taken_gets_another_throughout_the_deck(home):
    opened()
    (other,) = Store().runs()
    other.update(seconds=1234.0)
    deck = deck_store.load(opened())
    assert len(Store().runs()) == 2 and other.id not in deck.model_dump_json()
    assert {one.run for one in deck.views[1].projections} == set(deck.runs)


def test_deleting_a_run_warns_first_and_its_slides_then_say_so(home):
    deck = deck_store.load(opened())
    arguments = ["runs", "--delete", *deck.runs]
    declined = CliRunner().invoke(command, arguments, input="n\n")
    assert declined.exit_code == 1 and "2 slides of the deck 'Attention" in declined.output and Store().runs()
    assert CliRunner().invoke(command, arguments, input="y\n").exit_code == 0
    assert ["has been deleted" in deck_store.lack(view) for view in deck.views] == [True, True, False, False]
    with pytest.raises(StoreError, match="What slides 1, 2 show has been deleted"):
        archive.write(deck, io.BytesIO())


def test_a_deck_that_could_not_be_imported_is_not_exported(home, monkeypatch):
    deck = deck_store.load(opened())
    assert archive.refusal(deck) == ""
    monkeypatch.setitem(archive.LIMITS, "bytes when unpacked", 10_000)
    with pytest.raises(StoreError, match="Split it into two decks"):
        archive.write(deck, io.BytesIO())


DAMAGED = {
    "empty": (lambda: b"", "not a gnnviz deck"),
    "text": (lambda: b"source,target\n1,2\n", "not a gnnviz deck"),
    "a bundle": (lambda: (FIXTURES / "bundle-v1.gnnviz").read_bytes(), "a run's bundle, not a deck"),
    "cut short": (lambda: FIXTURE.read_bytes()[:-200], "damaged or cut short"),
    "newer": (lambda: replaced(b'"format": 1', b'"format": 3, "more": 1'), "newer gnnviz"),
    "no JSON": (lambda: repacked("deck.json", lambda content: content[:50]), "damaged"),
    "another page": (lambda: replaced(b'"attention",\n', b'"../app",\n'), "invalid at 'slides.0.view.name'"),
    "half a letter": (lambda: replaced(b"GAT on ring", b"GAT \\ud800"), "damaged"),
    "no run": (lambda: repacked("runs/", lambda content: None), "it lacks runs/"),
    "half a run": (lambda: repacked("runs/", lambda content: content[:999]), "A run in talk.gnnviz-deck is damaged"),
    "no graph": (lambda: repacked("graphs/", lambda content: None), "it lacks graphs/"),
    "a pickle": (lambda: repacked("graphs/", pickled), "damaged"),
    "no study": (lambda: repacked("studies/", lambda content: b"{}"), "record of the deck is invalid"),
}


@pytest.mark.parametrize("case", DAMAGED)
def test_a_damaged_file_is_refused_by_name_and_nothing_is_stored(home, case):
    content, said = DAMAGED[case]
    with pytest.raises(StoreError, match=said) as refusal:
        opened(content())
    assert "talk.gnnviz-deck" in str(refusal.value) and not home.exists()
