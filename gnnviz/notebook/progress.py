"""Training as it is seen from a notebook: a bar, and perhaps the live view."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from gnnviz.exceptions import GnnvizError
from gnnviz.notebook import in_notebook, widget_of
from gnnviz.runs import Run

_FRAME_SECONDS = 0.2


@contextmanager
def bar(doing: str, total: float, line: str) -> Iterator[Callable[[float, str], None]]:
    """Gives a function of how far the work is, and a few words. Outside a notebook it shows nothing."""
    if not in_notebook():
        yield lambda done, words: None
        return
    from tqdm.auto import tqdm

    with tqdm(desc=doing, total=total, bar_format=line, leave=False) as shown:

        def advance(done: float, words: str) -> None:
            shown.set_postfix_str(words, refresh=False)
            shown.update(done - shown.n)

        yield advance


@contextmanager
def following(run: Run, *, watch: bool) -> Iterator[Callable[[int, dict[str, float]], None]]:
    """Gives what the training loop calls after each epoch."""
    if not watch:
        with bar(
            run.recipe.model.label, run.recipe.training.epochs, "{desc}: epoch {n}/{total}{bar}{postfix}"
        ) as advance:
            yield lambda epoch, figures: advance(epoch, f"loss {figures['loss']:.3f}")
        return
    if not in_notebook():
        run.fail(message := "watch=True shows the run in a notebook's cell, and this is no notebook. Leave it out.")
        raise GnnvizError(message)
    from IPython.display import display

    display(widget := widget_of(run))
    due = 0.0

    def redraw(epoch: int, figures: dict[str, float]) -> None:
        nonlocal due
        if (start := time.monotonic()) >= due:
            widget.set()
            due = max(start + _FRAME_SECONDS, 3 * time.monotonic() - 2 * start)  # a third of the time at most

    try:
        yield redraw
    finally:
        widget.set()
