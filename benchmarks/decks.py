"""Time an own deck in Chromium: ``python -m benchmarks.decks [GRAPH]``. Exits with 1 if a slide takes over a second.

A GAT is trained on the graph, by default Cora, and a view of each page is added. The deck is then exported, imported into
an empty store, opened once, and timed on a new server.
"""

from __future__ import annotations

import io
import os
import statistics
import sys
import tempfile
import time

import gnnviz
from benchmarks.slides import SPEAKING_MS, TARGET_MS, walk
from benchmarks.spectrum import report
from gnnviz.decks import archive, deck_store
from tests.browser.driver import Visitor, chromium, serving

PATIENCE_MS = 600_000  # for the layout, the t-SNE and the rebuilt network
# Each page's address, and words that it shows once its picture is complete.
PAGES = {
    "/?": "Homophily",
    "/train?": "Test accuracy",
    "/attention?node=0&": "Each line is one neighbour",
    "/embeddings?": "Trustworthiness",
    "/inspect?node=0&": "Thicker is a longer message",
    "/spectrum?": "Spectral gap",
}


def make(visitor: Visitor, run_id: str) -> None:
    for address, words in PAGES.items():
        visitor.open(f"{address}run={run_id}")
        visitor.text(words).wait_for(timeout=PATIENCE_MS)
        visitor.button("Add to deck").click()
        visitor.button("Add the slide").click()
        visitor.text("Added as slide").wait_for()
    visitor.page.close()


def main(graph: str = "cora") -> int:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        home = os.environ["GNNVIZ_HOME"] = f"{folder}/here"
        run = gnnviz.train(graph, model="gat", epochs=50)
        with serving(home) as server:
            make(Visitor(browser, server.url), run.id)
        archive.write(deck_store.load(deck_store.listed()[0].id), file := io.BytesIO())
        home, start = f"{folder}/there", time.perf_counter()
        os.environ["GNNVIZ_HOME"] = home
        deck_id = archive.read(file)
        print(
            f"The file has {len(file.getvalue()) / 1e6:.1f} MB, and is imported in {time.perf_counter() - start:.1f} s"
        )
        deck, address = deck_store.load(deck_id).deck, f"/present?deck={deck_id}"
        with serving(home) as server:
            (first := Visitor(browser, server.url)).page.set_default_timeout(PATIENCE_MS)
            walk(first, 0, deck, address)
        with serving(home) as server:
            times = list(walk(Visitor(browser, server.url), SPEAKING_MS, deck, address).values())
    words = f"median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms (target {TARGET_MS} ms)"
    return 0 if report(f"Own slides on {graph}: {words}", max(times) <= TARGET_MS) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
