"""A class on one server: twenty tabs, each with cookies of its own, of which ten train and ten explore.

``python -m benchmarks.classroom`` times every click, and checks that each tab keeps its own selection, drawing and run,
and that runs start in the order in which they were asked for. With ``--minutes 20`` it also judges the server's memory.
The browsers share this machine's cores with the server, which in a real class they would not.
"""

from __future__ import annotations

import argparse
import os
import re
import sys
import tempfile
import time
from collections import defaultdict
from itertools import count
from statistics import median
from typing import Any
from urllib.parse import parse_qs, urlsplit

import numpy as np
import psutil

import gnnviz
from benchmarks.figures import Figure, report
from gnnviz.graphs import drafts
from gnnviz.jobs.pool import WORKERS
from gnnviz.runs import Run, Store
from tests.browser.driver import Visitor, chromium, serving

SETTLE_MINUTES, JUDGED_MINUTES = 5, 20

# Leaves in window.answer the milliseconds from the next click until the page has painted something that satisfies DONE.
_STOPWATCH = """() => {
  const [host, words] = [(name) => window.hosts[name], (key) => document.querySelector(key)?.textContent ?? ""];
  const before = window.hosts.ranking?.dataset.updates;
  window.answer = null;
  addEventListener("pointerup", ({ timeStamp }) => {
    const stop = () => { window.answer = performance.now() - timeStamp; };
    const look = () => (DONE) ? requestAnimationFrame(stop) : setTimeout(look, 25);
    look();
  }, { capture: true, once: true });
}"""


class Student:
    """Clicks, and at the next turn collects how long the answer took."""

    def __init__(self, browser: Any, url: str, path: str, canvas: str) -> None:
        self.visitor = Visitor(browser, url)
        self.page, self.clicks, self.asked = self.visitor.page, 0, ""
        self.visitor.open(path)
        self.visitor.canvas(canvas).evaluate("(host) => { window.hosts = {[host.dataset.name]: host}; }")

    def address(self, name: str) -> list[str]:
        return parse_qs(urlsplit(self.page.url).query).get(name, [])

    def click(self, what: str, place: tuple[float, float], done: str) -> None:
        self.page.evaluate(_STOPWATCH.replace("DONE", done))
        self.page.mouse.click(*place)
        self.asked, self.clicks = what, self.clicks + 1

    def collect(self) -> tuple[str, float] | None:
        if not self.asked:
            return None
        asked, self.asked = self.asked, ""
        return asked, self.visitor.until(lambda: self.page.evaluate("window.answer"), f"the answer to '{asked}'")

    def turn(self) -> None:
        raise NotImplementedError

    def undisturbed(self) -> bool:
        raise NotImplementedError


class Trainer(Student):
    """Starts a run, waits for its turn, watches it, and starts the next."""

    def __init__(self, browser: Any, url: str) -> None:
        super().__init__(browser, url, "/train", "graph")
        self.runs: list[Run] = []
        self.places: list[int] = []

    def turn(self) -> None:
        self.runs += [run for run in map(Store().open, self.address("run")) if run not in self.runs]
        status = self.page.locator(".st-key-status").inner_text()
        self.places += map(int, re.findall(r"number (\d+) in the queue", status))
        if not self.runs or "Test accuracy" in status:
            box = self.visitor.button("Train").bounding_box()
            done = "/in the queue|starting|getting ready|Epoch \\d+ of/.test(words('.st-key-status'))"
            self.click("Train", (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2), done)

    def undisturbed(self) -> bool:
        return len({run.maker for run in self.runs}) == 1 and not self.address("node")


class Reader(Student):
    """Clicks one node after another on the Attention page."""

    def __init__(self, browser: Any, url: str, run: Run, row: int) -> None:
        super().__init__(browser, url, f"/attention?run={run.id}&node={row}", "ranking")
        self.row = row

    def turn(self) -> None:
        self.row = (self.row + 1) % 34
        done = "host('ranking').dataset.updates !== before"
        self.click("Select a node", self.visitor.node_at("attention", self.row), done)

    def undisturbed(self) -> bool:
        return self.address("node") == [str(self.row)]


