"""How fast pictures follow the hand, directly and through a proxy that adds 150 ms: ``python -m benchmarks.instant``.

A picture counts when its canvas has been painted with something new. A click's time runs from the release of the button
until the last of the page's pictures of nodes has been. The pointer comes and clicks in one go.
Exits with 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from statistics import median

import gnnviz
from benchmarks.figures import Figure, report
from tests.browser.driver import Visitor, chromium, serving
from tests.browser.proxy import proxying

_DELAY_SECONDS, _REST_MS = 0.15, 4000
# Notes each painting of a view whose scene or selection differs from the last, once the frame has been handed on.
_WATCH = """(host) => {
  const { view } = host, { surface } = view, draw = surface.draw;
  window.painted ??= [];
  window.watching ??= addEventListener("pointerup", (event) => (window.released = event.timeStamp), true) ?? true;
  let last = [view.scene, view.selected];
  surface.draw = (context) => {
    draw(context);
    const fresh = last[0] !== view.scene || last[1] !== view.selected;
    if (fresh) setTimeout(() => painted.push([host.dataset.name, performance.now()]));
    last = [view.scene, view.selected];
  };
}"""
# Moves the slider to and fro by a stop before each frame, as a hand would if the test's own messages didn't hold it back.
_DRAG = """(slider) => new Promise((done) => {
  let way = -1;
  const start = performance.now();
  const step = () => {
    if (slider.valueAsNumber + way < 1 || slider.valueAsNumber + way >= slider.max) way = -way;
    slider.valueAsNumber += way;
    slider.dispatchEvent(new Event("input"));
    if (performance.now() - start < 2500) requestAnimationFrame(() => setTimeout(step));
    else done(slider.dispatchEvent(new Event("change")));
  };
  step();
})"""


def _rate(visitor: Visitor, canvas: str, act: Callable[[], object]) -> float:
    visitor.page.evaluate("painted.length = 0")
    act()
    times = [at for name, at in visitor.page.evaluate("painted") if name == canvas]
    return 1000 * (len(times) - 1) / (times[-1] - times[0])


def _answer(visitor: Visitor, canvases: tuple[str, ...], act: Callable[[], object]) -> float:
    visitor.page.evaluate("painted.length = 0")
    act()
    visitor.page.wait_for_timeout(_REST_MS / 2)
    painted, released = visitor.page.evaluate("[painted, released]")
    return max(released, *(next(at for name, at in painted if name == canvas) for canvas in canvases)) - released


def _page(visitor: Visitor, path: str, canvases: tuple[str, ...], *, large: bool) -> Iterator[Figure]:
    page, name, most_ms = visitor.page, path.partition("?")[0], 150 if large else 50
    visitor.open(path)
    for canvas in canvases:
        visitor.canvas(canvas).evaluate(_WATCH)
    page.wait_for_timeout(_REST_MS / 2)
    visitor.text("Laying out").wait_for(state="hidden")  # until then the nodes move from under the pointer
    page.wait_for_timeout(_REST_MS)
    slider, first = page.get_by_role("slider", name="Epoch"), canvases[0]

    def play() -> None:
        visitor.button("Play the epochs").click()
        visitor.button("Pause the replay").wait_for()
        visitor.button("Play the epochs").wait_for()

    if not large:
        slider.hover()
        yield f"{name}: pictures a second, dragging", _rate(visitor, first, lambda: slider.evaluate(_DRAG)), 30, None
        page.get_by_title("Go to the best epoch").click()  # from where it plays them all
        page.wait_for_timeout(1000)
        yield f"{name}: pictures a second, playing", _rate(visitor, first, play), 30, None
        page.wait_for_timeout(_REST_MS)
    if first == "attention":
        times = []
        for head in ("Head 1", "Head 2", "Head 3"):
            page.get_by_role("combobox", name="Head").click()
            page.wait_for_timeout(600)
            times.append(_answer(visitor, canvases, page.get_by_role("option", name=head).click))
        yield f"{name}: ms to another head", median(times), None, most_ms
        page.get_by_role("combobox", name="Head").click()
        page.wait_for_timeout(600)
        page.evaluate('addEventListener("pointerover", (event) => (released = event.timeStamp), true)')
        times = [_answer(visitor, canvases, page.get_by_role("option", name=f"Head {n}").hover) for n in (4, 1, 2)]
        page.keyboard.press("Escape")
        yield f"{name}: ms to a head that is only pointed at", median(times), None, None
    places = [visitor.node_at(first, row) for row in (10, 500, 1000, 1500, 2000)]
    times = [_answer(visitor, canvases, lambda place=place: page.mouse.click(*place)) for place in places]  # type: ignore[misc]
    yield f"{name}: ms from a click to its highlight", median(times), None, most_ms


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", nargs="?", default="cora")
    parser.add_argument("--target", help="the column to predict")
    asked, figures = parser.parse_args(), list[Figure]()
    with tempfile.TemporaryDirectory() as home:
        os.environ["GNNVIZ_HOME"] = home
        dataset = gnnviz.load(asked.graph, target=asked.target)
        large = dataset.graph.num_nodes > 10_000
        run = gnnviz.train(dataset, "gat", network="textbook", epochs=20 if large else 200, baselines=False)
        with (
            proxying() as proxy,
            serving(home, GNNVIZ_URL=proxy.url, GNNVIZ_TOKEN="t") as server,
            chromium() as browser,
        ):
            proxy.target, proxy.delay = server.port, _DELAY_SECONDS
            for where, url in (("local", server.url), ("delayed", proxy.url)):
                for path, canvases in (("/train", ("graph", "embedding")), ("/attention", ("attention",))):
                    visitor = Visitor(browser, url)
                    found = _page(visitor, f"{path}?run={run.id}&token=t", canvases, large=large)
                    figures += [(f"{where} {label}", *rest) for label, *rest in found]  # type: ignore[misc]
                    assert not visitor.problems, visitor.problems
                    visitor.page.close()
    return report(figures)


if __name__ == "__main__":
    sys.exit(main())
