"""The attention, embeddings and inspect pages, with the selection and the epoch slider that they share."""

from pathlib import Path
from urllib.parse import parse_qs, urlparse

import numpy as np
import pytest
from playwright.sync_api import expect

import gnnviz
from gnnviz.analysis import attention, exports
from tests.samples import sample

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def gat():
    return gnnviz.train(sample(), "gat", epochs=12, device="cpu")


def visit(visitor, run, page, query=""):
    visitor.open(f"/{page.lower()}?run={run.id}{query}")
    visitor.canvas("timeline")


def address(visitor, name):
    return parse_qs(urlparse(visitor.page.evaluate("location.href")).query).get(name, [])


def press(visitor, option):
    visitor.page.get_by_role("radio", name=option, exact=True).click()


def selected(visitor, canvas):
    return sorted(visitor.view(canvas, "[...view.selected]"))


def lasso(visitor, canvas, share):
    """With the tool, around the left ``share`` of a canvas."""
    visitor.canvas(canvas).get_by_role("button", name="Lasso").click()
    box, mouse = visitor.canvas(canvas).bounding_box(), visitor.page.mouse
    left, top, right, bottom = box["x"] + 4, box["y"] + 4, box["x"] + share * box["width"], box["y"] + box["height"] - 4
    mouse.move(left, top)
    mouse.down()
    for corner in [(right, top), (right, bottom), (left, bottom)]:
        mouse.move(*corner)
    mouse.up()


def test_the_epoch_and_the_selection_carry_across_pages_and_into_the_address(visitor, gat):
    visit(visitor, gat, "Attention")
    visitor.page.mouse.click(*visitor.node_at("attention", 7))
    visitor.page.get_by_role("slider", name="Epoch").fill("2")
    epoch = gat.snapshot_epochs[2]
    expect(visitor.canvas("timeline")).to_have_attribute("data-epoch", str(epoch))
    own = attention.weights_of(gat.snapshot(epoch), 0).into([7]).values.mean(axis=1)
    shown = "[...view.scene.columns.at(-1).values]"
    visitor.until(lambda: np.allclose(visitor.view("ranking", shown), np.sort(own)[::-1]), "that epoch's weights")
    assert (address(visitor, "epoch"), address(visitor, "node")) == ([str(epoch)], ["7"])
    with visitor.page.expect_download() as download:
        visitor.button("CSV").click()
    assert Path(download.value.path()).read_bytes() == exports.export(gat, "attention", epoch)

    visitor.go("Embeddings")
    expect(visitor.canvas("about")).to_contain_text("Near node 7")
    expect(visitor.canvas("timeline")).to_have_attribute("data-epoch", str(epoch))
    for canvas in ("embedding", "graph"):
        visitor.shows(canvas, "[...view.selected]", [7])

    visit(visitor, gat, "Train", f"&epoch={epoch}&node=7")
    expect(visitor.canvas("timeline")).to_have_attribute("data-epoch", str(epoch))
    assert selected(visitor, "graph") == [7]


def test_heads_can_be_seen_together_and_the_epochs_played(visitor, gat):
    visit(visitor, gat, "Attention")
    visitor.choose("Head", "All heads")
    assert visitor.view("heads", "view.scene.panels.length") == 4
    visitor.canvas("heads").click(position={"x": 60, "y": 60})
    visitor.canvas("attention")
    expect(visitor.page.get_by_role("combobox", name="Head")).to_have_value("Head 1")
    visitor.choose("Find a node", "41")
    expect(visitor.canvas("ranking")).to_contain_text("LeakyReLU")
    before = int(visitor.canvas("attention").get_attribute("data-updates"))
    visitor.button("Play the epochs").click()
    visitor.button("Pause the replay").wait_for()
    visitor.button("Play the epochs").wait_for()
    expect(visitor.canvas("timeline")).to_have_attribute("data-epoch", "12")
    visitor.shows("attention", f"host.dataset.updates >= {before + len(gat.snapshot_epochs) - 1}")
    assert selected(visitor, "attention") == [41]


def test_attention_moves_in_training_and_keeps_the_zoom_and_the_selection(visitor):
    visitor.open("/attention?graph=informants")
    visitor.button("Train GAT").click()
    canvas = visitor.canvas("attention")
    canvas.get_by_role("button", name="Zoom in").click()
    visitor.choose("Find a node", "100")
    visitor.canvas("ranking")
    early = visitor.view("attention", "[...view.scene.edges.strength]")
    visitor.until(lambda: visitor.view("attention", "[...view.scene.edges.strength]") != early, "new weights")
    gnnviz.open_run(address(visitor, "run")[0]).steer(stop=True)
    visitor.text("Test accuracy").wait_for()
    assert (canvas.get_attribute("data-zoom"), selected(visitor, "attention")) == ("1.500", [100])


def test_a_lassoed_group_is_linked_pooled_and_kept_in_the_address(visitor, gat):
    visit(visitor, gat, "Embeddings")
    visitor.text("t-SNE with perplexity 19.7, lowered").wait_for()
    lasso(visitor, "graph", 0.6)
    expect(visitor.canvas("about")).to_contain_text("Pooled embedding")
    group = selected(visitor, "graph")
    visitor.until(lambda: selected(visitor, "embedding") == group, "the linked selection")
    assert 20 < len(group) < 60
    press(visitor, "3-D")
    visitor.shows("embedding", "view.scene.depth?.length", 60)
    (key,) = address(visitor, "group")
    visitor.open(f"/?run={gat.id}&group={key}")
    assert selected(visitor, "graph") == group


def test_a_point_of_a_set_opens_its_graph(visitor):
    run = gnnviz.train(sample("graph"), "gin", folds=2, epochs=2, device="cpu")
    visit(visitor, run, "Embeddings")
    visitor.text("Trustworthiness").wait_for()
    visitor.shows("embedding", "view.from === null && view.scene.names.length", 20)
    visitor.page.mouse.click(*visitor.node_at("embedding", 4))
    (opened,) = selected(visitor, "embedding")
    expect(visitor.canvas("graph")).to_contain_text(f"Graph {opened} of the set")
    assert visitor.view("graph", "view.scene.names.length") == run.dataset.member(opened).num_nodes
    lasso(visitor, "graph", 0.5)
    visitor.until(lambda: visitor.view("embedding", "view.scene.landmark?.name"), "the pooled point")


def test_one_node_is_unrolled_resampled_and_changed(visitor):
    run = gnnviz.train("karate", "sage", samples="3,2", epochs=2, device="cpu")
    visit(visitor, run, "Inspect", "&node=0")
    names = "view.scene.places.map((place) => place.name)"
    first = visitor.view("tree", names)
    visitor.button("Resample").click()
    visitor.until(lambda: visitor.view("tree", names) != first, "another sample")
    press(visitor, "All neighbours")
    expected = np.sort(run.snapshot().output[0])[::-1]
    shown = "[...view.scene.columns[1].values]"
    visitor.until(lambda: np.allclose(visitor.view("outcome", shown), expected, atol=1e-5), "the model's output")
    visitor.page.mouse.click(*visitor.node_at("tree", 1))
    expect(visitor.canvas("steps")).to_contain_text("Layer 1 at node")

    press(visitor, "What if")
    visitor.choose("Add an edge to", "33")
    visitor.shows("shifts", "['0', '33'].every((node) => view.scene.keys.includes(node))")
    visitor.button("Undo").click()
    visitor.text("Nothing is changed yet").wait_for()