class Drawer(Student):
    """Adds a node, and takes it back."""

    def __init__(self, browser: Any, url: str) -> None:
        super().__init__(browser, url, "/draw", "editor")
        self.first = self.nodes()

    def nodes(self) -> int:
        return drafts.load(self.visitor.until(lambda: self.address("draft"))[0]).dataset.graph.num_nodes

    def turn(self) -> None:
        editor, undoing = self.visitor.canvas("editor"), self.clicks % 2
        box = (editor.get_by_role("button", name="Undo") if undoing else editor).bounding_box()
        place = box["x"] + box["width"] * 0.9, box["y"] + box["height"] * 0.8
        self.click("Draw", place, f"words('[data-testid=stMetricValue]') === '{self.first + 1 - undoing}'")

    def undisturbed(self) -> bool:
        return self.nodes() == self.first + self.clicks % 2


def lesson(students: list[Student], server: psutil.Process, minutes: float, think: float) -> list[Figure]:
    times, memory, begun, disturbed = defaultdict[str, list[float]](list), [], dict[Run, int](), 0
    start, spent = time.monotonic(), sum(server.cpu_times()[:2])
    for turn in count():
        student = students[turn % len(students)]
        time.sleep(max(0.0, start + turn * think / len(students) - time.monotonic()))
        if answer := student.collect():
            times[answer[0]].append(answer[1])
            disturbed += not isinstance(student, Trainer) and not student.undisturbed()
        if (minute := (time.monotonic() - start) / 60) > minutes:
            break
        student.turn()
        memory.append((minute, server.memory_info().rss / 2**20))
        begun |= {run: turn for run in Store().runs()[:12] if run not in begun and run.history}
    trainers, every = [s for s in students if isinstance(s, Trainer)], [t for some in times.values() for t in some]
    order = [begun[run] for run in sorted(begun, key=lambda run: run.id) if run.maker]
    warm = order[WORKERS["training"] :]  # a worker's first run also waits for it to start
    figures: list[Figure] = [
        ("Clicks", len(every), None, None),
        *((f"{what}: median ms", median(some), None, None) for what, some in times.items()),
        ("All clicks: ms at the 95th percentile", float(np.percentile(every, 95)), None, 1000),
        ("Cores that the server used", (sum(server.cpu_times()[:2]) - spent) / (60 * minute), None, None),
        ("Tabs that showed another's state", disturbed + sum(not s.undisturbed() for s in trainers), None, 0),
        ("Errors in the browsers", sum(len(student.visitor.problems) for student in students), None, 0),
        ("Runs started", len(order), 10, None),
        ("The furthest place shown in the queue", max(max(s.places, default=0) for s in trainers), 1, None),
        ("Most runs that overtook one", max(sum(b < a for b in warm[i:]) for i, a in enumerate(warm)), None, 1),
    ]
    if minutes >= JUDGED_MINUTES:
        settled = np.array([sample for sample in memory if sample[0] > SETTLE_MINUTES])
        figures.append((f"Server's MB after {SETTLE_MINUTES} minutes", settled[0, 1], None, None))
        figures.append(("Server's MB at the end", settled[-1, 1], None, None))
        figures.append(("Its trend, in MB a minute", np.polyfit(settled[:, 0], settled[:, 1], 1)[0], None, 1))
    return figures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=2)
    parser.add_argument("--think", type=float, default=5, help="the seconds between a student's turns")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["GNNVIZ_HOME"] = home
        run = gnnviz.train("karate", "gat", device="cpu")
        with serving(home) as server, chromium() as browser:
            students: list[Student] = []
            for index in range(5):
                students += [Trainer(browser, server.url), Reader(browser, server.url, run, 6 * index)]
                students += [Trainer(browser, server.url), Drawer(browser, server.url)]
            return report(lesson(students, psutil.Process(server.pid), asked.minutes, asked.think))


if __name__ == "__main__":
    sys.exit(main())
