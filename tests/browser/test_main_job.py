"""The whole job as a visitor does it: open, train, watch, steer, and look inside."""

import re
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

import gnnviz
from gnnviz.ui.navigation import PAGES
from tests.browser.driver import UNWARMED, Visitor, serving
from tests.samples import sample

pytestmark = pytest.mark.browser


def run_of(visitor):
    found = visitor.until(lambda: re.search(r"run=([\w-]+)", visitor.page.url), "a run in the address")
    return gnnviz.open_run(found[1])


def test_the_first_minute(visitor, server):
    page = visitor.page
    visitor.open("/graph")
    at = visitor.node_at("graph", 33)
    page.mouse.move(*at)
    expect(visitor.canvas("graph").locator(".gv-tip")).to_contain_text(re.compile("33.*Officer.*17"))
    page.mouse.click(*at)
    visitor.text("Node 33").wait_for()
    page.mouse.down()
    page.mouse.move(at[0] + 60, at[1] + 30, steps=3)
    page.mouse.up()
    visitor.until(lambda: visitor.node_at("graph", 33) == pytest.approx((at[0] + 60, at[1] + 30), abs=1), "the pan")

    visitor.button("Train GCN").click()
    visitor.text("the best of 100").wait_for()
    run = run_of(visitor)
    expect(visitor.text("the best of 100")).to_contain_text(
        f"Test accuracy 88.2% (66% to 97%) at epoch {run.status.best_epoch}"
    )
    counts = visitor.canvas("confusion").locator("td.gv-cell-heat").all_inner_texts()
    assert sum(int(count or 0) for count in counts) == (run.parts == 3).sum()

    visitor.go("Embeddings")
    visitor.text("perplexity").wait_for()
    visitor.shows("embedding", "[view.scene.names.length, view.scene.fill.names]", [34, ["Mr. Hi", "Officer"]])

    if Path("/proc/self/maps").exists():
        assert not [library for library in psutil.Process(server.pid).memory_maps() if "libtorch" in library.path]


def test_watching_and_steering_gat(visitor):
    page, strengths = visitor.page, "Array.from(view.scene.edges.strength ?? [])"
    page.emulate_media(reduced_motion="no-preference")
    visitor.open("/train?graph=informants")
    visitor.choose("Model", "GAT")
    visitor.text("Learns how much to listen").wait_for()
    visitor.choose("Speed", "2 epochs/s")
    box = visitor.canvas("graph").bounding_box()
    page.mouse.move(box["x"] + 300, box["y"] + 250)
    page.mouse.wheel(0, -200)
    zoom = visitor.until(lambda: (found := visitor.view("graph", "view.camera.zoom")) > 1 and found, "the zoom")
    visitor.view("graph", "view.marked = true")

    visitor.button("Train").click()
    early = visitor.until(lambda: visitor.view("graph", strengths), "attention on the edges")
    points = visitor.until(lambda: visitor.view("embedding", "Array.from(view.scene.positions)"), "the embedding")
    visitor.until(lambda: visitor.view("graph", strengths) != early, "a change of attention")
    visitor.until(lambda: visitor.view("embedding", "Array.from(view.scene.positions)") != points, "a moving embedding")

    visitor.button("Pause").click()
    visitor.text("Paused at epoch").wait_for()
    run = run_of(visitor)
    paused_at = len(run.history)
    visitor.button("Step").click()
    visitor.text(f"Paused at epoch {paused_at + 1}").wait_for()
    visitor.shows("loss", "view.scene.series[0].x.length", paused_at + 1)
    # It is still the canvas that was there before training: nothing was remounted, so nothing flickered.
    assert visitor.view("graph", "[view.marked, view.camera.zoom]") == [True, zoom]

    visitor.button("Resume").click()
    visitor.go("Attention")
    seen = visitor.view("attention", strengths)
    visitor.until(lambda: visitor.view("attention", strengths) != seen, "attention changing on its own page")
    page.reload()
    visitor.canvas("attention")
    visitor.go("Train")
    visitor.button("Stop").click()
    visitor.text("(stopped)").wait_for()
    assert run_of(visitor) == run and paused_at + 1 < run.status.epochs < 200 and run.test is not None


