"""Decks of each format open with the slides that they had. Never write the fixtures again."""

import io
import json
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest

from gnnviz.analysis.what_if import Change
from gnnviz.decks import archive, deck_store
from gnnviz.decks.own_deck import OwnDeck
from gnnviz.exceptions import GnnvizError, StoreError
from gnnviz.views.registry import VIEWS
from tests.slides import drawn

FIXTURES = Path(__file__).parents[1] / "fixtures"
RUN = "20261226-045022-b648c89e"


def imported(path):
    with path.open("rb") as file:
        return deck_store.load(archive.read(file))


def titles(deck):
    return [[panel.title for panel in drawn(own).panels] for own in deck.slides if own.view]


def migrated(page, choices, run=RUN):
    old = {
        "page": page,
        "about": "",
        "dataset": "0" * 24,
        "run": run,
        "choices": choices,
        "figures": [{"name": "graph"}],
    }
    return OwnDeck.from_data({"format": 1, "title": "Old", "slides": [{"view": old}]}, Path("old.json")).slides[0]


def test_a_file_of_format_1_is_drawn_and_travels_on_as_format_2(home):
    deck = imported(FIXTURES / "deck-v1.gnnviz-deck")
    expected = [
        ["Edge weights", "Over the epochs"],
        ["Embedding", "The graph"],
        ["Eigenvalues", "Eigenvector"],
        ["Study"],
    ]
    assert titles(deck) == expected and drawn(deck.slides[0]).panels[0].camera["zoom"] == 2
    archive.write(deck, file := io.BytesIO())
    assert json.loads(zipfile.ZipFile(file).read("deck.json"))["format"] == 2
    assert deck_store.load(archive.read(file, owned=lambda maker: True)) == deck


def test_a_file_of_format_2_is_drawn(home):
    deck = imported(FIXTURES / "deck-v2.gnnviz-deck")
    assert titles(deck) == [["Edge weights", "Over the epochs"], ["Embedding"], ["Filtered"]]
    assert drawn(deck.slides[1]).panels[0].scene["positions"][0] == pytest.approx([-1.5183696, 0.8105806])
    assert drawn(deck.slides[2]).link.options["filter"] == "heat" and deck.slides[3].tour == "gat"


def test_the_releases_deck_shows_what_the_release_drew(data, tmp_path, monkeypatch):
    with tarfile.open(data / "released-3b64ad8.tar.gz") as packed:
        packed.extractall(tmp_path, filter="data")
    monkeypatch.setenv("GNNVIZ_HOME", str(tmp_path / "released" / "store"))
    (stored,) = deck_store.listed()
    assert titles(stored.deck) == [
        ["The graph", "Computation graph"],
        ["The graph", "Embedding after layer 1 (PCA, true colours)"],
        ["Embedding", "The graph"],
        ["Edge weights", "Over the epochs"],
    ]
    inspected, trained, embedded, weighed = (drawn(own).panels for own in stored.deck.slides)
    assert [place["name"] for place in inspected[1].scene["places"]] == ["5", "5", "6"]
    np.testing.assert_allclose(trained[1].scene["positions"][0], [1.344774, 0.487737], atol=1e-5)
    np.testing.assert_allclose(embedded[0].scene["positions"][0], [1.892557, 0.063327], atol=1e-5)
    np.testing.assert_allclose(weighed[1].scene["series"][0]["y"][[0, -1]], [0.613334, 0.999086], atol=1e-5)
    assert weighed[0].camera["zoom"] == pytest.approx(2.225541)

    monkeypatch.setenv("GNNVIZ_HOME", str(tmp_path / "empty"))
    from_file = imported(tmp_path / "released" / "four-pages.gnnviz-deck")
    assert from_file.views == stored.deck.views and len(titles(from_file)) == 4


@pytest.mark.parametrize(
    ("page", "choices", "name", "options"),
    [
        ("train", {"gallery": "Mistakes"}, "training", {"gallery": "mistakes"}),
        (
            "attention",
            {"weights-layer": -1, "head": 2, "weights-scale": "Relative", "weights-least-True": 1.5, "weights-top": 3},
            "attention",
            {"layer": -1, "head": 2, "scale": "relative", "relative_threshold": 1.5, "top": 3},
        ),
        (
            "embeddings",
            {"projection": "3-D", "embedding-colour": ["column", "age"], "tsne-seed": 4, "inputs-of": {"run": RUN}},
            "embeddings",
            {"method": "pca3", "colour": ("column", "age"), "seed": 4, "input_measured": True},
        ),
        (
            "inspect",
            {"inspect-part": "Computation", "sampled": "All neighbours", "sample": 2, "inspect-place": [3, 0, 0]},
            "inspection",
            {"sampled": False, "sample": 2, "step": (3, 0, 0)},
        ),
        (
            "inspect",
            {"inspect-part": "What if", f"changes-{RUN}": [["feature", 3, 1, 0.5]], "what-if-feature": 1},
            "inspection",
            {"question": "what_if", "changes": (Change("feature", 3, 1, 0.5),), "feature": 1},
        ),
    ],
)
def test_labels_become_the_values_that_they_stood_for(page, choices, name, options):
    view, kind = migrated(page, choices).view, VIEWS[name].options
    assert (view.name, kind.model_validate(view.options)) == (name, kind(**options))


def test_a_page_that_had_no_run_showed_the_graph_alone():
    assert migrated("attention", {}, run=None).view.name == "preview"
    assert migrated("spectrum", {"spectrum-section": "learned"}, run=None).view.name == "preview"


def test_choices_that_make_no_sense_spoil_only_their_slide_but_a_damaged_deck_is_refused(home):
    dataset = imported(FIXTURES / "deck-v1.gnnviz-deck").views[0].dataset
    own = migrated("embeddings", {"frame-2": 7})
    with pytest.raises(GnnvizError, match="settings don't fit its page"):
        drawn(own.model_copy(update={"view": own.view.model_copy(update={"dataset": dataset})}))
    for slides in (7, [7], [{"view": 7}], [{"view": {}}], [{"view": {"page": []}}]):
        with pytest.raises(StoreError, match="is damaged"):
            OwnDeck.from_data({"format": 1, "title": "Old", "slides": slides}, Path("old.json"))
