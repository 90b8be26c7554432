"""A run as one page that opens from disk, with no Python and no network. ``assets/canvas/replay/replay.js`` plays it."""

from __future__ import annotations

from typing import Any

from gnnviz.errors import GnnvizError
from gnnviz.exports.replay_scenes import replay_scene
from gnnviz.exports.single_page import single_page
from gnnviz.jobs.work import Progress, obtain
from gnnviz.runs import Run


def slow_part(run: Run) -> dict[str, Any]:
    """What to pass to ``Pool.compute`` first, so that ``page`` has no layout or projection left to do."""
    if not run.snapshot_epochs:
        raise GnnvizError(f"The run {run.id} has no epochs to replay. Export it once its training has begun.")
    status = run.status
    return {"work": "replays.places", "run": run.id, "epoch": None if status.active else status.best_epoch}


def page(run: Run, progress: Progress = lambda fraction, message, partial=None: None) -> bytes:
    """The HTML. A run that is still training is replayed as far as it has got."""
    scene = replay_scene(run, obtain(progress=progress, **slow_part(run)))
    return single_page(scene["title"], scene)
