"""How long things take to start: ``python -m benchmarks.start``.

Each try of the app has a new server, an empty store and an empty browser cache. Exits with 1 if a target is missed.
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median
from typing import Any

from benchmarks.figures import Figure, report
from tests.browser.driver import Visitor, chromium, serving

_READING_MS = 3000  # from the first picture to the click on Train


def _seconds(*acts: Callable[[], object]) -> float:
    start = time.perf_counter()
    for act in acts:
        act()
    return time.perf_counter() - start


def _app(browser: Any, idle: float) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as home, serving(home) as server:
        visitor = Visitor(browser, server.url)
        time.sleep(idle)
        shown = _seconds(visitor.open, partial(visitor.canvas, "graph"))
        yield f"Opened after {idle} s: seconds to the graph", shown, None, 3
        visitor.page.wait_for_timeout(_READING_MS)
        epoch = visitor.text(re.compile(r"Epoch \d+ of"))
        trained = _seconds(visitor.button("Train GCN").click, partial(visitor.until, epoch.count))
        yield f"Opened after {idle} s: seconds from Train to an epoch", trained, None, 2
        visitor.page.close()


def _python(*arguments: str) -> float:
    with tempfile.TemporaryDirectory() as home:
        run = partial(subprocess.run, env=os.environ | {"GNNVIZ_HOME": home}, check=True, capture_output=True)
        return _seconds(partial(run, [sys.executable, *arguments]))


def main() -> int:
    with chromium() as browser:
        # The earlier requests arrive while the workers are warming up.
        figures = [figure for idle in (0, 0, 3, 5, 15) for figure in _app(browser, idle)]
    ratios = [_python("-m", "gnnviz", "train", "karate") / _python("-c", "import torch") for _ in range(5)]
    return report([*figures, ("gnnviz train karate, over importing torch", median(ratios), None, 1.6)])


if __name__ == "__main__":
    sys.exit(main())
