"""Make the docs' pictures again from the real app, in Chromium: ``make images``."""

from __future__ import annotations

import io
import os
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

import gnnviz
from gnnviz.runs import Run
from tests.browser.driver import Visitor, chromium, serving

FOLDER = Path(__file__).parent
FRAME_MS, FIRST_MS, LAST_MS = 160, 900, 2000
GLIDE_MS = 700  # a canvas has come to rest by then


def picture(visitor: Visitor) -> Image.Image:
    visitor.page.mouse.click(1, 1)  # away from whatever has the pointer or the focus
    expect(visitor.page.get_by_role("progressbar")).to_have_count(0)
    visitor.page.wait_for_timeout(GLIDE_MS)
    return Image.open(io.BytesIO(visitor.page.screenshot())).convert("RGB")


def animation(visitor: Visitor, run: Run) -> None:
    """A frame for each epoch that the run kept, up to its best."""
    visitor.open(f"/attention?run={run.id}")
    visitor.canvas("attention")
    frames = []
    for place, epoch in enumerate(run.snapshot_epochs):
        visitor.page.get_by_role("slider", name="Epoch").fill(str(place))
        expect(visitor.canvas("timeline")).to_have_attribute("data-epoch", str(epoch))
        frames.append(picture(visitor))
        if epoch == run.status.best_epoch:
            break
    durations = [FIRST_MS, *[FRAME_MS] * (len(frames) - 2), LAST_MS]
    frames[0].save(FOLDER / "attention.webp", save_all=True, append_images=frames[1:], duration=durations, quality=55)


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["GNNVIZ_HOME"] = home
        run, other = (gnnviz.train("informants", model, device="cpu") for model in ("gat", "gcn"))
        karate = gnnviz.train("karate", "gcn", device="cpu")
        mixed = gnnviz.train("communities:nodes=400,homophily=0.55,signal=1", "gcn", device="cpu")
        greasy = gnnviz.train("molecules", epochs=30, device="cpu")
        stills = {  # the address of each, and what it waits for
            "train": (f"/train?run={run.id}", '.gv[data-name="graph"][data-drawn]'),
            "errors": (f"/errors?run={mixed.id}", '.gv[data-name="graph"][data-drawn]'),
            "spectrum": ("/spectrum?graph=karate&section=filters", ".gv[data-drawn]"),
            "inspect": (f"/inspect?run={karate.id}&node=8", '.gv[data-name="tree"][data-drawn]'),
            "molecule": (f"/inspect?run={greasy.id}&question=why", '.gv[data-name="explanation"][data-drawn]'),
            "compare": (f"/compare?section=pair&a={run.id}&b={other.id}", '.gv[data-name="embedding-B"][data-drawn]'),
            "present": ("/present?slide=fourier", '.gv[data-shown="fourier"]'),
        }
        with serving(home) as server, chromium() as browser:
            animation(Visitor(browser, server.url), run)
            for name, (address, ready) in stills.items():
                visitor = Visitor(browser, server.url)
                visitor.open(address)
                visitor.page.locator(ready).first.wait_for()
                picture(visitor).save(FOLDER / f"{name}.webp", quality=85)
                visitor.page.close()


if __name__ == "__main__":
    main()
