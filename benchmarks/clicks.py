"""Time the clicks of every page in Chromium, slowest first: ``python -m benchmarks.clicks GRAPH``.

GRAPH is a name or a path, and is trained on briefly in a store of its own. A click's time runs from the release of the
button until the page has answered and its canvases are drawn. Where the answer is a progress bar, the job's time is
given too. The processor time of the server and of the browser tells whose work it was. Exits with 1 if a click misses
the target.
"""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

import gnnviz
from gnnviz.analysis.embeddings import usual_layer
from gnnviz.runs import Run
from tests.browser.driver import Visitor, chromium, serving

TARGET_MS = 500
_PATIENCE_MS = 1_800_000

Step = tuple[str, Callable[[], object]]

# Notes when the user last acted, when the page's script begins and ends, and when a canvas has drawn a new scene.
_STOPWATCH = """
window.noted = [];
const note = (what, at = performance.now()) => noted.push({ what, at });
const drawn = (what) => requestAnimationFrame(() => setTimeout(() => note(what)));
for (const action of ["pointerup", "keyup", "input"]) addEventListener(action, (event) => note("act", event.timeStamp), true);
const attach = Element.prototype.attachShadow;
Element.prototype.attachShadow = function (options) {
  const root = attach.call(this, options);
  new MutationObserver(() => drawn("canvas")).observe(root, { subtree: true, attributeFilter: ["data-updates"] });
  return root;
};
new MutationObserver(([{ target }]) => (target.dataset.testScriptState === "notRunning" ? drawn("end") : note("run")))
  .observe(document, { subtree: true, attributeFilter: ["data-test-script-state"] });
window.answer = () => {
  const since = noted.slice(noted.findLastIndex(({ what }) => what === "act"));
  const ended = since.findIndex(({ what }) => what === "end");
  const again = since.findIndex(({ what }, place) => place > ended && what === "run");
  if (since[0]?.what !== "act" || ended < 0 || (again < 0 && performance.now() - since.at(-1).at < 600)) return false;
  return since.at(again < 0 ? -1 : again - 1).at - since[0].at;
};
"""
_RESTING = """() => !document.querySelector('[data-testid="stProgress"], [data-testid="stSpinner"]')
  && document.querySelector('[data-test-script-state="notRunning"]') && performance.now() - noted.at(-1)?.at > 600"""


@dataclass(frozen=True)
class Click:
    what: str
    ms: float
    server_ms: float
    browser_ms: float
    job_seconds: float | None

    def __str__(self) -> str:
        job = "" if self.job_seconds is None else f"{self.job_seconds:.1f}"
        return f"{self.what:<48}{self.ms:>8.0f}{self.server_ms:>8.0f}{self.browser_ms:>9.0f}{job:>8}"


class Hand:
    """Makes the actions that the steps are made of."""

    def __init__(self, visitor: Visitor) -> None:
        self.visitor, self.page = visitor, visitor.page

    def open(self, title: str) -> Step:
        return "open", lambda: self.visitor.go(title)

    def option(self, name: str) -> Step:
        return name, self.page.get_by_role("radio", name=name, exact=True).click

    def choose(self, label: str, option: str) -> Step:
        return f"{label}: {option}", lambda: self.visitor.choose(label, option)

    def slide(self, label: str) -> Step:
        return label, lambda: self.page.get_by_role("slider", name=label).press("ArrowRight")

    def scrub(self) -> Step:
        slider = self.page.get_by_role("slider", name="Epoch")
        return "scrub", lambda: slider.fill(str(abs(int(slider.input_value()) - 1)))

    def point(self, canvas: str, share: float = 0.4) -> Step:
        def click() -> None:
            row = int(share * self.visitor.view(canvas, "view.scene.names.length"))
            self.page.mouse.click(*self.visitor.node_at(canvas, row))

        return f"click a point of the {canvas}", click

    def clear(self, canvas: str) -> Step:
        def click() -> None:
            box = self.visitor.canvas(canvas).bounding_box()
            self.page.mouse.click(box["x"] + 3, box["y"] + box["height"] / 2)

        return "clear the selection", click


