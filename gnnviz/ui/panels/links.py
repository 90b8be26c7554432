"""The likeliest missing links at the epoch on the slider. A run stores its best epoch's, and a job works out the others."""

from __future__ import annotations

import time
from dataclasses import dataclass

from gnnviz.errors import GnnvizError
from gnnviz.files import Arrays
from gnnviz.jobs.work import inspection
from gnnviz.runs import Run, Snapshot
from gnnviz.ui import state
from gnnviz.ui.panels import asking


@dataclass(frozen=True)
class Links:
    found: Arrays | None = None
    caption: str = ""
    waiting: bool = False


def _needs_job(run: Run, snapshot: Snapshot) -> bool:
    return "missing_pairs" in run.result and snapshot.epoch != run.status.best_epoch


def shown(run: Run | None, snapshot: Snapshot | None) -> Links:
    """Nothing, unless the run predicts links. The last ones stay up while the next are worked out, so as not to flicker."""
    if run is None or snapshot is None or "missing_pairs" not in run.result:
        return Links()
    epoch, found, waiting = snapshot.epoch, run.result, False
    if _needs_job(run, snapshot):
        answer = asking.ask(inspection.links(run.id, inspection.epoch_key(run, epoch)))
        if answer.result:
            found = answer.result
        elif waiting := answer.waiting:
            whose, *last = state.remembered("links", (None,))
            epoch, found = last if whose == run else (run.status.best_epoch, found)
        else:
            return Links(caption=answer.job.message or f"The search for epoch {epoch}'s links was stopped.")
    state.remember("links", (run, epoch, found))
    caption = f"Dashed lines are the missing edges that the model most expects at epoch {epoch}."
    return Links(found, caption + f" Working out epoch {snapshot.epoch}…" * waiting, waiting)


def awaited(run: Run, epoch: int | None) -> Arrays | None:
    """For a download, which may wait. ``None`` where the run's own result is the answer."""
    if (snapshot := run.snapshot(epoch)) is None or not _needs_job(run, snapshot):
        return None
    while (answer := asking.ask(inspection.links(run.id, inspection.epoch_key(run, snapshot.epoch)))).waiting:
        time.sleep(0.1)
    if answer.result is None:
        raise GnnvizError(answer.job.message or f"The search for epoch {snapshot.epoch}'s links was stopped.")
    return answer.result
