"""What every canvas can do: grow for a projector, and give and take its camera."""

import json
import sys

import pytest

from tests.browser import canvas_app
from tests.browser.driver import serving

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def server(suite_home):
    with serving(suite_home, (sys.executable, "-m", canvas_app.__name__)) as process:
        yield process


def test_an_enlarged_canvas_picks_right_and_tells_its_camera(visitor):
    page = visitor.page
    visitor.open()
    legend, note = visitor.canvas("graph").locator(".gv-entry").last, visitor.canvas("table").get_by_text("A note")
    before = [legend.bounding_box()["height"], note.bounding_box()["height"]]
    page.mouse.move(*visitor.node_at("graph", 5))
    page.mouse.wheel(0, -300)
    pose = visitor.until(lambda: (found := visitor.view("graph", "view.pose"))["zoom"] > 1 and found, "the zoom")

    page.add_style_tag(content="@media (min-height: 800px) { body { --gv-scale: 1.5 } }")
    page.set_viewport_size({"width": 1280, "height": 900})
    visitor.until(lambda: visitor.view("graph", "view.surface.scale === 1.5 && !view.surface.frame"), "the new scale")
    after = [legend.bounding_box()["height"], note.bounding_box()["height"]]
    assert after == pytest.approx([1.5 * height for height in before], rel=0.05)
    x, y = visitor.node_at("graph", 5)
    page.mouse.click(x, y)
    tip = visitor.canvas("graph").locator(".gv-tip")
    box = tip.bounding_box()
    assert tip.locator("strong").inner_text() == visitor.view("graph", "view.scene.names[5]")
    assert min(abs(box["x"] - x), abs(box["x"] + box["width"] - x)) == pytest.approx(21, abs=2)

    visitor.text("Ask").click()
    cameras, names, events = json.loads(page.locator("code").filter(has_text="zoom").inner_text())
    assert (cameras["graph"], cameras["turned"], cameras["table"]) == (pose, canvas_app.CAMERA, {})
    assert names == list(canvas_app.figures())
    assert [event["selection"] for event in events] == [[5]]
