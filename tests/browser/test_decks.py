"""A lecturer makes a deck from several pages, arranges and presents it, and takes it to another machine."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

import gnnviz
from gnnviz.decks import deck_store
from gnnviz.runs import Store
from tests.browser.driver import UNWARMED, Visitor, serving

pytestmark = pytest.mark.browser

CAPTION = "*Not bold*, $no maths$, <b>no tag</b> & :red[no colour]"
SCROLLING = """(found) => found.filter((one) => {
  const clips = /auto|scroll/.test(getComputedStyle(one).overflow) || one.matches(".st-key-slide-words > :nth-child(2)");
  return clips && (one.scrollHeight > one.clientHeight + 1 || one.scrollWidth > one.clientWidth + 1);
}).map((one) => one.className)"""


@contextmanager
def machine(browser, home, **options):
    with serving(home, UNWARMED) as server:
        tab = Visitor(browser, server.url, **options)
        yield tab
        expect(tab.page.get_by_text("hit a fault")).to_have_count(0)
        tab.page.close()
        assert tab.problems == []


def add(tab, title, caption="", also=None):
    count = sum(len(one.deck.slides) for one in deck_store.listed())
    tab.button("Add to deck").click()
    dialog = tab.page.get_by_role("dialog")
    if also:
        dialog.get_by_text(also).click()
    dialog.get_by_label("Title").fill(title)
    dialog.get_by_label("Caption").fill(caption)
    tab.button("Add the slide").click()
    tab.text(f"Added as slide {count + 1} of").wait_for()


def shown(tab, slide):
    tab.page.locator(f'.gv[data-shown="{slide.id}"]').wait_for()
    assert f"slide={slide.id}" in tab.page.url
    assert tab.page.locator("*").evaluate_all(SCROLLING) == []


def test_a_deck_is_made_presented_and_taken_elsewhere(browser, home, tmp_path, monkeypatch):
    run = gnnviz.train("karate", model="gat", epochs=8, heads=2, width=4)
    with machine(browser, home) as tab:
        page = tab.page
        tab.open(f"/attention?run={run.id}&epoch=3&node=0")
        tab.canvas("attention").hover()
        tab.canvas("attention").get_by_role("button", name="Zoom in").click()
        page.get_by_text("Relative", exact=True).click()
        tab.text("Thickest is 4× uniform").wait_for()
        pose, strengths = tab.view("attention", "[view.pose, [...view.scene.edges.strength]]")
        add(tab, "Attention", CAPTION, also="What node 0 receives")
        page.get_by_text("Raw", exact=True).click()
        tab.go("Spectrum")
        tab.text("Propagation").click()
        tab.canvas("roughness")
        add(tab, "Smoothing", "Words " * 50)
        tab.go("Draw")
        tab.canvas("editor")
        add(tab, "Drawing")

        tab.go("Decks")
        (deck_id,) = [one.id for one in deck_store.listed()]

        def titles():
            return [slide.title for slide in deck_store.load(deck_id).deck.slides]

        attention, smoothing, drawing = deck_store.load(deck_id).slides
        page.locator(f".st-key-up-{deck_id}-{smoothing.id} button").filter(visible=True).click()
        order = page.get_by_label("Title of slide")
        tab.until(
            lambda: order.evaluate_all("(all) => all.map((one) => one.value)") == ["Smoothing", "Attention", "Drawing"]
        )
        page.get_by_label("Title of slide 3").fill("My graph")
        page.keyboard.press("Enter")
        tab.choose("Add a slide of the tour", "From pixels to graphs")
        tab.until(lambda: titles() == ["Smoothing", "Attention", "My graph", "From pixels to graphs"])
        page.get_by_label("Title of slide 4").wait_for()
        with page.expect_download() as download:
            tab.button("Export").click()
        download.value.save_as(file := tmp_path / download.value.suggested_filename)

        page.locator(".st-key-present-deck button").click()
        shown(tab, smoothing)
        page.keyboard.press("ArrowRight")
        shown(tab, attention)
        assert page.locator(".st-key-slide-sentences").inner_text().replace("\u2060", "").strip() == CAPTION
        look = "[view.pose, [...view.scene.edges.strength]]"
        assert tab.view(f"{attention.id}-0", look) == [pose, strengths] and pose["zoom"] == 1.5
        page.keyboard.press("l")
        tab.text("Thickest is 4× uniform").wait_for()
        tab.shows("attention", look, [pose, strengths])
        tab.until(lambda: "epoch=3" in page.url and "node=0" in page.url)
        tab.go("Present")
        shown(tab, attention)
        page.keyboard.press("Space")
        expect(page.locator(".slide-slider b")).to_have_text("8")
        tab.until(lambda: tab.view(f"{attention.id}-0", look)[1] != strengths, "the last epoch's weights")

    monkeypatch.setenv("GNNVIZ_HOME", str(tmp_path / "other"))
    with machine(browser, tmp_path / "other", width=1920, height=1080, color_scheme="dark") as tab:
        page = tab.page
        tab.open("/decks")
        tab.button("Import").click()
        page.locator("input[type=file]").set_input_files(file)
        page.locator(".st-key-present-deck button").click()
        (listed,) = deck_store.listed()
        for slide in listed.deck.slides:
            shown(tab, slide)
            if slide.id == attention.id:
                assert tab.view(f"{attention.id}-0", look) == [pose, strengths]
            page.keyboard.press("ArrowRight")
        assert [slide.id for slide in listed.deck.slides[:3]] == [smoothing.id, attention.id, drawing.id]

        Store().delete(Store().open(run.id))
        page.keyboard.press("Home")
        shown(tab, smoothing)
        page.keyboard.press("ArrowRight")
        tab.text("The run that this slide shows has been deleted (GAT on karate)").wait_for()
        tab.button("Exit the presentation").click()
        expect(tab.button("Export")).to_be_disabled()
