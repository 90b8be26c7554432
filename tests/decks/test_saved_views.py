"""A saved slide shows what its view showed, on this machine and on another."""

import shutil
from pathlib import Path

import pytest

import gnnviz
from gnnviz import studies
from gnnviz.analysis.what_if import Change
from gnnviz.decks import deck_store, panels
from gnnviz.decks.capture import capture
from gnnviz.decks.own_deck import OwnDeck, OwnSlide
from gnnviz.decks.preparer import Pending, Preparer
from gnnviz.exceptions import GnnvizError
from gnnviz.figures import tables
from gnnviz.runs import Store
from gnnviz.views.attention import EVERY_HEAD
from gnnviz.views.registry import VIEWS
from tests.boards import build, context_of, scenes_of
from tests.inline import InlinePool, WaitingPool
from tests.slides import assert_shows, drawn, elsewhere
from tests.waiting import wait_for

FIXTURES = Path(__file__).parents[1] / "fixtures"
# Options of every view that a page shows, apart from those of studies.
SHOWN = [
    ("graph", {"colour": "degree"}),
    ("preview", {}),
    ("training", {}),
    ("errors", {"by": "degree", "focus": ("degree", 1), "listed": "focus"}),
    ("errors", {"section": "confusion", "threshold": 0.4, "part": "test"}),
    ("attention", {"head": 1, "scale": "relative", "top": 2}),
    ("embeddings", {"method": "pca3", "layer": -1, "colour": ("run", "mistake"), "edges": True}),
    ("inspection", {}),
    ("inspection", {"question": "what_if", "changes": [Change("remove", 3, 0)]}),
    ("spectrum", {"eigenvector": 4, "laplacian": "combinatorial"}),
    ("fourier", {"signal": "hidden", "channel": 1, "kept": 5}),
    ("filters", {"filter": "band_pass", "band": (0.1, 0.5)}),
    ("propagation", {"steps": 7, "self_loops": False}),
    ("learned-filters", {"channel": 1}),
    ("curves", {"curve": "training_loss"}),
    ("pair", {"method": "tsne"}),
]


@pytest.fixture
def run(home):
    return gnnviz.train("karate", model="gat", epochs=6, heads=2, width=4)


def saved(name, context, *figures, **options):
    """What "Add to deck" keeps of a view. By default, the figures that it proposes."""
    view = VIEWS[name]
    captured = capture(view, context, view.options(**options))
    return OwnSlide(view=captured.saved(figures or panels.leading(view.page, captured.scenes), {}))


def test_every_figure_of_every_view_is_drawn_again_in_another_store(run, monkeypatch, tmp_path):
    of_pages = {name for name, view in VIEWS.items() if view.page != "present"}
    assert {name for name, _ in SHOWN} == of_pages - {"comparison", "sweep", "search", "best"}
    pair, slides = (run, gnnviz.train("karate", model="gcn", epochs=3)), []
    for name, options in SHOWN:
        context = context_of(run.dataset, compared=pair) if VIEWS[name].page == "compare" else context_of(run)
        options = options | {"epoch": 2, "selection": ["3"]}
        boards = [build(view, context, **options) for view in VIEWS[name].with_those_below]
        scenes = {figure: scene for board in boards for figure, scene in scenes_of(board).items()}
        slides += [(saved(name, context, figure, **options), scenes) for figure in scenes]
    moved = elsewhere([own for own, _ in slides], monkeypatch, tmp_path / "other")
    assert len(moved) > 45
    for own, (_, scenes) in zip(moved, slides, strict=True):
        assert_shows(own, scenes)


def test_an_embedding_lies_as_it_did_though_that_depended_on_the_epochs_before(run, monkeypatch, tmp_path):
    context = context_of(run)
    for epoch in (0, 3, 5):
        scenes = scenes_of(build(VIEWS["embeddings"], context, epoch=epoch))
    (own,) = elsewhere([saved("embeddings", context, epoch=5)], monkeypatch, tmp_path / "other")
    assert_shows(own, scenes)
    assert not (tmp_path / "other" / "cache").exists()  # so no t-SNE was waited for
    drawn(own, epoch=1)
    assert_shows(own, scenes)


