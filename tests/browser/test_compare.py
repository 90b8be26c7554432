"""The Compare page."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

import gnnviz
from gnnviz import studies
from gnnviz.runs import Store
from tests.browser.driver import workers_held
from tests.waiting import wait_for

pytestmark = pytest.mark.browser


def tick(visitor, row):
    box = visitor.page.get_by_test_id("stDataFrame").bounding_box()
    visitor.page.mouse.click(box["x"] + 16, box["y"] + 35 + 30 * row + 15, delay=50)


def curves(visitor):
    return sorted(visitor.view("overlay", "view.scene.series.map((line) => line.name)"))


def ticked(visitor):
    """The names in the rows that show a tick."""
    return visitor.page.locator('[role="row"][aria-selected="true"] > :first-child').all_text_contents()


def test_runs_are_filtered_named_overlaid_set_side_by_side_cloned_and_deleted(visitor):
    gcn, mlp = (
        gnnviz.train("communities:nodes=47", model, epochs=9, width=5, device="cpu") for model in ("gcn", "mlp")
    )
    gcn.rename("a")
    mlp.rename("b")
    visitor.open("/compare?section=runs")
    visitor.page.get_by_label("Filter").fill("nodes=47")
    visitor.page.keyboard.press("Enter")
    expect(visitor.text("runs are listed")).to_contain_text("2 of")
    visitor.until(lambda: curves(visitor) == ["a", "b"], "both curves")

    box = visitor.page.get_by_test_id("stDataFrame").bounding_box()
    visitor.page.mouse.click(box["x"] + 60, box["y"] + 17, delay=50)  # sorts by name
    names = visitor.page.locator('tbody [role="row"] > :first-child')
    expect(names).to_have_text(["a", "b"])
    tick(visitor, 0)
    visitor.button("Rename").click()
    visitor.page.get_by_role("textbox", name="Name").fill("first try")
    visitor.button("Save").click()
    visitor.until(lambda: curves(visitor) == ["first try"], "the new name")
    expect(names).to_have_text(["b", "first try"])
    assert ticked(visitor) == ["first try"]

    tick(visitor, 0)
    visitor.button("Set side by side").click()
    expect(visitor.canvas("differences")).to_contain_text("MLP")
    differ = (gnnviz.predict(gcn).predicted != gnnviz.predict(mlp).predicted).sum()
    expect(visitor.canvas("disagreements")).to_contain_text(f"They disagree on {differ} of 47 nodes")
    assert visitor.view("embedding-A", "view.scene.title").startswith("A: GCN")
    with visitor.page.expect_download() as download:
        visitor.button("CSV").click()
    assert len(Path(download.value.path()).read_text().splitlines()) == differ + 1

    visitor.page.get_by_role("radio", name="Runs").click()
    visitor.until(lambda: curves(visitor) == ["b", "first try"], "the ticks")
    tick(visitor, 1)
    visitor.until(lambda: curves(visitor) == ["b"], "one tick")
    visitor.button("Delete").click()
    visitor.button("Delete 1 run").click()
    expect(visitor.text("runs are listed")).to_contain_text("1 of")
    assert gcn.exists and not mlp.exists

    tick(visitor, 0)
    visitor.button("Clone settings").click()
    visitor.page.wait_for_url("**/train*")
    visitor.button("Train").click()
    clone = visitor.until(lambda: (newest := Store().runs()[0]).id > mlp.id and newest, "the clone")
    assert (clone.recipe, clone.header["dataset"]) == (gcn.recipe, gcn.header["dataset"])


def test_one_button_says_whether_the_graph_helps_and_can_be_stopped_and_resumed(visitor, server):
    base = gnnviz.train("communities:nodes=90,homophily=0.95,signal=0.5", epochs=25, device="cpu")
    visitor.open(f"/compare?section=comparison&run={base.id}")
    earlier = {study.id for study in studies.listed(Store())}  # other tests share this store
    visitor.button("Does the graph help?").click()
    study = visitor.until(lambda: next((s for s in studies.listed(Store()) if s.id not in earlier), None), "the study")
    wait_for(lambda: study.results().trials)  # with no turn for the browser, in which the study might end
    with workers_held(server):
        expect(visitor.canvas("standings")).to_contain_text("%")
        visitor.button("Stop").click()
        visitor.until(lambda: study.stopping, "the request to stop")
    expect(visitor.text("Stopped after")).to_be_visible()
    finished = {trial.run for trial in study.results().trials}

    visitor.page.reload()
    visitor.button("Resume").click()
    visitor.until(lambda: study.plan.extent(study.results())[0] > 0.5, "half of the runs")
    visitor.until(lambda: study.progress.state == "finished", "the end")
    expect(visitor.text("The graph helps.")).to_be_visible()
    expect(visitor.canvas("standings")).to_contain_text("shuffled")
    assert finished < {trial.run for trial in study.results().trials}

    visitor.canvas("standings").get_by_text("MLP", exact=True).click()
    visitor.page.wait_for_url(f"**/train*run={study.results().trials[0].run}*")


def test_the_best_model_is_sought_through_a_reload_and_its_leader_opens(visitor):
    visitor.open("/compare?section=best&graph=communities:nodes=53")
    visitor.button("Find the best model").dblclick()
    expect(visitor.canvas("standings")).to_contain_text("commonest class")
    visitor.page.reload()
    visitor.button("Stop").click()
    visitor.button("Resume").wait_for()
    visitor.button("Open the winner").click()
    visitor.text("Test accuracy").first.wait_for()
