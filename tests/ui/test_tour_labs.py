"""From each slide, "Open in the lab" leads to a page that shows the same."""

import runpy

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from gnnviz.files import app_folder
from tests.touring import show, values  # noqa: F401

# ruff: noqa: F811


def script(lab):
    from gnnviz.ui.present import frame

    frame._open_lab(lab)


@pytest.fixture
def lab(show, scenes, monkeypatch):
    """Opens a slide's lab. Gives the slide's picture, and the page's scenes."""
    monkeypatch.setattr("gnnviz.ui.navigation.page", lambda name: app_folder() / "pages" / f"{name}.py")
    monkeypatch.setattr("streamlit.switch_page", lambda path, query_params: runpy.run_path(str(path)))

    def opened(name, **settings):
        picture = show(name, **settings)
        app = AppTest.from_function(script, args=(picture.lab,), default_timeout=60).run()
        assert [error.stack_trace for error in app.exception] == [] and not app.error
        return picture, scenes

    return opened


@pytest.mark.parametrize(
    ("name", "settings", "panel", "canvas"),
    [
        ("laplacian", {"time": 0.28}, 1, "filtered"),
        ("fourier", {"ring-wave": 5}, 0, "eigenvector"),
        ("fourier", {"graph": "network", "network-wave": 2}, 0, "eigenvector"),
        ("spectral-cnn", {"cutoff": 0.5}, 2, "filtered"),
        ("spectral-cnn", {"show": "cost", "node": "7"}, 2, "filtered"),
        ("chebnet", {"order": 4, "node": "40"}, 1, "approximated"),
        ("gcn", {"matrix": "normalised", "step": 5}, 0, "propagated"),
        ("gcn", {"matrix": "with self-loops", "node": "2"}, 0, "propagated"),
    ],
)
def test_the_spectral_lab_paints_the_same_signal(lab, name, settings, panel, canvas):
    picture, scenes = lab(name, **settings)
    here, there = values(picture.panels[panel]), scenes[canvas]["fill"]["values"]
    np.testing.assert_allclose(there - there.mean(), here - here.mean(), atol=1e-5)


def test_the_graph_page_selects_the_same_node(lab):
    picture, scenes = lab("pixels", step=6)
    assert scenes["graph"]["selection"] == picture.panels[2].scene["selection"] == [5]


@pytest.mark.parametrize(("name", "settings"), [("message-passing", {"node": "4"}), ("graphsage", {"draw": 3})])
def test_inspect_unrolls_the_same_tree(lab, name, settings):
    picture, scenes = lab(name, **settings)
    assert scenes["tree"]["places"] == picture.panels[1].scene["places"]


@pytest.mark.parametrize(
    ("name", "settings", "panel"),
    [("graphsage", {"show": "unseen", "epoch": 1}, 1), ("tasks", {"epoch": 1}, 0)],
)
def test_train_shows_the_same_epochs_predictions(lab, show, name, settings, panel):
    picture, scenes = lab(name, **settings)
    predicted, at_last = (
        one.panels[panel].scene["fill"]["index"] for one in (picture, show(name, **settings | {"epoch": 40}))
    )
    assert scenes["graph"]["fill"]["index"].tolist() == predicted.tolist() != at_last.tolist()


def test_attention_has_the_same_weights(lab):
    picture, scenes = lab("gat", epoch=1)
    here, there = (scene["edges"]["strength"] for scene in (picture.panels[0].scene, scenes["attention"]))
    np.testing.assert_array_equal(there[here > 0], here[here > 0])


@pytest.mark.parametrize(
    ("name", "settings", "canvas"),
    [
        ("monet", {}, "attention"),
        ("monet", {"model": "gcn"}, "attention"),
        ("tasks", {"task": "links"}, "embedding"),
        ("tasks", {"task": "graphs"}, "embedding"),
        ("tasks", {"task": "unlabelled"}, "embedding"),
        ("failures", {}, "embedding"),
        ("failures", {"show": "unlike"}, "graph"),
    ],
)
def test_the_other_labs_show_the_slides_run(lab, name, settings, canvas):
    picture, scenes = lab(name, **settings)
    dataset = picture.lab.subject.dataset
    assert len(scenes[canvas]["fill"]["index"]) == (dataset.num_graphs if dataset.many else dataset.graph.num_nodes)
    assert tuple(dataset.graph.ids[scenes[canvas].get("selection", [])]) == picture.lab.selection
