"""The one epoch slider, which every view of a run follows."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from gnnviz.exceptions import GnnvizError
from gnnviz.runs import Run, Snapshot
from gnnviz.views.board import Box, Columns, Element, Markdown, RunStatus, Text, Timeline

HEIGHT = 32
ROOM = HEIGHT + 9  # the pixels that the slider takes on a page
RESERVED = 232  # those of a page with a toolbar, the slider, a caption and where to look next


def follow(
    run: Run, epoch: int | None, draw: Callable[[Snapshot], Sequence[Element]], *, only_best: str = ""
) -> list[Element]:
    """The run's slider and status, above what ``draw`` makes of the snapshot that they point at.

    ``only_best`` says why the view can show no epoch but the best, and takes the status line's place.
    """
    snapshot = run.snapshot(None if only_best else epoch)
    sliders = [slider(run, snapshot, epoch, locked=bool(only_best))] if snapshot else []
    status = Markdown(only_best, "right") if only_best else RunStatus(run, "right")
    try:
        drawn = draw(snapshot) if snapshot else []
    except GnnvizError as error:
        drawn = [Text(str(error), "error")]
    return [Box([Columns([6, 5], [sliders, [status]], align="center")], "timeline"), Box(drawn, "followed")]


def slider(run: Run, snapshot: Snapshot, epoch: int | None, *, locked: bool = False) -> Timeline:
    """Its stops are the epochs that the run kept, and while it trains one more, which follows the newest."""
    status, epochs = run.status, [snapshot.epoch] if locked else run.snapshot_epochs
    following = status.active and epoch is None
    if status.active:
        epochs = [*epochs, snapshot.epoch if following else len(run.history)]
    place = epochs.index(snapshot.epoch) if not following and snapshot.epoch in epochs else len(epochs) - 1
    return Timeline(run, epochs, place, status.active, status.best_epoch, locked)