def test_settings_persist_and_what_cannot_work_says_why(visitor):
    visitor.open("/train")
    visitor.button("Settings").click()
    visitor.choose("Propagation matrix", "mean")
    visitor.page.locator(".st-key-equation annotation").filter(has_text="D^{-1} ").wait_for(state="attached")
    visitor.page.get_by_role("spinbutton", name="Width").fill("7")
    visitor.page.keyboard.press("Enter")
    visitor.page.keyboard.press("Escape")
    visitor.choose("Task", "Predict a number (unavailable)")
    visitor.text("Regression needs a numeric target").wait_for()
    expect(visitor.page.get_by_role("combobox", name="Task").first).to_have_value("Classify nodes")
    visitor.choose("Speed", "Full speed")
    visitor.go("Graph")
    visitor.button("Train GCN").click()
    first = run_of(visitor)
    assert (first.recipe.model.width, first.recipe.model.propagation, first.recipe.task.name) == (7, "mean", "node")

    visitor.text("Test accuracy").wait_for()
    visitor.button("Settings").click()
    visitor.page.get_by_role("tab", name="Training").click()
    visitor.page.get_by_role("spinbutton", name="Epochs").fill("21")
    visitor.page.locator(".st-key-train button").filter(visible=True).click()
    visitor.until(lambda: run_of(visitor) != first, "another run")
    assert run_of(visitor).recipe.training.epochs == 21


def test_links_and_sets_of_graphs_have_their_own_results(visitor):
    for task, words, canvas, shown in (
        ("link", "ROC curve", "graph", "view.scene.links"),
        ("graph", "Test spread over folds", "gallery", "view.scene.marks"),
    ):
        visitor.open(f"/train?run={gnnviz.train(sample(task), task=task, epochs=2).id}")
        visitor.text(words).wait_for()
        visitor.shows(canvas, f"Boolean({shown})")


def test_a_new_server_answers_at_any_page_and_reopens_stored_runs(browser, home, tmp_path):
    run = gnnviz.train("karate", "gat", epochs=5)
    with serving(home, UNWARMED, GNNVIZ_DATA=str(tmp_path)) as server:
        listening = [link.laddr.ip for link in psutil.Process(server.pid).net_connections() if link.status == "LISTEN"]
        assert listening == ["127.0.0.1"]
        visitor = Visitor(browser, server.url)
        visitor.open("/attention")
        visitor.choose("Run", "GAT · karate")
        visitor.canvas("attention")
        assert run_of(visitor) == run
        for name in PAGES:
            assert "BACKEND_BASE_URL" in visitor.page.request.get(f"{server.url}/{name}").text()
        # Nothing is downloaded until it is asked for.
        visitor.open("/?graph=cora")
        visitor.button("Download cora").wait_for()
        expect(visitor.text("ind.cora.x")).to_contain_text(str(tmp_path / "Planetoid/Cora/raw"))
        assert visitor.problems == []
        visitor.page.close()


def test_a_click_before_the_toolbar_has_loaded_changes_no_choice_and_opens_the_predictions(visitor):
    held, run = [], gnnviz.train("informants", "gat", epochs=2)
    visitor.page.route("**/static/js/Selectbox.*", lambda route: held.append(route))
    visitor.open(f"/train?run={run.id}")
    visitor.text("Predictions, here or on another graph").click()
    visitor.button("LaTeX").wait_for()
    assert held
    for route in held:
        route.continue_()
    visitor.page.unroute("**/static/js/Selectbox.*")
    expect(visitor.page.get_by_role("combobox", name="Model")).to_have_value("GAT")
    visitor.choose("Predict on", "karate")
    visitor.text("lacks features").wait_for()
    visitor.choose("Predict on", "informants:seed=1")
    visitor.shows("other-graph", "view.scene.fill.index.length", 150)
