"""Time the live views in Chromium while GAT trains on Cora, and t-SNE against scikit-learn's defaults.

Run ``python -m benchmarks.live`` on a quiet machine, or add ``browser`` or ``tsne`` for one half. It needs Cora in
the catalogue, and fails if a figure misses its bound.
"""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from statistics import median
from typing import Any

import numpy as np
from sklearn.manifold import TSNE, trustworthiness

import gnnviz
from benchmarks.figures import Figure, report
from gnnviz.analysis import projection
from gnnviz.graphs import catalogue
from gnnviz.runs import Run, Store
from tests.browser.driver import Visitor, chromium, serving

EPOCHS, WINDOW_SECONDS, TRIES = 4000, 6, 15

# Resolves with the milliseconds from the user's next action until the named canvas has drawn a changed scene.
_STOPWATCH = """(host, action) => {
  window.answered = new Promise((resolve) => addEventListener(action, ({ timeStamp }) => {
    const observer = new MutationObserver(() => {
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
    });
    observer.observe(host, { attributeFilter: ["data-updates"] });
  }, { capture: true, once: true }));
}"""


def window(run: Run, visitor: Any = None, name: str = "") -> tuple[float, float]:
    """Epochs a second, and changed scenes a second on the named canvas."""

    def counts() -> np.ndarray:
        updates = int(visitor.canvas(name).get_attribute("data-updates")) if visitor else 0
        return np.array([len(run.history), updates, time.perf_counter()])

    first = counts()
    time.sleep(WINDOW_SECONDS)
    epochs, updates, seconds = counts() - first
    assert run.status.active, "The run ended before it was measured. Raise EPOCHS."
    return epochs / seconds, updates / seconds


def while_training(browser: Any, url: str, like: Run) -> Iterator[Figure]:
    visitor, watched = Visitor(browser, url), {}
    visitor.open(f"/train?run={like.id}")
    visitor.canvas("graph")
    visitor.button("Train").click()
    run = visitor.until(lambda: next((run for run in Store().runs() if run != like and len(run.history) > 20), None))
    for page, name in (("Train", "graph"), ("Attention", "attention")):
        visitor.go(page)
        visitor.page.mouse.click(*visitor.node_at(name, 1358))
        visitor.canvas(name).get_by_role("button", name="Zoom in").click()
        held = "JSON.stringify([view.camera.zoom, [...view.selected]])"
        before = visitor.view(name, held)
        watched[page], updates = window(run, visitor, name)
        yield f"{page}: updates a second", updates, 4, None
        yield f"{page}: zoom and selection survive", visitor.view(name, held) == before, 1, None
    visitor.page.close()
    alone = window(run)[0]
    run.steer(stop=True)
    yield "Epochs a second, unwatched", alone, None, None
    for page, speed in watched.items():
        yield f"{page}: share of that speed lost to watching", 1 - speed / alone, None, 1 / 3


def answers(browser: Any, url: str, run: Run) -> Iterator[Figure]:
    visitor = Visitor(browser, url)
    visitor.open(f"/attention?run={run.id}&node=0")

    def timed(name: str, action: str, act: Any, *arguments: Any) -> float:
        visitor.page.wait_for_timeout(400)
        visitor.canvas(name).evaluate(_STOPWATCH, action)
        act(*arguments)
        return visitor.page.evaluate("window.answered")

    places = [visitor.node_at("attention", 100 * (row + 1)) for row in range(TRIES)]
    clicks = [timed("ranking", "pointerup", visitor.page.mouse.click, *place) for place in places]
    yield "Attention: median ms from a click to its table", median(clicks), None, 200
    slider = visitor.page.get_by_role("slider", name="Epoch")
    stops = [str(stop + 1) for stop in range(min(TRIES, len(run.snapshot_epochs) - 2))]
    for page, name in (("Attention", "attention"), ("Embeddings", "embedding"), ("Train", "graph")):
        visitor.go(page)
        if page == "Embeddings":
            visitor.canvas(name)
            visitor.page.get_by_role("radio", name="PCA").click()
            visitor.text("PCA. Trustworthiness").wait_for()
        visitor.canvas("loss" if page == "Train" else name)
        scrubs = [timed(name, "input", slider.fill, stop) for stop in stops]
        yield f"{page}: median ms from a scrub to its picture", median(scrubs), None, 200
    visitor.page.close()


def in_browser(run: Run) -> Iterator[Figure]:
    with serving(os.environ["GNNVIZ_HOME"]) as server, chromium() as browser:
        yield from answers(browser, server.url, run)
        yield from while_training(browser, server.url, run)


def against_scikit_learn(run: Run) -> Iterator[Figure]:
    snapshot = run.snapshot()
    assert snapshot is not None
    vectors, found = snapshot.embedding(0), {}
    projection.tsne(vectors[:50])  # imports openTSNE
    for name, project in (("gnnviz", projection.tsne), ("scikit-learn", TSNE(random_state=0).fit_transform)):
        start = time.perf_counter()
        points = project(vectors)
        found[name] = time.perf_counter() - start, trustworthiness(vectors, points)
        yield f"t-SNE by {name}: seconds", found[name][0], None, None
        yield f"t-SNE by {name}: trustworthiness", found[name][1], None, None
    yield "t-SNE: times faster", found["scikit-learn"][0] / found["gnnviz"][0], 5, None
    yield "t-SNE: trustworthiness lost", found["scikit-learn"][1] - found["gnnviz"][1], None, 0.005


def main(halves: list[str]) -> int:
    cora, cached = gnnviz.load("cora"), catalogue.cache_path("cora")
    with tempfile.TemporaryDirectory() as home:
        os.environ["GNNVIZ_HOME"] = home
        catalogue.cache_path("cora").parent.mkdir()
        shutil.copy(cached, catalogue.cache_path("cora"))
        run = gnnviz.train(cora, "gat", epochs=EPOCHS, patience=0, device="cpu")
        print(f"{run.status.device_name}; GAT trains {EPOCHS / run.status.seconds:.1f} epochs a second outside the app")
        measures = {"browser": in_browser, "tsne": against_scikit_learn}
        return report(figure for half in halves for figure in measures[half](run))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["browser", "tsne"]))
