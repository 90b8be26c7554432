"""A saved slide shows what its page showed, on this machine and on another."""

import io
import shutil
from copy import copy
from pathlib import Path

import numpy as np
import pytest

import gnnviz
from gnnviz import studies
from gnnviz.analysis.what_if import Change
from gnnviz.decks import Given, archive, shelf
from gnnviz.decks.own import OwnDeck, OwnSlide
from gnnviz.errors import GnnvizError
from gnnviz.figures import tables
from gnnviz.figures.types import Fixed
from gnnviz.runs import Store
from gnnviz.ui import canvas, offstage, state
from gnnviz.ui.decks import figures, redrawing
from gnnviz.ui.decks.capturing import capture

FIXTURES = Path(__file__).parents[1] / "fixtures"
SHOW = canvas.show


@pytest.fixture
def seen(scenes, monkeypatch):
    """As ``scenes``, while a page that runs offstage draws as it does in the app."""
    note = canvas.show

    def show(scene, name, height, on_event=None, **more):
        if offstage.current():
            return SHOW(scene, name, height, on_event)
        state.remembered("canvas-drawn", {})[name] = canvas.Drawn(name, height, scene)
        return note(scene, name, height)

    monkeypatch.setattr(canvas, "show", show)
    return scenes


@pytest.fixture
def run(home, seen, wanderer):
    trained = gnnviz.train("karate", model="gat", epochs=6, heads=2, width=4)
    wanderer.arrive(trained.dataset, trained, selection=["3"])
    return trained


def saved(wanderer, page, *names):
    """What "Add to deck" keeps of the page that the wanderer is on. By default, the figures that it proposes."""
    made = []

    def add():
        captured = capture(page)
        made.append(captured.showing(names or figures.leading(captured.view.page, captured.scenes), {}))

    offstage.call(add, copy(wanderer.session))
    return OwnSlide(view=made[0])


def drawn(own, **settings):
    return redrawing.picture(Given({}, {}, own.slide.settings | settings, None))


def same(a, b):
    a, b = (value.array if isinstance(value, Fixed) else value for value in (a, b))
    if isinstance(a, dict):
        return all(same(a.get(key), b.get(key)) for key in a | b)
    if isinstance(a, np.ndarray) and a.dtype.kind == "f":
        return a.shape == b.shape and np.allclose(a, b, atol=1e-5, equal_nan=True)
    if isinstance(a, list | tuple | np.ndarray):
        return len(a) == len(b) and all(map(same, a, b))
    return a == b or (a != a and b != b)


def assert_shows(own, scenes):
    panels = drawn(own).panels
    assert len(panels) == len(own.view.figures)
    for figure, panel in zip(own.view.figures, panels, strict=True):
        assert same(panel.scene, figures.for_projector(scenes[figure.name], first=panel is panels[0])), (
            own.view,
            figure.name,
        )


def elsewhere(slides, monkeypatch, folder):
    """The slides, after a journey as a file into an empty store."""
    archive.write(OwnDeck(title="Mine", slides=slides), file := io.BytesIO())
    monkeypatch.setenv("GNNVIZ_HOME", str(folder))
    return shelf.load(archive.read(file)).slides


def test_every_page_and_section_is_drawn_again_in_another_store(run, wanderer, monkeypatch, tmp_path):
    gnnviz.train("karate", model="gcn", epochs=3)
    wanderer.session.epoch, slides, shown = 2, [], []
    for page in ("graph", "train", "spectrum", "attention", "embeddings", "inspect", "compare"):
        for view in wanderer.wander(page, np.random.default_rng(0), steps=2):
            if page != "compare" or "graph" not in view.scenes:  # which it offers to study
                slides.append(saved(wanderer, page))
                shown.append(view.scenes)
    assert len(slides) > 25
    for own, scenes in zip(elsewhere(slides, monkeypatch, tmp_path / "other"), shown, strict=True):
        assert_shows(own, scenes)


def test_an_embedding_lies_as_it_did_though_that_depended_on_the_epochs_before(run, wanderer, monkeypatch, tmp_path):
    for epoch in (0, 3, 5):
        wanderer.session.epoch = epoch
        scenes = wanderer.look(("embeddings",)).scenes
    (own,) = elsewhere([saved(wanderer, "embeddings")], monkeypatch, tmp_path / "other")
    assert_shows(own, scenes)
    assert not (tmp_path / "other" / "cache").exists()  # so no t-SNE was waited for


