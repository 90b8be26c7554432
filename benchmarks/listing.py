"""Time to list 1,000 stored runs: ``python -m benchmarks.listing``. Exits with 1 if a listing takes over 1 s."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable

import gnnviz
from gnnviz.runs import Store
from tests.browser.driver import Visitor, chromium, serving

RUNS = 1000


def main() -> int:
    seconds = []

    def timed(what: str, work: Callable[[], object]) -> None:
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
        print(f"{what}: {seconds[-1]:.2f} s (target 1 s)", flush=True)

    with tempfile.TemporaryDirectory() as home:
        os.environ["GNNVIZ_HOME"] = home
        run = gnnviz.train("karate", device="cpu")
        for number in range(RUNS - 1):
            shutil.copytree(run.folder, run.folder.with_name(f"20200101-000000-{number:08x}"), copy_function=os.link)
        timed("Read the list, in a process that has not before", Store().summaries)
        timed("Read it again", Store().summaries)
        timed("Add up the store's size", Store().size)
        with chromium() as browser, serving(home) as server:
            visitor = Visitor(browser, server.url)
            visitor.open("/")
            visitor.canvas("graph")
            time.sleep(15)  # the workers warm up

            def listed() -> None:
                visitor.go("Compare")
                visitor.text(f"{RUNS:,} of {RUNS:,} runs are listed").wait_for()
                visitor.page.get_by_test_id("stDataFrame").wait_for()

            for visit in ("first", "second"):
                timed(f"Click on Compare until the table shows, the {visit} time", listed)
                visitor.go("Graph")
                visitor.canvas("graph")
    return int(max(seconds) > 1)


if __name__ == "__main__":
    sys.exit(main())