def test_a_study_travels_with_its_scores(home, monkeypatch, tmp_path):
    shutil.copytree(FIXTURES / "study-v1", home)
    study = next(one for one in studies.listed(Store()) if one.id.startswith("sweep"))
    context = context_of(study.dataset, study=study)
    scenes, own = scenes_of(build(VIEWS["sweep"], context)), saved("sweep", context, "study", "standings")
    assert len(deck_store.warnings([study.id])) == 0 < len(deck_store.create(OwnDeck(title="Mine", slides=[own])))
    assert len(deck_store.warnings([study.id])) == 1
    assert_shows(*elsewhere([own], monkeypatch, tmp_path / "other"), scenes)


def test_a_slide_needs_the_run_only_if_it_shows_it(run):
    assert saved("fourier", context_of(run), signal="noise").view.runs == ()
    assert saved("fourier", context_of(run), signal="hidden").view.runs == (run.id,)
    own = saved("attention", context_of(run))
    assert drawn(own).panels
    Store().delete(run)
    with pytest.raises(GnnvizError, match=r"The run that this slide shows has been deleted \(GAT on karate\)"):
        drawn(own)


def test_defaults_are_saved_as_they_stood_and_a_run_is_followed_through_a_rename(run):
    options = saved("attention", context_of(run)).view.options
    assert (options["epoch"], options["layer"], options["scale"]) == (run.status.best_epoch, 0, "raw")
    own = saved("curves", context_of(run.dataset, compared=(run,)))
    run.rename("second")
    assert [line["name"] for line in drawn(own).panels[0].scene["series"]] == ["second"]


def test_the_slider_and_a_click_do_what_they_do_on_the_page(run):
    own = saved("attention", context_of(run), selection=["3"])
    board = drawn(own, epoch=1)
    assert board.stops == {"epoch": run.snapshot_epochs}
    changes = {"epoch": 1, **board.panels[0].on_event({"identity": run.dataset.graph.digest, "selection": [9]})}
    assert_shows(own, scenes_of(build(VIEWS["attention"], run, epoch=1, selection=["9"])), **changes)
    link = drawn(own, **changes).link
    assert (link.view, link.subject, link.options["epoch"], link.options["selection"]) == ("attention", run, 1, ("9",))


def test_a_click_that_would_leave_no_figure_is_known_beforehand(run):
    own, preparer = saved("attention", context_of(run), head=EVERY_HEAD), Preparer(InlinePool())
    changes = drawn(own).panels[0].on_event({"picked": 1})
    assert preparer.can_show(own.slide, own.slide.options)
    assert not preparer.can_show(own.slide, own.slide.options | changes)


def test_a_slide_waits_for_its_jobs_but_not_while_its_epochs_play(run):
    own = saved("embeddings", context_of(run), epoch=2, method="pca")
    slide, pool = own.slide.model_copy(update={"options": own.slide.options | {"method": "tsne"}}), WaitingPool()
    preparer = Preparer(pool)
    assert preparer.board(slide, slide.options | {"epoch": 3}).panels[0].title == "Embedding · working…"
    with pytest.raises(Pending, match="Working out this view"):
        preparer.board(slide, slide.options)
    pool.compute = InlinePool().compute
    wait_for(lambda: not preparer.preparing)
    assert preparer.board(slide, slide.options).panels[0].title == "Embedding"


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        ({"options": {"order": "many"}}, "settings don't fit its page"),
        ({"name": "graph", "options": {}}, "no longer has this slide's figures"),
        ({"name": "attention", "options": {}}, "needs a run"),
        ({"name": "hologram"}, "Upgrade gnnviz"),
    ],
)
def test_a_slide_that_makes_no_sense_says_so(home, damage, said):
    view = saved("filters", context_of(gnnviz.load("karate"))).view
    with pytest.raises(GnnvizError, match=said):
        drawn(OwnSlide(view=view.model_copy(update=damage)))


def test_a_long_table_keeps_its_first_rows_and_its_sums():
    table = tables.table("Sums", [tables.words("row", range(40), ["red"] * 37)], strong=[37, 39])
    cut = panels.for_projector(table, first=True)
    assert cut["columns"][0]["values"] == [*map(str, [*range(9), 37, 38, 39])]
    assert (cut["strong"], cut["note"].strip()) == ([9, 11], "Showing 12 of 40 rows.")
    assert cut["columns"][0]["colors"] == ["red"] * 9