def steps(page: str, hand: Hand, run: Run) -> Iterator[Step]:
    first = run.snapshot(0)
    assert first is not None
    yield hand.open(page)
    if page == "Graph":
        yield hand.choose("Colour by", "degree")
        yield from (hand.point("graph"), hand.point("graph", 0.7), hand.clear("graph"))
    elif page == "Train":
        yield from (hand.scrub(), hand.scrub(), hand.point("graph"), hand.clear("graph"))
        yield "Predictions", hand.visitor.text("Predictions, here or on another graph").click
    elif page == "Attention" and first.weighted_layers:
        yield from (hand.scrub(), hand.option("Relative"), hand.point("attention"), hand.scrub())
        yield hand.point("attention", 0.7)
        if first.layers[0].get("attention") is not None:
            yield from (hand.choose("Head", "All heads"), hand.choose("Head", "Head 1"))
        yield hand.option("Layer 2" if first.rows is not None else "Roll-out")
        yield hand.clear("attention")
    elif page == "Embeddings":
        yield from (hand.option("PCA"), hand.scrub(), hand.scrub(), hand.choose("Colour by", "mistake"))
        other = "Layer 1" if usual_layer(run) else "Layer 2"
        yield from (hand.point("embedding"), hand.option(other), hand.option("3-D"), hand.clear("embedding"))
    elif page == "Inspect":
        yield from (hand.point("graph"), hand.scrub(), hand.option("Why"), hand.option("What if"))
        yield hand.choose("Remove an edge", "–")
        yield hand.clear("graph")
    elif page == "Spectrum":
        yield from (hand.option("Fiedler cut"), hand.option("Spectral embedding"))
        yield from (hand.option("Fourier transform"), hand.slide("Lowest frequencies kept"))
        yield from (hand.option("Filters"), hand.slide("Cut-off"), hand.slide("Polynomial order K"))
        yield from (hand.point("before"), hand.option("Propagation"), hand.slide("Steps"))
        yield "Self-loops", hand.visitor.text("Self-loops").click
        yield hand.option("Learned filters")
        if hand.page.get_by_role("slider", name="Epoch").count():
            yield from (hand.scrub(), hand.scrub())


def _processor_ms(processes: list[psutil.Process]) -> float:
    total = 0.0
    for process in processes:
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:2])
    return 1000 * total


def timed(what: str, act: Callable[[], object], visitor: Visitor, server: psutil.Process) -> Click:
    page, ours = visitor.page, psutil.Process().children(recursive=True)
    sides = [server], [process for process in ours if "chrom" in process.name()]
    page.evaluate("noted.length = 0")
    before, start = [_processor_ms(side) for side in sides], time.perf_counter()
    act()
    ms = page.wait_for_function("answer()", polling=100).json_value()
    used = [_processor_ms(side) - earlier for side, earlier in zip(sides, before, strict=True)]
    waits = page.get_by_test_id("stProgress").count()
    page.wait_for_function(_RESTING, polling=200, timeout=_PATIENCE_MS)
    return Click(what, ms, used[0], used[1], time.perf_counter() - start if waits else None)


def clicks(run: Run, asked: Any) -> Iterator[Click]:
    with serving(run.folder.parents[1]) as server, chromium() as browser:
        visitor, process = Visitor(browser, server.url), psutil.Process(server.pid)
        visitor.page.add_init_script(_STOPWATCH)
        visitor.open(f"/upload?run={run.id}")
        visitor.page.get_by_test_id("stTopNavLink").first.wait_for()
        visitor.page.wait_for_function(_RESTING, polling=200)
        for page in asked.pages:
            for number, (what, act) in enumerate(steps(page, Hand(visitor), run)):
                yield timed(f"{page}: {what}", act, visitor, process)
                if asked.screenshots:
                    visitor.page.screenshot(path=asked.screenshots / f"{page.lower()}-{number:02}.png")
                assert not visitor.page.get_by_text("hit a fault").count(), f"{page} hit a fault at '{what}'"
        assert not visitor.problems, visitor.problems
        print(f"The server holds {process.memory_info().rss / 1e9:.2f} GB", file=sys.stderr)


def main() -> int:
    pages = ["Graph", "Train", "Attention", "Embeddings", "Inspect", "Spectrum", "Compare"]
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("graph", nargs="?")
    source.add_argument("--run", help="a run in GNNVIZ_HOME that classifies nodes, in place of a graph")
    parser.add_argument("--target", help="the column to predict")
    parser.add_argument("--model", default="gat")
    parser.add_argument("--epochs", type=int, default=20)
    parser.add_argument("--pages", nargs="+", choices=pages, default=pages)
    parser.add_argument("--screenshots", type=Path, help="a folder for a picture after each click")
    asked, found = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as home:
        if asked.run:
            run = gnnviz.open_run(asked.run)
        else:
            os.environ["GNNVIZ_HOME"] = home
            run = gnnviz.train(gnnviz.load(asked.graph, target=asked.target), asked.model, epochs=asked.epochs)
        for click in clicks(run, asked):
            print(click, file=sys.stderr, flush=True)
            found.append(click)
    print(f"{'':<48}{'ms':>8}{'server':>8}{'browser':>9}{'job, s':>8}")
    print(*sorted(found, key=lambda click: -click.ms), sep="\n")
    return int(max(click.ms for click in found) > TARGET_MS)


if __name__ == "__main__":
    sys.exit(main())
