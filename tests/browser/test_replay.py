"""The replay page, opened from disk."""

from contextlib import contextmanager

import networkx as nx
import pytest
from playwright.sync_api import expect

import gnnviz
from gnnviz.exports import replay
from tests.browser.driver import Visitor

pytestmark = pytest.mark.browser

WORDS = "</script><img src=x>$title<!--"


@contextmanager
def opened(browser, run, folder):
    """The test fails if the page logs an error or asks for anything but itself."""
    file = folder / "replay.html"
    file.write_bytes(replay.page(run))
    tab, requests = Visitor(browser, file.as_uri(), offline=True), []
    tab.page.on("request", lambda request: requests.append(request.url))
    tab.open("")
    tab.canvas("graph")
    yield tab
    tab.page.close()
    assert (tab.problems, [url for url in requests if not url.startswith(("data:", "blob:"))]) == ([], [file.as_uri()])


def labelled(label):
    club = nx.relabel_nodes(nx.karate_club_graph(), {2: WORDS})
    graph = nx.Graph(club.edges)
    nx.set_node_attributes(graph, {node: label(club, node) for node in club}, "label")
    return gnnviz.load(graph, target="label")


def test_a_replay_opens_from_a_file_and_scrubs(browser, tmp_path):
    run = gnnviz.train(
        labelled(lambda graph, node: graph.nodes[node]["club"].replace("Officer", WORDS)), "gat", epochs=8
    )
    run.rename(WORDS)
    node, epochs = run.dataset.graph.index[WORDS], run.snapshot_epochs
    with opened(browser, run, tmp_path) as tab:
        page, timeline = tab.page, tab.canvas("timeline")
        assert page.title() == page.locator("h1").inner_text() == WORDS
        expect(tab.canvas("graph").locator(".gv-legend")).to_contain_text(WORDS)
        expect(timeline).to_have_attribute("data-epoch", str(run.status.best_epoch))
        assert page.evaluate("document.documentElement.scrollHeight") == 720

        page.mouse.click(*tab.node_at("graph", node))
        assert tab.view("embedding", "[...view.selected]") == [node]
        page.get_by_label("Head").select_option("Head 3")
        seen = []
        for place in (0, len(epochs) - 1):
            page.get_by_role("slider").fill(str(place))
            expect(timeline).to_have_attribute("data-epoch", str(epochs[place]))
            snapshot = run.snapshot(epochs[place])
            _, edges, weights = snapshot.edge_weights(0)
            assert tab.view("graph", "[...view.scene.fill.index]") == snapshot.output.argmax(axis=1).tolist()
            listed = [float(words) for words in tab.canvas("messages").locator(".gv-bar").all_inner_texts()]
            assert listed == pytest.approx(sorted(weights[edges[1] == node, 2], reverse=True), abs=0.009)
            assert tab.view("loss", "view.scene.marker.x") == epochs[place]
            seen.append(tab.view("embedding", "[...view.scene.positions]"))
        assert seen[0] != seen[1]

        tab.button("Play the epochs").click()
        tab.until(lambda: 0 < int(timeline.get_attribute("data-epoch")) < epochs[-1], "an epoch between")
        tab.button("t-SNE").click()
        expect(timeline).to_have_attribute("data-epoch", str(run.status.best_epoch))
        expect(tab.canvas("embedding")).to_contain_text("t-SNE")

        tab.button("light and dark").click()
        assert max(tab.view("graph", "view.surface.theme.paper")) < 50
        with page.expect_download() as coming:
            tab.canvas("graph").get_by_role("button", name="Download as SVG").click()
        assert ">mistake</text>" in coming.value.path().read_text()
        with page.expect_download() as coming:
            tab.canvas("embedding").get_by_role("button", name="Download as PNG").click()
        assert coming.value.suggested_filename == f"script-img-src-x-title-embedding-epoch-{run.status.best_epoch}.png"


@pytest.mark.parametrize(
    ("model", "task", "legend", "curves"),
    [
        ("mlp", "regression", "predicted label", 2),
        ("gcn", "link", "likeliest missing", 2),
        ("sage", "embed", "Mr. Hi", 1),
        ("gin", "graph", "mistake", 2),
    ],
)
def test_every_task_replays(browser, tmp_path, data, model, task, legend, curves):
    graph = {"regression": labelled(lambda graph, node: graph.degree(node) / 7), "graph": "mutag"}.get(task, "karate")
    run = gnnviz.train(graph, model, task=task, epochs=2)
    with opened(browser, run, tmp_path) as tab:
        tab.page.keyboard.press("ArrowLeft")
        tab.page.keyboard.press("ArrowLeft")
        expect(tab.canvas("timeline")).to_have_attribute("data-epoch", "0")
        expect(tab.canvas("graph").locator(".gv-legend")).to_contain_text(legend)
        expect(tab.page.locator("canvas:visible")).to_have_count(2 + curves)
        tab.page.mouse.click(*tab.node_at("graph", 3))
        assert tab.view("embedding", "view.selected.size") == 1
