"""From each slide of the tour, "Open in the lab" leads to a view that shows the same."""

import numpy as np
import pytest

from gnnviz.views.registry import VIEWS
from tests.boards import build, scenes_of
from tests.touring import show, values  # noqa: F401

# ruff: noqa: F811


@pytest.fixture
def lab(show):
    """Gives a slide's board, and the scenes that its link leads to."""

    def opened(name, **options):
        board = show(name, **options)
        return board, scenes_of(build(VIEWS[board.link.view], board.link.subject, **board.link.options))

    return opened


@pytest.mark.parametrize(
    ("name", "options", "panel", "canvas"),
    [
        ("laplacian", {"time": 0.28}, 1, "filtered"),
        ("fourier", {"ring_wave": 5}, 0, "eigenvector"),
        ("fourier", {"graph": "network", "network_wave": 2}, 0, "eigenvector"),
        ("spectral-cnn", {"cutoff": 0.5}, 2, "filtered"),
        ("spectral-cnn", {"show": "cost", "selection": ["7"]}, 2, "filtered"),
        ("chebnet", {"order": 4, "selection": ["40"]}, 1, "approximated"),
        ("gcn", {"matrix": "normalised", "step": 5}, 0, "propagated"),
        ("gcn", {"matrix": "with self-loops", "selection": ["2"]}, 0, "propagated"),
    ],
)
def test_the_spectral_lab_paints_the_same_signal(lab, name, options, panel, canvas):
    board, scenes = lab(name, **options)
    here, there = values(board.panels[panel]), scenes[canvas]["fill"]["values"]
    np.testing.assert_allclose(there - there.mean(), here - here.mean(), atol=1e-5)


def test_the_graph_page_selects_the_same_node(lab):
    board, scenes = lab("pixels", step=6)
    assert scenes["graph"]["selection"] == board.panels[2].scene["selection"] == [5]


@pytest.mark.parametrize(("name", "options"), [("message-passing", {"selection": ["4"]}), ("graphsage", {"draw": 3})])
def test_inspect_unrolls_the_same_tree(lab, name, options):
    board, scenes = lab(name, **options)
    assert scenes["tree"]["places"] == board.panels[1].scene["places"]


@pytest.mark.parametrize(
    ("name", "options", "panel"),
    [("graphsage", {"show": "unseen", "epoch": 1}, 1), ("tasks", {"epoch": 1}, 0)],
)
def test_train_shows_the_same_epochs_predictions(lab, show, name, options, panel):
    board, scenes = lab(name, **options)
    predicted, at_last = (
        one.panels[panel].scene["fill"]["index"] for one in (board, show(name, **options | {"epoch": 40}))
    )
    assert scenes["graph"]["fill"]["index"].tolist() == predicted.tolist() != at_last.tolist()


def test_attention_has_the_same_weights(lab):
    board, scenes = lab("gat", epoch=1)
    here, there = (scene["edges"]["strength"] for scene in (board.panels[0].scene, scenes["attention"]))
    np.testing.assert_array_equal(there[here > 0], here[here > 0])


@pytest.mark.parametrize(
    ("name", "options", "canvas"),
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
def test_the_other_labs_show_the_slides_run(lab, name, options, canvas):
    board, scenes = lab(name, **options)
    dataset = board.link.subject.dataset
    assert len(scenes[canvas]["fill"]["index"]) == (dataset.num_graphs if dataset.many else dataset.graph.num_nodes)
    assert tuple(dataset.graph.ids[scenes[canvas].get("selection", [])]) == board.link.options["selection"]


def test_a_click_moves_the_node_and_one_beside_the_nodes_does_not(show):
    panel = show("chebnet").panels[1]
    assert show("chebnet", **panel.on_event({"selection": [76]})).panels[1].scene["selection"] == [76]
    assert panel.on_event({"selection": []}) == {}
