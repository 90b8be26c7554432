"""Pictures that change in the browser. With the server frozen, nothing else could have drawn them."""

import re
from contextlib import contextmanager

import psutil
import pytest
from playwright.sync_api import expect

import gnnviz

pytestmark = pytest.mark.browser


@contextmanager
def frozen(server):
    psutil.Process(server.pid).suspend()
    try:
        yield
    finally:
        psutil.Process(server.pid).resume()


def fetched(visitor, path, canvas):
    """Open a page, and wait until it has stopped asking for previews."""
    open_requests, page = [], visitor.page
    page.on("request", lambda request: open_requests.append(request))
    for ending in ("requestfinished", "requestfailed"):
        page.on(ending, lambda request: request in open_requests and open_requests.remove(request))
    with page.expect_response(re.compile("/gnnviz/previews/")):
        visitor.open(path)
        visitor.canvas(canvas)
        page.get_by_role("slider", name="Epoch").hover()
    visitor.until(lambda: not any(page.wait_for_timeout(100) or open_requests for _ in range(10)), "a rest")


@pytest.fixture(scope="module")
def run():
    return gnnviz.train("karate", "gat", epochs=6, seed=3, baselines=False)


def test_epochs_and_selections_change_every_picture_and_the_address_follows(visitor, server, run):
    page, first = visitor.page, run.snapshot(0).output.argmax(axis=1).tolist()
    fetched(visitor, f"/train?run={run.id}", "graph")
    before = visitor.view("embedding", "[...view.scene.positions]")
    assert visitor.view("graph", "[...view.scene.fill.index]") != first
    with frozen(server):
        page.get_by_role("slider", name="Epoch").fill("0")
        visitor.shows("graph", "[...view.scene.fill.index]", first)
        visitor.until(lambda: visitor.view("embedding", "[...view.scene.positions]") != before, "the first embedding")
        previewed = visitor.view("embedding", "[...view.scene.positions]")
        page.mouse.click(*visitor.node_at("graph", 16))
        visitor.shows("embedding", "[...view.selected]", [16])
    expect(page).to_have_url(re.compile("epoch=0"))
    expect(page).to_have_url(re.compile("node=16"))
    assert visitor.view("embedding", "[...view.scene.positions]") == pytest.approx(previewed, abs=1e-4)


def test_a_previewed_head_is_the_one_that_python_draws(visitor, server, run):
    page, widths = visitor.page, "JSON.stringify([...view.scene.edges.strength])"
    fetched(visitor, f"/attention?run={run.id}", "attention")
    before = visitor.view("attention", widths)
    with frozen(server):
        visitor.choose("Head", "Head 2")
        previewed = visitor.until(lambda: (now := visitor.view("attention", widths)) != before and now, "the head")
    expect(page).to_have_url(re.compile("head="))
    page.reload()
    assert visitor.view("attention", widths) == previewed
