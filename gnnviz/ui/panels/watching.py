"""Keeping a panel up to date while a run trains."""

from __future__ import annotations

from collections.abc import Callable

from gnnviz.errors import GnnvizError
from gnnviz.runs import Run
from gnnviz.ui import offstage, polling, state, text
from gnnviz.ui.boards import status
from gnnviz.ui.boards.status import status_line

__all__ = ["status_line", "watch"]


def watch(run: Run | None, draw: Callable[[], object]) -> None:
    """Draw now, and again several times a second for as long as the run moves. Then the whole page is drawn again."""
    if offstage.current():
        draw()
        return
    pace = run and status.pace(run)

    @polling.every(pace)
    def live() -> None:
        try:
            if (run and status.pace(run)) != pace:
                state.redraw()
            state.sync_address()  # a click in here draws only this fragment again
            if state.session().messages:
                state.redraw()  # the shell shows them
            draw()
        except GnnvizError as error:
            if run is not None and not run.exists:
                state.redraw()
            text.error(error)

    live()
    if run is not None and pace is None and run.status.active:
        status.wait_for_move(run)
