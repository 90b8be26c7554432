"""What a newcomer meets, on a small laptop."""

import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

# The controls that a screen reader has no name for, and those in the window that something else lies over.
UNUSABLE = """() => [...document.querySelectorAll("button, a[href]")].filter((one) => {
  const { x, y, width, height } = one.getBoundingClientRect();
  if (!one.checkVisibility({ opacityProperty: true, visibilityProperty: true }) || width < 2) return false;
  const words = one.cloneNode(true);
  for (const icon of words.querySelectorAll('[data-testid="stIconMaterial"]')) icon.remove();
  const top = document.elementFromPoint(x + width / 2, y + height / 2);
  const named = one.ariaLabel || words.textContent.trim() || one.querySelector("img[alt]");
  return !named || (top && !one.contains(top) && !one.disabled);
}).map((one) => one.outerHTML.slice(0, 300))"""


def test_from_the_first_page_to_an_example_and_onward(visitor):
    page = visitor.page
    page.set_viewport_size({"width": 1093, "height": 614})
    visitor.open("/")
    visitor.canvas("graph")
    expect(visitor.text("see inside it")).to_be_visible()
    expect(page.get_by_test_id("stTopNavSection").filter(visible=True)).to_have_text(
        [re.compile(name) for name in ("Data", "Look inside", "Teach")]
    )
    assert page.evaluate(UNUSABLE) == []

    visitor.button("Worked examples").click()
    visitor.button("Whom should a node listen to?").click()
    expect(page).to_have_url(re.compile(r"/train\?graph=informants"))
    expect(page.get_by_role("combobox", name="Model")).to_have_value("GAT")
    visitor.button(re.compile(r"Train$")).click()
    page.locator(".st-key-onward-attention button").filter(visible=True).click()
    visitor.canvas("attention")
    assert page.evaluate(UNUSABLE) == []

    page.locator(".st-key-page-question button").click()
    expect(page.get_by_role("table").locator(".katex").first).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_role("combobox", name="Run").click()
    assert page.get_by_role("option").first.evaluate(
        "(row) => [row, ...row.querySelectorAll('*')].every((one) => one.scrollWidth <= one.clientWidth + 1)"
    )


def test_a_node_is_selected_by_keyboard(visitor):
    page = visitor.page
    visitor.open("/")
    picture = visitor.canvas("graph").locator("canvas")
    page.keyboard.press("Tab")
    picture.focus()
    for key in ("ArrowLeft", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    (row,) = visitor.view("graph", "[...view.selected]")
    expect(page).to_have_url(re.compile(f"node={row}$"))
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("node="))
