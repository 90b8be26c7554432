"""The button that downloads a run's replay page."""

from __future__ import annotations

from typing import Any

from gnnviz.runs import Run
from gnnviz.ui import actions, downloads, state, work

_ABOUT = "One page that plays this run in any browser, with no Python and no network"


def button(run: Run, file: str) -> None:
    """The layout and the t-SNE come first, in a worker, and only once they are asked for."""
    from gnnviz.exports import replay

    request = replay.slow_part(run)
    look: dict[str, Any] = {"help": _ABOUT, "width": "stretch"}
    if state.remembered("replay-of", None) != run and not request.done:
        actions.button(
            "Make a replay", lambda: state.remember("replay-of", run), "make-replay", icon=":material/movie:", **look
        )
    elif work.result(request, "Make the replay") is not None:
        downloads.button("Download the replay", lambda: replay.page(run), file, "replay", **look)
