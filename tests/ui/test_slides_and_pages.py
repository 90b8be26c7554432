"""The way from a page to a slide, and back. ``decks/test_saved_views.py`` has what lies between."""

import pytest

import gnnviz
from gnnviz.decks import panels
from gnnviz.decks.own_deck import OwnSlide
from gnnviz.exceptions import GnnvizError
from gnnviz.ui import state
from gnnviz.ui.boards import options
from gnnviz.ui.decks import add_dialog
from gnnviz.ui.panels.compare import run_table
from gnnviz.ui.present.lab import open_lab
from gnnviz.views.embeddings import EmbeddingOptions
from gnnviz.views.spectrum.options import SpectrumOptions
from tests.slides import assert_shows, drawn, same


@pytest.fixture
def run(home, wanderer, monkeypatch):
    monkeypatch.setattr("streamlit.switch_page", lambda page, query_params: None)
    monkeypatch.setattr("gnnviz.ui.navigation.page", str)
    trained = gnnviz.train("karate", model="gat", epochs=4, heads=2, width=4)
    wanderer.arrive(trained.dataset, trained, selection=["3"])
    return trained


def added(wanderer, page):
    """The slide that "Add to deck" proposes on the page that was drawn last."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(state, "session", lambda: wanderer.session)
        captured = add_dialog._capture(page)
    return OwnSlide(view=captured.saved(panels.leading(captured.view.page, captured.scenes), {}))


@pytest.mark.parametrize(
    ("page", "section"),
    [("train", ""), ("embeddings", ""), ("spectrum", "filters"), ("compare", "runs"), ("compare", "pair")],
)
def test_a_slide_shows_its_page_and_leads_a_new_visitor_back_to_it(run, wanderer, page, section):
    def choose():
        state.remember(f"{page}-section", section)
        options.change(SpectrumOptions, {"filter": "heat", "epoch": 2})
        options.change(EmbeddingOptions, {"seed": 3})
        run_table.choose([run])

    def follow():
        state.remember("compare-filter", "nothing is called so")
        open_lab(drawn(own).link, own.view)

    gnnviz.train("karate", epochs=2)
    wanderer.look((page,))
    scenes = wanderer.look((page,), choose).scenes
    assert_shows(own := added(wanderer, page), scenes)
    gnnviz.train("karate", "mlp", epochs=2)
    wanderer.session = state.Session("ring")
    again = wanderer.look((page,), follow).scenes
    assert all(same(again[figure.name], scenes[figure.name]) for figure in own.view.figures)


@pytest.mark.parametrize("page", ["draw", "upload"])
def test_a_graph_that_was_never_saved_is_kept_with_its_slide(run, wanderer, page):
    wanderer.look((page,))
    own = added(wanderer, page)
    assert (own.view.name, own.view.runs) == ("graph", ())
    assert len(drawn(own).panels[0].scene["names"].array) == 34


def test_a_page_that_has_lost_its_picture_offers_none(run, wanderer):
    wanderer.look(("graph",))
    wanderer.look(("graph",), lambda: state.choose_graph("no such graph"))
    with pytest.raises(GnnvizError, match="no picture yet"):
        added(wanderer, "graph")
