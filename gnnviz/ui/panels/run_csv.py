"""The button that downloads a run's predictions, embeddings or attention, as ``gnnviz export`` writes them."""

from __future__ import annotations

import time

from gnnviz.analysis import exports
from gnnviz.exceptions import GnnvizError
from gnnviz.files import Arrays
from gnnviz.runs import Run
from gnnviz.ui import downloads, state
from gnnviz.ui.server import pool
from gnnviz.views import links


def button(run: Run, kind: str, layer: int | None = None) -> None:
    """A button for one ``kind`` of export. The file is made on the click, for the epoch that the slider is at by then."""
    current = state.session()
    about, first = f"Download the {kind} of this epoch", run.snapshot(0)
    if first and first.trimmed:
        about += ", as far as this run keeps them."
        about += "" if run.recipe.own else f" `gnnviz export {run.id} --as {kind}` works them out in full."

    def content() -> bytes:
        epoch = current.epoch
        missing = _missing_links(run, epoch) if kind == "predictions" else None
        return exports.export(run, kind, epoch, layer, links=missing)

    downloads.button("CSV", content, f"{kind}.csv", f"download-{kind}", help=about)


def _missing_links(run: Run, epoch: int | None) -> Arrays | None:
    """The likeliest links at an epoch, waited for. ``None`` where the run's own result is the answer."""
    if (snapshot := run.snapshot(epoch)) is None or (request := links.request(run, snapshot)) is None:
        return None
    while (job := pool().compute(request)).active:
        time.sleep(0.1)
    if (found := request.result()) is None:
        raise GnnvizError(job.message or f"The search for epoch {snapshot.epoch}'s links was stopped.")
    return found
