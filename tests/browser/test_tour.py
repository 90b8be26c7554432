"""The tour, as a lecturer drives it. ``visitor`` fails a test on any error, or any request beyond the app."""

import re

import pytest
from playwright.sync_api import expect

from gnnviz.decks import tour

pytestmark = pytest.mark.browser

SLIDES = tour().slides
SIZES = ({"width": 1280, "height": 720}, {"width": 1920, "height": 1080})
# Whatever scrolls, is cut off, or lies outside the window; and each canvas that is blank or too small to be a picture.
MISFITS = """async () => {
  for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
  const within = (root) =>
    [...root.querySelectorAll("*")].flatMap((one) => [one, ...(one.shadowRoot ? within(one.shadowRoot) : [])]);
  const outer = [document.documentElement, document.querySelector('[data-testid="stMain"]')];
  const written = "h1, h2, p:not(:has(.katex)), figcaption, .slide-controls, nav, .st-key-slide-equation :has(> p)";
  const found = outer.filter((one) => one.scrollHeight > innerHeight || one.scrollWidth > innerWidth);
  for (const one of within(document.querySelector(".st-key-slide"))) {
    const box = one.getBoundingClientRect();
    if (one.matches("canvas")) {
      const middle = one.getContext("2d").getImageData(0, one.height / 3, one.width, one.height / 3);
      const pixels = new Uint32Array(middle.data.buffer);
      if (box.height < 0.45 * innerHeight || pixels.every((pixel) => pixel === pixels[0])) found.push(one);
    } else if (one.matches(written)) {
      const outside = box.left < 0 || box.top < 0 || box.right > innerWidth || box.bottom > innerHeight;
      if (outside || one.scrollWidth > one.clientWidth + 1) found.push(one);
    }
  }
  return found.map((one) => one.outerHTML.slice(0, 200));
}"""


def arrived(visitor, name):
    visitor.page.locator(f'.gv[data-shown="{name}"]').wait_for(timeout=180_000)  # it may be training
    bar(visitor, "settled", "true")


def bar(visitor, attribute, value):
    expect(visitor.canvas("presenter")).to_have_attribute(f"data-{attribute}", value)


def paper(visitor):
    """The lightness of the slide's background, from 0 to 255."""
    color = visitor.page.locator(".st-key-slide").evaluate("(slide) => getComputedStyle(slide).backgroundColor")
    return int(re.findall(r"\d+", color)[0])


def test_the_whole_tour_by_keyboard(visitor):
    page = visitor.page
    visitor.open("/present")
    for place, slide in enumerate(SLIDES):
        arrived(visitor, slide.id)
        expect(page).to_have_url(re.compile(f"slide={slide.id}"))
        expect(page.get_by_role("heading", level=1)).to_have_text(slide.title)
        options = [(control.name, option) for control in slide.controls for option in control.buttons]
        chosen = dict(slide.options)
        for number, (name, option) in enumerate(options or [(None, None)], 1):
            if option:
                if chosen.get(name) != option.value:  # the panels follow the words, and mark it again once painted
                    page.locator(".gv[data-shown]").evaluate("host => delete host.dataset.shown")
                chosen[name] = option.value
                page.keyboard.press(str(number))
                arrived(visitor, slide.id)
            sentences, _ = slide.wording(slide.options | ({name: option.value} if option else {}))
            expect(page.locator(".st-key-slide-sentences p")).to_have_text(list(sentences))
            expect(page.locator(".st-key-slide-equation .katex")).to_have_count(1)
            expect(page.locator(".katex-error")).to_have_count(0)
            for size in SIZES if page.viewport_size == SIZES[0] else SIZES[::-1]:
                page.set_viewport_size(size)
                assert page.evaluate(MISFITS) == [], (slide.id, number, size)
        page.keyboard.press(("ArrowRight", "PageDown")[place % 2])
    arrived(visitor, SLIDES[-1].id)
    expect(page.get_by_test_id("stHeader")).to_be_hidden()
    for key in ("PageUp", "ArrowLeft", "ArrowUp"):  # without waiting, as an impatient thumb would
        page.keyboard.press(key)
    arrived(visitor, SLIDES[-4].id)
    page.keyboard.press("Home")
    arrived(visitor, SLIDES[0].id)


def test_a_slide_plays_and_opens_in_the_lab(visitor):
    page = visitor.page
    visitor.open("/present?slide=5&theme=dark")
    arrived(visitor, "chebnet")
    assert paper(visitor) < 60
    page.keyboard.press("d")
    visitor.until(lambda: paper(visitor) > 200)

    order, hops = page.locator(".slide-slider b"), page.locator(".slide-readings b").nth(1)
    page.keyboard.press("Space")
    bar(visitor, "playing", "true")
    expect(hops).not_to_have_text("2")
    page.keyboard.press("Space")
    bar(visitor, "playing", "false")
    bar(visitor, "settled", "true")
    reached = order.inner_text()
    expect(hops).to_have_text(reached)
    page.mouse.click(*visitor.node_at("chebnet-1", 76))

    page.keyboard.press("b")
    expect(page.locator(".slide-blank")).to_be_visible()
    page.keyboard.press("ArrowRight")
    expect(page.locator(".slide-blank")).to_be_hidden()

    page.keyboard.press("l")
    expect(page).to_have_url(re.compile(r"/spectrum\?.*node=76"))
    expect(visitor.text(f"It spreads {reached} hops")).to_be_visible()
    page.go_back()
    arrived(visitor, "chebnet")
    expect(order).to_have_text(reached)


def test_an_unknown_slide_leads_to_the_first_and_the_overview_to_any(visitor):
    visitor.open("/present?slide=transformers")
    arrived(visitor, "pixels")
    expect(visitor.text("no slide 'transformers'")).to_be_visible()
    visitor.page.keyboard.press("o")
    visitor.button("Fourier on a graph").click()
    arrived(visitor, "fourier")
    visitor.button("Exit the presentation").click()
    expect(visitor.page.get_by_test_id("stTopNavLink").first).to_be_visible()
