"""Time the spectral lab in Chromium: ``python -m benchmarks.spectrum_page``. Exits with 1 if a target is missed."""

from __future__ import annotations

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.spectrum import report
from gnnviz.graphs import catalogue
from tests.browser.driver import Visitor, chromium, serving

PRESSES = 9
# A section, one of its sliders, and the canvas that answers last.
SLIDERS = (
    ("Fourier transform", "Lowest frequencies kept", "rebuilt"),
    ("Filters", "Cut-off", "approximated"),
    ("Filters", "Polynomial order K", "approximated"),
    ("Propagation", "Steps", "propagated"),
)
# From the release of a key until the frame after the canvas has drawn its next scene.
STOPWATCH = """(host) => {
  window.answered = new Promise((resolve) => {
    let start;
    addEventListener("keyup", () => (start = performance.now()), { once: true, capture: true });
    new MutationObserver((_, observer) => {
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    }).observe(host, { attributeFilter: ["data-updates"] });
  });
}"""


def cora_slider(visitor: Visitor, section: str, label: str, canvas: str) -> bool:
    visitor.text(section).click()
    visitor.canvas("factors" if section == "Propagation" else canvas)
    slider, times = visitor.page.get_by_role("slider", name=label), []
    for _ in range(PRESSES):
        visitor.page.wait_for_timeout(1000)  # for the last answer to end
        visitor.canvas(canvas).evaluate(STOPWATCH)
        slider.press("ArrowRight")
        times.append(visitor.page.evaluate("window.answered"))
    median = statistics.median(times)
    return report(f"Cora, {label}: median {median:.0f} ms, slowest {max(times):.0f} ms (target 300 ms)", median <= 300)


def pubmed_page(visitor: Visitor) -> bool:
    """With nothing cached. The page is useful once it shows the eigenvalues, their density and the key numbers."""
    start = time.perf_counter()
    visitor.open("/spectrum?graph=pubmed")
    visitor.canvas("eigenvalues")
    useful = time.perf_counter() - start
    visitor.canvas("eigenvector")
    drawn = time.perf_counter() - start
    return report(f"PubMed: useful after {useful:.1f} s (target 10 s), laid out after {drawn:.1f} s", useful <= 10)


def main() -> int:
    with tempfile.TemporaryDirectory() as home:
        for name in ("cora", "pubmed"):
            catalogue.load(name)
            path = catalogue.cache_path(name)
            (Path(home) / path.parent.name).mkdir(exist_ok=True)
            shutil.copy(path, Path(home) / path.parent.name)
        with serving(home) as server, chromium() as browser:
            visitor = Visitor(browser, server.url)
            visitor.open("/spectrum?graph=cora")
            visitor.canvas("eigenvector")
            met = [cora_slider(visitor, *slider) for slider in SLIDERS] + [pubmed_page(visitor)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