def test_a_what_if_keeps_its_changes(run, wanderer):
    wanderer.session.remembered |= {
        "InspectionOptions.question.": "what_if",
        f"InspectionOptions.changes.{run.id}": (Change("remove", 3, 0),),
    }
    scenes = wanderer.look(("inspect",)).scenes
    assert_shows(saved(wanderer, "inspect", "graph", "shifts"), scenes)


def test_a_study_travels_with_its_scores(home, seen, wanderer, monkeypatch, tmp_path):
    shutil.copytree(FIXTURES / "study-v1", home)
    study = next(one for one in studies.listed(Store()) if one.id.startswith("sweep"))
    wanderer.arrive(study.dataset)
    wanderer.session.remembered["compare-section"] = "sweep"
    scenes = wanderer.look(("compare",)).scenes
    own = saved(wanderer, "compare", "study", "standings")
    assert len(shelf.warnings([study.id])) == 0 < len(shelf.create(OwnDeck(title="Mine", slides=[own])))
    assert len(shelf.warnings([study.id])) == 1
    assert_shows(*elsewhere([own], monkeypatch, tmp_path / "other"), scenes)


@pytest.mark.parametrize("page", ["draw", "upload"])
def test_a_graph_that_was_never_saved_is_kept_with_its_slide(run, wanderer, page):
    wanderer.look((page,))
    own = saved(wanderer, page)
    assert (own.view.page, own.view.runs) == ("graph", ())
    assert len(drawn(own).panels[0].scene["names"].array) == 34


def test_a_slide_needs_the_run_only_if_it_shows_it(run, wanderer):
    wanderer.look(("spectrum",))
    assert saved(wanderer, "spectrum").view.runs == ()
    wanderer.look(("attention",))
    own = saved(wanderer, "attention")
    assert own.view.runs == (run.id,) and drawn(own).panels
    Store().delete(run)
    with pytest.raises(GnnvizError, match=r"The run that this slide shows has been deleted \(GAT on karate\)"):
        drawn(own)


def test_the_slider_and_a_click_do_what_they_do_on_the_page(run, wanderer):
    wanderer.look(("attention",))
    own = saved(wanderer, "attention")
    picture = drawn(own, epoch=1)
    assert picture.stops == {"epoch": run.snapshot_epochs}
    clicked = picture.panels[0].react({"identity": picture.panels[0].scene["identity"], "selection": [9]})
    wanderer.session.epoch, wanderer.session.selection = 1, ("9",)
    scenes, picture = wanderer.look(("attention",)).scenes, drawn(own, epoch=1, **clicked)
    assert same(picture.panels[1].scene, figures.for_projector(scenes["course"], first=False))
    assert (picture.lab.subject, picture.lab.epoch, picture.lab.selection) == (run, 1, ("9",))


def test_settings_that_make_no_sense_are_reported_and_start_nothing(run, wanderer):
    wanderer.look(("spectrum",))
    view = saved(wanderer, "spectrum").view
    odd = {"spectrum-section": "filters", "filter-order": "many"}
    with pytest.raises(GnnvizError, match="settings don't fit its page"):
        drawn(OwnSlide(view=view.model_copy(update={"choices": odd})))
    asking = {"compare-section": "comparison", "compare-asked": state.STORED + view.dataset}
    with pytest.raises(GnnvizError, match="no longer has this slide's figures"):
        drawn(OwnSlide(view=view.model_copy(update={"page": "compare", "choices": asking})))
    assert studies.listed(Store()) == []


def test_a_long_table_keeps_its_first_rows_and_its_sums():
    table = tables.table("Sums", [tables.words("row", range(40))], strong=[37, 39])
    cut = figures.for_projector(table, first=True)
    assert cut["columns"][0]["values"] == [*map(str, [*range(9), 37, 38, 39])]
    assert (cut["strong"], cut["note"].strip()) == ([9, 11], "Showing 12 of 40 rows.")


def test_the_slides_of_the_first_format_are_drawn(home, seen):
    with (FIXTURES / "deck-v1.gnnviz-deck").open("rb") as file:
        slides = [own for own in shelf.load(archive.read(file)).slides if own.view]
    assert [[panel.title for panel in drawn(own).panels] for own in slides] == [
        ["Edge weights", "Over the epochs"],
        ["Embedding", "The graph"],
        ["Eigenvalues", "Eigenvector"],
        ["Study"],
    ]
    assert drawn(slides[0]).panels[0].camera["zoom"] == 2
