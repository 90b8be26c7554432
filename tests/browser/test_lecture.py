"""The tour as one file, opened from disk."""

from pathlib import Path

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from gnnviz.cli import gnnviz as command
from gnnviz.decks import archive, deck_store, tour
from gnnviz.decks.lecture import lecture
from gnnviz.decks.preparer import Preparer
from tests.browser.driver import Visitor
from tests.inline import InlinePool

pytestmark = pytest.mark.browser

WORDS = "</script><img src=x>$title<!--"
PICTURES = """async () => {
  for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
  return [...document.querySelectorAll("#panels canvas")].map((canvas) => canvas.toDataURL()).join();
}"""
CUT_OFF = "(part) => part.scrollWidth > part.clientWidth + 1"


def test_the_whole_file_by_keyboard(browser, tmp_path):
    (file := tmp_path / "tour.html").write_bytes(lecture(tour(), Preparer(InlinePool())))
    assert file.stat().st_size < 15e6
    tab = Visitor(browser, file.as_uri(), offline=True)
    page = tab.page
    tab.open("")
    for slide in tour().slides:
        page.locator(f'.gv[data-shown="{slide.id}"]').wait_for()
        expect(page.get_by_role("heading", level=1)).to_have_text(slide.title)
        options = [{control.name: button.value} for control in slide.controls for button in control.buttons]
        seen = set()
        for number, option in enumerate(options or [{}], 1):
            page.keyboard.press(str(number))
            expect(page.locator("#sentences p")).to_have_text(list(slide.wording(slide.options | option)[0]))
            assert not {"&", "\\"} & set(page.locator("#equation math").text_content()), slide.id
            assert not page.locator("#equation").evaluate(CUT_OFF), slide.id
            seen.add(tab.until(lambda seen=seen: (now := page.evaluate(PICTURES)) not in seen and now, slide.id))
        if page.get_by_role("slider").count():
            page.keyboard.press("Space")
            tab.until(lambda seen=seen: page.evaluate(PICTURES) not in seen, f"a step of {slide.id}")
        page.keyboard.press("PageDown")

    page.goto(f"{file.as_uri()}#message-passing")
    page.reload()
    page.locator('.gv[data-shown="message-passing"]').wait_for()
    page.mouse.click(*tab.node_at("message-passing-0", 1))
    expect(page.get_by_role("alert")).to_contain_text("In the gnnviz app")
    page.close()
    assert tab.problems == []


def test_an_own_deck_is_exported_by_its_id_and_its_words_stay_text(browser, home, tmp_path):
    with (Path(__file__).parents[1] / "fixtures" / "deck-v1.gnnviz-deck").open("rb") as packed:
        deck_id = archive.read(packed)
    deck = deck_store.load(deck_id)
    first = deck.slides[0].model_copy(update={"title": WORDS, "caption": WORDS})
    deck_store.change(deck_id, lambda _: deck.model_copy(update={"title": WORDS, "slides": (first, *deck.slides[1:])}))
    file = tmp_path / "deck.html"
    assert CliRunner().invoke(command, ["export", deck_id, "--as", "html", "-o", file]).exit_code == 0
    tab = Visitor(browser, file.as_uri(), offline=True)
    tab.open("")
    expect(tab.page.locator("h1, #sentences p")).to_have_text([WORDS, WORDS])
    for slide in deck.slides:
        expect(tab.page.locator(f'.gv[data-shown="{slide.id}"] .gv').first).to_be_visible()
        tab.page.keyboard.press("PageDown")
    tab.page.close()
    assert tab.problems == []
