"""Time the tour in Chromium: ``python -m benchmarks.slides``. Exits with 1 if a slide takes over a second."""

from __future__ import annotations

import statistics
import sys
import tempfile
import time

from benchmarks.spectrum import report
from gnnviz.decks import Deck, tour
from tests.browser.driver import Visitor, chromium, serving

TARGET_MS = 1000
SPEAKING_MS = 1500  # on each slide, before the next key
# From the press of a key until the frame after the slide's panels are painted.
STOPWATCH = """(host, slide) => {
  window.appeared = new Promise((resolve) => {
    new MutationObserver((_, observer) => {
      if (host.dataset.shown !== slide) return;
      observer.disconnect();
      setTimeout(() => resolve(performance.now() - window.pressed));
    }).observe(host, { attributeFilter: ["data-shown"] });
  });
}"""
# Added before the page's own listener, which lets no other hear the key.
LISTENER = "addEventListener('keydown', (event) => (window.pressed = event.timeStamp), true)"


def walk(visitor: Visitor, pause_ms: int, deck: Deck | None = None, address: str = "/present") -> dict[str, float]:
    """The milliseconds that each slide after the first takes to appear."""
    page, (first, *others), times = visitor.page, (deck or tour()).slides, {}
    page.add_init_script(LISTENER)
    visitor.open(address)
    page.locator(f'.gv[data-shown="{first.id}"]').wait_for()
    visitor.canvas("presenter")
    for slide in others:
        page.wait_for_timeout(pause_ms)
        visitor.canvas("slide").evaluate(STOPWATCH, slide.id)
        page.keyboard.press("ArrowRight")
        times[slide.id] = page.evaluate("window.appeared")
    page.close()
    return times


def main() -> int:
    with tempfile.TemporaryDirectory() as home, chromium() as browser:
        with serving(home) as server:
            start = time.perf_counter()
            walk(Visitor(browser, server.url), 0)
            print(f"From an empty store, the last slide is reached after {time.perf_counter() - start:.0f} s")
        met = []
        for width, height in ((1280, 720), (1920, 1080)):
            with serving(home) as server:  # a new one, which has only the store to go on
                times = walk(Visitor(browser, server.url, width, height), SPEAKING_MS)
            slowest = max(times, key=times.__getitem__)
            words = f"median {statistics.median(times.values()):.0f} ms, slowest {times[slowest]:.0f} ms ({slowest})"
            met.append(report(f"{width} x {height}: {words} (target {TARGET_MS} ms)", times[slowest] <= TARGET_MS))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
