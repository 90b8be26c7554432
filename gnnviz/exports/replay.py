"""A run as one page that opens from disk, with no Python and no network. ``assets/canvas/replay/replay.js`` plays it."""

from __future__ import annotations

from gnnviz.errors import GnnvizError
from gnnviz.exports.replay_scenes import replay_scene
from gnnviz.exports.single_page import single_page
from gnnviz.files import Arrays
from gnnviz.jobs.request import Progress, Request, quietly
from gnnviz.jobs.work import replays
from gnnviz.runs import Run


def slow_part(run: Run) -> Request[Arrays]:
    """What to pass to ``Pool.compute`` first, so that ``page`` has no layout or projection left to do."""
    if not run.snapshot_epochs:
        raise GnnvizError(f"The run {run.id} has no epochs to replay. Export it once its training has begun.")
    status = run.status
    return replays.places(run.id, None if status.active else status.best_epoch)


def page(run: Run, progress: Progress = quietly) -> bytes:
    """The HTML. A run that is still training is replayed as far as it has got."""
    scene = replay_scene(run, slow_part(run).compute(progress))
    return single_page(scene["title"], scene)
