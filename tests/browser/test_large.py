"""A graph with too many nodes to draw, from its generation to a neighbourhood and back."""

import pytest
from playwright.sync_api import expect

import gnnviz
from tests.browser.driver import workers_held

pytestmark = pytest.mark.browser

GRAPH = "communities:nodes=40000"


def test_a_large_graph_opens_as_an_overview_and_a_click_leads_in_and_out(visitor, server):
    with workers_held(server):
        visitor.open(f"/?graph={GRAPH}")
        expect(visitor.page.get_by_test_id("stProgress").first).to_be_visible()
        expect(visitor.button("Stop")).to_be_visible()
    picture = visitor.canvas("graph")
    expect(picture).to_contain_text("Overview: a disc is about 156 nodes")
    visitor.shows("graph", "view.screen.length", 2 * 256)

    hub = visitor.view("graph", "view.scene.names[100]").removeprefix("Around ")
    visitor.page.mouse.click(*visitor.node_at("graph", 100))
    expect(picture).to_contain_text("nearest of 40,000 nodes")
    expect(visitor.text(f"Node {hub}")).to_be_visible()
    graph = gnnviz.load(GRAPH).graph
    assert set(graph.ids[graph.neighbours([graph.index[hub]])]) < set(visitor.view("graph", "view.scene.names"))

    picture.locator("canvas").click(position={"x": 3, "y": 200})
    expect(picture).to_contain_text("Overview")
