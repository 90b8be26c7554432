"""Time from the first request to a started server until the graph is on screen: ``python -m benchmarks.start``.

Each try has a new server, an empty store and an empty browser cache. Exits with 1 if the slowest takes over 3 s.
"""

from __future__ import annotations

import sys
import tempfile
import time

from tests.browser.driver import Visitor, chromium, serving


def main() -> int:
    seconds = []
    with chromium() as browser:
        # The later requests arrive while the workers are warming up.
        for idle in (0, 0, 3, 5, 15):
            with tempfile.TemporaryDirectory() as home, serving(home) as server:
                visitor = Visitor(browser, server.url)
                time.sleep(idle)
                start = time.perf_counter()
                visitor.open("/")
                visitor.canvas("graph")
                seconds.append(time.perf_counter() - start)
                visitor.page.close()
            print(f"{idle:>2} s after the server started: {seconds[-1]:.2f} s (target 3 s)", flush=True)
    return int(max(seconds) > 3)


if __name__ == "__main__":
    sys.exit(main())
