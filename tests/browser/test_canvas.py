"""What every canvas can do: grow for a projector, give and take its camera, and be saved for a paper."""

import json
import re
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from gnnviz.ui import canvas
from tests.browser import canvas_app
from tests.browser.driver import serving

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def server(suite_home):
    with serving(suite_home, (sys.executable, "-m", canvas_app.__name__)) as process:
        yield process


def test_updates_that_wait_for_the_canvas_s_code_keep_their_order(visitor):
    page, withheld = visitor.page, []
    page.route("**/canvas/late.js", lambda route: withheld.append(route))
    visitor.open()
    for update in range(8):
        page.evaluate(f"() => {{ {canvas._LOAD} load('late.js').then(() => (window.order ??= []).push({update})); }}")
    visitor.until(lambda: withheld)[0].fulfill(body="", content_type="text/javascript")
    assert visitor.until(lambda: page.evaluate("window.order")) == list(range(8))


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
    cameras, events = json.loads(page.locator("code").filter(has_text="zoom").inner_text())
    assert (cameras["graph"], cameras["turned"], cameras["table"]) == (pose, canvas_app.CAMERA, {})
    assert [event["selection"] for event in events] == [[5]]


def download(visitor, name, kind):
    visitor.page.wait_for_timeout(110)  # Chromium drops the eleventh download of any second
    with visitor.page.expect_download() as coming:
        visitor.canvas(name).get_by_role("button", name=f"Download as {kind}").dispatch_event("click")
    return coming.value


def test_every_figure_is_saved_as_vectors_and_text_on_white(visitor):
    visitor.page.emulate_media(color_scheme="dark")
    visitor.open("/?all=1")
    name, note = canvas_app.NAME, "A note"
    expected = {
        "graph": [name, "Officer", "club", note],
        "turned": [name],
        "chart": [name, "Curves", "epoch", "loss"],
        "table": [name, "Shares", "70%", note],
        "signal": [name, "0", "33"],
        "kernel": [name, "½"],
        "multiples": [name, "Head 1"],
        "matrix": [name, "node"],
        "curve": [name, "epoch"],
        "gaussians": ["kernel 1", "second"],
        "tree": [name, "<i>&", "layer 1"],
        "editor": [name, "<i>&", "2.5"],
        "confusion": [name, "12"],
        "plot-predicted": [f"true {name}", "predicted"],
    }
    visitor.page.locator(".js-plotly-plot .point").first.wait_for()
    assert min(visitor.view("graph", "view.surface.theme.ink")) > 200
    files = {}
    for figure, words in expected.items():
        file = download(visitor, figure, "SVG")
        svg = files[figure] = ElementTree.parse(file.path()).getroot()
        texts = svg.findall(".//{*}text")
        assert file.suggested_filename == f"karate-{figure.removeprefix('plot-')}.svg"
        assert set(words) <= {"".join(text.itertext()) for text in texts}, figure
        assert not [part for tag in ("image", "foreignObject", "b", "i") for part in svg.findall(f".//{{*}}{tag}")]
        # The dark theme's ink and paper.
        assert not re.search(r"233, ?235, ?242|#e9ebf2|18, ?20, ?28|#12141c|NaN", file.path().read_text()), figure

    def circles(figure):
        found = files[figure].findall(".//*[@id='picture']//{*}circle")
        return np.array([[float(circle.get(axis)) for axis in ("cx", "cy")] for circle in found])

    lines = ElementTree.parse(download(visitor, "bunched", "SVG").path()).findall(".//*[@id='note']//{*}text")
    assert len(lines) > 1 and "".join(line.text for line in lines) == canvas_app.UNSPACED
    gap, radius = visitor.view("bunched", "[view.screen[2] - view.screen[0], Math.max(...view.radii)]")
    assert 2 * radius < 1.2 * gap < 2 * visitor.view("graph", "Math.max(...view.radii)")  # nodes in a bunch shrink
    assert len(circles("graph")) == 34
    assert 0 < len(circles("turned")) < 34  # it is zoomed in, and so is its file
    for figure in ("graph", "plot-predicted"):
        pixels = np.asarray(Image.open(download(visitor, figure, "PNG").path()).convert("RGBA"))
        assert max(pixels.shape) >= 2400
        assert pixels[..., 3].min() == 255 and (pixels[0, 0] == 255).all()
        assert 0.001 < np.mean(pixels[::4, ::4, :3].max(axis=2) < 90) < 0.1  # dark ink

    # Drawing for paper leaves the view as it was.
    visitor.page.mouse.move(*visitor.node_at("graph", 5))
    assert visitor.view("graph", "[view.hovered, view.frame.theme.printed ?? false]") == [5, False]
